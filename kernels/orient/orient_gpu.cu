// A thread block passes a square through shared memory, so that it reads and writes along rows.
#include "kernels/orient/orient.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kWarps = 4;

template <class Sample>
__global__ void __launch_bounds__(kWarps* kWarp)
    orient_squares(PlaneView<Sample> from, PlaneView<Sample> to, Orientation how) {
  __shared__ uint32_t square[kWarp][kWarp + 1];  // The spare column spreads one over all banks.
  const int left = static_cast<int>(blockIdx.x) * kWarp;
  const int top = static_cast<int>(blockIdx.y) * kWarp;
  const int lane = lane_index();
  for (int row = warp_index(); row < kWarp; row += kWarps) {
    if (left + lane < from.size.width && top + row < from.size.height)
      square[row][lane] = from.row(top + row)[left + lane];
  }
  __syncthreads();
  for (int row = warp_index(); row < kWarp; row += kWarps) {
    const int x = (how.transposes ? top : left) + lane;
    const int y = (how.transposes ? left : top) + row;
    if (x >= to.size.width || y >= to.size.height) continue;
    to.row(how.flips_down ? to.size.height - 1 - y
                          : y)[how.flips_across ? to.size.width - 1 - x : x] =
        how.transposes ? square[lane][row] : square[row][lane];
  }
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_orient(Stream& stream, const AnyPlane& from, const AnyPlane& to,
                           Orientation how) {
  using namespace gpu;
  const dim3 grid(divide_up(from.size.width, kWarp), divide_up(from.size.height, kWarp));
  with_sample_type(from, [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).launch(orient_squares<Sample>, grid, kWarps * kWarp, from.as<Sample>(),
                                 to.as<Sample>(), how);
  });
}
