// Runs `encode` on frames that another program gives it one by one.
#pragma once

#include <future>

#include "codec/jobs/encode.h"
#include "codec/media/decode/frame_feed.h"

namespace wavebrook {

class FrameWriter : Immovable {
 public:
  // The request's hints give the frames' size, format and rate. The job starts on a thread of its
  // own, from which the observer hears. Only the calls below ask whether it is cancelled.
  static Result<std::unique_ptr<FrameWriter>> open(EncodeRequest request,
                                                   const PendingDevice& device, Observer observer);
  FrameWriter(const PendingDevice& device, Observer observer)
      : device_(device), observer_(std::move(observer)) {}
  // Without finish(), no output is left.
  ~FrameWriter();

  // For work that fills the next frame.
  Stream& stream() const { return *stream_; }
  // The image is free again when it returns. It fails once the job has.
  Status write(const Image& image);
  Result<EncodeReport> finish();

 private:
  PendingDevice device_;
  Observer observer_;
  std::unique_ptr<Stream> stream_;
  bool needs_host_ = false;
  Pool<Buffer> buffers_[2];  // By memory.
  std::shared_ptr<media::FrameFeed> feed_;
  std::atomic<bool> is_abandoned_ = false;
  std::shared_future<Result<EncodeReport>> job_;
};

}  // namespace wavebrook
