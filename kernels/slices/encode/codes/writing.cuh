// A team of lanes writes exp-Golomb codes straight to device memory.
//
// The output starts as all ones, which is both the code for zero and the fill, and lanes AND their
// bits in. So whoever knows where its bits begin can write them, in any order.
#pragma once

#include "kernels/slices/encode/codes/codes.cuh"

namespace wavebrook::gpu {

// Lanes may touch so many bytes after the last code, and change none.
inline constexpr uint32_t kOutputMargin = 16;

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

// One lane's run of bits.
class BitCursor {
 public:
  // `position` counts bits from `words`.
  __device__ BitCursor(uint32_t* words, uint32_t position)
      : word_(words + position / 32), length_(static_cast<int>(position % 32)) {}

  // Up to 32 bits.
  __device__ void put(uint32_t bits, int length) {
    pending_ = pending_ << length | bits;
    length_ += length;
    if (length_ >= 32) {
      length_ -= 32;
      merge(word_++, static_cast<uint32_t>(pending_ >> length_));
    }
  }
  template <bool kMayExceed32Bits>
  __device__ void put_pair(const int32_t* values, const uint32_t* successors, const int* lengths) {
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
    merge(word_, static_cast<uint32_t>(pending_ << (32 - length_)) | ~0U >> length_);
  }

 private:
  __device__ static void merge(uint32_t* word, uint32_t bits) {
    atomicAnd(word, permute_bytes(bits, 0, 0x0123));
  }

  uint32_t* word_;
  int length_;
  uint64_t pending_ = ~uint64_t{0};
};

// A place in the output.
struct BitPlace {
  __device__ BitPlace(uint8_t* output, uint32_t byte)
      : words(reinterpret_cast<uint32_t*>(output) + byte / 4), position(8 * (byte % 4)) {}

  // One lane writes it, and all move on.
  __device__ void put(uint32_t bits, int length, bool is_writer) {
    if (is_writer) {
      BitCursor cursor(words, position);
      cursor.put(bits, length);
      cursor.finish();
    }
    position += length;
  }

  uint32_t* words;
  uint32_t position;
};

// Each lane of a team gives kCodesPerLane values in turn.
template <int kLanes, bool kMayExceed32Bits, class Real>
__device__ void put_codes(const int32_t* values, const Real* reciprocals, BitPlace& place) {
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
  const Scan scan = team_scan<kLanes>(length);
  if (length > kCodesPerLane) {
    BitCursor cursor(place.words, place.position + scan.before);
#pragma unroll
    for (int j = 0; j < kCodesPerLane; j += 2)
      cursor.put_pair<kMayExceed32Bits>(values + j, successors + j, lengths + j);
    cursor.finish();
  }
  place.position += scan.total;
}

// Writes the values from `begin` up to `end` of kBlocks blocks of one shape, which take turns. The
// values that follow `end` in a lane's share must quantise to zero.
template <int kLanes, int kBlocks, class Source>
__device__ void write_codes(const Source& source, const Block* blocks, uint32_t begin, uint32_t end,
                            const typename Source::Real* band_reciprocals, BitPlace place) {
  constexpr int kPerBlock = kCodesPerLane / kBlocks;
  const Block first = blocks[0];
  for (uint32_t i = begin + lane_in_team<kLanes>() * kPerBlock; ballot(i < end) != 0;
       i += kLanes * kPerBlock) {
    int32_t values[kCodesPerLane] = {};
    typename Source::Real reciprocals[kCodesPerLane] = {};
    if (i < end) {
      const Bands<kPerBlock> bands(source.bands + first.shape + i);
#pragma unroll
      for (int b = 0; b < kBlocks; ++b) {
        const auto loaded =
            load_pack<kPerBlock>(source.values + (b == 0 ? first : blocks[b]).start + i);
#pragma unroll
        for (int j = 0; j < kPerBlock; ++j) {
          values[kBlocks * j + b] = loaded.at[j];
          reciprocals[kBlocks * j + b] = band_reciprocals[bands[j]];
        }
      }
    }
    put_codes<kLanes, sizeof(typename Source::Coefficient) == 4>(values, reciprocals, place);
  }
}

}  // namespace wavebrook::gpu
