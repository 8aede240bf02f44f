#include "codec/jobs/rate_watch.h"

#include <cmath>

#include "codec/dirac/encode/tuning.h"

namespace wavebrook {

void RateWatch::add(const Gop& gop) {
  if (plan_ == nullptr) return;
  Amount own{0, std::ssize(gop)};
  for (const Packet& packet : gop) own.bytes += std::ssize(packet.bytes);
  all_ = {all_.bytes + own.bytes, all_.frames + own.frames};
  min_gop_index_ = std::min(min_gop_index_, gop[0].index);
  max_gop_index_ = std::max(max_gop_index_, gop[0].index);
  const double rate = rate_of(own);
  max_gop_rate_ = std::max(max_gop_rate_, rate);
  if (gop[0].keeps_buffer) return;
  if (!starved_) starved_ = Starvation{gop[0].number};
  starved_->max_rate = std::max(starved_->max_rate, rate);
  for (const Packet& packet : gop)
    starved_->max_picture_bits = std::max(starved_->max_picture_bits, 8 * packet.bytes.size());
}

void RateWatch::report(const Notify& notify) const {
  constexpr double kMaxMiss = 0.1;
  if (all_.frames == 0) return;
  if (starved_) {
    notify(fmt::format(
        "--max-rate and --buffer cannot be kept, first in the GOP at frame {}: such "
        "GOPs take up to {:.0f} bits a second, and their largest picture needs a buffer of {} bits",
        starved_->first_frame, starved_->max_rate, 2 * starved_->max_picture_bits));
  }
  const std::optional<uint64_t> wanted = plan_->settings.bitrate;
  if (!wanted) return;
  const double excess = rate_of(all_) / static_cast<double>(*wanted) - 1;
  if (std::abs(excess) > kMaxMiss)
    notify(fmt::format("--bitrate {} was not reached; the video has {:.0f} bits a second{}",
                       *wanted, rate_of(all_), cause_of(excess)));
}

std::string_view RateWatch::cause_of(double excess) const {
  // A GOP's index is the mean of its pictures'.
  constexpr double kNear = dirac::Tuning::kMaxIndexSwing;
  if (excess > 0)
    return max_gop_index_ > dirac::kMaxIndex - kNear ? ", even with the coarsest quantiser" : "";
  const std::optional<uint64_t> max_rate = plan_->settings.max_rate;
  // What simple scenes leave unused, others may be unable to take.
  const bool nears_max_rate = max_rate && max_gop_rate_ > 0.75 * static_cast<double>(*max_rate);
  if (min_gop_index_ < dirac::Tuning::kMinIndex + kNear && !nears_max_rate)
    return ", as the finest quantiser needs no more";
  return max_rate ? ", as the buffer takes no more" : "";
}

double RateWatch::rate_of(Amount amount) const {
  return 8 * static_cast<double>(amount.bytes) / static_cast<double>(amount.frames) *
         plan_->sequence.video.frame_rate.value();
}

}  // namespace wavebrook
