#include "codec/media/decode/host_frames.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {

void HostFrames::attach(AVCodecContext& decoder) {
  if ((decoder.codec->capabilities & AV_CODEC_CAP_DR1) == 0) return;
  decoder.get_buffer2 = get_buffer;
#if LIBAVCODEC_VERSION_MAJOR < 60
  AV_NOWARN_DEPRECATED(decoder.thread_safe_callbacks = 1;)
#endif
}

Status HostFrames::pin_for(const Stream& gpu) {
  const std::lock_guard lock(mutex_);
  if (gpu_) return {};
  gpu_ = WB_TRY(gpu.open_sibling());
  pool_ = {};
  return {};
}

void HostFrames::release() {
  const std::lock_guard lock(mutex_);
  pool_ = {};
}

Result<std::shared_ptr<Buffer>> HostFrames::take(size_t bytes) {
  std::unique_lock lock(mutex_);
  std::shared_ptr<Buffer> buffer = pool_.take();
  if (buffer->size() >= bytes) return buffer;
  Stream& stream = gpu_ ? *gpu_ : reference_stream();
  if (!gpu_) lock.unlock();
  *buffer = WB_TRY(stream.allocate(bytes, Memory::kHost));
  return buffer;
}

int HostFrames::get_buffer(AVCodecContext* decoder, AVFrame* frame, int flags) try {
  // At this width, every plane's rows are aligned and keep the ratios that some decoders count on.
  constexpr int kWidthAlignment = 2 * kRowAlignment;
  constexpr int kBytesReadPastTheEnd = 2 * kRowAlignment;
  if (!layout_of(frame->format)) return avcodec_default_get_buffer2(decoder, frame, flags);
  const auto format = static_cast<AVPixelFormat>(frame->format);
  Size size{frame->width, frame->height};
  int row_alignments[AV_NUM_DATA_POINTERS];
  avcodec_align_dimensions2(decoder, &size.width, &size.height, row_alignments);
  size.width = round_up(size.width, kWidthAlignment);
  const int bytes = av_image_get_buffer_size(format, size.width, size.height, 1);
  if (bytes < 0) return avcodec_default_get_buffer2(decoder, frame, flags);
  auto buffer = static_cast<HostFrames&>(store_of(*decoder)).take(bytes + kBytesReadPastTheEnd);
  if (!buffer.ok()) return AVERROR(ENOMEM);
  frame->buf[0] = buffer_over({buffer.value()->data(), buffer.value()->size()}, buffer.value());
  av_image_fill_arrays(frame->data, frame->linesize, frame->buf[0]->data, format, size.width,
                       size.height, 1);
  return 0;
} catch (const std::bad_alloc&) {
  return AVERROR(ENOMEM);
}

}  // namespace wavebrook::media
