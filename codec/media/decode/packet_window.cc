#include "codec/media/decode/packet_window.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

PacketWindow::PacketWindow(Input& input) : input_(input) {
  if (EntryFinder::knows(*input.info().video)) finder_.emplace(*input.info().video);
}

const PacketWindow::Item& PacketWindow::at(int64_t number) {
  while (number >= end() && !has_ended()) {
    VideoRead& read = unaccepted_.emplace_back(input_.read());
    bytes_ += read.other_bytes;
    Item item{{std::move(read.packet), end()}};
    if (item.packet.packet) {
      bytes_ += item.packet.packet->size;
      if (finder_) item.entry = finder_->inspect(item.packet);
    }
    items_.push_back(std::move(item));
  }
  return items_[std::min(number, end() - 1) - first_];
}

bool PacketWindow::reach(int64_t number, int64_t max_bytes) {
  while (number >= end() && !has_ended() && bytes() < max_bytes && input_.is_readable()) at(end());
  return number < end();
}

void PacketWindow::drop_before(int64_t number) {
  while (first_ < std::min(number, end()) && items_.front().packet.packet) {
    bytes_ -= items_.front().packet.packet->size;
    items_.pop_front();
    ++first_;
  }
}

void PacketWindow::catch_up(int64_t packets) {
  if (packets > end()) at(packets - 1);
  while (end() - std::ssize(unaccepted_) < std::min(packets, end())) {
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
