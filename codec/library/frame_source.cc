#include "codec/library/frame_source.h"

namespace wavebrook::library {

Result<OutgoingFrame> FrameSource::lend(Memory memory) {
  const OutgoingFrame outgoing = std::move(ready_.front());
  ready_.pop_front();
  lent_ = {};
  lent_ = WB_TRY(moved_.stage(*stream_, outgoing.frame, memory));
  WB_TRY(refill());
  WB_TRY(stream_->wait());
  return OutgoingFrame{lent_, outgoing.video};
}

Status FrameSource::give(const Image& image) {
  WB_TRY(port_.give_out(ready_.front(), image));
  ready_.pop_front();
  return refill();
}

void FrameSource::reset() {
  ready_.clear();
  is_finished_ = false;
  start_anew();
}

}  // namespace wavebrook::library
