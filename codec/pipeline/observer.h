// Through an observer, long work tells of itself and learns that it is no longer wanted.
#pragma once

#include <stop_token>

#include "codec/core/notes.h"
#include "codec/pipeline/device_choice.h"

namespace wavebrook {

struct Progress {
  int64_t frames;
  std::optional<double> share;
  double seconds;
  std::string detail;
};

struct Observer {
  Status check() const { return stop.stop_requested() ? cancelled() : Status(); }
  Status tell(const Progress& progress) const {
    if (on_progress) on_progress(progress);
    return check();
  }

  Notify notify = ignore_notice;
  std::function<void(const DeviceChoice&)> on_start;
  std::function<void(const Progress&)> on_progress;
  std::stop_token stop;  // Once it is requested, the work fails as cancelled.
};

}  // namespace wavebrook
