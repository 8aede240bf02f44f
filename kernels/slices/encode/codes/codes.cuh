// A warp measures or writes the exp-Golomb codes of one block, several to a lane at a time.
#pragma once

#include <vector>

#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/slices/encode/packer.h"
#include "kernels/slices/encode/window.h"

namespace wavebrook::gpu {

// Calls work() with the number of codes that a lane takes at a time. A small block, such as one of
// subsampled chroma, would leave lanes idle at eight.
template <class Work>
__device__ auto with_codes_per_lane(uint32_t codes, Work work) {
  if (codes <= 5 * kWarp) return work(std::integral_constant<int, 4>());
  return work(std::integral_constant<int, 8>());
}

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

  // For a window that one warp has to itself.
  template <class Source>
  __device__ void load_in_warp(const Source& source, Window window) {
    sync_warp();
    for (int k = 0; k < kWindow && lane_index() < kMaxBands; ++k) {
      of_band[lane_index()].at[k] = source.reciprocals_at(window.qp(k))[lane_index()];
    }
    sync_warp();
  }
};

// A lane's share of a block's measure.
template <int kCodesPerLane, class Source>
__device__ BlockMeasure measure_in_lane(const Source& source, Block block,
                                        const WindowReciprocals<typename Source::Real>& window) {
  using Q = Quotient<typename Source::Real>;
  BlockMeasure measure{};
#pragma unroll 2
  for (uint32_t i = lane_index() * kCodesPerLane; i < block.count; i += kWarp * kCodesPerLane) {
    const auto values = load_pack<kCodesPerLane>(source.values + block.start + i);
    const auto bands = load_pack<kCodesPerLane>(source.bands + block.shape + i);
    uint32_t exponents[kWindow] = {};
    uint32_t nonzero[kWindow] = {};  // Two bits for each value, the last value lowest.
#pragma unroll
    for (int j = 0; j < kCodesPerLane; ++j) {
      const auto reciprocals = window.of_band[bands.at[j]];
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

template <class Source>
__device__ BlockMeasure measure_codes(const Source& source, Block block,
                                      const WindowReciprocals<typename Source::Real>& window) {
  BlockMeasure measure = with_codes_per_lane(block.count, [&](auto per_lane) {
    return measure_in_lane<decltype(per_lane)::value>(source, block, window);
  });
#pragma unroll
  for (int k = 0; k < kWindow; ++k) {
    measure.extra_bits.at[k] = warp_sum(measure.extra_bits.at[k]);
    measure.end.at[k] = warp_max(measure.end.at[k]);
  }
  return measure;
}

// The codes of up to 16 bits, for positive values, by successor.
inline constexpr uint32_t kShortCodes = 256;
static __device__ const std::array<uint16_t, kShortCodes> kShortCode = [] {
  std::array<uint16_t, kShortCodes> codes{};
  for (uint32_t successor = 1; successor < kShortCodes; ++successor) {
    spell_code<false>(successor, ceil_log2(successor + 1) - 1, false,
                      [&](uint32_t bits, int /*length*/) { codes[successor] = bits; });
  }
  return codes;
}();

// Collects a warp's bits in a ring in shared memory, and streams them out as bytes. The ring
// starts as all ones, which is both the code for zero and the fill, and lanes AND their bits in.
class WarpWriter {
 public:
  // Holds a step of the longest codes.
  static constexpr int kRingWords = 512;
  struct Ring {
    alignas(16) uint32_t words[kRingWords];
  };

  // Writes exactly `size` bytes; whatever comes after them must be ones.
  __device__ WarpWriter(Ring& ring, uint8_t* output, uint32_t size)
      : words_(ring.words), output_(output), size_(size) {
    for (int i = 4 * lane_index(); i < kRingWords; i += 4 * kWarp) {
      store_pack<4>(words_ + i, {{~0U, ~0U, ~0U, ~0U}});
    }
    sync_warp();
  }

  // In bits.
  __device__ uint32_t position() const { return position_; }

  // Up to 32 bits, the same in every lane.
  __device__ void put(uint32_t bits, int length) {
    if (lane_index() == 0) {
      LaneCursor cursor(words_, position_);
      cursor.put(bits, length);
      cursor.finish();
    }
    position_ += length;
  }

  // Each lane gives kCodesPerLane values in turn, and only zeros may lie beyond `end`.
  template <int kCodesPerLane, bool kMayExceed32Bits, class Real>
  __device__ void put_codes(const int32_t* values, const Real* reciprocals, uint32_t end) {
    uint32_t successors[kCodesPerLane];
    int lengths[kCodesPerLane];
    uint32_t length = 0;
#pragma unroll
    for (int j = 0; j < kCodesPerLane; ++j) {
      const Quotient<Real> quotient(values[j], reciprocals[j]);
      successors[j] = quotient.successor();
      const int exponent = quotient.exponent();
      length += lengths[j] = 2 * exponent + std::min(exponent, 1) + 1;
    }
    const Scan scan = warp_scan(length);
    if (length > kCodesPerLane) {
      LaneCursor cursor(words_, position_ + scan.before);
#pragma unroll
      for (int j = 0; j < kCodesPerLane; j += 2)
        cursor.put_pair<kMayExceed32Bits>(values + j, successors + j, lengths + j);
      cursor.finish();
    }
    advance_to(std::min(position_ + scan.total, end));
  }

  // Fills with ones up to `position`.
  __device__ void advance_to(uint32_t position) {
    position_ = position;
    drain(position / 32);
  }

  __device__ void finish() { drain(divide_up(size_, 4)); }

 private:
  class LaneCursor {
   public:
    __device__ LaneCursor(uint32_t* words, uint32_t position)
        : words_(words), word_(position / 32), length_(static_cast<int>(position % 32)) {}

    __device__ void put(uint32_t bits, int length) {
      pending_ = pending_ << length | bits;
      length_ += length;
      if (length_ >= 32) {
        length_ -= 32;
        atomicAnd(&words_[word_++ % kRingWords], static_cast<uint32_t>(pending_ >> length_));
      }
    }
    template <bool kMayExceed32Bits>
    __device__ void put_pair(const int32_t* values, const uint32_t* successors,
                             const int* lengths) {
      if ((successors[0] | successors[1]) < kShortCodes) {
        // The code for zero ends in a 1, so a sign does not show in it.
        const auto code = [&](int i) {
          return __ldg(&kShortCode[successors[i]]) | static_cast<uint32_t>(values[i]) >> 31;
        };
        return put(code(0) << lengths[1] | code(1), lengths[0] + lengths[1]);
      }
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        spell_code<kMayExceed32Bits>(successors[i], (lengths[i] - 1) / 2, values[i] < 0,
                                     [&](uint32_t bits, int count) { put(bits, count); });
      }
    }
    __device__ void finish() {
      atomicAnd(&words_[word_ % kRingWords],
                static_cast<uint32_t>(pending_ << (32 - length_)) | ~0U >> length_);
    }

   private:
    uint32_t* words_;
    uint32_t word_;
    int length_;
    uint64_t pending_ = ~uint64_t{0};
  };

  // Slices start at any byte, so words leave as bytes. A lane keeps its slots as the ring wraps.
  __device__ void drain(uint32_t end_word) {
    sync_warp();
    for (uint32_t i = drained_ + lane_index(); i < end_word; i += kWarp) {
      const uint32_t word = words_[i % kRingWords];
      words_[i % kRingWords] = ~0U;
#pragma unroll
      for (int byte = 0; byte < 4; ++byte) {
        if (4 * i + byte < size_) output_[4 * i + byte] = word >> (24 - 8 * byte);
      }
    }
    drained_ = end_word;
    sync_warp();
  }

  uint32_t* words_;
  uint8_t* output_;
  uint32_t size_;
  uint32_t position_ = 0;
  uint32_t drained_ = 0;
};

template <int kBlocks, int kCodesPerLane, class Source>
__device__ void write_in_steps(const Source& source, const Block* blocks,
                               const typename Source::Real* band_reciprocals, uint32_t end,
                               WarpWriter& writer) {
  constexpr int kPerBlock = kCodesPerLane / kBlocks;
  const Block first = blocks[0];
  for (uint32_t step = 0; step < first.count && writer.position() < end;
       step += kWarp * kPerBlock) {
    const uint32_t i = step + lane_index() * kPerBlock;
    int32_t values[kCodesPerLane] = {};
    typename Source::Real reciprocals[kCodesPerLane] = {};
    if (i < first.count) {
      const auto bands = load_pack<kPerBlock>(source.bands + first.shape + i);
#pragma unroll
      for (int b = 0; b < kBlocks; ++b) {
        const auto loaded =
            load_pack<kPerBlock>(source.values + (b == 0 ? first : blocks[b]).start + i);
#pragma unroll
        for (int j = 0; j < kPerBlock; ++j) {
          values[kBlocks * j + b] = loaded.at[j];
          reciprocals[kBlocks * j + b] = band_reciprocals[bands.at[j]];
        }
      }
    }
    writer.put_codes<kCodesPerLane, sizeof(typename Source::Coefficient) == 4>(values, reciprocals,
                                                                               end);
  }
}

// Writes the codes of `kBlocks` blocks of one shape in turn, cut or filled to end at bit `end`.
template <int kBlocks, class Source>
__device__ void write_codes(const Source& source, const Block* blocks,
                            const typename Source::Real* band_reciprocals, uint32_t end,
                            WarpWriter& writer) {
  with_codes_per_lane(kBlocks * blocks[0].count, [&](auto per_lane) {
    write_in_steps<kBlocks, decltype(per_lane)::value>(source, blocks, band_reciprocals, end,
                                                       writer);
  });
  if (writer.position() < end) writer.advance_to(end);
}

}  // namespace wavebrook::gpu
