// Where each wavelet coefficient is stored.
//
// Coefficients lie in the order in which a stream codes them. The transform does the shuffling as
// it writes or reads them, so every later pass walks plain arrays whatever the slices' shapes.
// A block is one component of one slice. With a single slice, each band is an ordinary plane.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/runtime/picture.h"
#include "kernels/wavelet/filters.h"

namespace wavebrook {

inline constexpr int kMaxLevels = 8;
inline constexpr int kMaxBands = 1 + 3 * kMaxLevels;
inline constexpr int kMaxSlicesPerSide = 32768;
inline constexpr int kMaxSlices = 1 << 21;
// Blocks start at multiples of this and are padded to one, so that vectors need no tail.
inline constexpr int kBlockAlignment = 16;

// Levels count from 1, the coarsest. The horizontal-only levels come first.
struct Transform {
  Wavelet vertical = Wavelet::kDeslauriersDubuc97;
  Wavelet horizontal = Wavelet::kDeslauriersDubuc97;
  int depth = 4;
  int horizontal_only_depth = 0;

  constexpr bool is_symmetric() const {
    return vertical == horizontal && horizontal_only_depth == 0;
  }
  constexpr int levels() const { return depth + horizontal_only_depth; }
  constexpr bool is_horizontal_only(int level) const { return level <= horizontal_only_depth; }
  constexpr int bands_at(int level) const {
    return level == 0 || is_horizontal_only(level) ? 1 : 3;
  }
  constexpr int bands() const { return 1 + horizontal_only_depth + 3 * depth; }
  // The size of each band at `level` (0 is the DC band) of a plane that is padded to fit.
  constexpr Size band_size(Size plane, int level) const {
    const int doublings = std::max(level - 1, 0);
    return {divide_up(plane.width, 1 << levels()) << doublings,
            divide_up(plane.height, 1 << depth) << std::max(doublings - horizontal_only_depth, 0)};
  }
  bool operator==(const Transform&) const = default;
};

// The first column (or row) of a band that a slice owns. The limits above keep this in 32 bits.
constexpr int slice_edge(int band_extent, int slice, int slice_count) {
  return static_cast<int>(static_cast<uint32_t>(band_extent * slice) / slice_count);
}

// One of `count` things from each of equal runs, at a scattered place, so that no column is
// favoured.
constexpr int scattered_sample(int sample, int samples, int count) {
  const int begin = slice_edge(count, sample, samples);
  const int run = slice_edge(count, sample + 1, samples) - begin;
  return begin + static_cast<int>((sample * 0x9E3779B9U >> 16) * run >> 16);
}

struct SliceGeometry {
  PictureFormat format;
  Transform transform;
  Size slices;  // Across and down.

  constexpr int slice_count() const { return slices.width * slices.height; }
  bool operator==(const SliceGeometry&) const = default;
};

// A column or a row of a band, as its slice sees it.
struct alignas(8) SliceLine {
  uint16_t slice;
  uint16_t offset;  // Within the slice's share of the band.
  uint16_t extent;  // Of that share.
};

// The bands of a level, in coding order. A horizontal-only level has just the first.
inline constexpr int kHighLow = 0;
inline constexpr int kLowHigh = 1;
inline constexpr int kHighHigh = 2;
// The DC band has the shape of level 1's bands and lies just before them.
inline constexpr int kDcBeforeLevelOne = -1;

// Columns from left up to right, and rows from top up to bottom.
struct Area {
  int left, top, right, bottom;
};

// Finds the coefficients of one level of one component.
struct LevelMap {
  Size size;
  int slices_across;
  const SliceLine* columns;
  const SliceLine* rows;
  const uint32_t* starts;  // For each slice, where its share of the level begins.

  // The part of each band that a slice owns.
  constexpr Area share_of(int slice, Size slices) const {
    const int x = slice % slices.width;
    const int y = slice / slices.width;
    return {slice_edge(size.width, x, slices.width), slice_edge(size.height, y, slices.height),
            slice_edge(size.width, x + 1, slices.width),
            slice_edge(size.height, y + 1, slices.height)};
  }
  constexpr uint32_t index(int band, SliceLine column, SliceLine row) const {
    return starts[row.slice * slices_across + column.slice] +
           (band * row.extent + row.offset) * column.extent + column.offset;
  }
  constexpr uint32_t index(int band, int x, int y) const {
    return index(band, columns[x], rows[y]);
  }
};

struct alignas(16) Block {
  uint32_t start;
  uint32_t count;  // Without padding.
  uint32_t shape;  // Its run in the band table. Blocks of one shape share a run.
  uint32_t dc_count;
};

// The tables of a layout, in host or device memory.
struct LayoutTables {
  const SliceLine* lines;
  const uint32_t* starts;
  const Block* blocks;   // Three for each slice.
  const uint8_t* bands;  // The band of each position of each shape.
};

class SliceLayout {
 public:
  explicit SliceLayout(const SliceGeometry& geometry);

  const SliceGeometry& geometry() const { return geometry_; }
  // Coefficients in all, padding included.
  uint32_t size() const { return size_; }

  std::span<const SliceLine> lines() const { return lines_; }
  std::span<const uint32_t> starts() const { return starts_; }
  std::span<const Block> blocks() const { return blocks_; }
  std::span<const uint8_t> bands() const { return bands_; }

  // `tables` must hold the four arrays above. Level 0 is the DC band alone, as band 0.
  LevelMap level_map(const LayoutTables& tables, int component, int level) const;

 private:
  size_t level_number(int component, int level) const {
    return static_cast<size_t>(component) * (geometry_.transform.levels() + 1) + level;
  }
  void add_lines(int band_extent, int slice_count);
  void add_blocks(int component);
  uint32_t add_shape(std::span<const int> band_counts);

  SliceGeometry geometry_;
  uint32_t size_ = 0;
  std::vector<SliceLine> lines_;     // For each level of each component: columns, then rows.
  std::vector<size_t> first_lines_;  // Where each level's columns begin.
  std::vector<uint32_t> starts_;
  std::vector<Block> blocks_;
  std::vector<uint8_t> bands_;
};

}  // namespace wavebrook
