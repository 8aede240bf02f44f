// Sums of absolute differences. Highway includes this once for each instruction set.
#if defined(WAVEBROOK_DIFFERENCES_CPU_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WAVEBROOK_DIFFERENCES_CPU_H
#undef WAVEBROOK_DIFFERENCES_CPU_H
#else
#define WAVEBROOK_DIFFERENCES_CPU_H
#endif

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// A sum for each eight bytes. x86 has an instruction for this, which Highway 1.0 does not offer.
template <class V>
HWY_INLINE auto sum_differences(V a, V b) {
  using Sums = decltype(hn::SumsOf8(a));
#if HWY_ARCH_X86
  if constexpr (sizeof(V) == 64) {
    return Sums{_mm512_sad_epu8(a.raw, b.raw)};
  } else if constexpr (sizeof(V) == 32) {
    return Sums{_mm256_sad_epu8(a.raw, b.raw)};
  } else {
    return Sums{_mm_sad_epu8(a.raw, b.raw)};
  }
#else
  return Sums{hn::SumsOf8(hn::SaturatedSub(a, b) | hn::SaturatedSub(b, a))};
#endif
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
