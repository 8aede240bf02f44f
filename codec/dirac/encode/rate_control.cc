#include "codec/dirac/encode/rate_control.h"

#include <cmath>

#include "codec/dirac/encode/portable_math.h"
#include "codec/dirac/encode/tuning.h"

namespace wavebrook::dirac {
namespace {

double doublings(int64_t from, int64_t to) {
  return portable_log2(static_cast<double>(to) / static_cast<double>(from));
}

}  // namespace

// The secant method on the logarithm of the size, kept between the nearest results on either side.
std::optional<double> IndexSearch::next(Outcome last) {
  const double excess = doublings(budget_, last.bytes);
  if (std::abs(excess) < Tuning::kRateTolerance || ++passes_ == Tuning::kMostPasses)
    return std::nullopt;
  (excess > 0 ? too_large_ : too_small_) = last;
  double slope = Tuning::kIndicesPerDoubling;
  if (previous_ && previous_->bytes != last.bytes) {
    slope = std::clamp((last.index - previous_->index) / doublings(last.bytes, previous_->bytes),
                       slope / 4, slope * 4);
  }
  previous_ = last;
  double index = std::clamp<double>(last.index + slope * excess, Tuning::kLeastIndex, kMostIndex);
  if (too_large_ && too_small_ && (index <= too_large_->index || index >= too_small_->index)) {
    index = (too_large_->index + too_small_->index) / 2;
  }
  return index == last.index ? std::nullopt : std::optional(index);
}

Target RateControl::target(int64_t first, int frames) {
  if (!settings_.bitrate) return {settings_.index};
  const double per_frame = static_cast<double>(*settings_.bitrate) / 8 / video_.frame_rate.value();
  const auto share = static_cast<int64_t>(std::clamp(per_frame * frames, 2.0, 1e12));
  Chain& chain = chains_[first / settings_.gop % kLag];
  const int64_t budget = share + std::clamp(chain.credit, -share / 2, share);
  chain.credit += share;

  const double surplus = portable_log2(Tuning::kUsualSamplesPerByte * per_frame /
                                       static_cast<double>(video_.picture.samples()));
  return {chain.index.value_or(std::clamp<double>(
              Settings().index - Tuning::kIndicesPerDoubling * surplus, 1, kMostIndex)),
          budget};
}

void RateControl::learn(int64_t first, Outcome outcome) {
  Chain& chain = chains_[first / settings_.gop % kLag];
  chain.credit -= outcome.bytes;
  chain.index = outcome.index;
}

}  // namespace wavebrook::dirac
