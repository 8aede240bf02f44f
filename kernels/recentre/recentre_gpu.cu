// A lane takes one column of a block, and the lanes of a block sum their errors by shuffles.
#include "kernels/recentre/recentre.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

using BlockColumns = Patches<1, 1>;

template <class Sample>
__global__ void __launch_bounds__(BlockColumns::kThreads) recentre_columns(const Recentring job) {
  const auto sample_at = [](const AnyPlane& plane, int x, int y) {
    return reinterpret_cast<Sample*>(plane.data + y * plane.stride) + x;
  };
  const Size size = job.source.size;
  const int x = BlockColumns::left();
  const int top = BlockColumns::top() * job.side;
  const int bottom = x < size.width ? min(top + job.side, size.height) : top;
  uint32_t error = 0;
  for (int y = top; y < bottom; ++y)
    error += *sample_at(job.decoded, x, y) - *sample_at(job.source, x, y);
  for (int mask = 1; mask < job.side; mask *= 2) error += shuffle_xor(error, mask);
  if (bottom <= top) return;

  const int column = x / job.side;
  const int samples = min(job.side, size.width - column * job.side) * (bottom - top);
  const int correction =
      job.correction(static_cast<int>(error), samples, column, BlockColumns::top());
  for (int y = top; y < bottom; ++y)
    *sample_at(job.to, x, y) =
        inside(*sample_at(job.source, x, y) - correction, 1 << job.source.bit_depth);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_recentre(Stream& stream, const Recentring& job) {
  using namespace gpu;
  const Size size = job.source.size;
  const dim3 grid = BlockColumns::grid({size.width, divide_up(size.height, job.side)});
  with_sample_type(job.source, [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).launch(recentre_columns<Sample>, grid, BlockColumns::kThreads, job);
  });
}
