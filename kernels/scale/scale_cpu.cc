// A band of rows at a time. Between the two passes the band is transposed, so that both add up
// whole lines with a sample in each lane, however many channels a pixel has.
#include "kernels/runtime/cpu/strips_cpu.h"
#include "kernels/scale/scale.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scale/scale_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using Shorts = hn::ScalableTag<int16_t>;
// A column of a band is one vector.
constexpr int kBandRows = kLanesOf<Shorts>;
// Values of 16 bits are centred on zero, to suit the signed multiplication.
constexpr int kScaledMiddle = 1 << 15;

template <class Sample>
HWY_INLINE hn::Vec<Shorts> load_signed(const Sample* from, int count) {
  const auto loaded = load_up_to(hn::Rebind<Sample, Shorts>(), from, count);
  if constexpr (std::is_same_v<Sample, uint8_t>) {
    return hn::PromoteTo(Shorts(), loaded);
  } else if constexpr (std::is_same_v<Sample, uint16_t>) {
    return hn::BitCast(Shorts(), loaded) ^ hn::Set(Shorts(), -kScaledMiddle);
  } else {
    return loaded;
  }
}

// Writes (bias + the weighted sum of the lines) >> shift for one output of the axis. It saturates.
template <class Sample>
HWY_INLINE void mix_lines(const ScaleAxis axis, int out, PlaneView<Sample> lines, int bias,
                          int shift, int16_t* to) {
  const Shorts d;
  const hn::RepartitionToWide<Shorts> wide;
  const int16_t* weights = axis.weights + out * axis.stride();
  const Sample* first = lines.row(axis.first[out]);
  const std::ptrdiff_t step = axis.step * lines.stride;
  cover_with_vectors(d, lines.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
    auto low = hn::Set(wide, bias + (1 << (shift - 1))), high = low;
    auto low_rest = hn::Zero(wide), high_rest = low_rest;
    const auto add_two = [&](int t, int next) WB_VECTOR_LAMBDA {
      int32_t both = 0;
      std::memcpy(&both, weights + t, sizeof both);
      const auto pairs = hn::BitCast(d, hn::Set(wide, both));
      const auto a = load_signed(first + t * step + x, count);
      const auto b = load_signed(first + next * step + x, count);
      low = hn::ReorderWidenMulAccumulate(wide, hn::InterleaveLower(d, a, b), pairs, low, low_rest);
      high =
          hn::ReorderWidenMulAccumulate(wide, hn::InterleaveUpper(d, a, b), pairs, high, high_rest);
    };
    for (int t = 0; t + 1 < axis.taps; t += 2) add_two(t, t + 1);
    if (axis.taps % 2 == 1) add_two(axis.taps - 1, axis.taps - 1);
    low = hn::ShiftRightSame(hn::RearrangeToOddPlusEven(low, low_rest), shift);
    high = hn::ShiftRightSame(hn::RearrangeToOddPlusEven(high, high_rest), shift);
    hn::StoreU(hn::ReorderDemote2To(d, low, high), d, to + x);
  });
}

// Instructions interleave lanes only within blocks of this many.
constexpr int kBlockLanes = 8;

// Each block goes to its own place, `step` after that of the one before.
template <class D>
HWY_INLINE void store_blocks(hn::Vec<D> vector, D d, int16_t* to, std::ptrdiff_t step) {
  if constexpr (kLanesOf<D> == kBlockLanes) {
    hn::StoreU(vector, d, to);
  } else {
    const hn::Half<D> half;
    store_blocks(hn::LowerHalf(half, vector), half, to, step);
    store_blocks(hn::UpperHalf(half, vector), half, to + kLanesOf<D> / 2 / kBlockLanes * step,
                 step);
  }
}

