// A video whose shots can be had in any order.
#pragma once

#include <atomic>
#include <thread>

#include "codec/pipeline/shots.h"

namespace wavebrook::preview {

class Clip {
 public:
  // Another thread indexes the file, and calls `on_indexed` when it is done.
  static Result<std::unique_ptr<Clip>> open(const SourceRequest& request, Notify notify,
                                            std::function<void(int64_t frames)> on_indexed);

  const Source& source() const { return *source_; }
  // Nothing beyond the end.
  Result<std::optional<Shot>> shot(int64_t number, const Filters& filters);

 private:
  Result<std::shared_ptr<const SourceFrame>> frame(int64_t number);

  std::unique_ptr<Source> source_;
  std::deque<std::shared_ptr<const SourceFrame>> recent_;
  media::FrameIndex index_;
  std::atomic<bool> is_indexed_ = false;
  std::jthread indexer_;
};

}  // namespace wavebrook::preview
