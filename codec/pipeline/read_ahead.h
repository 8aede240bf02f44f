// Reads a source on a thread of its own. A GPU job goes only as fast as FFmpeg decodes, so FFmpeg
// should wait neither for the GPU to start nor for a lane to come round.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "codec/pipeline/source.h"

namespace wavebrook {

// A frame with all that was read along with it. At the end, the frame is null.
struct Share {
  std::shared_ptr<const SourceFrame> frame;
  std::vector<media::Packet> other_packets;
  std::optional<double> progress;
};

class ReadAhead {
 public:
  explicit ReadAhead(Source& source) : source_(source) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead() { stop(); }

  // The thread holds up to `frames` until the takers have got going, and few from then on.
  void start(size_t frames);
  // From now on take() reads for itself, once it has used up what was read ahead.
  void stop();
  // One thread at a time.
  Result<Share> take();

 private:
  Result<Share> read();
  void run();

  Source& source_;
  std::thread thread_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Result<Share>> queue_;
  size_t capacity_ = 0;
  size_t taken_ = 0;
  bool is_running_ = false;
};

}  // namespace wavebrook
