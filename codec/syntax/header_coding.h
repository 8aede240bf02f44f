// A header's syntax is written down once, as calls on a coder. One coder reads and one writes.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "kernels/slices/bit_string.h"

namespace wavebrook {

class HeaderReader {
 public:
  explicit HeaderReader(std::span<const uint8_t> bytes) : bytes_(bytes), bits_(bytes) {}

  void fixed(uint32_t& value, int bits) { value = bits_.read_bits(bits); }
  template <class... Values>
  void numbers(Values&... values) {
    ((values = read_number()), ...);
  }
  void signed_numbers(std::span<int32_t> values) {
    for (int32_t& value : values) {
      const uint32_t magnitude = read_number();
      has_overflowed_ = has_overflowed_ || magnitude > INT32_MAX;
      value = static_cast<int32_t>(magnitude & INT32_MAX);
      if (magnitude != 0 && bits_.read_bit()) value = -value;
    }
  }
  void align() { bits_.read_block(-bits_.position() % 8); }
  // Reads a block of bytes that starts at the next whole byte.
  void block(std::span<const uint8_t>& bytes, size_t size) {
    align();
    if (bytes_read() + size <= bytes_.size()) bytes = bytes_.subspan(bytes_read(), size);
    bits_.read_block(8 * size);
  }
  // Reads a flag, and the group's fields if it is set.
  template <class T, class Fields>
  void group(std::optional<T>& value, Fields fields) {
    if (bits_.read_bit()) fields(value.emplace());
  }
  // Starts a part that the fields before it call for.
  template <class T>
  T& part(std::optional<T>& value) {
    return value.emplace();
  }

  // Says whether every field lay inside the bytes and fitted 32 bits.
  bool is_whole() const { return !has_overflowed_ && bits_.position() <= bits_.size(); }
  size_t bytes_read() const { return (bits_.position() + 7) / 8; }

 private:
  uint32_t read_number() {
    uint64_t successor = 1;
    while (!has_overflowed_ && !bits_.read_bit()) {
      successor = successor << 1 | bits_.read_bits(1);
      has_overflowed_ = successor - 1 > UINT32_MAX;
    }
    return static_cast<uint32_t>(successor - 1);
  }

  std::span<const uint8_t> bytes_;
  BitReader bits_;
  bool has_overflowed_ = false;
};

class HeaderWriter {
 public:
  void fixed(uint32_t value, int bits) { bits_.write_bits(value, bits); }
  template <class... Values>
  void numbers(Values... values) {
    (bits_.write_uint(values), ...);
  }
  void signed_numbers(std::span<const int32_t> values) {
    for (const int32_t value : values) bits_.write_sint(value);
  }
  void align() { bits_.align(); }
  void block(std::span<const uint8_t> bytes, size_t /*size*/) { bits_.append(bytes); }
  template <class T, class Fields>
  void group(std::optional<T>& value, Fields fields) {
    bits_.write_bit(value.has_value());
    if (value) fields(*value);
  }
  template <class T>
  T& part(std::optional<T>& value) {
    return value.value();
  }

  const std::vector<uint8_t>& bytes() const { return bits_.bytes(); }

 private:
  BitWriter bits_;
};

}  // namespace wavebrook
