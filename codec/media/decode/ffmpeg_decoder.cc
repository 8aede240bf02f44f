#include "codec/media/decode/ffmpeg_decoder.h"

#include <set>

#include "codec/media/ffmpeg.h"
#include "codec/media/labels.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {
namespace {

constexpr int kMaxUsefulThreads = 16;
constexpr std::string_view kDecoding = "cannot decode it";

constexpr int64_t kPushing = -1;  // The copies of end_with() have this number.

int64_t number_of(const AVFrame& frame) {
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
  return reinterpret_cast<intptr_t>(frame.opaque);
#else
  return frame.reordered_opaque;
#endif
}

// Only libvpx decodes the alpha of VP8 and VP9.
const AVCodec* decoder_for(const AVCodecParameters& video) {
  const bool has_alpha = video.format == AV_PIX_FMT_YUVA420P;
  if (has_alpha && video.codec_id == AV_CODEC_ID_VP8) return avcodec_find_decoder_by_name("libvpx");
  if (has_alpha && video.codec_id == AV_CODEC_ID_VP9)
    return avcodec_find_decoder_by_name("libvpx-vp9");
  return avcodec_find_decoder(video.codec_id);
}

}  // namespace

// FFmpeg's threads find this state through a decoder's context.
struct DecoderLink final : ConcealmentListener {
  // From FFmpeg 6 on, a frame thread cannot say which packet it has.
  static constexpr int64_t kUnknownPacket = INT64_MIN;

  // FFmpeg's H.264 decoder mostly marks a concealed frame too late for the thread that outputs it.
  void hear(const AVCodecContext& decoder) override {
    const std::lock_guard lock(mutex);
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
    concealed.insert(decoder.active_thread_type == FF_THREAD_FRAME ? kUnknownPacket
                                                                   : latest_packet);
#else
    concealed.insert(decoder.reordered_opaque);
#endif
  }
  bool was_concealed(int64_t packet) {
    const std::lock_guard lock(mutex);
    return concealed.erase(packet) > 0;
  }

  FrameStore* store = nullptr;
  std::mutex mutex;
  std::set<int64_t> concealed;
  int64_t latest_packet = 0;
};

FrameStore& store_of(const AVCodecContext& decoder) {
  return *static_cast<DecoderLink*>(static_cast<ConcealmentListener*>(decoder.opaque))->store;
}

Result<FfmpegDecoder> FfmpegDecoder::open(const AVCodecParameters& video, Rational time_base,
                                          int cores, FrameStore* store) {
  const AVCodec* codec = decoder_for(video);
  if (codec == nullptr)
    return failure("FFmpeg has no decoder for its video ({})", avcodec_get_name(video.codec_id));
  FfmpegDecoder decoder;
  decoder.codec_ = make_codec_context(codec);
  AVCodecContext* context = decoder.codec_.get();
  WB_TRY(checked(avcodec_parameters_to_context(context, &video), kDecoding));
  context->pkt_timebase = to_av(time_base);
  // As in FFmpeg's own choice, one more than the cores keeps them all busy.
  context->thread_count = cores == 1 ? 1 : std::min(cores + 1, kMaxUsefulThreads);
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
  context->flags |= AV_CODEC_FLAG_COPY_OPAQUE;
#endif
  decoder.link_ = std::make_shared<DecoderLink>();
  decoder.link_->store = store;
  context->opaque = static_cast<ConcealmentListener*>(decoder.link_.get());
  // Only EXR's decoder has this option. Its linear light would look dark as video.
  if (context->priv_data != nullptr && codec->priv_class != nullptr)
    av_opt_set(context->priv_data, "apply_trc", "bt709", 0);
  if (store != nullptr) store->attach(*context);
  WB_TRY(checked(avcodec_open2(context, codec, nullptr), kDecoding));
  return decoder;
}

