// A thread copies a few rows of one column, and so has several loads under way.
#include "kernels/convert/strided.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kRows = 8;
using Patch = Patches<1, kRows>;

template <class From, class To>
__global__ void __launch_bounds__(Patch::kThreads)
    copy_elements(const StridedArray from, const StridedArray to) {
  if (Patch::is_outside(to.size)) return;
  const auto row = [&](int j) { return min(Patch::top() + j, to.size.height - 1); };
  for (int channel = 0; channel < to.channels; ++channel) {
    From values[kRows];
#pragma unroll
    for (int j = 0; j < kRows; ++j)
      values[j] = *reinterpret_cast<const From*>(from.at(Patch::left(), row(j), channel));
#pragma unroll
    for (int j = 0; j < kRows; ++j)
      *reinterpret_cast<To*>(to.at(Patch::left(), row(j), channel)) = static_cast<To>(values[j]);
  }
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_copy_strided(Stream& stream, const StridedArray& from, const StridedArray& to) {
  using namespace gpu;
  with_element_type(from, [&]<class From>(From /*zero*/) {
    with_element_type(to, [&]<class To>(To /*zero*/) {
      GpuStream::of(stream).launch(copy_elements<From, To>, Patch::grid(to.size), Patch::kThreads,
                                   from, to);
    });
  });
}
