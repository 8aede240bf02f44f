// Runs filters one after another, on frames that stay on the device.
#pragma once

#include <deque>

#include "codec/core/frame.h"
#include "codec/filters/filter.h"

namespace wavebrook {

struct FrameRange {
  static constexpr int64_t kEndless = INT64_MAX / 64;

  bool contains(int64_t number) const { return number >= first && number < end; }

  int64_t first = 0;
  int64_t end = kEndless;
};

struct Filters {
  // Takes a chain as the user writes it: "deinterlace,median=3,dilate=3".
  static Result<Filters> parse(std::string_view chain);

  bool is_empty() const { return list.empty(); }
  bool deinterlaces() const;
  bool reshapes() const;
  bool interpolates() const;
  Cycle cycle() const;
  // A core takes about so many nanoseconds for each pixel of the input.
  double pixel_cost() const;
  // Fails for video that a filter cannot take. The other methods assume that this has passed.
  Status check(VideoFormat video) const;
  Rational output_rate(Rational frame_rate) const;
  VideoFormat output_format(VideoFormat video, const Notify& notify) const;
  // Keeps only the filters that scale, crop, turn and recolour. The output's format stays the same.
  Filters geometry() const;
  // Returns the frames that the output is made from.
  FrameRange input_for(FrameRange output) const;

  std::vector<FilterPointer> list;
  std::optional<Scan> field_order;  // A field order overrides all labels.
};

// Leaves out each argument that only states the default.
std::string canonical_chain(std::string_view chain);

struct ChainInput {
  VideoFormat video;
  Siting siting;
  int64_t frame_duration = 1;  // The frames' times are usually this far apart.
  Notify notify = ignore_notice;
  // Each filter takes turns on this many streams of its own. With none, it uses the chain's.
  int streams = 0;
};

class FilterChain {
 public:
  FilterChain(Stream& stream, const Filters& filters, const ChainInput& input);

  // Takes a frame in device memory, and gives those of `wanted` that it completes, with the work
  // queued. Their timestamps are the input's times cycle().out. An empty `frame` ends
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
    std::vector<Turn> turns;  // The first has the latest cycle.
    std::deque<Frame> window;
    int next = 0;  // The next cycle starts here in the window.
    FrameRange wanted;
    FramePool inputs, outputs, alphas;
  };

  Status start(Step& step);
  Stream& stream_of(const Turn& turn) const { return turn.own_stream ? *turn.own_stream : stream_; }
  Status add(Step& step, const Frame& frame);
  Status run_cycles(Step& step, bool is_at_end, std::vector<Frame>& out);
  Status run_cycle(Step& step, std::vector<Frame>& out);
  Status carry_alpha(Step& step, Scan scan, std::span<Frame> outputs);

  Stream& stream_;
  int64_t frame_duration_;
  int streams_;
  std::deque<Step> steps_;
};

}  // namespace wavebrook
