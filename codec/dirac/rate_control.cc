#include "codec/dirac/rate_control.h"

#include <cmath>

namespace wavebrook::dirac {
namespace {

constexpr double kUsualIndicesPerDoubling = 4.5;
// Below 0, even the pictures that nothing reuses come near to lossless.
constexpr double kLeastIndex = -14;

double doublings(int64_t from, int64_t to) {
  return std::log2(static_cast<double>(to) / static_cast<double>(from));
}

}  // namespace

// The secant method on the logarithm of the size, kept between the nearest results on either side.
std::optional<double> IndexSearch::next(Outcome last) {
  constexpr int kMostPasses = 7;
  constexpr double kTolerance = 0.02;  // In doublings.
  const double excess = doublings(budget_, last.bytes);
  if (std::abs(excess) < kTolerance || ++passes_ == kMostPasses) return std::nullopt;
  (excess > 0 ? too_large_ : too_small_) = last;
  double slope = kUsualIndicesPerDoubling;
  if (previous_ && previous_->bytes != last.bytes) {
    slope = std::clamp((last.index - previous_->index) / doublings(last.bytes, previous_->bytes),
                       slope / 4, slope * 4);
  }
  previous_ = last;
  double index = std::clamp<double>(last.index + slope * excess, kLeastIndex, kMostIndex);
  if (too_large_ && too_small_ && (index <= too_large_->index || index >= too_small_->index)) {
    index = (too_large_->index + too_small_->index) / 2;
  }
  return index == last.index ? std::nullopt : std::optional(index);
}

Target RateControl::target(int64_t first, int frames) {
  const Settings& settings = plan_.settings;
  if (!settings.bitrate) return {static_cast<double>(settings.index)};
  const double per_frame =
      static_cast<double>(*settings.bitrate) / 8 / plan_.sequence.video.frame_rate.value();
  const auto share = static_cast<int64_t>(std::clamp(per_frame * frames, 2.0, 1e12));
  Chain& chain = chains_[first / settings.gop % kLag];
  const int64_t budget = share + std::clamp(chain.credit, -share / 2, share);
  chain.credit += share;
  // Ordinary footage takes about a tenth of a bit a sample at the usual index.
  const double surplus = std::log2(80 * per_frame / static_cast<double>(plan_.format().samples()));
  return {chain.index.value_or(std::clamp<double>(
              Settings().index - kUsualIndicesPerDoubling * surplus, 1, kMostIndex)),
          budget};
}

void RateControl::learn(int64_t first, Outcome outcome) {
  Chain& chain = chains_[first / plan_.settings.gop % kLag];
  chain.credit -= outcome.bytes;
  chain.index = outcome.index;
}

}  // namespace wavebrook::dirac
