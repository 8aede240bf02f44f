// One frame before and after coding, with how it was coded.
#pragma once

#include "codec/pipeline/source.h"
#include "kernels/quality/quality.h"

namespace wavebrook::preview {

struct SliceMap {
  Size grid;
  Size covered;  // The frame, with the transform's padding.
  std::vector<int> bytes, indices;
  std::vector<bool> is_concealed;  // From a link. Empty if none is.
};

struct Anatomy {
  std::string_view type = "I";
  size_t bytes = 0;
  Transform transform;
  SliceMap slices;                              // Of VC-2. With two fields, of the first.
  std::shared_ptr<const dirac::Coding> motion;  // Of a Dirac picture.
};

// Of a frame of VC-2 or Dirac.
Anatomy anatomy_of(const Decoded& decoded);

enum Step { kRead, kFilter, kEncode, kDecode, kMeasure, kPaint, kSteps };
using StepTimes = std::array<double, kSteps>;  // In milliseconds for each frame.

// Pictures are in host memory, have one format, and may be the same.
struct Frame {
  int64_t number = 0;
  VideoFormat video;
  Orientation orientation;
  std::shared_ptr<const Picture> source, filtered, decoded;
  bool is_draft = false;  // Not coded yet, so `decoded` is `filtered`.
  Anatomy anatomy;
  size_t packet_bytes = 0;  // With headers and checksums, if it was coded here.
  std::optional<Quality> quality;
  StepTimes ms{};
};

// Waits for the copy.
Result<std::shared_ptr<const Picture>> keep_on_host(Stream& stream, const PictureView& picture);

}  // namespace wavebrook::preview
