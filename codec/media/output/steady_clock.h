// Says when frames depart from the rate at which an output without timestamps will play them.
#pragma once

#include <cmath>

#include "codec/media/output/muxer.h"

namespace wavebrook::media {

class SteadyClock {
 public:
  // `output` is what the note calls the output.
  SteadyClock(const Track& track, std::string_view output, Notify notify)
      : period_(1 / (track.labels.video.frame_rate.value() * track.time_base.value())),
        note_(fmt::format("the frame rate varies, and {} loses that timing; a container keeps it",
                          output)),
        notify_(std::move(notify)) {}

  // Takes the frames in display order.
  void tick(int64_t pts) {
    if (frames_ == 0) first_ = pts;
    const double drift = static_cast<double>(pts - first_) / period_ - static_cast<double>(frames_);
    if (std::abs(drift - drift_) > 0.5 || std::abs(drift) > 1) notify_(note_);
    drift_ = drift;
    ++frames_;
  }
  // Tells of a last frame that lasts longer than the others.
  void linger() const { notify_(note_); }

 private:
  double period_;  // The period counts ticks.
  std::string note_;
  Notify notify_;
  int64_t first_ = 0, frames_ = 0;
  double drift_ = 0;  // The drift counts frames.
};

}  // namespace wavebrook::media
