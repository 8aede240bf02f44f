// Lets another program drive an encoder: frames go in, and packets come out one at a time.
#pragma once

#include "codec/core/decode_clock.h"
#include "codec/core/settings.h"
#include "codec/library/frame_port.h"

namespace wavebrook::library {

struct EncoderSetup {
  VideoFormat video;
  // If the frames' layout is given, the chroma and the bit depth to code follow from it, as they do
  // from a file's. Otherwise they are those of `video`.
  std::optional<PixelLayout> layout;
  std::optional<std::string> pixel_format;  // This overrides the choice that follows from `layout`.
  CodingOptions coding;
  dirac::OnProgress on_progress;
};

class PacketEncoder : Immovable {
 public:
  static Result<std::unique_ptr<PacketEncoder>> open(std::unique_ptr<Stream> stream,
                                                     const EncoderSetup& setup);
  explicit PacketEncoder(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}
  ~PacketEncoder() { reset(); }

  Stream& stream() const { return *stream_; }
  // Frames are coded as this video. Without a layout of their own, they are its planes.
  const VideoFormat& video() const { return video_; }
  const EncoderPlan& plan() const { return plan_; }
  NoteList& notes() const { return notes_; }
  Status set_frame_bytes(uint32_t bytes);

  // Says whether it took the frame. If not, packets must be taken first. When it waits, the image
  // is free again on return. When it does not, other threads code the image, which is free once its
  // packet is there. A stream keeps to one of the two ways.
  Result<bool> add(const Image& image, int64_t timestamp, Wait wait);
  // Codes what is left, and ends the sequence with a packet of its own. Further frames start
  // another sequence.
  Status flush();
  // Flushes, and refuses any further frame.
  Status finish();
  // Drops all frames and packets, and is as new.
  void reset();

  // Gives the next packet, or null if none is due. The packet stays the next until pass() is
  // called, and its bytes last until the next peek().
  Result<const Packet*> peek(Wait wait);
  void pass() { ++passed_; }
  bool is_at_end() const { return is_finished_ && !has_packets(); }

 private:
  Status make_plan(const EncoderSetup& setup);
  Status choose_video(const PixelLayout& layout, CodecSettings& settings);
  Status make_room_for(const PixelLayout& layout);
  bool has_packets() const;
  void open_gop(Gop gop);
  void open_end_of_sequence();

  std::unique_ptr<Stream> stream_;
  EncoderSetup setup_;
  bool is_exact_ = false;
  VideoFormat video_;
  EncoderPlan plan_;
  FramePort port_{*stream_};
  mutable NoteList notes_;
  std::unique_ptr<Encoder> encoder_;
  Wait mode_ = Wait::kYes;
  int64_t frames_ = 0;  // The count starts anew with each sequence.
  bool is_finished_ = false;
  DecodeClock decode_clock_;
  Gop gop_;  // This GOP's packets are being handed out.
  size_t passed_ = 0;
};

}  // namespace wavebrook::library