// Transposes a square of kBandRows. Three perfect shuffles of eight rows transpose each block.
HWY_INLINE void transpose_square(const int16_t* from, std::ptrdiff_t from_stride, int16_t* to,
                                 std::ptrdiff_t to_stride) {
  const Shorts d;
  for (int top = 0; top < kBandRows; top += kBlockLanes) {
    hn::Vec<Shorts> rows[4][kBlockLanes];
    WB_UNROLL
    for (int i = 0; i < kBlockLanes; ++i) rows[0][i] = hn::LoadU(d, from + (top + i) * from_stride);
    WB_UNROLL
    for (int pass = 0; pass < 3; ++pass) {
      WB_UNROLL
      for (int i = 0; i < kBlockLanes / 2; ++i) {
        const auto a = rows[pass][i], b = rows[pass][i + kBlockLanes / 2];
        rows[pass + 1][2 * i] = hn::InterleaveLower(d, a, b);
        rows[pass + 1][2 * i + 1] = hn::InterleaveUpper(d, a, b);
      }
    }
    WB_UNROLL
    for (int i = 0; i < kBlockLanes; ++i)
      store_blocks(rows[3][i], d, to + i * to_stride + top, kBlockLanes * to_stride);
  }
}

template <class Sample>
void store_uncentred(const int16_t* from, int width, int bit_depth, Sample* to) {
  const Shorts d;
  const hn::Rebind<Sample, Shorts> narrow;
  const auto least = hn::Set(d, -(1 << (bit_depth - 1)));
  cover_with_vectors(d, width, [&](int x, int count) WB_VECTOR_LAMBDA {
    const auto values = hn::Clamp(hn::LoadU(d, from + x), least, hn::Not(least)) - least;
    if constexpr (sizeof(Sample) == 1) {
      store_up_to(hn::DemoteTo(narrow, values), narrow, to + x, count);
    } else {
      store_up_to(hn::BitCast(narrow, values), narrow, to + x, count);
    }
  });
}

template <class Sample>
void scale_bands(const PlaneScaling plane, int top, int bottom) {
  struct alignas(hn::Vec<Shorts>) Square {
    int16_t values[kBandRows * kBandRows];
  };
  const PlaneView<Sample> from = plane.from.as<Sample>(), to = plane.to.as<Sample>();
  // An odd count keeps the rows in different sets of the cache.
  const int squares = divide_up(std::max(from.size.width, to.size.width), kBandRows) | 1;
  const int stride = squares * kBandRows;
  // Each step reads one half of the memory and writes the other.
  const auto memory = std::make_unique_for_overwrite<Square[]>(2 * squares);
  auto* const mixed = reinterpret_cast<int16_t*>(memory.get());
  int16_t* const transposed = mixed + stride * kBandRows;
  const int pixel = plane.channels * kBandRows;
  const PlaneView<int16_t> pixels{transposed, {pixel, from.size.width / plane.channels}, pixel};
  const int sample_middle = sizeof(Sample) == 1 ? 0 : kScaledMiddle;
  const int bias =
      (sample_middle << ScaleAxis::kWeightBits) - (kScaledMiddle << plane.first_shift());

  for (int y = top; y < bottom; y += kBandRows) {
    const int height = std::min(kBandRows, bottom - y);
    for (int j = 0; j < height; ++j)
      mix_lines(plane.down, y + j, from, bias, plane.first_shift(), mixed + j * stride);
    for (int x = 0; x < from.size.width; x += kBandRows)
      transpose_square(mixed + x, stride, transposed + x * kBandRows, kBandRows);
    for (int x = 0; x < to.size.width / plane.channels; ++x)
      mix_lines(plane.across, x, pixels, 0, plane.second_shift(), mixed + x * pixel);
    for (int x = 0; x < to.size.width; x += kBandRows)
      transpose_square(mixed + x * kBandRows, kBandRows, transposed + x, stride);
    for (int j = 0; j < height; ++j)
      store_uncentred(transposed + j * stride, to.size.width, plane.bit_depth, to.row(y + j));
  }
}

void scale_strip(const PlaneScaling& plane, int top, int bottom) {
  with_sample_type(plane.to,
                   [&]<class Sample>(Sample /*zero*/) { scale_bands<Sample>(plane, top, bottom); });
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(scale_strip);
}

wavebrook::Status wavebrook::cpu_scale_planes(Stream& /*stream*/, const PictureScaling& job,
                                              Buffer& /*scratch*/) {
  using namespace cpu;
  constexpr int kMaxBandRows = 32;
  for (const PlaneScaling& plane : job.planes) {
    if (plane.to.size.area() == 0) continue;
    for_each_strip(plane.to.size.height, kMaxBandRows, [&](int top, int bottom) {
      HWY_DYNAMIC_DISPATCH(scale_strip)(plane, top, bottom);
    });
  }
  return {};
}
#endif
