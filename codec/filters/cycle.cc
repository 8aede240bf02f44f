#include "codec/filters/cycle.h"

namespace wavebrook {

Rational Cycle::applied_to(Rational rate) const {
  if (in == out) return rate;
  return reduced_ratio(uint64_t{rate.numerator} * out, uint64_t{rate.denominator} * in);
}

int64_t Cycle::output_at(int64_t input) const {
  const int64_t usual = divide_up(input * out, in);
  if (!extras) return usual;
  return usual + (std::ranges::upper_bound(*extras, input / batch * out) - extras->begin());
}

// An extra frame counts as the last usual one of its cycle.
int64_t Cycle::without_extras(int64_t output) const {
  if (!extras) return output;
  const auto is_reached = [&](const int64_t& extra) {
    return extra + (&extra - extras->data()) <= output;
  };
  return output - (std::ranges::partition_point(*extras, is_reached) - extras->begin());
}

double Cycle::input_at(double output) const {
  if (!extras) return output * in / out;
  const int64_t input = without_extras(static_cast<int64_t>(output)) / out * in;
  const auto first = static_cast<double>(output_at(input));
  const auto end = static_cast<double>(output_at(input + in));
  return static_cast<double>(input) + (output - first) * in / (end - first);
}

FrameRange Cycle::inputs_for(FrameRange outputs) const {
  const auto batch_of = [&](int64_t output) { return without_extras(output) * in / out / batch; };
  const int64_t first = batch_of(outputs.first) * batch;
  if (outputs.end >= FrameRange::kEndless) return {first};
  if (outputs.end <= outputs.first) return {first, first};
  return {first, (batch_of(outputs.end - 1) + 1) * batch};
}

}  // namespace wavebrook
