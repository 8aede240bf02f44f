// The exhaustive search tries one vector on all the blocks that a register spans. Vectors come in
// the order that breaks ties, so a cost and a vector's number make a 32-bit key.
#include "kernels/motion/block_search.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/motion/block_search_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/motion/differences_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// The samples of as many neighbouring blocks as fit in a vector, with zeros past the picture.
template <int kBlock, class D>
class Blocks {
 public:
  using Costs = hn::Repartition<uint32_t, D>;

  HWY_INLINE Blocks(PlaneView<uint8_t> plane, int left, int top, int width)
      : inside_(hn::VecFromMask(D(), hn::FirstN(D(), std::min(width, plane.size.width - left)))),
        height_(std::min(kBlock, plane.size.height - top)) {
    for (int y = 0; y < kBlock; ++y) {
      rows_[y] = y < height_
                     ? load_up_to(D(), plane.row(top + y) + left, plane.size.width - left) & inside_
                     : hn::Zero(D());
    }
  }

  // Each block's cost is in the lane where its samples begin.
  HWY_INLINE hn::Vec<Costs> costs(const uint8_t* reference, std::ptrdiff_t stride) const {
    const hn::Repartition<uint64_t, D> wide;
    const auto first_four = hn::BitCast(D(), hn::Set(wide, UINT32_MAX));
    auto sums = hn::Zero(wide);
    auto first_sums = sums;
#pragma GCC unroll 16
    for (int y = 0; y < kBlock; ++y) {
      if (y == height_) break;
      const auto samples = hn::LoadU(D(), reference + y * stride) & inside_;
      sums += sum_differences(samples, rows_[y]);
      if (kBlock == 4) first_sums += sum_differences(samples & first_four, rows_[y] & first_four);
    }
    if (kBlock == 4) sums = first_sums | hn::ShiftLeft<32>(sums - first_sums);
    if (kBlock == 16) sums += hn::Shuffle01(sums);
    return hn::BitCast(Costs(), sums);
  }

 private:
  hn::Vec<D> rows_[kBlock];
  hn::Vec<D> inside_;
  int height_;
};

template <int kBlock>
void search_row(const SearchLevel& level, std::span<const BlockMatch> vectors, int row) {
  using D = hn::ScalableTag<uint8_t>;
  const hn::Repartition<uint32_t, D> keys;
  const int width = level.current.size.width;
  const int top = row * kBlock;
  for (int left = 0; left < width; left += kLanesOf<D>) {
    const Blocks<kBlock, D> blocks(level.current, left, top, kLanesOf<D>);
    auto best = hn::Set(keys, UINT32_MAX);
    for (uint32_t i = 0; i < vectors.size(); ++i) {
      const auto costs = blocks.costs(
          level.reference.row(top + vectors[i].dy) + left + vectors[i].dx, level.reference.stride);
      best = hn::Min(best, hn::ShiftLeft<16>(costs) | hn::Set(keys, i));
    }
    uint32_t lanes[kLanesOf<decltype(keys)>];
    hn::StoreU(best, keys, lanes);
    for (int x = 0; x < std::min(kLanesOf<D>, width - left); x += kBlock) {
      const uint32_t key = lanes[x / sizeof(uint32_t)];
      const BlockMatch& vector = vectors[key & UINT16_MAX];
      level.matches.row(row)[(left + x) / kBlock] = {vector.dx, vector.dy, key >> 16};
    }
  }
}

template <int kBlock>
void refine_row(const SearchLevel& level, int row) {
  for (int column = 0; column < level.matches.size.width; ++column) {
    const int left = column * kBlock;
    const int top = row * kBlock;
    const Blocks<kBlock, hn::Full128<uint8_t>> block(level.current, left, top, kBlock);
    uint64_t best = UINT64_MAX;
    const auto consider = [&](BlockMatch vector) WB_VECTOR_LAMBDA {
      const uint32_t cost = hn::GetLane(block.costs(
          level.reference.row(top + vector.dy) + left + vector.dx, level.reference.stride));
      best = std::min(best, match_key(cost, vector.dx, vector.dy));
    };
    // Neighbours mostly have the same coarse vector, whose nine need be tried only once.
    uint64_t parents[3];
#pragma GCC unroll 1
    for (int parent = 0; parent < 3; ++parent) {
      const BlockMatch coarse = coarse_match(level, column, row, parent);
      parents[parent] = match_key(0, coarse.dx, coarse.dy);
      if (std::find(parents, parents + parent, parents[parent]) != parents + parent) continue;
#pragma GCC unroll 1
      for (int i = 0; i < 9; ++i) consider(around(coarse, level.range, i));
    }
#pragma GCC unroll 1
    for (int i = 27; i < kRefinements; ++i) consider(refinement(level, column, row, i));
    level.matches.row(row)[column] = match_of(best);
  }
}

