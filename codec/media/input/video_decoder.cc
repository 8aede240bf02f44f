#include "codec/media/input/video_decoder.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

Result<std::unique_ptr<VideoDecoder>> VideoDecoder::open(Input& input, int threads,
                                                         Notify on_damage) {
  constexpr int kMostUsefulThreads = 16;
  const AVCodecParameters* parameters = input.video().codecpar;
  const AVCodec* codec = avcodec_find_decoder(parameters->codec_id);
  if (codec == nullptr) {
    return failure("FFmpeg has no decoder for its video ({})",
                   avcodec_get_name(parameters->codec_id));
  }
  auto decoder = std::make_unique<VideoDecoder>(input, std::move(on_damage));
  decoder->codec_.reset(avcodec_alloc_context3(codec));
  AVCodecContext* context = decoder->codec_.get();
  WB_TRY(checked(avcodec_parameters_to_context(context, parameters), "cannot decode it"));
  context->pkt_timebase = input.video().time_base;
  // As in FFmpeg's own choice, one more than the cores keeps them all busy.
  context->thread_count = threads == 1 ? 1 : std::min(threads + 1, kMostUsefulThreads);
  WB_TRY(checked(avcodec_open2(context, codec, nullptr), "cannot decode it"));
  return decoder;
}

Result<Frame> VideoDecoder::next() {
  constexpr const char* kDamaged = "some frames are damaged; the decoder hid or skipped them";
  Frame frame = make_frame();
  while (true) {
    int result = avcodec_receive_frame(codec_.get(), frame.get());
    if (result >= 0) break;
    if (result == AVERROR_EOF || (is_draining_ && result == AVERROR(EAGAIN))) return Frame();
    if (result == AVERROR(EAGAIN)) {
      const Packet packet = input_.read_video();
      is_draining_ = !packet;
      if (packet && packet->size == 0) continue;
      result = avcodec_send_packet(codec_.get(), packet.get());
    }
    if (result == AVERROR(ENOMEM)) return checked(result, "cannot decode it").status();
    if (result < 0) on_damage_(kDamaged);
  }
  if (frame->decode_error_flags != 0 || (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0)
    on_damage_(kDamaged);
  WB_TRY(check_picture_size(frame->width, frame->height));
  return frame;
}

void VideoDecoder::flush() {
  avcodec_flush_buffers(codec_.get());
  is_draining_ = false;
}

std::optional<int64_t> pts_of(const AVFrame& frame) {
  const int64_t pts = frame.best_effort_timestamp;
  return pts != AV_NOPTS_VALUE ? std::optional(pts) : std::nullopt;
}

}  // namespace wavebrook::media