Result<std::optional<VideoFrame>> FfmpegDecoder::next(const std::function<NumberedPacket()>& read,
                                                      const std::function<void()>& on_damage) {
  AvFrame frame = make_frame();
  while (true) {
    int result = avcodec_receive_frame(codec_.get(), frame.get());
    if (result >= 0 && number_of(*frame) != kPushing) break;
    if (result == AVERROR(EAGAIN)) result = is_draining_ ? AVERROR_EOF : send(read());
    if (result == AVERROR_EOF) {
      if (link_->was_concealed(DecoderLink::kUnknownPacket)) on_damage();
      return std::nullopt;
    }
    if (result == AVERROR(ENOMEM)) return checked(result, kDecoding).status();
    if (result < 0) on_damage();
  }

  --held_;
  WB_TRY(check_picture_size(frame->width, frame->height));
  VideoFrame decoded{.image = image_of(*frame),
                     .packet = number_of(*frame),
                     .packets_read = packets_read_ - (is_draining_ ? 0 : lag())};
  decoded.is_damaged = link_->was_concealed(decoded.packet) || frame->decode_error_flags != 0 ||
                       (frame->flags & AV_FRAME_FLAG_CORRUPT) != 0;
  if (decoded.is_damaged) on_damage();
  decoded.frame = std::move(frame);
  return decoded;
}

int FfmpegDecoder::send(const NumberedPacket& packet) {
  link_->latest_packet = packet.number;
  packets_read_ = packet.number + 1;
  if (!packet.packet) return send_end();
  if (packet.packet->size == 0) return 0;
  ++held_;
  pushes_ = 0;
  return send_as(packet.number, *packet.packet);
}

int FfmpegDecoder::send_as(int64_t number, const AVPacket& packet) {
#ifdef AV_CODEC_FLAG_COPY_OPAQUE
  AVPacket numbered = packet;
  numbered.opaque = reinterpret_cast<void*>(number);
  return avcodec_send_packet(codec_.get(), &numbered);
#else
  codec_->reordered_opaque = number;
  return avcodec_send_packet(codec_.get(), &packet);
#endif
}

int FfmpegDecoder::send_end() {
  if (idr_ && held_ == 0) return AVERROR_EOF;
  is_draining_ = !idr_ || pushes_ > reorder_delay();
  if (is_draining_) return avcodec_send_packet(codec_.get(), nullptr);
  ++pushes_;
  AVPacket timeless = *idr_;
  timeless.pts = timeless.dts = AV_NOPTS_VALUE;
  return send_as(kPushing, timeless);
}

void FfmpegDecoder::flush() {
  avcodec_flush_buffers(codec_.get());
  link_->concealed.clear();
  is_draining_ = false;
  held_ = 0;
}

int FfmpegDecoder::lag() const {
  return (codec_->active_thread_type & FF_THREAD_FRAME) != 0 ? codec_->thread_count - 1 : 0;
}

int FfmpegDecoder::reorder_delay() const { return codec_->has_b_frames; }

int cores_for_one_decoder(const AVCodecParameters& video) {
  constexpr int kCoresForSlices = 4;
  const int abilities = avcodec_find_decoder(video.codec_id)->capabilities;
  if ((abilities & (AV_CODEC_CAP_FRAME_THREADS | AV_CODEC_CAP_OTHER_THREADS)) != 0)
    return kMaxUsefulThreads;
  return (abilities & AV_CODEC_CAP_SLICE_THREADS) != 0 ? kCoresForSlices : 1;
}

std::optional<int64_t> pts_of(const AVFrame& frame) {
  const int64_t pts = frame.best_effort_timestamp;
  return pts != AV_NOPTS_VALUE ? std::optional(pts) : std::nullopt;
}

std::optional<int64_t> stated_period(const AVFrame& frame) {
#if LIBAVUTIL_VERSION_MAJOR >= 58
  const int64_t duration = frame.duration;
#else
  const int64_t duration = frame.pkt_duration;
#endif
  const bool is_plain = frame.repeat_pict == 0 && scan_of(frame) == Scan::kProgressive;
  return !pts_of(frame) && is_plain && duration > 0 ? std::optional(duration) : std::nullopt;
}

bool is_predicted(const AVFrame& frame) {
  return frame.pict_type != AV_PICTURE_TYPE_I && frame.pict_type != AV_PICTURE_TYPE_NONE;
}

}  // namespace wavebrook::media
