// Runs filters one after another, on frames that stay on the device.
#pragma once

#include <deque>

#include "codec/core/frame.h"
#include "codec/filters/filters.h"

namespace wavebrook {

struct ChainInput {
  VideoFormat video;
  Siting siting;
  int64_t frame_duration = 1;  // The frames' times are usually this far apart.
  Notify notify = ignore_notice;
  int clock_factor = 1;  // The outputs' clock is so many times finer than the inputs'.
  // If so, the chain must run from the first frame, and adds to Cycle::extras.
  bool lists_extras = false;
  // Each filter takes turns on this many streams of its own. With none, it uses the chain's.
  int streams = 0;
};

class FilterChain {
 public:
  FilterChain(Stream& stream, const Filters& filters, const ChainInput& input);

  // Takes a frame in device memory, and gives those of `wanted` that it completes, with the work
  // queued. An empty `frame` ends
  // the clip, and the next frame starts another.
  Result<std::vector<Frame>> push(const std::optional<Frame>& frame, FrameRange wanted = {});

 private:
  struct Turn {
    std::unique_ptr<Stream> own_stream;
    FilterWork work;
  };
  struct Step {
    FilterPointer filter;
    FilterSetting setting;
    VideoFormat output;
    // Each frame's own scan is used, unless --field-order or a deinterlacer comes before.
    bool heeds_labels;
    int64_t frame_duration;
    std::vector<Turn> turns;  // The first has the latest cycle.
    std::deque<Frame> window;
    int next = 0;                        // The next cycle starts here in the window.
    std::optional<int64_t> next_output;  // It is known if the cycle before has been run.
    FrameRange wanted;
    FramePool inputs, outputs, alphas;
  };

  Status start(Step& step);
  Stream& stream_of(const Turn& turn) const { return turn.own_stream ? *turn.own_stream : stream_; }
  Status add(Step& step, const Frame& frame);
  Status run_cycles(Step& step, bool is_at_end, std::vector<Frame>& out);
  Status run_cycle(Step& step, int64_t first_output, std::vector<Frame>& out);
  static void spread_in_time(const Step& step, std::span<Frame> outputs);
  Status carry_alpha(Step& step, FilterInput from, std::span<Frame> outputs);

  Stream& stream_;
  ChainInput input_;
  std::deque<Step> steps_;
};

// Gives frames in device memory from the first on, and then nothing.
using NextInput = std::function<Result<std::optional<Frame>>()>;

// Where a film's cadence breaks, a cycle may give an extra frame. This reads the film from its
// start as far as an output, so that the outputs up to there can be found by their numbers. If the
// film ends sooner, it gives the number of all outputs.
Result<std::optional<int64_t>> list_extra_frames(Stream& stream, const Filters& filters,
                                                 ChainInput input, const NextInput& next,
                                                 int64_t output);

}  // namespace wavebrook
