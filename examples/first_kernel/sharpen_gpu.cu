// A thread makes eight samples of a row, so that memory is read and written in wide pieces.
#include "examples/first_kernel/sharpen.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kRun = 8;
using Runs = Patches<kRun, 1>;

template <class Sample>
__global__ void sharpen_runs(PlaneView<Sample> from, PlaneView<Sample> to, int most) {
  if (Runs::is_outside(from.size)) return;
  const int x = Runs::left(), y = Runs::top();
  const auto above = load_pack<kRun>(clamped_row(from, y - 1) + x);
  const auto below = load_pack<kRun>(clamped_row(from, y + 1) + x);
  const auto at = [&](int i) -> int { return from.row(y)[inside(x + i, from.size.width)]; };
  Pack<Sample, kRun> sharp;
#pragma unroll
  for (int i = 0; i < kRun; ++i)
    sharp.at[i] = min(max(5 * at(i) - at(i - 1) - at(i + 1) - above.at[i] - below.at[i], 0), most);
  store_inside(to, x, y, sharp);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_sharpen(Stream& stream, const AnyPlane& from, const AnyPlane& to) {
  using namespace gpu;
  with_sample_type(from, [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).launch(sharpen_runs<Sample>, Runs::grid(from.size), Runs::kThreads,
                                 from.as<Sample>(), to.as<Sample>(), (1 << to.bit_depth) - 1);
  });
}
