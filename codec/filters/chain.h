// Filters one after another, on frames that stay on the device.
#pragma once

#include <deque>

#include "codec/core/frame.h"
#include "codec/filters/filter.h"

namespace wavebrook {

// By their numbers.
struct FrameRange {
  static constexpr int64_t kEndless = INT64_MAX / 4;

  bool contains(int64_t number) const { return number >= first && number < end; }

  int64_t first = 0;
  int64_t end = kEndless;
};

struct Filters {
  // As the user writes them: "deinterlace,median=3,dilate=3".
  static Result<Filters> parse(std::string_view chain);

  bool is_empty() const { return list.empty(); }
  bool deinterlaces() const;
  int rate_factor() const;
  VideoFormat output_format(VideoFormat video, const Notify& notify) const;
  // The frames that these are made from.
  FrameRange input_for(FrameRange output) const;

  std::vector<FilterPointer> list;
  std::optional<Scan> field_order;  // If set, it overrides all labels.
};

class FilterChain {
 public:
  // `video` is what goes in, and `frame_duration` the usual step between its times.
  FilterChain(Stream& stream, const Filters& filters, VideoFormat video, int64_t frame_duration);

  // Takes a frame in device memory, and gives those that it completes, with the work queued. Their
  // numbers and times are multiplied by the rate factor. Nothing ends the clip, and the next frame
  // starts another.
  Result<std::vector<Frame>> push(const std::optional<Frame>& frame);

 private:
  struct Step {
    FilterPointer filter;
    Scan scan;  // For frames without a label of their own.
    VideoFormat output;
    std::deque<Frame> window;
    FramePool inputs, outputs;
  };

  Status slide(Step& step, Frame frame, std::vector<Frame>& out);

  Stream& stream_;
  std::optional<Scan> field_order_;
  int64_t frame_duration_;
  std::vector<Step> steps_;
};

}  // namespace wavebrook
