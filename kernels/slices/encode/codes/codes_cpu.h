// Vector code that measures and writes the exp-Golomb codes of one block.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "kernels/slices/encode/codes/reciprocals_cpu.h"
#include "kernels/slices/encode/window.h"

namespace wavebrook::cpu {

// Appends bits to memory, and may write up to kOverrun bytes past the last of them.
class BitSink {
 public:
  static constexpr int kMaxBits = 56;
  static constexpr int kOverrun = 8;

  explicit BitSink(uint8_t* start) : start_(start), next_(start) {}

  // At least one bit, and at most kMaxBits.
  void put(uint64_t bits, uint64_t length) {
    static_assert(std::endian::native == std::endian::little);
    pending_ = pending_ << length | bits;
    pending_length_ += length;
    const uint64_t word = __builtin_bswap64(pending_ << (64 - pending_length_));
    std::memcpy(next_, &word, sizeof word);
    next_ += pending_length_ / 8;
    pending_length_ %= 8;
  }
  // In bits.
  size_t size() const { return 8 * (next_ - start_) + pending_length_; }
  // Cuts what was written, or fills it with 1 bits, to `bits`.
  void resize(size_t bits);

 private:
  uint8_t* start_;
  uint8_t* next_;
  uint64_t pending_ = 0;
  uint64_t pending_length_ = 0;
};

// Just one of the two is set. Zeros pad the values to kBlockAlignment.
struct BlockValues {
  const int16_t* shorts;
  const int32_t* longs;

  static BlockValues of(const Coefficients& coefficients, const Block& block) {
    if (coefficients.is_short()) return {coefficients.values<int16_t>() + block.start, nullptr};
    return {nullptr, coefficients.values() + block.start};
  }
};

// At the first 1, 2 or kWindow QPs of a window. The other sizes are zero.
BlockMeasure measure_block(const Coefficients& coefficients, const Block& block,
                           const WindowReciprocals& window, int qp_count = kWindow);

// Writes the codes of `count` values, which take `bits`. It may spoil less than kMaxOvershoot bytes
// after them.
inline constexpr int kMaxOvershoot = 2048;
void write_codes(BlockValues values, Reciprocals reciprocals, uint32_t count, uint32_t bits,
                 BitSink& sink);

}  // namespace wavebrook::cpu
