#include "kernels/slices/encode/codes/reciprocals_cpu.h"

#include "kernels/quantiser/fast_quantiser.h"

namespace wavebrook::cpu {
namespace {

template <class Real>
std::vector<Real> expand(std::span<const uint8_t> bands, int index, const QuantMatrix& matrix) {
  Real of_band[kMaxBands];
  for (int band = 0; band < kMaxBands; ++band) {
    of_band[band] = quant_reciprocal<Real>(band_index(index, matrix, band));
  }
  std::vector<Real> result(bands.size());
  for (size_t i = 0; i < bands.size(); ++i) result[i] = of_band[bands[i]];
  return result;
}

}  // namespace

Reciprocals ReciprocalCache::at(int qp) {
  const int index = rules_.qps.index(qp);
  const bool is_long = coefficients_.magnitude() == Magnitude::kLong;
  Entry& entry = entries_[index];
  std::call_once(entry.made, [&] {
    if (is_long) {
      entry.doubles = expand<double>(coefficients_.layout().bands(), index, rules_.matrix);
    } else {
      entry.floats = expand<float>(coefficients_.layout().bands(), index, rules_.matrix);
    }
  });
  if (is_long) return {nullptr, entry.doubles.data()};
  return {entry.floats.data(), nullptr};
}

void ReciprocalCache::trim() {
  constexpr size_t kMaxKept = 4 << 20;
  size_t kept = 0;
  for (const Entry& entry : entries_) kept += entry.floats.size() + entry.doubles.size();
  if (kept > kMaxKept) entries_ = std::vector<Entry>(entries_.size());
}

}  // namespace wavebrook::cpu
