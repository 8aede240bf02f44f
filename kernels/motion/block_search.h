// Block matching by the sum of absolute differences, between two planes of 8-bit samples.
//
// Blocks at the right and bottom edges may be partial, and the reference repeats its edge. Of equal
// costs the shortest vector wins, and then the one that points furthest up, and then left.
#pragma once

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/layers.h"

namespace wavebrook {

inline constexpr int kMaxExhaustiveRange = 64;
inline constexpr int kHierarchyLevels = 3;
inline constexpr int kMaxHierarchicalRange = kMaxExhaustiveRange << (kHierarchyLevels - 1);

struct SearchSettings {
  int block = 16;  // 4, 8 or 16.
  int range = 16;  // No part of a vector is longer.
  // Searches exhaustively at a quarter of the size, and then twice refines at twice the size.
  bool is_hierarchical = false;

  Status check() const;
  bool operator==(const SearchSettings&) const = default;
};

// The block at (x, y) resembles the reference at (x + dx, y + dy).
struct alignas(8) BlockMatch {
  int16_t dx, dy;
  uint32_t cost;
};

// The least key is the best match.
constexpr uint64_t match_key(uint32_t cost, int dx, int dy) {
  return uint64_t{cost} << 40 | static_cast<uint64_t>(dx * dx + dy * dy) << 20 |
         static_cast<uint32_t>((dy + 512) << 10 | (dx + 512));
}
constexpr BlockMatch match_of(uint64_t key) {
  return {static_cast<int16_t>(static_cast<int>(key & 1023) - 512),
          static_cast<int16_t>(static_cast<int>(key >> 10 & 1023) - 512),
          static_cast<uint32_t>(key >> 40)};
}

// One search at one size.
struct SearchLevel {
  // Gives the search in one of the references alone.
  constexpr SearchLevel in_layer(int layer) const {
    SearchLevel one = *this;
    one.reference.data += layer * reference_step;
    one.matches.data += layer * matches_step;
    one.coarser.data += layer * coarser_step;
    return one;
  }

  PlaneView<uint8_t> current, reference;  // Of one size.
  int block, range;
  PlaneView<BlockMatch> matches;
  PlaneView<BlockMatch> coarser;  // Without data, the search is exhaustive.
  // Several references are searched at once, as layers with these steps.
  int layers = 1;
  std::ptrdiff_t reference_step = 0, matches_step = 0, coarser_step = 0;
};

constexpr int held_within(int value, int least, int most) {
  return std::min(std::max(value, least), most);
}

// Parent 0 is the block's own at half the size, and 1 and 2 are the nearer neighbours of that one,
// across and down.
constexpr BlockMatch coarse_match(const SearchLevel& level, int column, int row, int parent) {
  const Size size = level.coarser.size;
  const int x = held_within(column / 2 + (parent == 1 ? column % 2 * 2 - 1 : 0), 0, size.width - 1);
  const int y = held_within(row / 2 + (parent == 2 ? row % 2 * 2 - 1 : 0), 0, size.height - 1);
  return level.coarser.row(y)[x];
}

// One of the nine vectors around twice a coarse one.
constexpr BlockMatch around(BlockMatch coarse, int range, int i) {
  return {static_cast<int16_t>(held_within(2 * coarse.dx + i % 3 - 1, -range, range)),
          static_cast<int16_t>(held_within(2 * coarse.dy + i / 3 - 1, -range, range))};
}

// What refining tries for a block: those around each parent, and then zero and its four neighbours.
inline constexpr int kRefinements = 32;
constexpr BlockMatch refinement(const SearchLevel& level, int column, int row, int candidate) {
  const int i = candidate % 9;
  if (candidate < 27)
    return around(coarse_match(level, column, row, candidate / 9), level.range, i);
  return {static_cast<int16_t>(i == 1 ? -1 : i == 2), static_cast<int16_t>(i == 3 ? -1 : i == 4)};
}

class BlockSearch {
 public:
  BlockSearch(Stream& stream, const SearchSettings& settings)
      : stream_(stream), settings_(settings) {}

  // A BlockMatch for each block.
  PlaneFormat match_format(Size picture) const;
  // Queues the work. It allocates only for a new size.
  Status search(const AnyPlane& current, const AnyPlane& reference, const AnyPlane& matches) {
    return search(current.as<uint8_t>(), Layers<uint8_t>::of(reference.as<uint8_t>()),
                  Layers<BlockMatch>::of(matches.as<BlockMatch>()));
  }
  Status search(PlaneView<uint8_t> current, const Layers<uint8_t>& references,
                const Layers<BlockMatch>& matches) {
    return search_at(0, current, references, matches);
  }

 private:
  struct Smaller {
    Plane current, references, matches;
    int layers = 0;  // There is room for so many.
  };

  Status search_at(int level, PlaneView<uint8_t> current, const Layers<uint8_t>& references,
                   const Layers<BlockMatch>& matches);

  Stream& stream_;
  SearchSettings settings_;
  Smaller smaller_[kHierarchyLevels - 1];
};

// Halving takes the rounded mean of 2x2 samples, for each layer of `to`.
WB_OPERATION(halve, void(Stream&, const Layers<uint8_t>& from, const Layers<uint8_t>& to));
WB_OPERATION(match_blocks, void(Stream&, const SearchLevel&));

// Calls `function` with the block size as a compile-time constant.
template <class Function>
void with_block_size(int block, Function function) {
  if (block == 4) return function(std::integral_constant<int, 4>());
  if (block == 8) return function(std::integral_constant<int, 8>());
  function(std::integral_constant<int, 16>());
}

}  // namespace wavebrook
