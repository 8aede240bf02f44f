// Finds the least value of each chunk without tracking where it is, and then reads one chunk again.

#include <cmath>

#include "kernels/argmin/argmin.h"
#include "kernels/runtime/arithmetic.h"
#include "kernels/runtime/threads.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/argmin/argmin_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using D = hn::ScalableTag<float>;
constexpr D d;
constexpr uint32_t kLanes = kLanesOf<D>;

// Instruction sets disagree on what Min makes of a NaN.
HWY_INLINE hn::Vec<D> lower(hn::Vec<D> least, const float* values) {
  const auto loaded = hn::LoadU(d, values);
  return hn::IfThenElse(loaded < least, loaded, least);
}

float min_value(std::span<const float> values) {
  constexpr uint32_t kChains = 4;
  const auto infinity = hn::Set(d, INFINITY);
  hn::Vec<D> chains[kChains] = {infinity, infinity, infinity, infinity};
  uint32_t i = 0;
  for (; i + kChains * kLanes <= values.size(); i += kChains * kLanes) {
    for (uint32_t c = 0; c < kChains; ++c) chains[c] = lower(chains[c], &values[i + c * kLanes]);
  }
  float least = hn::GetLane(
      hn::MinOfLanes(d, hn::Min(hn::Min(chains[0], chains[1]), hn::Min(chains[2], chains[3]))));
  for (; i < values.size(); ++i) least = values[i] < least ? values[i] : least;
  return least;
}

// The least value from `begin` up to `end`, and the start of the first chunk that may hold it.
Minimum min_chunk(std::span<const float> values, uint32_t begin, uint32_t end) {
  constexpr uint32_t kChunk = 2048;
  Minimum least{INFINITY, begin};
  for (uint32_t start = begin; start < end; start += kChunk) {
    const float value = min_value(values.subspan(start, std::min(kChunk, end - start)));
    if (value < least.value) least = {value, start};
  }
  return least;
}

uint32_t first_equal(std::span<const float> values, Minimum from) {
  uint32_t i = from.index;
  const auto wanted = hn::Set(d, from.value);
  while (i + kLanes <= values.size() && hn::AllFalse(d, hn::LoadU(d, &values[i]) == wanted)) {
    i += kLanes;
  }
  while (i < values.size() && values[i] != from.value) ++i;
  return i < values.size() ? i : 0;
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(min_chunk);
HWY_EXPORT(first_equal);

static Minimum find_chunk(std::span<const float> values) {
  constexpr uint32_t kWorthATask = 1 << 18;
  const auto count = static_cast<uint32_t>(values.size());
  const auto search = HWY_DYNAMIC_DISPATCH(min_chunk);
  if (count <= kWorthATask) return search(values, 0, count);
  std::vector<Minimum> runs(divide_up(count, kWorthATask));
  parallel_for(static_cast<int>(runs.size()), [&](uint32_t i) {
    runs[i] = search(values, i * kWorthATask, std::min((i + 1) * kWorthATask, count));
  });
  return *std::min_element(runs.begin(), runs.end(),
                           [](Minimum a, Minimum b) { return a.value < b.value; });
}

}  // namespace wavebrook::cpu

void wavebrook::cpu_argmin(Stream& /*stream*/, std::span<const float> values, Minimum* result,
                           ArgminScratch* /*scratch*/) {
  using namespace cpu;
  const Minimum chunk = find_chunk(values);
  const uint32_t index = HWY_DYNAMIC_DISPATCH(first_equal)(values, chunk);
  *result = {values[index], index};
}
#endif
