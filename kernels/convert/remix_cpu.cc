// A row at a time, in 32-bit lanes: down the columns, along the row, and then through the matrix.
#include "kernels/convert/convert.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/convert/remix_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using D = hn::ScalableTag<int32_t>;
using V = hn::Vec<D>;
constexpr D d;
constexpr int kLanes = kLanesOf<D>;
constexpr int kMargin = Resampler::kMaxTaps;

template <class Sample>
void filter_columns(const Remix& remix, int input, int y, int32_t* to) {
  const Resampler& filter = remix.down[input > 0];
  const PlaneView<Sample> plane = remix.from.plane<Sample>(input);
  const int depth = remix.from.format.bit_depth;
  const int shift = Resampler::kTapBits + depth - Remix::kWorkingBits;
  const int field = y % filter.fields;
  const int line = y / filter.fields;
  const int lines = divide_up(plane.size.height - field, filter.fields);
  const Sample* rows[Resampler::kMaxTaps] = {};
  for (int i = 0; i < filter.count; ++i)
    rows[i] =
        plane.row(mirrored_position(filter.first_input(line) + i, lines) * filter.fields + field);
  const int* taps = filter.taps[field][line % 2];
  const int count = filter.count;
  for_each_vector(d, plane.size.width, [&](int x, int lanes) WB_VECTOR_LAMBDA {
    const auto load = [&](int i) WB_VECTOR_LAMBDA {
      const V samples = hn::PromoteTo(d, load_up_to(hn::Rebind<Sample, D>(), rows[i] + x, lanes));
      return sizeof(Sample) > 1 ? hn::Min(samples, hn::Set(d, (1 << depth) - 1)) : samples;
    };
    if (count == 1)
      return hn::StoreU(hn::ShiftLeftSame(load(0), Remix::kWorkingBits - depth), d, to + x);
    V sum = hn::Set(d, 1 << (shift - 1));
    for (int i = 0; i < count; ++i) sum += load(i) * hn::Set(d, taps[i]);
    hn::StoreU(hn::ShiftRightSame(sum, shift), d, to + x);
  });
}

// Gives `width` values from a row of `from_width`, which has room for its margins.
void filter_row(const Resampler& filter, int32_t* from, int from_width, int32_t* to, int width) {
  for (int i = 1; i <= kMargin; ++i) {
    from[-i] = from[mirrored_position(-i, from_width)];
    from[from_width - 1 + i] = from[mirrored_position(from_width - 1 + i, from_width)];
  }
  const V half = hn::Set(d, 1 << (Resampler::kTapBits - 1));
  const auto tap = [&](int parity, int i)
                       WB_VECTOR_LAMBDA { return hn::Set(d, filter.taps[0][parity][i]); };
  for (int x = 0; x < width; x += kLanes << filter.widens) {
    const int32_t* inputs = from + filter.first_input(x);
    V even = half, odd = half;
    for (int i = 0; i < filter.count; i += 1 + filter.narrows) {
      V first = hn::LoadU(d, inputs + i), second = first;
      if (filter.narrows != 0) hn::LoadInterleaved2(d, inputs + i, first, second);
      even += first * tap(0, i);
      odd += second * tap(filter.widens, i + filter.narrows);
    }
    if (filter.narrows != 0) {
      hn::StoreU(hn::ShiftRight<Resampler::kTapBits>(even + odd - half), d, to + x);
    } else {
      hn::StoreInterleaved2(hn::ShiftRight<Resampler::kTapBits>(even),
                            hn::ShiftRight<Resampler::kTapBits>(odd), d, to + x);
    }
  }
}

// The products need 38 bits. Weights split in two give the very same sums in 32.
template <class Sample>
void mix_row(const Remix& remix, int output, int32_t* const (&inputs)[kComponents], Sample* to,
             int width) {
  constexpr int kSplit = 10;
  constexpr int kLowBits = (1 << kSplit) - 1;
  const int32_t* rows[kComponents] = {};
  int weights[kComponents] = {};
  int count = 0;
  for (int k = 0; k < kComponents; ++k) {
    if (remix.weights[output][k] == 0) continue;
    rows[count] = inputs[k];
    weights[count++] = remix.weights[output][k];
  }
  const V high_bias = hn::Set(d, static_cast<int32_t>(remix.biases[output] >> kSplit));
  const V low_bias = hn::Set(d, static_cast<int32_t>(remix.biases[output] & kLowBits));
  const V peak = hn::Set(d, (1 << remix.to.format.bit_depth) - 1);
  const int shift = remix.shift() - kSplit;
  const hn::Rebind<Sample, D> narrow;
  for_each_vector(d, width, [&](int x, int lanes) WB_VECTOR_LAMBDA {
    V high = high_bias, low = low_bias;
    for (int i = 0; i < count; ++i) {
      const V values = hn::LoadU(d, rows[i] + x);
      high += values * hn::Set(d, weights[i] >> kSplit);
      low += values * hn::Set(d, weights[i] & kLowBits);
    }
    const V sum = hn::ShiftRightSame(high + hn::ShiftRight<kSplit>(low), shift);
    store_up_to(hn::DemoteTo(narrow, hn::Min(sum, peak)), narrow, to + x, lanes);
  });
}

void remix_strip(const Remix& remix, int top, int bottom) {
  const int width = remix.to.format.plane_size(remix.first_output).width;
  const int stride = remix.to.format.size.width + 2 * kMargin + 4 * kLanes;
  std::vector<int32_t> storage((kComponents + 1) * stride);
  const auto row = [&](int i) { return &storage[i * stride + kMargin]; };
  int32_t* const inputs[kComponents] = {row(0), row(1), row(2)};
  for (int y = top; y < bottom; ++y) {
    for (int k = 0; k < kComponents; ++k) {
      if (!remix.needs(k)) continue;
      const Resampler& across = remix.across[k > 0];
      int32_t* columns = across.widens == across.narrows ? inputs[k] : row(kComponents);
      (remix.from.format.bit_depth > 8 ? filter_columns<uint16_t>
                                       : filter_columns<uint8_t>)(remix, k, y, columns);
      if (columns != inputs[k])
        filter_row(across, columns, remix.from.format.plane_size(k).width, inputs[k], width);
    }
    for (int c = remix.first_output; c < remix.end_output; ++c) {
      if (remix.to.format.bit_depth > 8) {
        mix_row(remix, c, inputs, remix.to.plane<uint16_t>(c).row(y), width);
      } else {
        mix_row(remix, c, inputs, remix.to.plane<uint8_t>(c).row(y), width);
      }
    }
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(remix_strip);
}

void wavebrook::cpu_remix_planes(Stream& /*stream*/, const Remix& remix) {
  using namespace cpu;
  for_each_strip(remix.to.format.plane_size(remix.first_output).height, 16,
                 [&](int top, int bottom) {
                   HWY_DYNAMIC_DISPATCH(remix_strip)(remix, top, bottom);
                 });
}
#endif
