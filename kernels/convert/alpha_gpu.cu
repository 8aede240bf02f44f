// A thread weighs a short column, so that a warp reads along rows of any alignment.
#include "kernels/convert/convert.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kWeighedRows = 8;
using WeighedPatches = Patches<1, kWeighedRows>;

template <class Sample>
__global__ void __launch_bounds__(WeighedPatches::kThreads)
    weigh_columns(PlaneView<Sample> samples, PlaneView<Sample> alphas, int black, int peak,
                  bool divides) {
  if (WeighedPatches::is_outside(samples.size)) return;
  const auto opaque = static_cast<float>(peak);
  const int x = WeighedPatches::left();
#pragma unroll
  for (int i = 0; i < kWeighedRows; ++i) {
    const int y = WeighedPatches::top() + i;
    if (y >= samples.size.height) return;
    const float alpha = alphas.row(y)[x];
    if (alpha >= opaque) continue;
    const auto colour = static_cast<float>(samples.row(y)[x] - black);
    float weighed = colour * alpha / opaque;
    if (divides) weighed = alpha > 0 ? colour * opaque / alpha : 0;
    const auto rounded = static_cast<int>(rintf(fmaxf(fminf(weighed, opaque), -opaque)));
    samples.row(y)[x] = inside(black + rounded, peak + 1);
  }
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_weigh_by_alpha(Stream& stream, const Weighing& job) {
  using namespace gpu;
  with_sample_type(job.samples, [&]<class Sample>(Sample /*zero*/) {
    GpuStream::of(stream).launch(weigh_columns<Sample>, WeighedPatches::grid(job.samples.size),
                                 WeighedPatches::kThreads, job.samples.as<Sample>(),
                                 job.alpha.as<Sample>(), job.black, job.opaque(), job.divides);
  });
}
