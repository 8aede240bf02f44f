// A thread makes eight bytes of a kept row and of a missing one. The rows that it shares with its
// neighbours come from the cache.
#include "kernels/deinterlace/rows.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {
namespace {

using Words = Pack<uint32_t, 2>;
template <class Sample>
constexpr int kSamples = sizeof(Words) / sizeof(Sample);
template <class Sample>
using Patch = Patches<kSamples<Sample>, 2>;

template <class Sample>
__device__ int sample_of(const Words& words, int i) {
  constexpr int kPerWord = sizeof(uint32_t) / sizeof(Sample);
  return static_cast<Sample>(words.at[i / kPerWord] >> 8 * sizeof(Sample) * (i % kPerWord));
}

template <class Sample>
__device__ int estimate(const FieldPlanes<Sample>& from, const Taps<Words>& taps, int i) {
  using Weights = DeinterlaceWeights;
  const auto at = [&](const Words& words) { return sample_of<Sample>(words, i); };
  const auto in_time = [&](int row) { return at(taps.before[row]) + at(taps.after[row]); };
  const int above = at(taps.kept[1]);
  const int below = at(taps.kept[2]);

  const int curvature = above + below - at(taps.kept[0]) - at(taps.kept[3]);
  const int change = __sad(at(taps.before[2]), at(taps.after[2]), 0);
  const int slope = __sad(above, below, 0);
  const int excess = (change - slope) >> (sizeof(Sample) == 1 ? 0 : from.extra_bits);
  const int share_moving = inside(excess + from.blend_offset, Weights::kBlend + 1);
  const int moving = Weights::kSharpenMoving * curvature >> 6;
  const int steady = (Weights::kSharpenSteady * curvature + Weights::kOwnRow * in_time(2) +
                      Weights::kTwoRowsOff * (in_time(1) + in_time(3)) +
                      Weights::kFourRowsOff * (in_time(0) + in_time(4))) >>
                     6;
  const int detail =
      steady + ((share_moving * (moving - steady) + Weights::kBlend / 2) >> Weights::kBlendBits);
  const int interpolated = (above + below + detail + 1) >> 1;

  const auto drift = [&](const Words* rows) {
    return static_cast<int>(__sad(at(rows[0]), above, __sad(at(rows[1]), below, 0)));
  };
  const int motion =
      ((change + 2 * max(drift(taps.previous), drift(taps.next)) + 6) >> 3) + from.min_reach;
  const int woven = in_time(2) >> 1;
  const int tooth_above = (in_time(1) >> 1) - above;
  const int tooth_below = (in_time(3) >> 1) - below;
  const int comb = max(min(woven - max(above, below), max(tooth_above, tooth_below)),
                       -max(woven - min(above, below), min(tooth_above, tooth_below)));
  const int reach =
      min(max(Weights::kReachPerComb * comb, motion), Weights::kMaxReachPerMotion * motion);
  return min(max(min(max(interpolated, woven - reach), woven + reach), 0), from.peak);
}

template <class Sample>
__global__ void __launch_bounds__(Patch<Sample>::kThreads)
    deinterlace_rows(WB_GRID_CONSTANT const FieldPlanes<Sample> from, PlaneView<Sample> to) {
  if (Patch<Sample>::is_outside(to.size)) return;
  const int x = Patch<Sample>::left();
  const int kept_row = Patch<Sample>::top() + from.kept_parity;
  const int missing_row = kept_row ^ 1;
  const Taps<Words> taps = from.taps(missing_row, [&](const Sample* row) {
    return load_pack<2>(reinterpret_cast<const uint32_t*>(row + x));
  });
  Pack<Sample, kSamples<Sample>> kept, missing;
#pragma unroll
  for (int i = 0; i < kSamples<Sample>; ++i) {
    kept.at[i] = sample_of<Sample>(from.kept_parity == 0 ? taps.kept[1] : taps.kept[2], i);
    missing.at[i] = estimate(from, taps, i);
  }
  store_inside(to, x, kept_row, kept);
  store_inside(to, x, missing_row, missing);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_fill_missing_rows(Stream& stream, const FieldSource& from, const AnyPlane& to) {
  with_sample_type(to, [&]<class Sample>(Sample /*zero*/) {
    gpu::GpuStream::of(stream).launch(
        gpu::deinterlace_rows<Sample>, gpu::Patch<Sample>::grid(to.size),
        gpu::Patch<Sample>::kThreads, FieldPlanes<Sample>(from), to.as<Sample>());
  });
}
