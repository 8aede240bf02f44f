// Numbered images as packets. FFmpeg's own reader wants the first number below 5, and stops at a
// gap.
#pragma once

#include <vector>

#include "codec/core/notes.h"
#include "codec/media/handles.h"
#include "kernels/runtime/status.h"

namespace wavebrook::media {

class ImageSequence {
 public:
  // Null unless there are images of this pattern.
  static std::unique_ptr<ImageSequence> find(const std::string& pattern);

  // One from which to learn the codec.
  const std::string& example() const;
  int64_t size() const { return std::ssize(images_); }

  // A packet's time is its place among the images that exist. It passes over those that cannot be
  // opened, and gives null at the end.
  Result<AvPacket> read();
  void seek(int64_t place) { next_ = accounted_ = place; }
  // For each decoded frame, and with size() at the end. It names the images that have given none.
  void account_for(int64_t place, bool is_damaged, const Notify& on_damage);

 private:
  std::string pattern_;
  std::vector<std::pair<int64_t, std::string>> images_;  // With their numbers.
  int64_t next_ = 0, accounted_ = 0;
};

}  // namespace wavebrook::media
