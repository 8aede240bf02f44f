// One row at a time. Down the columns each lane is a sample; along the row each is a tap, and the
// samples are centred on zero to suit the signed multiplication.
#include "kernels/runtime/cpu/strips_cpu.h"
#include "kernels/scale/scale.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/scale/scale_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

constexpr int kScaledMiddle = 1 << 15;

template <class Sample>
void scale_down_columns(const PlaneScaling& plane, int y, int16_t* to) {
  const hn::ScalableTag<int32_t> d;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const ScaleAxis axis = plane.down;
  const PlaneView<Sample> from = plane.from.as<Sample>();
  const int16_t* weights = axis.weights + y * axis.stride();
  const int shift = plane.first_shift();
  for_each_vector(d, from.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
    auto sum = hn::Set(d, (1 << (shift - 1)) - (kScaledMiddle << shift));
    const Sample* samples = from.row(axis.first[y]) + x;
    for (int t = 0; t < axis.taps; ++t) {
      sum += hn::Set(d, weights[t]) *
             hn::PromoteTo(d, load_up_to(narrow, samples + t * axis.step * from.stride, count));
    }
    store_narrowed(hn::ShiftRightSame(sum, shift), d, to + x);
  });
}

template <class Sample>
void scale_along_row(const PlaneScaling& plane, const int16_t* from, Sample* to) {
  const hn::Full128<int32_t> d;
  const hn::Full128<int16_t> taps;
  const hn::Rebind<Sample, decltype(d)> narrow;
  const ScaleAxis axis = plane.across;
  const int stride = axis.stride();
  const int shift = plane.second_shift();
  const auto bias = hn::Set(d, (1 << (shift - 1)) + (kScaledMiddle << ScaleAxis::kWeightBits));
  const auto peak = hn::Set(d, (1 << plane.bit_depth) - 1);
  for_each_vector(d, plane.to.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
    const auto products = [&](int lane) WB_VECTOR_LAMBDA {
      const int out = x + std::min(lane, count - 1);
      auto sum = hn::Zero(d), rest = sum;
      for (int t = 0; t < stride; t += ScaleAxis::kTapsAtOnce) {
        sum = hn::ReorderWidenMulAccumulate(d, hn::LoadU(taps, from + axis.first[out] + t),
                                            hn::LoadU(taps, axis.weights + out * stride + t), sum,
                                            rest);
      }
      return sum + rest;
    };
    const auto folded = [&](int lane) WB_VECTOR_LAMBDA {
      const auto first = products(lane), second = products(lane + 1);
      return hn::InterleaveLower(d, first, second) + hn::InterleaveUpper(d, first, second);
    };
    const auto low = folded(0), high = folded(2);
    const auto sums =
        hn::ConcatLowerLower(d, high, low) + hn::ConcatUpperUpper(d, high, low) + bias;
    store_up_to(hn::DemoteTo(narrow, hn::Min(hn::ShiftRightSame(sums, shift), peak)), narrow,
                to + x, count);
  });
}

void scale_strip(const PlaneScaling& plane, int top, int bottom) {
  std::vector<int16_t> row(plane.from.size.width + kSlackBytes);
  with_sample_type(plane.to, [&]<class Sample>(Sample /*zero*/) {
    for (int y = top; y < bottom; ++y) {
      scale_down_columns<Sample>(plane, y, row.data());
      scale_along_row(plane, row.data(), plane.to.as<Sample>().row(y));
    }
  });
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
  for (const PlaneScaling& plane : job.planes) {
    for_each_strip(plane.to.size.height, 1, [&](int top, int bottom) {
      HWY_DYNAMIC_DISPATCH(scale_strip)(plane, top, bottom);
    });
  }
  return {};
}
#endif
