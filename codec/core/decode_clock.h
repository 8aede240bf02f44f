// A packet is decoded when the frame that lies `reorder_delay` before it is shown.
#pragma once

#include <cstdint>
#include <deque>

namespace wavebrook {

class DecodeClock {
 public:
  explicit DecodeClock(int reorder_delay = 0) : reorder_delay_(reorder_delay) {}

  // Takes the PTS of the k-th frame, and gives the DTS of the k-th packet. Before the first frame,
  // time runs back by `frame_duration`, and wraps if it must.
  int64_t next(int64_t pts, uint64_t frame_duration) {
    for (int early = reorder_delay_; std::ssize(waiting_) < reorder_delay_; --early)
      waiting_.push_back(static_cast<int64_t>(pts - early * frame_duration));
    waiting_.push_back(pts);
    const int64_t dts = waiting_.front();
    waiting_.pop_front();
    return dts;
  }

 private:
  int reorder_delay_;
  std::deque<int64_t> waiting_;
};

}  // namespace wavebrook
