#include "codec/dirac/encode/rate_control.h"

#include <cmath>

#include "codec/dirac/encode/tuning.h"
#include "kernels/runtime/portable_math.h"

namespace wavebrook::dirac {

double RateControl::share_of(int frames) const {
  const double per_frame = static_cast<double>(plan_.settings.bitrate.value()) / 8 /
                           plan_.sequence.video.frame_rate.value();
  return std::clamp(per_frame * frames, 2.0, 1e12);
}

Status RateControl::foresee(Lookahead& lookahead, std::span<const PictureView> frames) {
  const std::vector<GopEntry> entries = WB_TRY(lookahead.study(frames));
  const double share = share_of(static_cast<int>(frames.size()));
  const GopRate rate(plan_, {Settings().index, static_cast<int64_t>(share)}, entries, lookahead);
  forecasts_.push_back(
      {share, share * portable_exp2(Tuning::kNeedPerIndex * rate.expected_index())});
  return {};
}

// Divides the bytes of the GOPs in sight by their needs, and returns the first one's part.
double RateControl::allot(double share) {
  if (forecasts_.empty()) return share;
  double bytes = saved_, needs = 0;
  for (const Forecast& forecast : forecasts_) {
    bytes += forecast.share;
    needs += forecast.need;
  }
  const Settings& settings = plan_.settings;
  const double peak = settings.max_rate ? static_cast<double>(*settings.max_rate) /
                                              static_cast<double>(settings.bitrate.value())
                                        : Tuning::kMaxShares;
  const double part =
      std::clamp(bytes * forecasts_.front().need / needs, Tuning::kMinShares * share, peak * share);
  forecasts_.pop_front();
  saved_ += share - part;
  return part;
}

Target RateControl::target(int64_t first, int frames) {
  const Settings& settings = plan_.settings;
  if (!settings.bitrate) return {settings.index};
  const double share = share_of(frames);
  const bool looks_ahead = !forecasts_.empty();
  const double part = allot(share);
  GopSlot& slot = slots_[first / settings.gop % kLag];
  if (slot.outcome) credit_ += slot.budget - static_cast<double>(slot.outcome->bytes);
  // Short GOPs share a miss out, as if they were one of the usual length.
  const double shortness = std::max(Settings().gop / static_cast<double>(settings.gop), 1.0);
  const double drawn = std::clamp(credit_ / shortness, -part / 2, share);
  credit_ -= drawn;
  slot.budget = part + drawn;
  // A short last GOP still has a whole intra picture to pay for, which only a forecast has counted.
  const double excess = looks_ahead
                            ? 0
                            : std::min(Tuning::kMaxLastExcess * allowed_,
                                       Tuning::kUsualIntraShare * (share_of(settings.gop) - share));
  allowed_ += share;

  // Where later GOPs make up for a miss, a short one need not be exact.
  const double slack = slot.outcome ? std::sqrt(shortness) : 1;
  const Outcome earlier = slot.outcome.value_or(Outcome{Settings().index});
  return {earlier.index, static_cast<int64_t>(slot.budget + excess), Tuning::kRateTolerance * slack,
          earlier.corrections};
}

void RateControl::learn(int64_t first, const Outcome& outcome) {
  slots_[first / plan_.settings.gop % kLag].outcome = outcome;
}

}  // namespace wavebrook::dirac
