// An encoder as another program drives it: frames in, and packets out one at a time.
#pragma once

#include "codec/core/encoder.h"
#include "codec/library/frame_port.h"

namespace wavebrook::library {

class PacketEncoder : Immovable {
 public:
  // `on_progress` is as in EncoderOptions.
  PacketEncoder(std::unique_ptr<Stream> stream, const VideoFormat& video, EncoderPlan plan,
                dirac::OnProgress on_progress = {});
  ~PacketEncoder();

  Stream& stream() const { return *stream_; }
  const VideoFormat& video() const { return video_; }
  const EncoderPlan& plan() const { return plan_; }
  // Lines are only ever added, and keep their places in memory.
  const std::deque<std::string>& notes() const { return notes_; }
  Status set_frame_bytes(uint32_t bytes);

  // Says whether it took the frame. If not, packets must be taken first. When it waits, the image
  // is free again on return. When it does not, other threads code it, and it is free once its
  // packet is there. A stream keeps to one of the two.
  Result<bool> add(const Image& image, int64_t timestamp, Wait wait);
  // Codes what is left, and ends the sequence with a packet of its own. Further frames start
  // another.
  Status flush();
  // The same, but no frame may follow.
  Status finish();
  // Drops all frames and packets, and is as new.
  void reset();

  // The next packet, whose DTS has the reorder delay taken off; or null. It stays the next until
  // pass() is called, and lasts until the call after that.
  Result<const Packet*> peek(Wait wait);
  void pass();
  bool is_at_end() const { return is_finished_ && ready_.empty() && expected_.empty(); }

 private:
  enum class Expected { kGop, kEndOfSequence };

  // Says whether there was something.
  Result<bool> collect(Wait wait);
  void take_gop(Gop gop);
  void note(const std::string& line);

  std::unique_ptr<Stream> stream_;
  VideoFormat video_;
  EncoderPlan plan_;
  dirac::OnProgress on_progress_;
  FramePort port_{*stream_};
  std::deque<std::string> notes_;
  std::unique_ptr<Encoder> encoder_;
  Wait mode_ = Wait::kYes;
  int64_t frames_ = 0;  // In this sequence.
  bool is_finished_ = false;
  std::deque<Expected> expected_;
  std::deque<int64_t> recent_dts_;
  std::deque<Packet> ready_;
  Packet given_;
};

}  // namespace wavebrook::library
