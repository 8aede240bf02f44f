// Bits and exp-Golomb codes, one at a time: for headers and for the reference backend.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

namespace wavebrook {

class BitWriter {
 public:
  void write_bit(bool bit) {
    if (size_ % 8 == 0) bytes_.push_back(0);
    if (bit) bytes_.back() |= 0x80 >> size_ % 8;
    ++size_;
  }
  void write_bits(uint64_t value, int count) {
    while (count-- > 0) write_bit((value >> count & 1) != 0);
  }
  void write_uint(uint64_t value) {
    for (int digit = static_cast<int>(std::bit_width(value + 1)) - 2; digit >= 0; --digit) {
      write_bits((value + 1) >> digit & 1, 2);
    }
    write_bit(true);
  }
  void write_sint(int64_t value) {
    write_uint(std::abs(value));
    if (value != 0) write_bit(value < 0);
  }
  void align() { size_ = 8 * bytes_.size(); }
  // From the next whole byte.
  void append(std::span<const uint8_t> bytes) {
    bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    align();
  }

  static int sint_bits(int64_t value) {
    return value == 0 ? 1 : 2 * static_cast<int>(std::bit_width<uint64_t>(std::abs(value) + 1));
  }
  // In bits.
  size_t size() const { return size_; }
  const std::vector<uint8_t>& bytes() const { return bytes_; }

 private:
  std::vector<uint8_t> bytes_;
  size_t size_ = 0;
};

// Reads a bounded block: past its end, every bit is a 1.
class BitReader {
 public:
  explicit BitReader(std::span<const uint8_t> bytes) : bytes_(bytes), end_(8 * bytes.size()) {}

  bool read_bit() {
    const size_t bit = position_++;
    return bit >= end_ || (bytes_[bit / 8] << bit % 8 & 0x80) != 0;
  }
  uint32_t read_bits(int count) {
    uint32_t value = 0;
    while (count-- > 0) value = value << 1 | (read_bit() ? 1 : 0);
    return value;
  }
  // The next `bits` as a block of their own, which this reader skips.
  BitReader read_block(size_t bits) {
    BitReader block = *this;
    position_ += bits;
    block.end_ = std::min(position_, end_);
    return block;
  }

  // In bits; it keeps counting past the end.
  size_t position() const { return position_; }
  size_t size() const { return end_; }

 private:
  std::span<const uint8_t> bytes_;
  size_t end_;
  size_t position_ = 0;
};

}  // namespace wavebrook
