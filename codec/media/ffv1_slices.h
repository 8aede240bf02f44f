// In FFV1 version 3, each slice may end with its size, an error status and a CRC (RFC 9043, 4.9).
// So a frame can be checked from its end, without decoding it.
#pragma once

#include <cstdint>
#include <span>

namespace wavebrook::media {

struct SliceCheck {
  bool has_crcs = false;  // Some slice matches its CRC, which is no matter of chance.
  bool is_intact = false;
  bool marks_loss = false;
};

SliceCheck check_slices(std::span<const uint8_t> frame);
// Sets the error status of the frame's last slice, if it has one.
void mark_loss_in_slice(std::span<uint8_t> frame);

}  // namespace wavebrook::media
