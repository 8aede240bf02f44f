// Allocates the frames that software decoders write into, for any thread. Once a GPU is there they
// are pinned, so that it reads them at the bus's speed and with no copy in between.
#pragma once

#include "codec/media/decode/ffmpeg_decoder.h"

namespace wavebrook::media {

class HostFrames final : public FrameStore {
 public:
  void attach(AVCodecContext& decoder) override;

  // From now on frames are allocated by a sibling of this stream.
  Status pin_for(const Stream& gpu);
  // Gives back the memory of the frames so far, each once it is no longer in use.
  void release();

 private:
  static int get_buffer(AVCodecContext* decoder, AVFrame* frame, int flags);
  Result<std::shared_ptr<Buffer>> take(size_t bytes);

  std::mutex mutex_;
  std::unique_ptr<Stream> gpu_;
  Pool<Buffer> pool_;
};

}  // namespace wavebrook::media
