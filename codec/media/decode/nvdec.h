// NVIDIA's video decoders, through FFmpeg's hwaccel on our own context.
#pragma once

#include "codec/media/decode/dense_frames.h"
#include "codec/media/decode/packet_decoder.h"
#include "kernels/convert/convert.h"

struct AVBufferRef;

namespace wavebrook::media {

// Serves one decoder, on one thread.
class Nvdec final : public FrameStore, Immovable {
 public:
  // How many engines of the device decode this video. It fails with the reason if none does.
  static Result<int> count_engines(const Stream& device, const AVCodecParameters& video);
  // Fails unless the video's standard fixes every sample, and we hear of the damage that the card
  // finds.
  static Status check_trusted(const AVCodecParameters& video);

  static Result<std::unique_ptr<Nvdec>> open(const Stream& device, bool copies_to_host);
  Nvdec(std::unique_ptr<Stream> stream, bool copies_to_host);
  ~Nvdec() override;

  void attach(AVCodecContext& decoder) override;
  // Fails once the card has turned a format down, or could not be opened for it.
  const Status& refusal() const { return refusal_; }
  // How many frames the card has allocated for the decoder, once it has seen a header.
  int surfaces() const { return surfaces_; }
  // Whether the card has found errors in the frame's picture.
  bool is_damaged(const VideoFrame& frame) const;
  // Moves the samples from the decoder's surface, which is then free again, to memory of the pools.
  Status unpack(VideoFrame& frame, FramePool& pool, DenseFrames& dense);

 private:
  // For each new format. Says whether the card is to decode it.
  bool prepare(AVCodecContext& decoder, bool is_offered);

  std::unique_ptr<Stream> stream_;
  Converter converter_;
  FramePool host_pool_;
  bool copies_to_host_;
  AVBufferRef* device_ = nullptr;
  int software_format_ = -1;
  int surfaces_ = 0;
  Status refusal_;
};

}  // namespace wavebrook::media
