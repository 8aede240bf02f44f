// A video whose frames can be had in any order.
#pragma once

#include <atomic>
#include <deque>
#include <thread>

#include "codec/pipeline/source.h"

namespace wavebrook::preview {

class Clip {
 public:
  // Another thread indexes the file, and calls `on_indexed` when it is done.
  static Result<std::unique_ptr<Clip>> open(const SourceRequest& request, Notify notify,
                                            std::function<void()> on_indexed);

  const Source& source() const { return *source_; }
  // Null until the file is indexed.
  const media::FrameIndex* index() const { return is_indexed_ ? &index_ : nullptr; }
  // These two undo each other. Both count from the first frame, and go by the frame rate where
  // there is no index or it has no times.
  double seconds_at(double frame) const;
  double frame_at(double seconds) const;

  // So many of the latest frames can be had again without a seek.
  void remember(size_t frames) { max_recent_ = std::max(frames, kMinRecent); }
  // Null beyond the end.
  Result<std::shared_ptr<const SourceFrame>> frame(int64_t number);
  // The same, but as the index counts: reading in order does not count a frame that is lost.
  Result<std::shared_ptr<const SourceFrame>> indexed_frame(int64_t number);

 private:
  static constexpr size_t kMinRecent = 8;

  std::span<const int64_t> times() const {
    return is_indexed_ ? index_.times : std::span<const int64_t>();
  }
  double seconds_of(int64_t time) const {
    return static_cast<double>(time - index_.times[0]) * tick_;
  }

  std::unique_ptr<Source> source_;
  double frame_rate_ = 1, tick_ = 1;
  size_t max_recent_ = kMinRecent;
  std::deque<std::shared_ptr<const SourceFrame>> recent_;
  media::FrameIndex index_;
  std::atomic<bool> is_indexed_ = false;
  std::jthread indexer_;
};

}  // namespace wavebrook::preview
