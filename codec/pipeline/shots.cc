#include "codec/pipeline/shots.h"

namespace wavebrook {

int64_t ShotSequence::frames_for(int64_t shots, const Filters& filters) {
  if (!filters.deinterlacing) return shots;
  return std::min((shots - 1) / filters.rate_factor(), INT64_MAX - 2) + 2;
}

Result<Turn> ShotSequence::take() {
  while (taken_ < range_.skipped) WB_TRY(next());
  return next();
}

Result<Turn> ShotSequence::next() {
  const bool has_frame_ahead = ahead_ && ahead_->frame;
  const bool is_between_fields = last_.frame && taken_ % filters_.rate_factor() != 0;
  if (taken_ - range_.skipped == range_.count && (has_frame_ahead || is_between_fields))
    return Turn{};
  Turn turn = is_between_fields ? second_field() : WB_TRY(start_frame());
  turn.shot.number = range_.first_number - range_.skipped + taken_++;
  last_ = turn.shot;
  progress_ = turn.progress;
  return turn;
}

Result<Turn> ShotSequence::start_frame() {
  Share share = ahead_ ? std::move(*ahead_) : WB_TRY(reader_.take());
  Shot shot{.previous = last_.frame, .frame = share.frame};
  if (share.frame) shot.timestamp = share.frame->timestamp * filters_.rate_factor();
  if (share.frame && filters_.deinterlacing) {
    shot.next = ahead_.emplace(WB_TRY(reader_.take())).frame;
  }
  return Turn{std::move(shot), std::move(share.other_packets), share.progress};
}

// The output's clock ticks twice as fast, so a frame's length is half a frame on it.
Turn ShotSequence::second_field() const {
  Shot shot = last_;
  shot.is_second_field = true;
  shot.timestamp += shot.next ? shot.next->timestamp - shot.frame->timestamp : frame_duration_;
  return {std::move(shot), {}, progress_};
}

}  // namespace wavebrook
