#include "codec/media/decode/packet_window.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

PacketWindow::PacketWindow(Input& input) : input_(input) {
  if (EntryFinder::knows(*input.info().video)) finder_.emplace(*input.info().video);
}

void PacketWindow::read_one() {
  VideoRead& read = unaccepted_.emplace_back(input_.read());
  bytes_ += read.other_bytes;
  Item item{{std::move(read.packet), end()}};
  bytes_ += item.bytes();
  if (finder_ && !item.is_end()) item.entry = finder_->inspect(item.packet);
  items_.push_back(std::move(item));
}

int64_t PacketWindow::Item::bytes() const { return is_end() ? 0 : packet.packet->size; }

const PacketWindow::Item& PacketWindow::at(int64_t number) {
  while (number >= end() && !has_ended()) read_one();
  return items_[std::min(number, end() - 1) - first_];
}

bool PacketWindow::reach(int64_t number, int64_t max_bytes) {
  while (number >= end() && !has_ended() && bytes() < max_bytes && input_.is_readable()) read_one();
  return number < end();
}

void PacketWindow::drop_before(int64_t number) {
  while (first_ < std::min(number, end()) && !items_.front().is_end()) {
    bytes_ -= items_.front().bytes();
    items_.pop_front();
    ++first_;
  }
}

void PacketWindow::catch_up(int64_t packets) {
  while (packets > end() && !has_ended()) read_one();
  while (accepted() < std::min(packets, end())) {
    bytes_ -= unaccepted_.front().other_bytes;
    input_.accept(unaccepted_.front());
    unaccepted_.pop_front();
  }
}

void PacketWindow::restart() {
  items_.clear();
  unaccepted_.clear();
  first_ = bytes_ = 0;
}

}  // namespace wavebrook::media
