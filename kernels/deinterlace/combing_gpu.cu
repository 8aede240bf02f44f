// All pairs go in one launch. A thread walks down eight columns of a block.
#include "kernels/deinterlace/combing.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kSamples = 8, kLanesInBlock = FieldPair::kBlockWidth / kSamples;
using Patch = Patches<kSamples, 1>;

template <class Sample>
__global__ void __launch_bounds__(Patch::kThreads)
    sum_field_pairs(WB_GRID_CONSTANT const FieldPairs pairs, uint32_t* sums) {
  const FieldPair& pair = pairs.at[blockIdx.z];
  const int row = Patch::top();
  const int inside_row = pair.a.size.width - Patch::left();
  const bool is_inside = inside_row > 0 && row < pairs.blocks.height;
  const auto load = [&](const AnyPlane& field, int y) {
    return load_pack<kSamples>(reinterpret_cast<const Sample*>(field.data + y * field.stride) +
                               Patch::left());
  };
  const int reach = pair.reach();
  const int end = is_inside ? pair.end_row(row) : 0;
  uint32_t sum = 0;
#pragma unroll 4
  for (int y = pair.first_row(row); y < end; ++y) {
    const auto above = load(pair.a, y - reach), own = load(pair.a, y),
               below = load(pair.a, y + reach);
    const auto upper = load(pair.b, y - reach), lower = load(pair.b, y);
#pragma unroll
    for (int i = 0; i < kSamples; ++i) {
      if (i < inside_row)
        sum =
            __sad(above.at[i] + 6 * own.at[i] + below.at[i], 4 * (upper.at[i] + lower.at[i]), sum);
    }
  }
#pragma unroll
  for (int mask = 1; mask < kLanesInBlock; mask *= 2) sum += shuffle_xor(sum, mask);
  if (!is_inside || lane_index() % kLanesInBlock != 0) return;
  const int rows_before = static_cast<int>(blockIdx.z) * pairs.blocks.height + row;
  sums[rows_before * pairs.blocks.width + Patch::left() / FieldPair::kBlockWidth] = sum;
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_measure_fields(Stream& stream, const FieldPairs& pairs, uint32_t* sums) {
  using namespace gpu;
  dim3 grid = Patch::grid({pairs.at[0].a.size.width, pairs.blocks.height});
  grid.z = pairs.count;
  with_sample_type(pairs.at[0].a, [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).launch(sum_field_pairs<Sample>, grid, Patch::kThreads, pairs, sums);
  });
}
