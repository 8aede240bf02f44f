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
                                            std::function<void(int64_t frames)> on_indexed);

  const Source& source() const { return *source_; }
  // So many of the latest frames can be had again without a seek.
  void remember(size_t frames) { most_recent_ = std::max(frames, kLeastRecent); }
  // Null beyond the end.
  Result<std::shared_ptr<const SourceFrame>> frame(int64_t number);

 private:
  static constexpr size_t kLeastRecent = 4;

  std::unique_ptr<Source> source_;
  size_t most_recent_ = kLeastRecent;
  std::deque<std::shared_ptr<const SourceFrame>> recent_;
  media::FrameIndex index_;
  std::atomic<bool> is_indexed_ = false;
  std::jthread indexer_;
};

}  // namespace wavebrook::preview
