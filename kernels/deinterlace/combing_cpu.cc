// Lanes are twice as wide as the samples, so each holds the sum of a block's column.
#include "kernels/deinterlace/combing.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/deinterlace/combing_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

template <class Sample>
void measure_block_row(const FieldPair& pair, int row, uint32_t* sums) {
  const hn::CappedTag<hwy::MakeSigned<hwy::MakeWide<Sample>>, FieldPair::kBlockWidth> d;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const hn::Repartition<uint32_t, decltype(d)> wide;
  const PlaneView<Sample> a = pair.a.as<Sample>(), b = pair.b.as<Sample>();
  const int first = pair.first_row(row), end = pair.end_row(row);
  if (first >= end) return;
  for_each_vector(d, a.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
    const auto at = [&](PlaneView<Sample> field, int y) WB_VECTOR_LAMBDA {
      return hn::PromoteTo(d, load_up_to(narrow, field.row(y) + x, count));
    };
    auto columns = hn::Zero(d);
    if (pair.measure == FieldPair::Measure::kDifference) {
      for (int y = first; y < end; ++y) columns += hn::Abs(at(a, y) - at(b, y));
      columns = hn::ShiftLeft<3>(columns);
    } else {
      auto above = at(a, first - 1), upper = at(b, first - 1), own = at(a, first);
      for (int y = first; y < end; ++y) {
        const auto lower = at(b, y), below = at(a, y + 1);
        columns += hn::Abs(above + below + own + own + hn::ShiftLeft<2>(own - upper - lower));
        above = own;
        upper = lower;
        own = below;
      }
    }
    auto sizes = hn::BitCast(wide, columns);
    if (sizeof(Sample) == 1) sizes = hn::ShiftRight<16>(sizes) + (sizes & hn::Set(wide, 0xFFFF));
    sums[x / FieldPair::kBlockWidth] += hn::GetLane(hn::SumOfLanes(wide, sizes));
  });
}

void measure_any_block_row(const FieldPair& pair, int row, uint32_t* sums) {
  if (pair.a.bit_depth > 8) return measure_block_row<uint16_t>(pair, row, sums);
  measure_block_row<uint8_t>(pair, row, sums);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(measure_any_block_row);
}

void wavebrook::cpu_measure_fields(Stream& /*stream*/, const FieldPairs& pairs, uint32_t* sums) {
  using namespace cpu;
  std::fill_n(sums, pairs.count * pairs.blocks.area(), 0);
  // The pairs share their fields, which stay in the cache if they go through a row together.
  parallel_for(pairs.blocks.height, [&](int row) {
    for (int i = 0; i < pairs.count; ++i) {
      uint32_t* of_row = sums + (i * pairs.blocks.height + row) * pairs.blocks.width;
      HWY_DYNAMIC_DISPATCH(measure_any_block_row)(pairs.at[i], row, of_row);
    }
  });
}
#endif
