// Dirac's quantiser, on whole subbands: the coefficients of a layout with a single slice.
#pragma once

#include <span>
#include <vector>

#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/runtime/dispatch.h"

namespace wavebrook {

struct Band {
  // Counts how often the plane was halved to give this band.
  constexpr int halvings(const Transform& transform) const {
    return transform.depth + 1 - std::max(level, 1);
  }
  // A mosaic holds a plane's bands side by side, with the coarsest at the top left.
  constexpr Area place_in_mosaic(Size mosaic, const Transform& transform) const {
    const int width = mosaic.width >> halvings(transform);
    const int height = mosaic.height >> halvings(transform);
    const int left = orientation == kHighLow || orientation == kHighHigh ? width : 0;
    const int top = orientation >= kLowHigh ? height : 0;
    return {left, top, left + width, top + height};
  }

  uint32_t start;  // The band's first coefficient has this index.
  Size size;
  int level;
  int orientation;  // layout.h numbers the orientations. Level 0 has kDcBeforeLevelOne.
};

// Lists the bands in coding order: those of Y, then of Cb, then of Cr.
inline std::vector<Band> bands_of(const PictureFormat& format, const Transform& transform) {
  std::vector<Band> bands;
  uint32_t start = 0;
  for (int c = 0; c < kComponents; ++c) {
    for (int i = 0; i < transform.bands(); ++i) {
      const int level = (i + 2) / 3;
      const Size size = transform.band_size(format.plane_size(c), level);
      bands.push_back({start, size, level, i == 0 ? kDcBeforeLevelOne : (i - 1) % 3});
      start += size.area();
    }
    start = round_up(start, kBlockAlignment);
  }
  return bands;
}

constexpr Dequantiser band_dequantiser(int index, bool is_intra) {
  const uint32_t factor = quant_factor(index);
  return {factor, 2 + (is_intra || index == 0 ? quant_offset(index) : (3 * factor + 4) >> 3)};
}

// A CodedLevel is a coefficient that is not zero, as a stream codes it.
struct alignas(8) CodedLevel {
  static constexpr int kMax = (1 << 23) - 1;

  uint32_t position;
  int32_t level : 24;
  uint32_t index : 8;
};

// For the entropy coder, the levels of each codeblock lie together in their band's place.
struct CodeblockGrid {
  Size counts;
  uint32_t first;  // The band's first codeblock has this number in the picture.

  constexpr Area area(Size band, int number) const {
    const int i = number % counts.width, j = number / counts.width;
    return {slice_edge(band.width, i, counts.width), slice_edge(band.height, j, counts.height),
            slice_edge(band.width, i + 1, counts.width),
            slice_edge(band.height, j + 1, counts.height)};
  }
  static constexpr uint32_t start_of(const Band& band, Area area) {
    return band.start + area.top * band.size.width + area.left * (area.bottom - area.top);
  }
};

// A lone level costs many more bits than one among others, because it
// also spoils the contexts of its neighbours. So the dead zone narrows with a coefficient's
// company: two points for each notable neighbour beside, above or below it and for a notable
// parent, and one for each on a diagonal.
struct BandQuantiser {
  static constexpr int kUnit = 16;  // Thresholds and worths count 16ths.

  Band band;
  uint32_t parent_start;        // From level 2 on, the parent is the next coarser band.
  int notable, parent_notable;  // A coefficient is notable from these magnitudes on.
  int lone_threshold, threshold_per_point, min_threshold;
  int reciprocal, bias, shift;
  int max_level = INT16_MAX;  // The maximum is at least 1.
  Dequantiser dequantiser;
  // A codeblock is worth what its nonzero levels' magnitudes exceed `worthless` by. Below
  // `min_worth`, it does not pay for its zeros, and is left out.
  CodeblockGrid codeblocks;
  int worthless, min_worth;

  // The magnitude must be above the threshold.
  constexpr int level_of(int magnitude) const {
    return std::min(std::max((magnitude * reciprocal + bias) >> shift, 1), max_level);
  }
};
// This limit is far above any coefficient that we code, and keeps level_of()'s product in 31 bits.
inline constexpr int kMaxMagnitude = (1 << 17) - 1;

// Arrays are in device memory, have the same layout, and may be read kBlockAlignment values past
// it. The worths of a codeblock must fit 31 bits.
struct QuantiseJob {
  std::span<const BandQuantiser> bands;  // A job has up to kMaxQuantisedBands of one plane.
  const int32_t* coefficients;
  int16_t* levels;
  int32_t* decoded;
};
inline constexpr int kMaxQuantisedBands = 16;

// The entropy coder reads these arrays in host memory. Only the kept codeblocks are written.
struct Codeblocked {
  int16_t* levels;
  uint8_t* is_kept;  // Each codeblock has one flag.
};

// These operations queue their work. Collecting follows quantising, and zeroes the decoded values
// of the codeblocks that it leaves out. In dequantising, all other coefficients become zero.
WB_OPERATION(quantise_bands, void(Stream&, const QuantiseJob&));
WB_OPERATION(collect_codeblocks, void(Stream&, const QuantiseJob&, Codeblocked));
WB_OPERATION(dequantise_levels, void(Stream&, std::span<const CodedLevel> levels, bool is_intra,
                                     std::span<int32_t> coefficients));

}  // namespace wavebrook
