#include "codec/dirac/encode/decoder_buffer.h"

namespace wavebrook::dirac {

std::optional<DecoderBuffer> DecoderBuffer::of(const Plan& plan) {
  const std::optional<uint64_t> rate = plan.settings.max_rate;
  if (!rate) return std::nullopt;
  DecoderBuffer buffer;
  buffer.capacity_ = static_cast<double>(plan.settings.buffer.value_or(*rate)) / 8;
  buffer.per_frame_ = static_cast<double>(*rate) / 8 / plan.sequence.video.frame_rate.value();
  buffer.gop_ = plan.settings.gop;
  return buffer;
}

std::optional<Shortage> DecoderBuffer::find_shortage(std::span<const double> sizes) const {
  const auto count = static_cast<int>(sizes.size());
  Shortage worst{0, 0, 0};
  double level = capacity_ / 2;
  int first = 0;
  for (int picture = 0; picture < count; ++picture) {
    level -= sizes[picture];
    if (-level > worst.bytes) worst = {first, picture, -level};
    level = std::min(level + per_frame_, capacity_);
    // Bytes that are saved before the buffer is full would be lost.
    if (level == capacity_) first = picture + 1;
  }
  // Only the video's last GOP can be short.
  const double lack_at_end = count < gop_ ? 0 : capacity_ / 2 - level;
  if (lack_at_end > worst.bytes) worst = {first, count - 1, lack_at_end};
  return worst.bytes > 0 ? std::optional(worst) : std::nullopt;
}

}  // namespace wavebrook::dirac
