// A preview holds one frame before and after coding, with how it was coded.
#pragma once

#include "codec/pipeline/source.h"
#include "kernels/quality/quality.h"

namespace wavebrook::preview {

// An area map says what each part of a picture cost, on a grid.
struct AreaMap {
  static constexpr int kNoIndex = -1;  // An area without coefficients has no index.

  Size grid;
  Size covered;  // This is the frame's size with the grid's padding.
  std::vector<int> bits, indices;
  bool are_slices = true;          // If not, the bits are estimates and the indices are means.
  std::vector<bool> is_concealed;  // This is empty unless a link has lost slices.
};

struct CodingStats {
  std::string_view type = "I";
  size_t bytes = 0;  // Headers count if the frame was coded here. 0 means unknown.
  Transform transform;
  AreaMap slices;  // Only VC-2 has slices. Of two fields, they are the first's.
  std::shared_ptr<const dirac::Coding> motion;  // Only Dirac has motion.
};

CodingStats coding_stats_of(const Decoded& decoded);

enum Step { kRead, kFilter, kEncode, kDecode, kMeasure, kPaint, kSteps };
using StepTimes = std::array<double, kSteps>;  // The times count milliseconds for each frame.

// A reach says how far a frame is taken.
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

struct FramePoint {
  int64_t number;
  size_t bytes;
  std::string_view type;
  std::optional<Quality> quality;
};

// Gives a pixel's three samples, and waits for the device to do so.
Result<std::array<int, kComponents>> samples_at(Stream& stream, const Frame& frame, int x, int y);

}  // namespace wavebrook::preview
