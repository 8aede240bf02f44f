// A chain of filters as users write it, and what it does to a video's format and numbering.
#pragma once

#include "codec/filters/filter.h"

namespace wavebrook {

struct Filters {
  // Takes a chain as the user writes it: "deinterlace,median=3,dilate=3". Before it runs, it must
  // be settled: see settle.h.
  static Result<Filters> parse(std::string_view chain);

  void put_first(const Filters& others);

  std::string chain() const;
  bool is_empty() const { return list.empty(); }
  bool deinterlaces() const;
  bool reshapes() const;
  bool interpolates() const;
  bool may_give_extras() const;
  // Says whether there is one output for each input.
  bool keeps_count() const;
  bool takes_one_frame() const { return keeps_count() && input_for({0, 1}).end == 1; }
  // A core takes about so many nanoseconds for each pixel of the input.
  double pixel_cost() const;
  // Fails for video that a filter cannot take. The other methods assume that this has passed.
  Status check(VideoFormat video) const;
  Rational output_rate(Rational frame_rate) const;
  VideoFormat output_format(VideoFormat video, const Notify& notify) const;
  // Keeps only the filters that scale, crop, turn and recolour. The output's format stays the same.
  Filters geometry() const;

  // Gives the usual ratio of frames in to frames out.
  Cycle cycle() const;
  // A clock must be so many times finer to hold the times of the outputs.
  int clock_factor(Rational time_base) const;
  // These two are Cycle's, through the whole chain.
  int64_t output_at(int64_t input) const;
  double input_at(int64_t output) const;
  // Returns the output that is shown at the time of an input.
  int64_t output_during(int64_t input) const;
  // Returns the frames that the output is made from.
  FrameRange input_for(FrameRange output) const;

  std::vector<FilterPointer> list;
  std::vector<std::string> texts;   // These are the filters that the user can name, as written.
  std::optional<Scan> field_order;  // A field order overrides all labels.
};

std::vector<std::string_view> split_chain(std::string_view chain);
// Leaves out each argument that only states the default.
std::string canonical_chain(std::string_view chain);

}  // namespace wavebrook
