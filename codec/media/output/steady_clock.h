// For an output without timestamps: says when frames depart from the rate at which it will play
// them.
#pragma once

#include <cmath>

#include "codec/media/output/muxer.h"

namespace wavebrook::media {

class SteadyClock {
 public:
  // `output` names it in the note.
  SteadyClock(const Track& track, std::string_view output, Notify notify)
      : period_(1 / (track.labels.video.frame_rate.value() * track.time_base.value())),
        note_(fmt::format("the frame rate varies, and {} loses that timing; a container keeps it",
                          output)),
        notify_(std::move(notify)) {}

  // In display order.
  void tick(int64_t pts) {
    if (frames_ == 0) first_ = pts;
    const double drift =
        static_cast<double>(pts - first_) / period_ - static_cast<double>(frames_++);
    const double step = drift - std::exchange(drift_, drift);
    if (std::abs(step) > 0.5 || std::abs(drift) > 1) notify_(note_);
  }
  // For a last frame that lasts longer than the others.
  void linger() const { notify_(note_); }

 private:
  double period_;  // In ticks.
  std::string note_;
  Notify notify_;
  int64_t first_ = 0, frames_ = 0;
  double drift_ = 0;  // In frames.
};

}  // namespace wavebrook::media
