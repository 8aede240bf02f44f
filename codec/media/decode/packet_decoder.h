// One of FFmpeg's decoders.
#pragma once

#include <functional>

#include "codec/media/decode/video_frame.h"

namespace wavebrook::media {

// Where a decoder puts its samples.
class FrameStore {
 public:
  virtual ~FrameStore() = default;

  virtual void attach(AVCodecContext& decoder) = 0;
};

// For its callbacks.
FrameStore& store_of(const AVCodecContext& decoder);

struct NumberedPacket {
  std::shared_ptr<const AVPacket> packet;  // Null at the end.
  int64_t number = 0;
};

class PacketDecoder {
 public:
  // The store, if any, must outlast the decoder.
  static Result<PacketDecoder> open(const AVCodecParameters& video, Rational time_base, int cores,
                                    FrameStore* store);

  // In display order; nothing at the end. Packets that cannot be decoded are reported and skipped.
  Result<std::optional<VideoFrame>> next(const std::function<NumberedPacket()>& read,
                                         const std::function<void()>& on_damage);
  void flush();

  // By how many packets its threads hold frames back.
  int lag() const;
  // By how many frames it has found the stream to be reordered.
  int reorder_delay() const;
  bool is_draining() const { return is_draining_; }

 private:
  int send(const NumberedPacket& packet);

  std::shared_ptr<struct DecoderLink> link_;
  Owned<AVCodecContext> codec_;
  int64_t packets_read_ = 0;
  bool is_draining_ = false;
};

// How many cores one decoder of this video keeps busy.
int cores_for_one_decoder(const AVCodecParameters& video);

std::optional<int64_t> pts_of(const AVFrame& frame);
// That of a frame without a timestamp, unless its fields make it vary.
std::optional<int64_t> stated_period(const AVFrame& frame);
bool is_predicted(const AVFrame& frame);

inline constexpr const char* kDamagedFrames =
    "some frames are damaged; the decoder hid or skipped them";

}  // namespace wavebrook::media
