// The last bit of std::exp2 and std::log2 differs between C libraries, and could tip a decision.
// These functions use only operations whose results IEEE 754 fixes, so that every machine codes the
// same bytes. The build forbids fused multiply-adds for the same reason.
#pragma once

#include <cmath>
#include <numbers>

namespace wavebrook {

inline constexpr int kSeriesTerms = 16;

inline double portable_exp2(double x) {
  const double whole = std::round(x);
  const double rest = (x - whole) * std::numbers::ln2;
  double sum = 1;
  for (int n = kSeriesTerms; n > 0; --n) sum = 1 + sum * rest / n;
  return std::ldexp(sum, static_cast<int>(whole));
}

// Sums the series of the inverse hyperbolic tangent. `x` must be positive.
inline double portable_log2(double x) {
  const int whole = std::ilogb(x * std::numbers::sqrt2);
  const double near_one = std::ldexp(x, -whole);
  const double z = (near_one - 1) / (near_one + 1);
  double sum = 0;
  for (int n = kSeriesTerms; n >= 0; --n) sum = 1.0 / (2 * n + 1) + sum * z * z;
  return whole + 2 * z * sum / std::numbers::ln2;
}

}  // namespace wavebrook
