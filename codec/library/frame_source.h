// What a decoder and a filter chain share: frames that wait, and the ways in which a caller takes
// them.
#pragma once

#include <deque>

#include "codec/core/workers.h"
#include "codec/library/frame_port.h"

namespace wavebrook::library {

class FrameSource : Immovable {
 public:
  explicit FrameSource(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
  virtual ~FrameSource() = default;

  Stream& stream() const { return *stream_; }
  // Null if none waits.
  const OutgoingFrame* next() const { return ready_.empty() ? nullptr : &ready_.front(); }
  bool is_finished() const { return is_finished_; }

  // Both take the next frame. This one waits for its planes, which last until the next call.
  Result<OutgoingFrame> lend(Memory memory);
  // This one only queues the work.
  Status give(const Image& image);

  // Releases the frames that still wait for later ones. Further input starts a new stream.
  virtual Status flush() = 0;
  // The same, but no input may follow.
  Status finish() { return std::exchange(is_finished_, true) ? Status() : flush(); }
  // Drops all that it holds, and is as new.
  void reset();

 protected:
  virtual void start_anew() = 0;
  // After a frame has been taken.
  virtual Status refill() { return {}; }

  std::deque<OutgoingFrame>& ready() { return ready_; }
  FramePort& port() { return port_; }

 private:
  std::unique_ptr<Stream> stream_;
  FramePort port_{*stream_};
  std::deque<OutgoingFrame> ready_;
  FramePool moved_;
  Frame lent_;
  bool is_finished_ = false;
};

}  // namespace wavebrook::library
