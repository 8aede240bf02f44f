// Low Delay slices are wide, so each band is a long run with one quantiser.
#include "kernels/slices/encode/ld/measure_groups_cpu.h"

#include "kernels/quantiser/fast_quantiser.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/slices/encode/ld/measure_groups_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/slices/encode/codes/quotients_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// Calls visit(values, ends) for the vectors from `begin`, with zeros from `end` on.
template <class Visit>
HWY_INLINE void for_each_in_run(const int32_t* values, int begin, int end, Visit visit) {
  for (int i = begin; i < end; i += kLanes) {
    const V ends = hn::Set(d, i) + hn::Iota(d, 1);
    visit(hn::IfThenZeroElse(ends > hn::Set(d, end), hn::LoadU(d, values + i)), ends);
  }
}

uint32_t error_of_zeros(const int32_t* values, int begin, int end, float weight) {
  V errors = hn::Zero(d);
  for_each_in_run(values, begin, end, [&](V vector, V /*ends*/) WB_VECTOR_LAMBDA {
    errors += weighted_squares(vector, hn::Set(df, weight), ld::kMaxError);
  });
  return hn::GetLane(hn::SumOfLanes(d, errors));
}

template <class Real>
ld::Measure measure_run_as(const int32_t* values, int begin, int end, float weight, int quantiser) {
  const Dequantiser dequantiser = kDequantisers[quantiser];
  Real reciprocals[kLanes];
  std::fill_n(reciprocals, kLanes, static_cast<Real>(4.0 / dequantiser.factor));
  const V factor = hn::Set(d, static_cast<int32_t>(dequantiser.factor));
  const V bias = hn::Set(d, static_cast<int32_t>(dequantiser.bias - dequantiser.factor));
  Meter meter{hn::Zero(d), hn::Zero(d), hn::Zero(d)};
  V errors = hn::Zero(d);
  for_each_in_run(values, begin, end, [&](V vector, V ends) WB_VECTOR_LAMBDA {
    const Quotient quotient = divide(vector, reciprocals);
    meter.add(quotient.biased_exponent, ends);
    const V decoded = hn::IfThenElseZero(quotient.biased_exponent > hn::Set(d, kBias),
                                         hn::ShiftRight<2>(quotient.successor * factor + bias));
    errors += weighted_squares(hn::Abs(vector) - decoded, hn::Set(df, weight), ld::kMaxError);
  });
  return {meter.extra_bits(round_up(end - begin, kLanes)), meter.end(),
          static_cast<uint32_t>(hn::GetLane(hn::SumOfLanes(d, errors)))};
}

ld::Measure measure_run(const int32_t* values, int begin, int end, float weight, int quantiser,
                        Magnitude magnitude) {
  return magnitude == Magnitude::kLong
             ? measure_run_as<double>(values, begin, end, weight, quantiser)
             : measure_run_as<float>(values, begin, end, weight, quantiser);
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
namespace {

HWY_EXPORT(error_of_zeros);
HWY_EXPORT(measure_run);

// Calls visit(component, values, begin, end, band) for each run of one band within a group.
template <class Visit>
void for_each_run(const GroupMeter& meter, int string, int group, Visit visit) {
  for (int c = 0; c < kComponents; ++c) {
    if (ld::string_of(c) != string) continue;
    const Block& block = meter.coefficients.blocks_of(meter.slice)[c];
    const uint8_t* bands = meter.coefficients.tables().bands + block.shape;
    const uint8_t* last = bands + ld::group_edge(block, group + 1);
    for (const uint8_t* run = bands + ld::group_edge(block, group); run < last;) {
      const uint8_t* next = std::upper_bound(run, last, *run);
      visit(c, meter.coefficients.values() + block.start, static_cast<int>(run - bands),
            static_cast<int>(next - bands), *run);
      run = next;
    }
  }
}

}  // namespace

ld::CutErrors GroupMeter::cut_errors() const {
  ld::CutErrors errors{};
  for (int string = 0; string < ld::kStrings; ++string) {
    for (int group = 0; group < ld::kGroups; ++group) {
      for_each_run(*this, string, group,
                   [&](int /*c*/, const int32_t* values, int begin, int end, int band) {
                     errors.at[string][group] += HWY_DYNAMIC_DISPATCH(error_of_zeros)(
                         values, begin, end, ld::weight(guess, matrix[band]));
                   });
    }
  }
  return errors;
}

ld::GroupMeasures GroupMeter::measure(int index, uint32_t room) const {
  ld::GroupMeasures measures{};
  for (int string = 0; string < ld::kStrings; ++string) {
    uint32_t extra_bits = 0;
    for (int group = 0; group < ld::kGroups; ++group) {
      ld::Measure& measure = measures.of_group(string, group);
      for_each_run(*this, string, group,
                   [&](int c, const int32_t* values, int begin, int end, int band) {
                     measure.add(c, HWY_DYNAMIC_DISPATCH(measure_run)(
                                        values, begin, end, ld::weight(guess, matrix[band]),
                                        band_index(index, matrix, band), coefficients.magnitude()));
                   });
      if (extra_bits + measure.bits() > room) break;
      extra_bits += measure.extra_bits;
    }
  }
  return measures;
}

}  // namespace wavebrook::cpu
#endif
