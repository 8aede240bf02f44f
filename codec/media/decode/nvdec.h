// Drives NVIDIA's video decoders through FFmpeg's hwaccel, on our own context.
#pragma once

#include "codec/media/decode/dense_frames.h"
#include "codec/media/decode/ffmpeg_decoder.h"
#include "kernels/convert/convert.h"

struct AVBufferRef;

namespace wavebrook::media {

// Serves one decoder, on one thread.
class Nvdec final : public FrameStore, Immovable {
 public:
  // Software decodes smaller pictures faster than the card can be given them.
  static constexpr int64_t kMinPixels = 500'000;

  // Counts the device's engines that decode this video. It fails with the reason if none does.
  static Result<int> count_engines(const Stream& device, const AVCodecParameters& video);
  // Fails unless the video's standard fixes every sample, and the card's damage reports reach us.
  static Status check_trusted(const AVCodecParameters& video);

  static Result<std::unique_ptr<Nvdec>> open(const Stream& device, bool copies_to_host);
  Nvdec(std::unique_ptr<Stream> stream, bool copies_to_host);
  ~Nvdec() override;

  void attach(AVCodecContext& decoder) override;
  // Fails once the card has turned a format down, or could not be opened for it.
  const Status& refusal() const { return refusal_; }
  // The card has allocated this many frames for the decoder, once it has seen a header.
  int surfaces() const { return surfaces_; }
  bool is_damaged(const VideoFrame& frame) const;
  // Moves the samples from the decoder's surface, which is then free again, to memory of the pools.
  Status unpack(VideoFrame& frame, FramePool& pool, DenseFrames* dense = nullptr);

 private:
  // Prepares for each new format, and says whether the card is to decode it.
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
