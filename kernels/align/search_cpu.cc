// A vector holds a row of a search window. Starts that are the same are tried only once.
#include <atomic>

#include "kernels/align/align.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/align/search_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/motion/differences_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Sample>
void pad_luma_rows(const AnyPlane& from, PlaneView<uint8_t> to, int blur) {
  const hn::ScalableTag<uint16_t> d;
  const hn::Rebind<uint8_t, decltype(d)> narrow;
  const auto high_bits = [&](const Sample* samples) WB_VECTOR_LAMBDA {
    const auto values = load_widened(d, samples);
    if constexpr (sizeof(Sample) == 1) return values;
    return extreme<false>(hn::ShiftRightSame(values, from.bit_depth - 8), hn::Set(d, 255));
  };
  PaddedRows<Sample> rows(from.as<Sample>(), kSearchMargin + 1, 2);
  for (int y = -kSearchMargin; y < from.size.height + kSearchMargin; ++y) {
    const Sample* upper = rows.row(y) - kSearchMargin;
    const Sample* lower = rows.row(y + blur) - kSearchMargin;
    uint8_t* means = to.row(y) - kSearchMargin;
    for_each_vector(d, from.size.width + 2 * kSearchMargin, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto sum = high_bits(upper + x) + high_bits(upper + x + blur) + high_bits(lower + x) +
                       high_bits(lower + x + blur);
      const auto mean =
          hn::BitCast(hn::RebindToSigned<decltype(d)>(), hn::ShiftRight<2>(sum + hn::Set(d, 2)));
      store_up_to(hn::DemoteTo(narrow, mean), narrow, means + x, count);
    });
  }
}

void pad_luma_plane(const AnyPlane& from, PlaneView<uint8_t> to, int blur) {
  with_sample_type(from,
                   [&]<class Sample>(Sample /*zero*/) { pad_luma_rows<Sample>(from, to, blur); });
}

// The costs of a window at a square of vectors, by rows. The first points to `other`.
template <int kSide>
HWY_INLINE void window_costs(const uint8_t* own, const uint8_t* other, std::ptrdiff_t stride,
                             int* costs) {
  using D = hn::CappedTag<uint8_t, kAlignWindow>;
  const hn::Repartition<uint64_t, D> wide;
  hn::Vec<decltype(wide)> sums[kSide * kSide];
  for (auto& sum : sums) sum = hn::Zero(wide);
  for (int x = 0; x < kAlignWindow; x += kLanesOf<D>) {
    // Each row of the other picture is loaded once, for all the rows of the window that meet it.
    const auto add_row = [&](int row, int first, int end) WB_VECTOR_LAMBDA {
      WB_UNROLL
      for (int i = 0; i < kSide; ++i) {
        const auto samples = hn::LoadU(D(), other + row * stride + x + i);
        WB_UNROLL
        for (int j = 0; j < kSide; ++j) {
          if (j >= first && j < end)
            sums[kSide * j + i] +=
                sum_differences(samples, hn::LoadU(D(), own + (row - j) * kAlignWindow + x));
        }
      }
    };
    WB_UNROLL
    for (int row = 0; row < kSide - 1; ++row) {
      add_row(row, 0, row + 1);
      add_row(kAlignWindow + row, row + 1, kSide);
    }
#pragma GCC unroll 2
    for (int row = kSide - 1; row < kAlignWindow; ++row) add_row(row, 0, kSide);
  }
  WB_UNROLL
  for (int i = 0; i < kSide * kSide; ++i)
    costs[i] = static_cast<int>(hn::GetLane(hn::SumOfLanes(wide, sums[i])));
}

class SearchWindow {
 public:
  SearchWindow(const Layers<uint8_t>& luma, int column, int row)
      : stride_(luma.first.stride),
        step_(luma.step),
        corner_(luma[0].row(row * kAlignBlock - kAlignBlock / 2) + column * kAlignBlock -
                kAlignBlock / 2) {
    for (int y = 0; y < kAlignWindow; ++y)
      std::memcpy(own_ + y * kAlignWindow, corner_ + y * stride_, kAlignWindow);
  }

  HWY_NOINLINE int cost(int layer, int dx, int dy) const {
    int sum = 0;
    window_costs<1>(own_, at(layer, dx, dy), stride_, &sum);
    return sum;
  }
  HWY_NOINLINE void costs_around(int layer, int dx, int dy, int (&costs)[9]) const {
    window_costs<3>(own_, at(layer, dx - 1, dy - 1), stride_, costs);
  }

 private:
  const uint8_t* at(int layer, int dx, int dy) const {
    return corner_ + layer * step_ + dy * stride_ + dx;
  }

  std::ptrdiff_t stride_, step_;
  const uint8_t* corner_;
  alignas(64) uint8_t own_[kAlignWindow * kAlignWindow];
};

// Returns the least cost.
int match_block_finely(const FineSearch& job, const SearchWindow& window, int layer, int column,
                       int row) {
  Shift starts[FineSearch::kStarts];
  int best = INT32_MAX;
  for (int i = 0; i < FineSearch::kStarts; ++i) {
    starts[i] = job.start(layer, column, row, i);
    if (std::find(starts, starts + i, starts[i]) != starts + i) continue;
    best = std::min(best, FineSearch::start_key(window.cost(layer, starts[i].dx, starts[i].dy), i));
  }
  const Shift start = starts[best % 8];

  int costs[9];
  window.costs_around(layer, start.dx, start.dy, costs);
  best = INT32_MAX;
  for (int i = 0; i < 9; ++i) best = std::min(best, FineSearch::step_key(costs[i], i));
  const int dx = start.dx + best % 16 % 3 - 1;
  const int dy = start.dy + best % 16 / 3 - 1;
  if (best % 16 != 4) window.costs_around(layer, dx, dy, costs);
  job.motion[layer].row(row)[column] = FineSearch::refined(dx, dy, costs);
  return costs[4];
}

void match_strip_finely(const FineSearch& job, int top, int bottom, std::atomic<int>* all_votes) {
  int votes[kMaxAligned] = {};
  for (int row = top; row < bottom; ++row) {
    for (int column = 0; column < job.motion.size().width; ++column) {
      const SearchWindow window(job.luma, column, row);
      const int self_cost = window.cost(0, FineSearch::kSelfShift, FineSearch::kSelfShift);
      for (int layer = 1; layer < job.motion.count; ++layer)
        votes[layer] +=
            FineSearch::vote(match_block_finely(job, window, layer, column, row), self_cost);
    }
  }
  for (int layer = 1; layer < job.motion.count; ++layer) all_votes[layer] += votes[layer];
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(pad_luma_plane);
HWY_EXPORT(match_strip_finely);
}  // namespace wavebrook::cpu

void wavebrook::cpu_blur_and_pad_luma(Stream& /*stream*/, const PlaneSet& from,
                                      const Layers<uint8_t>& to, int blur) {
  using namespace cpu;
  parallel_for(from.count, [&](int layer) {
    HWY_DYNAMIC_DISPATCH(pad_luma_plane)
    (from.at[layer], to[layer], blur);
  });
}

void wavebrook::cpu_match_finely(Stream& /*stream*/, const FineSearch& job) {
  using namespace cpu;
  std::atomic<int> votes[kMaxAligned] = {};
  for_each_strip(job.motion.size().height, 1, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(match_strip_finely)(job, top, bottom, votes);
  });
  std::copy_n(votes, kMaxAligned, job.votes);
}
#endif
