#include "codec/jobs/rate_watch.h"

#include <cmath>

namespace wavebrook {

void RateWatch::add(const Gop& gop) {
  Span own{0, std::ssize(gop)};
  for (const Packet& packet : gop) own.bytes += std::ssize(packet.bytes);
  all_ = {all_.bytes + own.bytes, all_.frames + own.frames};
  if (gop[0].keeps_buffer) return;
  first_starved_ = first_starved_.value_or(gop[0].number);
  highest_starved_rate_ = std::max(highest_starved_rate_, rate_of(own));
}

void RateWatch::report(const Notify& notify) const {
  constexpr double kMostMiss = 0.1;
  if (plan_ == nullptr || all_.frames == 0) return;
  if (first_starved_) {
    notify(
        fmt::format("--max-rate and --buffer cannot be kept, first in the GOP at frame {}: such "
                    "GOPs take up to {:.0f} bits a second",
                    *first_starved_, highest_starved_rate_));
  }
  const std::optional<uint64_t> wanted = plan_->settings.bitrate;
  if (wanted && std::abs(rate_of(all_) / static_cast<double>(*wanted) - 1) > kMostMiss)
    notify(fmt::format("--bitrate {} was not reached; the video has {:.0f} bits a second", *wanted,
                       rate_of(all_)));
}

double RateWatch::rate_of(Span span) const {
  return 8 * static_cast<double>(span.bytes) / static_cast<double>(span.frames) *
         plan_->sequence.video.frame_rate.value();
}

}  // namespace wavebrook
