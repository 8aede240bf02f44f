#include "codec/media/ffv1_slices.h"

#include <isa-l/crc.h>

#include "codec/syntax/parse_unit.h"

namespace wavebrook::media {
namespace {

constexpr size_t kFooterBytes = 8, kCrcBytes = 4;
constexpr uint8_t kUncorrectableError = 2;

// FFV1's CRC lacks the two inversions that ISA-L makes.
uint32_t crc_of(std::span<const uint8_t> bytes) {
  return ~crc32_ieee(~0U, bytes.data(), bytes.size());
}

// Gives no bytes if the footer cannot be one.
template <class Byte>
std::span<Byte> last_slice(std::span<Byte> frame) {
  if (frame.size() < kFooterBytes) return {};
  const size_t size = load_word(frame.last(kFooterBytes).data()) >> 8;
  if (size == 0 || size + kFooterBytes > frame.size()) return {};
  return frame.last(size + kFooterBytes);
}

}  // namespace

SliceCheck check_slices(std::span<const uint8_t> frame) {
  SliceCheck check{.is_intact = true};
  while (!frame.empty()) {
    const std::span<const uint8_t> slice = last_slice(frame);
    if (slice.empty()) return {.has_crcs = check.has_crcs};
    const bool matches = crc_of(slice) == 0;
    check.has_crcs |= matches;
    check.is_intact &= matches;
    check.marks_loss |= matches && slice[slice.size() - kCrcBytes - 1] != 0;
    frame = frame.first(frame.size() - slice.size());
  }
  return check;
}

void mark_loss_in_slice(std::span<uint8_t> frame) {
  if (!check_slices(frame).has_crcs) return;
  const std::span<uint8_t> slice = last_slice(frame);
  const std::span<uint8_t> covered = slice.first(slice.size() - kCrcBytes);
  covered.back() = kUncorrectableError;
  store_word(crc_of(covered), slice.last(kCrcBytes).data());
}

}  // namespace wavebrook::media
