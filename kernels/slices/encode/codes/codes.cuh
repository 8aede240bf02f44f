// A team of lanes measures the exp-Golomb codes of one block, several to a lane at a time.
#pragma once

#include <vector>

#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/slices/encode/packer.h"
#include "kernels/slices/encode/window.h"

namespace wavebrook::gpu {

inline constexpr int kCodesPerLane = 8;

// The bands of neighbouring values. The compiler would take several instructions to pick a byte.
template <int kCount>
class Bands {
 public:
  __device__ explicit Bands(const uint8_t* aligned)
      : words_(load_pack<kCount / 4>(reinterpret_cast<const uint32_t*>(aligned))) {}

  __device__ uint32_t operator[](int i) const {
    return permute_bytes(words_.at[i / 4], 0, 0x4440 + i % 4);
  }

 private:
  Pack<uint32_t, kCount / 4> words_;
};

// What kernels read of a picture's coefficients. See fast_quantiser.h for the reciprocals.
template <class CoefficientType, class RealType>
struct CodeSource {
  using Coefficient = CoefficientType;
  using Real = RealType;

  const Coefficient* values;
  const Block* blocks;
  const uint8_t* bands;
  const Real* reciprocals;  // For each QP, one for each band.
  int qp_count;

  __device__ const Real* reciprocals_at(int qp) const {
    return reciprocals + std::min(qp, qp_count - 1) * kMaxBands;
  }
};

// Owns the table of reciprocals, and picks the narrowest types that are exact.
class CodeSources {
 public:
  Status prepare(const Coefficients& coefficients, const SliceRules& rules) {
    coefficients_ = &coefficients;
    qps_ = rules.qps.count;
    const bool is_long = coefficients.magnitude() == Magnitude::kLong;
    reciprocals_ = WB_TRY(is_long ? upload<double>(rules) : upload<float>(rules));
    return {};
  }

  template <class Function>
  void visit(Function function) const {
    if (coefficients_->is_short()) return function(source<int16_t, float>());
    visit_long(function);
  }
  // For coefficients that are known not to be short.
  template <class Function>
  void visit_long(Function function) const {
    if (coefficients_->magnitude() == Magnitude::kLong) return function(source<int32_t, double>());
    function(source<int32_t, float>());
  }

 private:
  template <class Real>
  Result<Buffer> upload(const SliceRules& rules) const {
    std::vector<Real> table;
    for (int qp = 0; qp < qps_; ++qp) {
      for (int band = 0; band < kMaxBands; ++band) {
        table.push_back(
            quant_reciprocal<Real>(band_index(rules.qps.index(qp), rules.matrix, band)));
      }
    }
    return coefficients_->stream().upload(std::span<const Real>(table));
  }

  template <class Coefficient, class Real>
  CodeSource<Coefficient, Real> source() const {
    return {coefficients_->values<Coefficient>(), coefficients_->tables().blocks,
            coefficients_->tables().bands, reciprocals_.data<Real>(), qps_};
  }

  const Coefficients* coefficients_ = nullptr;
  Buffer reciprocals_;
  int qps_ = 0;
};

// The quantised magnitude plus one, and a fraction.
template <class Real>
struct Quotient {
  __device__ Quotient(int32_t value, Real reciprocal)
      : t(fma(fabs(static_cast<Real>(value)) + Real{0.125}, reciprocal, Real{1})) {}

  static constexpr bool kIsFloat = std::is_same_v<Real, float>;
  static constexpr int kBias = kIsFloat ? 127 : 1023;

  // The sign and the exponent lead this word, whose top two bits are 01 just when t >= 2.
  __device__ uint32_t leading_word() const {
    if constexpr (kIsFloat) {
      return __float_as_uint(t);
    } else {
      return __double2hiint(t);
    }
  }
  __device__ uint32_t biased_exponent() const { return leading_word() >> (kIsFloat ? 23 : 20); }
  __device__ int exponent() const { return static_cast<int>(biased_exponent()) - kBias; }
  __device__ uint32_t successor() const { return static_cast<uint32_t>(t); }

  Real t;
};

// The reciprocals of a window, in shared memory, where one load fetches all four of a band.
template <class Real>
struct WindowReciprocals {
  Pack<Real, kWindow> of_band[kMaxBands];

  // The whole thread block takes part.
  template <class Source>
  __device__ void load(const Source& source, Window window) {
    const int band = thread_index() / kWindow;
    const int k = thread_index() % kWindow;
    if (band < kMaxBands) of_band[band].at[k] = source.reciprocals_at(window.qp(k))[band];
    __syncthreads();
  }
};

// A lane's share of the measure of a block's values from `begin` up to `end`. Both are multiples of
// kCodesPerLane, unless the block ends there.
template <int kLanes, class Source>
__device__ BlockMeasure measure_in_lane(const Source& source, Block block, uint32_t begin,
                                        uint32_t end,
                                        const WindowReciprocals<typename Source::Real>& window) {
  using Q = Quotient<typename Source::Real>;
  BlockMeasure measure{};
  for (uint32_t i = begin + lane_in_team<kLanes>() * kCodesPerLane; i < end;
       i += kLanes * kCodesPerLane) {
    const auto values = load_pack<kCodesPerLane>(source.values + block.start + i);
    const Bands<kCodesPerLane> bands(source.bands + block.shape + i);
    uint32_t exponents[kWindow] = {};
    uint32_t nonzero[kWindow] = {};  // Two bits for each value, the last value lowest.
#pragma unroll
    for (int j = 0; j < kCodesPerLane; ++j) {
      const auto reciprocals = window.of_band[bands[j]];
#pragma unroll
      for (int k = 0; k < kWindow; ++k) {
        const Q quotient(values.at[j], reciprocals.at[k]);
        exponents[k] += quotient.biased_exponent();
        nonzero[k] = __funnelshift_l(quotient.leading_word(), nonzero[k], 2);
      }
    }
#pragma unroll
    for (int k = 0; k < kWindow; ++k) {
      measure.extra_bits.at[k] +=
          2 * (exponents[k] - kCodesPerLane * Q::kBias) + __popc(nonzero[k]);
      if (nonzero[k] != 0) measure.end.at[k] = i + kCodesPerLane - __ffs(nonzero[k]) / 2;
    }
  }
  return measure;
}

template <int kLanes, class Source>
__device__ BlockMeasure measure_codes(const Source& source, Block block, uint32_t begin,
                                      uint32_t end,
                                      const WindowReciprocals<typename Source::Real>& window) {
  BlockMeasure measure = measure_in_lane<kLanes>(source, block, begin, end, window);
#pragma unroll
  for (int k = 0; k < kWindow; ++k) {
    measure.extra_bits.at[k] = team_sum<kLanes>(measure.extra_bits.at[k]);
    measure.end.at[k] = team_max<kLanes>(measure.end.at[k]);
  }
  return measure;
}

}  // namespace wavebrook::gpu
