// One frame before and after coding, with how it was coded.
#pragma once

#include "codec/pipeline/source.h"
#include "kernels/quality/quality.h"

namespace wavebrook::preview {

// What each part of a picture cost, on a grid.
struct AreaMap {
  static constexpr int kNoIndex = -1;  // For an area without coefficients.

  Size grid;
  Size covered;  // The frame, with the grid's padding.
  std::vector<int> bits, indices;
  bool are_slices = true;          // If not, the bits are estimates and the indices are means.
  std::vector<bool> is_concealed;  // From a link. Empty if none is.
};

struct CodingStats {
  std::string_view type = "I";
  size_t bytes = 0;  // With its headers, if it was coded here. 0 if they are not known.
  Transform transform;
  AreaMap slices;                               // Of VC-2. With two fields, of the first.
  std::shared_ptr<const dirac::Coding> motion;  // Of a Dirac picture.
};

// Of a frame of VC-2 or Dirac.
CodingStats coding_stats_of(const Decoded& decoded);

enum Step { kRead, kFilter, kEncode, kDecode, kMeasure, kPaint, kSteps };
using StepTimes = std::array<double, kSteps>;  // In milliseconds for each frame.

// How far a frame is taken.
enum class Reach { kSource, kFiltered, kCoded };

// The pictures are pooled, in device memory and of one format. Those beyond its reach repeat the
// one before.
struct PreviewFrame {
  int64_t number = 0;
  VideoFormat video;
  Orientation orientation;
  Siting siting;
  Frame source, filtered, decoded;
  Reach reach = Reach::kCoded;
  CodingStats stats;
  std::optional<Quality> quality;
  StepTimes ms{};
};
using SharedFrame = std::shared_ptr<const PreviewFrame>;
using Frames = std::vector<SharedFrame>;

// What is plotted of a frame.
struct FramePoint {
  int64_t number;
  size_t bytes;
  std::string_view type;
  std::optional<Quality> quality;
};

// Waits for them.
Result<std::array<int, kComponents>> samples_at(Stream& stream, const Frame& frame, int x, int y);

}  // namespace wavebrook::preview
