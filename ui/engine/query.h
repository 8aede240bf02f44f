// A viewer asks the engine with a query, and gets painted panes back.
#pragma once

#include "ui/engine/lane.h"
#include "ui/engine/study.h"

namespace wavebrook::preview {

struct Query {
  // Says whether the two need the same frames, if perhaps not the same one of them.
  bool has_sides_of(const Query& other) const;
  bool operator==(const Query& other) const;

  std::array<std::optional<Side>, kRoles> sides;  // B is always there.
  std::optional<Backend> backend;
  int gpu_index = 0;
  int64_t frame = 0;  // The number is B's. The others give the frame of the same time.
  Reach reach = Reach::kCoded;
  bool wants_early = false;  // Early pictures come before their GOP is done.
  bool codes_ahead = false;  // The next GOP is coded while this one is shown.
  SharedFrame given;         // If set, only this is painted.
  Style style;
  bool wants_motion = false;
  bool compares = false;  // B is compared with A, or else the original, or else B's source.
  Study study;

  int64_t number = 0;  // These two only come back with its pictures.
  Stopwatch since;
};

struct Painted {
  SharedFrame frame, of_a;  // A's frame may be null.
  std::vector<Pane> panes;  // B's pane is first, and any that it is compared with second.
  std::shared_ptr<const KernelCase> kernel;
  std::string remark;              // A remark says why something that was asked for is missing.
  std::shared_ptr<Stream> stream;  // The viewer's thread reaches the device with this stream.
  double paint_ms = 0;
  int64_t query_number = 0;
  Stopwatch since_query;
};

struct ClipFacts {
  VideoFormat video;
  std::string pixel_format;
  bool is_coded = false;
  Size upright_size;
};

std::string describe(const ClipFacts& clip);

}  // namespace wavebrook::preview
