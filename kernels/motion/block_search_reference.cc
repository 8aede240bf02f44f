#include <cstdlib>
#include <tuple>

#include "kernels/motion/block_search.h"

namespace wavebrook {
namespace {

int clamped(PlaneView<uint8_t> plane, int x, int y) {
  return plane.row(std::clamp(y, 0, plane.size.height - 1))[std::clamp(x, 0, plane.size.width - 1)];
}

BlockMatch try_vector(const SearchLevel& level, int left, int top, int dx, int dy) {
  BlockMatch match{static_cast<int16_t>(dx), static_cast<int16_t>(dy)};
  const Size size = level.current.size;
  for (int y = top; y < std::min(top + level.block, size.height); ++y) {
    for (int x = left; x < std::min(left + level.block, size.width); ++x) {
      match.cost += std::abs(level.current.row(y)[x] - clamped(level.reference, x + dx, y + dy));
    }
  }
  return match;
}

auto rank_of(const BlockMatch& match) {
  return std::tuple(match.cost, match.dx * match.dx + match.dy * match.dy, match.dy, match.dx);
}

void search_one_layer(const SearchLevel& level) {
  for_each_position_in_parallel(level.matches.size, [&](int column, int row) {
    BlockMatch best{0, 0, UINT32_MAX};
    const auto consider = [&](int dx, int dy) {
      const BlockMatch match = try_vector(level, column * level.block, row * level.block, dx, dy);
      if (rank_of(match) < rank_of(best)) best = match;
    };
    if (level.coarser.data == nullptr) {
      for_each_position({2 * level.range + 1, 2 * level.range + 1},
                        [&](int i, int j) { consider(i - level.range, j - level.range); });
    } else {
      for (int i = 0; i < kRefinements; ++i) {
        const BlockMatch candidate = refinement(level, column, row, i);
        consider(candidate.dx, candidate.dy);
      }
    }
    level.matches.row(row)[column] = best;
  });
}

}  // namespace

void reference_halve(Stream& /*stream*/, const Layers<uint8_t>& from, const Layers<uint8_t>& to) {
  for_each_position_in_parallel(to.size(), [&](int x, int y) {
    for (int layer = 0; layer < to.count; ++layer) {
      int sum = 2;
      for_each_position({2, 2},
                        [&](int i, int j) { sum += clamped(from[layer], 2 * x + i, 2 * y + j); });
      to[layer].row(y)[x] = sum / 4;
    }
  });
}

void reference_match_blocks(Stream& /*stream*/, const SearchLevel& level) {
  for (int layer = 0; layer < level.layers; ++layer) search_one_layer(level.in_layer(layer));
}

}  // namespace wavebrook
