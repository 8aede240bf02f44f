// FFmpeg decodes the first frame, and so shows how the samples lie in a packet. Packets like that
// one then need no decoder, and those of a file are not even read here.
#include "codec/media/decode/ffmpeg_decoder.h"
#include "codec/media/decode/video_decoder.h"
#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

class UncompressedVideo final : public VideoDecoder {
 public:
  UncompressedVideo(Input& input, FfmpegDecoder decoder, bool needs_ffmpegs_frames,
                    Notify on_damage)
      : input_(input),
        decoder_(std::move(decoder)),
        needs_ffmpegs_frames_(needs_ffmpegs_frames),
        on_damage_(std::move(on_damage)) {}

  Result<std::optional<VideoFrame>> next(int64_t /*wanted*/) override {
    if (!upcoming_) upcoming_ = skim();
    Result<std::optional<VideoFrame>> frame =
        is_like_model(upcoming_->packet.get()) ? pass_on() : decode();
    // The sound that goes with a frame may follow it.
    if (!input_.info().tracks.empty() && input_.info().is_file) upcoming_ = skim();
    return frame;
  }

  void flush() override {
    decoder_.flush();
    upcoming_.reset();
  }

 private:
  VideoRead skim() { return input_.read_and_accept(true); }

  VideoRead take_packet() {
    if (!upcoming_) return skim();
    return std::exchange(upcoming_, std::nullopt).value();
  }

  bool is_like_model(const AVPacket* packet) const {
    return labels_ && packet != nullptr && packet->size == model_.range.size &&
           packet->side_data_elems == 0 && (packet->flags & AV_PKT_FLAG_DISCARD) == 0;
  }

  Result<std::optional<VideoFrame>> pass_on() {
    const VideoRead read = take_packet();
    const AvPacket& packet = read.packet;
    VideoFrame frame{labels_alone(*labels_)};
    frame.frame->best_effort_timestamp = pts_of(*packet).value_or(AV_NOPTS_VALUE);
    if (read.unread) {
      frame.stored = model_;
      frame.stored->range = *read.unread;
    } else {
      frame.image = model_.at(packet->data);
      frame.frame->buf[0] = std::exchange(packet->buf, nullptr);
    }
    return frame;
  }

  Result<std::optional<VideoFrame>> decode() {
    std::shared_ptr<const AVPacket> latest;
    Status filled;
    const auto read = [&] {
      VideoRead next = take_packet();
      if (next.unread) filled = next.unread->read(next.packet->data);
      if (filled.ok()) latest = std::move(next.packet);
      return NumberedPacket{filled.ok() ? latest : nullptr};
    };
    std::optional<VideoFrame> frame =
        WB_TRY(decoder_.next(read, [&] { on_damage_(kDamagedFrames); }));
    WB_TRY(filled);
    if (frame && frame->image && latest && !labels_) learn(*frame->image, *frame->frame, *latest);
    return frame;
  }

  void learn(Image image, const AVFrame& frame, const AVPacket& packet) {
    const AVCodecParameters& video = *input_.info().video;
    const bool is_v210 = video.codec_id == AV_CODEC_ID_V210;
    if (needs_ffmpegs_frames_ && is_v210) return;
    if (is_v210) {
      image = Image::packed_at(packet.data, PixelLayout::v210(), image.size, Memory::kHost);
      if (image.bytes() != packet.size || image.size.width % 2 != 0) return;
    } else if (frame.buf[0]->data != packet.buf->data ||
               video.codec_tag == MKTAG('b', '6', '4', 'a')) {
      return;  // The decoder changes the samples, in a copy or in place.
    }
    model_ = {.image = image, .range = {.size = packet.size}};
    for (int plane = 0; plane < kMaxPlanes; ++plane)
      model_.offsets[plane] =
          image.plane_bytes(plane).area() > 0 ? image.planes[plane] - packet.data : 0;
    labels_ = labels_alone(frame);
  }

  Input& input_;
  FfmpegDecoder decoder_;
  bool needs_ffmpegs_frames_;
  Notify on_damage_;
  std::optional<VideoRead> upcoming_;
  AvFrame labels_;  // The labels are null until there is a model.
  StoredSamples model_;
};

}  // namespace

Result<std::unique_ptr<VideoDecoder>> open_uncompressed(Input& input, const Decoding& decoding,
                                                        Notify on_damage) {
  FfmpegDecoder decoder =
      WB_TRY(FfmpegDecoder::open(*input.info().video, input.info().time_base, 1, nullptr));
  return std::make_unique<UncompressedVideo>(input, std::move(decoder),
                                             decoding.needs_ffmpegs_frames, std::move(on_damage));
}

}  // namespace wavebrook::media
