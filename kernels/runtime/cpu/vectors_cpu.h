// Vector helpers for rows of any width. Highway includes this once for each instruction set.
#if defined(WAVEBROOK_VECTORS_CPU_H) == defined(HWY_TARGET_TOGGLE)
#ifdef WAVEBROOK_VECTORS_CPU_H
#undef WAVEBROOK_VECTORS_CPU_H
#else
#define WAVEBROOK_VECTORS_CPU_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <cstring>

// Unrolls a loop of a constant length fully. Under a sanitizer that would take minutes to compile.
#if HWY_IS_ASAN
#define WB_UNROLL
#else
#define WB_UNROLL _Pragma("GCC unroll 2000")
#endif

// For a lambda that works on vectors.
#define WB_VECTOR_LAMBDA HWY_ATTR __attribute__((always_inline))

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class D>
constexpr int kLanesOf = static_cast<int>(hn::MaxLanes(D()));

// For memory that is read in order. A processor's own prefetching stops at the end of each page.
HWY_INLINE void prefetch_ahead(const void* next) {
  constexpr int kBytes = 2048;
  hwy::Prefetch(static_cast<const uint8_t*>(next) + kBytes);
}

template <class D>
HWY_NOINLINE void load_few(const hn::TFromD<D>* from, int count, hn::TFromD<D>* lanes) {
  std::memset(lanes, 0, kLanesOf<D> * sizeof *lanes);
  std::memcpy(lanes, from, count * sizeof *lanes);
}

// Lanes past the first `count` are not read, and become zero.
template <class D>
HWY_INLINE hn::Vec<D> load_up_to(D d, const hn::TFromD<D>* from, int count) {
  if (HWY_LIKELY(count >= kLanesOf<D>)) return hn::LoadU(d, from);
  hn::TFromD<D> lanes[kLanesOf<D>];
  load_few<D>(from, count, lanes);
  return hn::LoadU(d, lanes);
}

template <class D>
HWY_INLINE void store_up_to(hn::Vec<D> vector, D d, hn::TFromD<D>* to, int count) {
  if (HWY_LIKELY(count >= kLanesOf<D>)) return hn::StoreU(vector, d, to);
  hn::TFromD<D> lanes[kLanesOf<D>];
  hn::StoreU(vector, d, lanes);
  std::memcpy(to, lanes, count * sizeof *lanes);
}

template <class D, class Source>
HWY_INLINE hn::Vec<D> load_widened(D d, const Source* from) {
  const auto loaded = hn::LoadU(hn::Rebind<Source, D>(), from);
  if constexpr (sizeof(Source) < sizeof(hn::TFromD<D>)) {
    return hn::PromoteTo(d, loaded);
  } else {
    return hn::BitCast(d, loaded);
  }
}

// It saturates.
template <class D, class Target>
HWY_INLINE void store_narrowed(hn::Vec<D> values, D d, Target* to) {
  if constexpr (sizeof(Target) < sizeof(hn::TFromD<D>)) {
    const hn::Rebind<Target, D> narrow;
    hn::StoreU(hn::DemoteTo(narrow, values), narrow, to);
  } else {
    hn::StoreU(values, d, to);
  }
}

// Before SSE4 there is no unsigned 16-bit minimum, but a saturating difference gives both.
template <bool kIsMax, class V>
HWY_INLINE V extreme(V a, V b) {
  if constexpr (HWY_TARGET == HWY_SSSE3 && sizeof(hn::TFromV<V>) == 2) {
    return kIsMax ? b + hn::SaturatedSub(a, b) : a - hn::SaturatedSub(a, b);
  } else if constexpr (kIsMax) {
    return hn::Max(a, b);
  } else {
    return hn::Min(a, b);
  }
}

// Of 32-bit lanes below 2^24, for which the division of floats is exact once it is rounded down.
template <class V>
HWY_INLINE V small_quotient(V dividend, V divisor) {
  const hn::DFromV<V> d;
  const hn::RebindToFloat<decltype(d)> floats;
  return hn::ConvertTo(d, hn::ConvertTo(floats, dividend) / hn::ConvertTo(floats, divisor));
}

// Calls step(x, count) along a row. The count is a constant for all but the last vector.
template <class D, class Step>
HWY_INLINE void for_each_vector(D /*d*/, int width, const Step& step) {
  int x = 0;
  for (; x + kLanesOf<D> <= width; x += kLanesOf<D>) step(x, kLanesOf<D>);
  if (x < width) step(x, width - x);
}

// Calls step(x, count) along a row, for work that may be done twice. The last vector overlaps the
// one before, so that only a row shorter than a vector needs the slow partial loads.
template <class D, class Step>
HWY_INLINE void cover_with_vectors(D /*d*/, int width, const Step& step) {
  if (width < kLanesOf<D>) return step(0, width);
  for (int x = 0; x < width - kLanesOf<D>; x += kLanesOf<D>) step(x, kLanesOf<D>);
  step(width - kLanesOf<D>, kLanesOf<D>);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
