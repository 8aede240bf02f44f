// The decoder's buffer of --max-rate, which other codecs call the VBV. It fills at that rate until
// it is full, and once in each frame period the next picture in coding order leaves it.
//
// A GOP cannot see the others, which may be coded at the same time or on other machines. So each
// starts with the buffer half full, and must leave it at least so.
#pragma once

#include "codec/dirac/encode/plan.h"

namespace wavebrook::dirac {

// All in bytes.
class DecoderBuffer {
 public:
  // Nothing without a maximum rate.
  static std::optional<DecoderBuffer> of(const Plan& plan) {
    const std::optional<uint64_t> rate = plan.settings.max_rate;
    if (!rate) return std::nullopt;
    return DecoderBuffer(static_cast<double>(plan.settings.buffer.value_or(*rate)) / 8,
                         static_cast<double>(*rate) / 8 / plan.sequence.video.frame_rate.value());
  }

  void take(double bytes) { level_ = std::min(level_ - bytes + per_frame_, size_); }
  double level() const { return level_; }
  bool is_full() const { return level_ == size_; }
  bool is_half_full() const { return 2 * level_ >= size_; }

 private:
  DecoderBuffer(double size, double per_frame)
      : size_(size), per_frame_(per_frame), level_(size / 2) {}

  double size_, per_frame_, level_;
};

}  // namespace wavebrook::dirac
