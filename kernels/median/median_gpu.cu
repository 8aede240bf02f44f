// A thread finds the medians of 4x4 samples in its registers, two at a time.
#include <utility>

#include "kernels/median/network.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

using Patch = Patches<kQuad, kMedianWindows>;

// Reads a number from the network while compiling, so that the values can stay in registers.
template <auto kValue>
constexpr auto kConstant = kValue;

template <int kSide, int kStep>
__device__ __forceinline__ uint32_t run_step(const uint32_t* values) {
  constexpr MedianNetwork::Step kOwn = kMedianNetwork<kSide>.steps[kStep];
  return extreme_of_pairs<kOwn.is_max>(values[kOwn.a], values[kOwn.b]);
}

// For the windows around the even pair of each quad, or with `dx` of 1 the odd pair.
template <int kSide, class Row, int... kSample, int... kStep, int... kWindow>
__device__ __forceinline__ Pack<uint32_t, kMedianWindows> find_medians(
    const Row* rows, int dx, std::integer_sequence<int, kSample...> /*samples*/,
    std::integer_sequence<int, kStep...> /*steps*/,
    std::integer_sequence<int, kWindow...> /*windows*/) {
  // The elements of a list are evaluated in order, so each step can use those before it.
  const uint32_t values[sizeof...(kSample) + sizeof...(kStep)] = {
      rows[kSample / kSide].pair(dx + kSample % kSide - kSide / 2)...,
      run_step<kSide, kStep>(values)...};
  return {{values[kConstant<kMedianNetwork<kSide>.medians[kWindow]>]...}};
}

template <int kSide, class Sample>
__global__ void __launch_bounds__(Patch::kThreads)
    filter_median(PlaneView<Sample> from, PlaneView<Sample> to) {
  constexpr int kRows = kMedianNetwork<kSide>.rows;
  if (Patch::is_outside(to.size)) return;
  const QuadSurroundings<Sample> surroundings(from, Patch::left());
  typename QuadSurroundings<Sample>::Row rows[kRows];
#pragma unroll
  for (int i = 0; i < kRows; ++i) rows[i] = surroundings.row(Patch::top() + i - kSide / 2);

  Pack<uint32_t, kMedianWindows> medians[2];
#pragma unroll
  for (int dx = 0; dx < 2; ++dx) {
    medians[dx] =
        find_medians<kSide>(rows, dx, std::make_integer_sequence<int, kRows * kSide>(),
                            std::make_integer_sequence<int, kMedianNetwork<kSide>.step_count>(),
                            std::make_integer_sequence<int, kMedianWindows>());
  }
#pragma unroll
  for (int i = 0; i < kMedianWindows; ++i) {
    store_quad(to, Patch::left(), Patch::top() + i, {medians[0].at[i], medians[1].at[i]});
  }
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_median_window(Stream& stream, const AnyPlane& from, const AnyPlane& to,
                                  int side, int /*channels*/) {
  with_sample_type(from, [&]<class Sample>(Sample /*zero*/) {
    with_median_side(side, [&]<class Side>(Side /*side*/) {
      gpu::GpuStream::of(stream).launch(gpu::filter_median<Side::value, Sample>,
                                        gpu::Patch::grid(to.size), gpu::Patch::kThreads,
                                        from.as<Sample>(), to.as<Sample>());
    });
  });
}
