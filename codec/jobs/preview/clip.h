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
  // Null beyond the end.
  Result<std::shared_ptr<const SourceFrame>> frame(int64_t number);

 private:
  std::unique_ptr<Source> source_;
  std::deque<std::shared_ptr<const SourceFrame>> recent_;
  media::FrameIndex index_;
  std::atomic<bool> is_indexed_ = false;
  std::jthread indexer_;
};

}  // namespace wavebrook::preview
