#include "codec/media/decode/video_decoder.h"
#include "codec/media/ffmpeg.h"
#include "codec/media/labels.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {
namespace {

// A higher picture is a whole frame that its encoder was told to call a field.
bool is_field(const VideoFrame& picture) {
  constexpr int kMaxRows = 544;
  return scan_of(*picture.frame) != Scan::kProgressive && picture.frame->height <= kMaxRows;
}

bool is_partner(const VideoFrame& first, const VideoFrame& second) {
  return is_field(second) && !second.is_on_device() &&
         scan_of(*first.frame) != scan_of(*second.frame) &&
         traits_of(*first.frame) == traits_of(*second.frame);
}

void copy_field(const AVFrame& field, int parity, AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  for (int plane = 0; plane < av_pix_fmt_count_planes(format); ++plane) {
    const int rows =
        plane > 0 ? field.height >> av_pix_fmt_desc_get(format)->log2_chroma_h : field.height;
    av_image_copy_plane(frame.data[plane] + parity * frame.linesize[plane],
                        2 * frame.linesize[plane], field.data[plane], field.linesize[plane],
                        av_image_get_linesize(format, field.width, plane), rows);
  }
}

class FieldWeaver final : public VideoDecoder {
 public:
  FieldWeaver(std::unique_ptr<VideoDecoder> pictures, Notify on_damage)
      : pictures_(std::move(pictures)), on_damage_(std::move(on_damage)) {}

  Result<std::optional<VideoFrame>> next(int64_t wanted) override {
    std::optional<VideoFrame> first = std::exchange(ahead_, std::nullopt);
    // With no frames wanted, the decoding stays in software.
    if (!first) first = WB_TRY(pictures_->next(has_frames_ ? wanted : 0));
    has_frames_ = !first || !is_field(*first);
    if (!first || has_frames_) return first;
    if (first->is_on_device())
      return failure("its fields are coded apart, which needs --decoder cpu");

    const Scan scan = scan_of(*first->frame);
    if (order_ == Scan::kProgressive) order_ = scan;
    if (scan == order_) ahead_ = WB_TRY(pictures_->next(0));
    const bool is_pair = ahead_ && is_partner(*first, *ahead_);
    if (!is_pair) {
      on_damage_("a field has lost its partner");
      return weave(*first, *first);
    }
    const std::optional<VideoFrame> second = std::exchange(ahead_, std::nullopt);
    return weave(*first, second.value());
  }

  void flush() override {
    pictures_->flush();
    ahead_.reset();
  }

  std::string why_software() const override {
    return order_ != Scan::kProgressive ? "its fields are coded apart" : pictures_->why_software();
  }

 private:
  Result<std::optional<VideoFrame>> weave(const VideoFrame& first, const VideoFrame& second) const {
    VideoFrame woven{.frame = labels_alone(*first.frame),
                     .is_damaged = first.is_damaged || second.is_damaged,
                     .is_woven = true};
    AVFrame& frame = *woven.frame;
    frame.height *= 2;
    WB_TRY(check_picture_size(frame.width, frame.height));
    WB_TRY(checked(av_frame_get_buffer(&frame, kRowAlignment), "cannot weave its fields"));
    set_scan(frame, order_);
    const int parity = order_ == Scan::kTopFieldFirst ? 0 : 1;
    copy_field(*first.frame, parity, frame);
    copy_field(*second.frame, 1 - parity, frame);
    woven.image = image_of(frame);
    return woven;
  }

  std::unique_ptr<VideoDecoder> pictures_;
  Notify on_damage_;
  std::optional<VideoFrame> ahead_;
  bool has_frames_ = false;          // The latest picture was a frame.
  Scan order_ = Scan::kProgressive;  // The first field sets the order.
};

}  // namespace

std::unique_ptr<VideoDecoder> weave_fields(std::unique_ptr<VideoDecoder> pictures,
                                           Notify on_damage) {
  return std::make_unique<FieldWeaver>(std::move(pictures), std::move(on_damage));
}

}  // namespace wavebrook::media
