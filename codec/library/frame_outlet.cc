#include "codec/library/frame_outlet.h"

namespace wavebrook::library {

Result<OutgoingFrame> FrameOutlet::lend(Memory memory) {
  const OutgoingFrame outgoing = next().value();
  lent_ = {};
  lent_ = WB_TRY(moved_.stage(*stream_, outgoing.frame, memory));
  WB_TRY(drop_next());
  WB_TRY(stream_->wait());
  return OutgoingFrame{lent_, outgoing.video};
}

Status FrameOutlet::give(const Image& image) {
  WB_TRY(port_.give_out(next().value(), image));
  return drop_next();
}

Status FrameOutlet::finish() {
  if (is_finished_) return {};
  is_finished_ = true;
  return flush();
}

void FrameOutlet::reset() {
  is_finished_ = false;
  start_anew();
}

}  // namespace wavebrook::library
