// Keeps the packets of video that have been read and may be needed again, by their numbers.
#pragma once

#include "codec/media/decode/entry_points.h"
#include "codec/media/input/input.h"

namespace wavebrook::media {

class PacketWindow {
 public:
  struct Item {
    bool is_end() const { return packet.packet == nullptr; }
    int64_t bytes() const;

    NumberedPacket packet;
    std::optional<EntryPoint> entry;
  };

  explicit PacketWindow(Input& input);

  // Reads ahead as far as need be. Past the last packet there is only the end.
  const Item& at(int64_t number);
  // Says whether at() would not have to wait for a pipe.
  bool is_at_hand(int64_t number) const { return number < end() || input_.is_readable(); }
  // Reads towards the packet, up to `max_bytes` and without waiting. Says whether it is in.
  bool reach(int64_t number, int64_t max_bytes);
  void drop_before(int64_t number);
  // The count includes the packets of other tracks that have been read ahead.
  int64_t bytes() const { return bytes_; }

  // Makes this many packets count as read, for the input's other tracks, progress and notes.
  void catch_up(int64_t packets);
  // Starts anew after the input has sought, so that the next packet has the number 0.
  void restart();

 private:
  int64_t end() const { return first_ + std::ssize(items_); }
  bool has_ended() const { return !items_.empty() && items_.back().is_end(); }
  int64_t accepted() const { return end() - std::ssize(unaccepted_); }
  void read_one();

  Input& input_;
  std::optional<EntryFinder> finder_;
  std::deque<Item> items_;
  std::deque<VideoRead> unaccepted_;
  int64_t first_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace wavebrook::media
