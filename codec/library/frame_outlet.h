// A caller takes the frames of a decoder or a filter chain from an outlet.
#pragma once

#include "codec/core/workers.h"
#include "codec/library/frame_port.h"

namespace wavebrook::library {

class FrameOutlet : Immovable {
 public:
  explicit FrameOutlet(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
  virtual ~FrameOutlet() = default;

  Stream& stream() const { return *stream_; }
  // Shows the frame that waits to be taken, if there is one.
  virtual std::optional<OutgoingFrame> next() const = 0;
  bool is_finished() const { return is_finished_; }

  // Takes the next frame, and waits for its planes. They last until the next call.
  Result<OutgoingFrame> lend(Memory memory);
  // Takes the next frame, and queues its conversion into `image`.
  Status give(const Image& image);

  // Releases the frames that still wait for later ones. Further input starts a new stream.
  virtual Status flush() = 0;
  // Flushes, and refuses any further input.
  Status finish();
  // Discards all frames, and accepts input again.
  void reset();

 protected:
  virtual void start_anew() = 0;
  virtual Status drop_next() = 0;

  FramePort& port() { return port_; }

 private:
  std::unique_ptr<Stream> stream_;
  FramePort port_{*stream_};
  FramePool moved_;
  Frame lent_;
  bool is_finished_ = false;
};

}  // namespace wavebrook::library