// The reference must be readable as far out as any vector points.
void match_strip(const SearchLevel& level, std::span<const BlockMatch> vectors, int top,
                 int bottom) {
  with_block_size(level.block, [&]<class Block>(Block /*size*/) {
    for (int row = top; row < bottom; ++row) {
      if (level.coarser.data != nullptr) {
        refine_row<Block::value>(level, row);
      } else {
        search_row<Block::value>(level, vectors, row);
      }
    }
  });
}

void halve_strip(PlaneView<uint8_t> from, PlaneView<uint8_t> to, int top, int bottom) {
  const hn::ScalableTag<int16_t> d;
  const hn::Repartition<uint8_t, decltype(d)> bytes;
  const hn::Rebind<uint8_t, decltype(d)> narrow;
  const auto pair_sums = [&](const uint8_t* samples) WB_VECTOR_LAMBDA {
    const auto pairs = hn::BitCast(hn::ScalableTag<uint16_t>(), hn::LoadU(bytes, samples));
    return hn::BitCast(d, hn::ShiftRight<8>(pairs)) + (hn::BitCast(d, pairs) & hn::Set(d, 0xFF));
  };
  PaddedRows<uint8_t> rows(from, 1, 2);
  for (int y = top; y < bottom; ++y) {
    const uint8_t* upper = rows.row(2 * y);
    const uint8_t* lower = rows.row(2 * y + 1);
    for_each_vector(d, to.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto sums = pair_sums(upper + 2 * x) + pair_sums(lower + 2 * x) + hn::Set(d, 2);
      store_up_to(hn::DemoteTo(narrow, hn::ShiftRight<2>(sums)), narrow, to.row(y) + x, count);
    });
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(match_strip);
HWY_EXPORT(halve_strip);

static std::vector<BlockMatch> vectors_in_order(int range) {
  std::vector<uint64_t> keys;
  for_each_position({2 * range + 1, 2 * range + 1},
                    [&](int i, int j) { keys.push_back(match_key(0, i - range, j - range)); });
  std::sort(keys.begin(), keys.end());
  std::vector<BlockMatch> vectors(keys.size());
  std::transform(keys.begin(), keys.end(), vectors.begin(), match_of);
  return vectors;
}

static PlaneView<uint8_t> pad(PlaneView<uint8_t> plane, int margin, std::vector<uint8_t>& storage) {
  const auto [width, height] = plane.size;
  const std::ptrdiff_t stride = width + 2 * margin;
  storage.resize(stride * (height + 2 * margin) + kSlackBytes);
  const PlaneView<uint8_t> padded{&storage[margin * stride + margin], plane.size, stride};
  for (int y = -margin; y < height + margin; ++y) {
    std::copy_n(plane.row(std::clamp(y, 0, height - 1)), width, padded.row(y));
    repeat_ends(padded.row(y), width, margin);
  }
  return padded;
}

}  // namespace wavebrook::cpu

void wavebrook::cpu_halve(Stream& /*stream*/, const Layers<uint8_t>& from,
                          const Layers<uint8_t>& to) {
  using namespace cpu;
  for_each_strip(to.size().height, 1, [&](int top, int bottom) {
    for (int layer = 0; layer < to.count; ++layer)
      HWY_DYNAMIC_DISPATCH(halve_strip)(from[layer], to[layer], top, bottom);
  });
}

void wavebrook::cpu_match_blocks(Stream& /*stream*/, const SearchLevel& level) {
  using namespace cpu;
  const std::vector<BlockMatch> vectors =
      vectors_in_order(level.coarser.data == nullptr ? level.range : 0);
  parallel_for(level.layers, [&](int layer) {
    std::vector<uint8_t> storage;
    SearchLevel padded = level.in_layer(layer);
    padded.reference = pad(padded.reference, level.range, storage);
    for_each_strip(level.matches.size.height, 1, [&](int top, int bottom) {
      HWY_DYNAMIC_DISPATCH(match_strip)(padded, vectors, top, bottom);
    });
  });
}
#endif
