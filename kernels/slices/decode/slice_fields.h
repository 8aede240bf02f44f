// The fixed fields of a coded slice, which say where its blocks lie.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/slices/decode/unpacker.h"

namespace wavebrook {

// The largest slice that is read, so that a position in it fits 32 bits.
inline constexpr uint32_t kMaxSliceBytes = (1U << 29) - 64;

// The bits of a bounded block, counted from the start of its slice.
struct BitSpan {
  const uint8_t* slice;
  uint32_t begin;
  uint32_t end;

  constexpr uint32_t bytes() const { return divide_up(end - begin, 8); }
  // Byte i of the block, completed with 1 bits.
  constexpr uint32_t byte(uint32_t i) const {
    if (i >= bytes()) return 0xFF;
    const uint32_t bit = begin + 8 * i;
    const uint32_t left = std::min(end - bit, 8U);
    uint32_t window = slice[bit / 8] << 8;
    if (bit % 8 + left > 8) window |= slice[bit / 8 + 1];
    return (window >> (8 - bit % 8) | 0xFF >> left) & 0xFF;
  }
};

// The width of a Low Delay slice's luma length field.
constexpr int ld_length_bits(uint32_t slice_bytes) {
  return ceil_log2(8 * static_cast<int64_t>(slice_bytes) - 7);
}

struct SliceFields {
  int index;
  // A Low Delay slice has two: luma, and both chroma components interleaved.
  BitSpan blocks[kComponents];
  bool overruns;  // A block claimed more than the slice holds, and was cut.
};

constexpr SliceFields read_hq_fields(const uint8_t* slice, uint32_t size,
                                     const SliceSyntax& syntax) {
  uint64_t position = syntax.prefix_bytes;
  const auto next_byte = [&] { return position++ < size ? slice[position - 1] : 0; };
  const auto bit_here = [&] {
    return 8 * static_cast<uint32_t>(std::min<uint64_t>(position, size));
  };
  SliceFields fields{.index = next_byte()};
  for (BitSpan& block : fields.blocks) {
    const uint64_t length = next_byte() * uint64_t{syntax.size_scaler};
    block = {slice, bit_here()};
    position += length;
    block.end = bit_here();
  }
  fields.overruns = position > size;
  return fields;
}

constexpr SliceFields read_ld_fields(const uint8_t* slice, uint32_t size) {
  if (size == 0) return {.overruns = true};
  const uint32_t length_bits = ld_length_bits(size);
  const uint32_t header_bits = 7 + length_bits;
  uint64_t header = 0;
  for (uint32_t i = 0; i < divide_up(header_bits, 8); ++i) header = header << 8 | slice[i];
  header >>= round_up(header_bits, 8) - header_bits;
  const uint64_t claimed_end = header_bits + (header & ((uint64_t{1} << length_bits) - 1));
  const auto luma_end = static_cast<uint32_t>(std::min(claimed_end, uint64_t{8} * size));
  return {.index = static_cast<int>(header >> length_bits),
          .blocks = {{slice, header_bits, luma_end}, {slice, luma_end, 8 * size}},
          .overruns = claimed_end > luma_end};
}

constexpr SliceFields read_slice_fields(const uint8_t* bytes, SliceSpan span,
                                        const SliceSyntax& syntax) {
  return syntax.is_low_delay ? read_ld_fields(bytes + span.offset, span.size)
                             : read_hq_fields(bytes + span.offset, span.size, syntax);
}

}  // namespace wavebrook
