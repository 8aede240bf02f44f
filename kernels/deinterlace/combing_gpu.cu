// All pairs go in one launch. A thread walks down a few rows of eight samples.
#include "kernels/deinterlace/combing.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kSamples = 8, kRows = 16;
using Patch = Patches<kSamples, kRows>;

template <class Sample>
__global__ void __launch_bounds__(Patch::kThreads)
    sum_field_pairs(WB_GRID_CONSTANT const FieldPairs pairs, unsigned long long* sums) {
  const FieldPair& pair = pairs.at[blockIdx.z];
  const int inside_row = pair.a.size.width - Patch::left();
  const auto load = [&](const AnyPlane& field, int y) {
    return load_pack<kSamples>(reinterpret_cast<const Sample*>(field.data + y * field.stride) +
                               Patch::left());
  };
  const int side = pair.first_row();
  uint32_t sum = 0;
  for (int y = max(Patch::top(), side);
       y < min(Patch::top() + kRows, pair.end_row()) && inside_row > 0; ++y) {
    const auto above = load(pair.a, y - side), own = load(pair.a, y),
               below = load(pair.a, y + side);
    const auto upper = load(pair.b, y - side), lower = load(pair.b, y);
#pragma unroll
    for (int i = 0; i < kSamples; ++i) {
      if (i < inside_row)
        sum =
            __sad(above.at[i] + 6 * own.at[i] + below.at[i], 4 * (upper.at[i] + lower.at[i]), sum);
    }
  }
  // On a single row, that is eight times the difference.
  sum = warp_sum(side == 0 ? sum / 8 : sum);
  if (lane_index() == 0) atomicAdd(&sums[blockIdx.z], sum);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_measure_fields(Stream& stream, const FieldPairs& pairs, uint64_t* sums) {
  using namespace gpu;
  Size most{pairs.at[0].a.size.width, 1};
  for (int i = 0; i < pairs.count; ++i) most.height = std::max(most.height, pairs.at[i].end_row());
  dim3 grid = Patch::grid(most);
  grid.z = pairs.count;
  GpuStream::of(stream).zero(sums, pairs.count * sizeof *sums);
  with_sample_type(pairs.at[0].a, [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).launch(sum_field_pairs<Sample>, grid, Patch::kThreads, pairs,
                                 reinterpret_cast<unsigned long long*>(sums));
  });
}
