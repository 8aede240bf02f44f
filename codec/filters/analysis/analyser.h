// Answers the questions that filters have about a video, from runs of its frames.
#pragma once

#include <deque>

#include "codec/core/frame.h"
#include "codec/filters/analysis/border_finder.h"
#include "codec/filters/analysis/scan_finder.h"
#include "kernels/denoise/denoise.h"

namespace wavebrook {

class Analyser : Immovable {
 public:
  static constexpr int kRunFrames = 20;  // Four cycles of pulldown fit.

  // A long video is judged by this many runs, spread evenly over it.
  static int runs_for(Size size);
  // What can be read only once is judged by its first so many frames.
  static int first_frames_for(Size size);

  // `frame_duration` is the period of the frame rate, in the unit of the frames' timestamps.
  Analyser(Stream& stream, Rational frame_rate, double frame_duration, Questions questions)
      : stream_(stream),
        frame_rate_(frame_rate),
        frame_duration_(frame_duration),
        questions_(questions),
        denoiser_(stream, {}) {}

  // Takes frames in device memory. A run ends by itself when it is long enough.
  Status add(const Frame& frame);
  Status end_run();
  Result<Findings> conclude();

 private:
  Status look_at(int place);
  Status measure_noise(const FilterInput& from);

  Stream& stream_;
  Rational frame_rate_;
  double frame_duration_;
  Questions questions_;
  FramePool on_device_, on_host_;
  std::deque<Frame> window_;
  std::vector<int64_t> times_;  // These are of the present run.
  ScanFinder scan_;
  BorderFinder borders_;
  Denoiser denoiser_;
  std::vector<double> noises_[kComponents];
};

}  // namespace wavebrook
