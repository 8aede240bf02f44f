// Wraps one of FFmpeg's decoders.
#pragma once

#include <functional>

#include "codec/media/decode/video_frame.h"

namespace wavebrook::media {

// A store gives a decoder the memory for its samples.
class FrameStore {
 public:
  virtual ~FrameStore() = default;

  virtual void attach(AVCodecContext& decoder) = 0;
};

// A store's callbacks find it through their decoder.
FrameStore& store_of(const AVCodecContext& decoder);

struct NumberedPacket {
  std::shared_ptr<const AVPacket> packet;  // A null packet marks the end of the video.
  int64_t number = 0;
};

class FfmpegDecoder {
 public:
  // The store, if any, must outlast the decoder.
  static Result<FfmpegDecoder> open(const AVCodecParameters& video, Rational time_base, int cores,
                                    FrameStore* store);

  // Gives frames in display order, then nothing. Undecodable packets are reported and skipped.
  Result<std::optional<VideoFrame>> next(const std::function<NumberedPacket()>& read,
                                         const std::function<void()>& on_damage);
  void flush();
  // After the usual end a decoder must be flushed, and for H.264 FFmpeg then reopens the hardware.
  // Copies of an IDR picture push the last frames out instead, and their own frames are dropped.
  void end_with(std::shared_ptr<const AVPacket> idr) { idr_ = std::move(idr); }

  // The decoder's threads hold frames back by this many packets.
  int lag() const;
  // The decoder has found the stream to be reordered by this many frames.
  int reorder_delay() const;
  bool is_draining() const { return is_draining_; }

 private:
  int send(const NumberedPacket& packet);
  int send_end();
  int send_as(int64_t number, const AVPacket& packet);

  std::shared_ptr<struct DecoderLink> link_;
  Owned<AVCodecContext> codec_;
  int64_t packets_read_ = 0;
  bool is_draining_ = false;
  std::shared_ptr<const AVPacket> idr_;
  int64_t held_ = 0;  // So many packets have given no frame yet.
  int pushes_ = 0;    // So many copies of the IDR picture have followed the latest packet.
};

// One decoder of this video can keep so many cores busy.
int cores_for_one_decoder(const AVCodecParameters& video);

std::optional<int64_t> pts_of(const AVFrame& frame);
// Returns the duration of a frame without a timestamp, unless its fields make that vary.
std::optional<int64_t> stated_period(const AVFrame& frame);
bool is_predicted(const AVFrame& frame);

inline constexpr const char* kDamagedFrames =
    "some frames are damaged; the decoder hid or skipped them";

}  // namespace wavebrook::media
