// Puts decoded Dirac pictures in the order of their numbers, and weaves fields into frames.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "codec/core/decoded.h"

namespace wavebrook {

// Says how many decoded pictures may wait, within bounded memory.
size_t frames_to_hold(const PictureFormat& format);

class DisplayOrder {
 public:
  DisplayOrder(Stream& stream, std::deque<Decoded>& ready, DamageListener on_damage)
      : stream_(stream), ready_(ready), on_damage_(std::move(on_damage)) {}

  // These two calls append what has become due to `ready`. A lost picture is given as nothing.
  Status add(uint32_t coded_number, std::optional<Decoded> picture);
  Status end_sequence();
  bool has_passed(uint32_t coded_number) const { return due_ && unwrapped(coded_number) < *due_; }

 private:
  int64_t unwrapped(uint32_t coded_number) const {
    if (!due_) return coded_number;
    return *due_ + static_cast<int32_t>(coded_number - static_cast<uint32_t>(*due_));
  }
  Status release(size_t max_waiting);
  void report_gap(int64_t first, int64_t last);
  Status pair_field(std::optional<Decoded> field, int64_t number);
  Status weave(const Decoded& first, const Decoded& second);

  Stream& stream_;
  std::deque<Decoded>& ready_;
  DamageListener on_damage_;
  std::optional<int64_t> due_;  // This number is shown next. Unlike a header's, it does not wrap.
  std::map<int64_t, std::optional<Decoded>> waiting_;
  size_t max_waiting_ = 0;
  // The times are handed out sorted, so they serve even if a container has them in coding order.
  std::multiset<std::optional<int64_t>> times_;
  std::optional<Decoded> first_field_;
  int64_t first_field_number_ = 0;
  FramePool woven_;
};

}  // namespace wavebrook
