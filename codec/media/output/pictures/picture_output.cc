#include "codec/media/output/pictures/picture_output.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/ffv1_slices.h"
#include "codec/media/files/numbered_files.h"
#include "codec/media/output/pictures/output_labels.h"
#include "codec/media/reversible.h"

namespace wavebrook::media {
namespace {

// Y4M's muxer has no list of the formats that it takes.
bool suits_y4m(const AVPixFmtDescriptor& layout) {
  const std::string_view name = layout.name;
  return (name.starts_with("yuv4") || name.starts_with("gray")) && !name.ends_with("be") &&
         layout.log2_chroma_h < 2 && layout.log2_chroma_h <= layout.log2_chroma_w;
}

}  // namespace

PixelFormat PictureForm::format_for(const PictureFormat& picture) const {
  return format ? *format : PixelFormat::of(pixel_format_of(picture));
}

Result<std::unique_ptr<PictureOutput>> PictureOutput::create(const Destination& destination,
                                                             const PictureRequest& request) {
  const SinkKind kind = WB_TRY(find_sink(destination.path, Content::kPictures, request.is_raw));
  if (!kind.has_tracks && !request.channels.empty())
    return bad_usage("this output holds no sound, so it takes no --channels");
  return std::make_unique<PictureOutput>(destination, kind, request,
                                         WB_TRY(PictureEncoder::create(kind, request)));
}

PictureOutput::PictureOutput(Destination destination, const SinkKind& kind, PictureRequest request,
                             PictureEncoder encoder)
    : destination_(std::move(destination)),
      kind_(kind),
      request_(std::move(request)),
      encoder_(std::move(encoder)) {
  form_.is_gapless = kind.is_bare_samples();
}

// Few players take RGB from a lossy encoder that could have made Y'CbCr.
bool PictureOutput::keeps_rgb() const {
  const auto is_rgb = [](const PixelFormat& format) { return format.layout.is_rgb; };
  const auto count = std::ranges::count_if(encoder_.formats(), is_rgb);
  return count > 0 && (is_lossless() || count == std::ssize(encoder_.formats()));
}

bool PictureOutput::keeps_alpha() const {
  return std::ranges::any_of(encoder_.formats(),
                             [](const PixelFormat& format) { return format.layout.has_alpha(); });
}

// FFmpeg labels the pixels of DNxHR in MXF as square, whatever it is told.
bool PictureOutput::keeps_pixel_aspect() const {
  return !kind_.is_container("mxf") || encoder_.codec_id() != AV_CODEC_ID_DNXHD;
}

Status PictureOutput::restore(const SourceLayout& layout, bool is_passed, bool lists_it) {
  const AVPixFmtDescriptor* own = av_pix_fmt_desc_get(av_get_pix_fmt(layout.pixel_format.c_str()));
  const auto holds = [&](const AVPixFmtDescriptor* other) {
    if (form_.is_gapless) return true;
    if (kind_.is_y4m()) return suits_y4m(*other);
    return is_lossless() && encoder_.takes(av_pix_fmt_desc_get_id(other));
  };
  // Only frames that are passed on can gain bits.
  const int max_depth = is_passed ? 16 : own->comp[0].depth;
  const AVPixFmtDescriptor* chosen = holds(own) ? own : nullptr;
  for (const auto* other = av_pix_fmt_desc_next(nullptr); other != nullptr;
       other = av_pix_fmt_desc_next(other)) {
    const int depth = other->comp[0].depth;
    const bool is_nearer = chosen != nullptr ? depth < chosen->comp[0].depth : depth <= max_depth;
    if (is_nearer && holds(other) && can_repack(own->name, other->name)) chosen = other;
  }
  if (chosen == nullptr)
    return bad_usage("this output cannot hold {}; --raw writes it as bare samples",
                     layout.pixel_format);
  form_.source = {chosen->name, layout.sets_unused_bits && chosen == own};
  form_.is_passed = is_passed;
  if (encoder_.codec_id() == AV_CODEC_ID_FFV1) recorded_ = layout;
  if (lists_it && chosen != own) form_.listed = layout;
  return {};
}

Status PictureOutput::start(const Track& track, const SampleTraits& wanted,
                            const Notifiers& notifiers) {
  track_ = track;
  notifiers_ = notifiers;
  track_.source_layout = recorded_;
  track_.channels = request_.channels;
  track_.is_copy = !is_lossless() || kind_.is_viewing_copy();
  track_.hides_location = track_.is_copy && !request_.keeps_location;
  const VideoFormat& pictures = track.labels.video;
  frames_per_tick_ = track.time_base.value() * pictures.frame_rate.value();
  if (!kind_.has_tracks) {
    clock_.emplace(track, "this output", notifiers.loss);
    // Such an output has no timestamps, and Y4M takes its frame rate from the time base.
    track_ = {track.labels, pictures.frame_rate.inverse()};
    if (track.input != nullptr && track.input->has_sound() && !kind_.is_images())
      notifiers.advice("this output holds only pictures, so the sound is left out; .mkv keeps it");
    if (track.labels.is_rotated())
      notifiers.advice(
          "the pictures are written as they are stored, without the source's rotation");
  }
  WB_TRY(form_.source ? open_encoder() : choose_format(wanted));
  if (!form_.source) WB_TRY(track.labels.check_conversion(video()));
  form_.how = conversion_between(pictures, video(), track.labels.siting());
  tell_of_changes(pictures, video(), kind_, encoder_, notifiers);
  if (wanted.has_alpha && !form_.source && !form_.format_for(pictures.picture).layout.has_alpha())
    notifiers.loss(kAlphaIsDropped);
  if (!kind_.is_images()) return open_file(destination_);
  if (request_.is_decoded && track.input != nullptr) headers_ = HeaderUnpacker::of(*track.input);
  return {};
}

// An encoder's options may rule out some of its formats, which shows only when it is opened.
Status PictureOutput::choose_format(const SampleTraits& wanted) {
  const Labels pictures = track_.labels;
  std::vector<PixelFormat> formats = encoder_.formats_for(wanted);
  const PictureFormat& given = pictures.video.picture;
  const bool takes_any = formats.empty();
  if (takes_any)
    formats = {PixelFormat::of(pixel_format_of({given.size, given.chroma, wanted.bit_depth}))};
  Status failed;
  for (const PixelFormat& format : formats) {
    track_.labels = labels_in_output(pictures, format, kind_, encoder_, request_);
    if (!takes_any || wanted.bit_depth != given.bit_depth) form_.format = format;
    Status status = open_encoder();
    if (status.ok()) return status;
    if (failed.ok()) failed = std::move(status);
  }
  return failed;
}

Status PictureOutput::open_encoder() {
  const int format = form_.source ? av_get_pix_fmt(form_.source->pixel_format.c_str())
                                  : form_.format_for(video().picture).number;
  return encoder_.open(track_, format, destination_);
}

Status PictureOutput::start_image(AvPacket& packet) {
  int64_t number = std::ssize(numbers_) + 1;
  if (headers_) {
    headers_->advance_to(places_.front());
    number = headers_->number();
  }
  places_.pop_front();
  if (headers_ && encoder_.codec_id() == AV_CODEC_ID_DPX) {
    const auto restored = with_dpx_header(bytes_of(*packet), headers_->header());
    if (restored) packet = packet_of(*restored);
    packet->pts = packet->dts = 0;
  }
  const std::optional<std::string> name = numbered_name(destination_.path, number);
  if (!name && !numbers_.empty()) {
    return bad_usage(
        "there is more than one frame, so the name needs a number, as in frame-%04d.png");
  }
  numbers_.push_back(number);
  if (muxer_) WB_TRY(close_file());
  return open_file({.path = name.value_or(destination_.path),
                    .may_overwrite = destination_.may_overwrite,
                    .is_one_of_many = true});
}

// What is left of a longer sequence would pass for frames of this one.
void PictureOutput::remove_earlier_images() const {
  std::error_code ignored;
  for (const auto& [number, path] : find_numbered(destination_.path)) {
    if (!std::ranges::binary_search(numbers_, number)) std::filesystem::remove(path, ignored);
  }
}

Status PictureOutput::open_file(const Destination& file) {
  const Owned<AVCodecParameters> parameters = make_parameters();
  WB_TRY(checked(avcodec_parameters_from_context(parameters.get(), &encoder_.context()),
                 "cannot write it"));
  muxer_ = WB_TRY(Muxer::open(file, kind_.container, *parameters, track_, notifiers_));
  return {};
}

Status PictureOutput::close_file() {
  bytes_ += WB_TRY(muxer_->finish());
  muxer_.reset();
  return {};
}

Status PictureOutput::encode(AVFrame* frame) {
  for (AvPacket& packet : WB_TRY(encoder_.encode(frame))) WB_TRY(write_packet(std::move(packet)));
  return {};
}

Status PictureOutput::write(const HostImage& picture) {
  const Image& image = picture.image;
  if (kind_.is_images() && image.size != video().picture.size) {
    WB_TRY(encode(nullptr));
    track_.labels.video.picture.size = image.size;
    WB_TRY(open_encoder());
  }
  if (kind_.is_images())
    places_.push_back(std::llround(static_cast<double>(picture.pts) * frames_per_tick_));
  if (clock_) clock_->tick(picture.pts);
  const int64_t pts = kind_.has_tracks ? picture.pts : pictures_;
  ++pictures_;
  if (form_.is_gapless) {
    AvPacket packet = picture.restored
                          ? packet_over({picture.restored->data[0], picture.restored->buf[0]->size})
                          : packet_over({image.planes[0], static_cast<size_t>(image.bytes())});
    packet->pts = packet->dts = pts;
    return write_packet(std::move(packet));
  }
  AvFrame frame = picture.restored ? allocated(av_frame_clone(picture.restored.get()))
                                   : frame_over(image, encoder_.context().pix_fmt);
  // FFmpeg would copy samples that have no buffer.
  if (!picture.restored) frame->buf[0] = buffer_over({image.planes[0], 0}, picture.owner);
  frame->pts = pts;
  return kind_.is_container("mxf") ? encode_steadily(std::move(frame)) : encode(frame.get());
}

// MXF has no timestamps, so only the number of its frames can keep them in step with the sound.
Status PictureOutput::encode_steadily(AvFrame frame) {
  constexpr double kMaxFramesEarly = 1.25;
  if (latest_) WB_TRY(repeat_until(frame->pts));
  const bool is_early =
      frames_before(frame->pts) < static_cast<double>(steady_frames_) - kMaxFramesEarly;
  latest_ = std::move(frame);
  if (!is_early) return encode_latest();
  notifiers_.loss("some frames come faster than the frame rate, and are left out; .mov keeps them");
  return {};
}

Status PictureOutput::repeat_until(int64_t pts) {
  constexpr double kMaxFramesLate = 0.75;
  while (frames_before(pts) > static_cast<double>(steady_frames_) + kMaxFramesLate) {
    notifiers_.advice("the frame rate varies, so some frames are repeated; .mov keeps their times");
    WB_TRY(encode_latest());
  }
  return {};
}

double PictureOutput::frames_before(int64_t pts) const {
  return static_cast<double>(pts - track_.first_pts) * frames_per_tick_;
}

Status PictureOutput::encode_latest() {
  const AvFrame frame = allocated(av_frame_clone(latest_.get()));
  frame->pts =
      track_.first_pts + std::llround(static_cast<double>(steady_frames_) / frames_per_tick_);
  ++steady_frames_;
  return encode(frame.get());
}

Status PictureOutput::write_packet(AvPacket packet) {
  if (kind_.is_images()) WB_TRY(start_image(packet));
  // Y4M's packet only points to the samples.
  const AVCodecContext& context = encoder_.context();
  int bytes = packet->size;
  if (kind_.is_y4m())
    bytes = av_image_get_buffer_size(context.pix_fmt, context.width, context.height, 1);
  WB_TRY(muxer_->make_room(bytes));
  packet->duration = frame_duration(track_);
  // A fragment of MOV goes wrong if a packet lasts until after the next is due.
  if (held_ && !kind_.is_container("matroska")) held_->duration = packet->dts - held_->dts;
  if (kind_.has_tracks) std::swap(packet, held_);
  return packet ? muxer_->write_video(std::move(packet)) : Status();
}

Status PictureOutput::end(std::optional<int64_t> last_duration) {
  if (clock_ && last_duration) clock_->linger();
  if (latest_ && last_duration) WB_TRY(repeat_until(latest_->pts + *last_duration));
  const bool had_ended = has_ended_;
  has_ended_ = true;
  if (!had_ended) WB_TRY(encode(nullptr));
  if (!held_) return {};
  if (marks_loss_ && encoder_.codec_id() == AV_CODEC_ID_FFV1)
    mark_loss_in_slice({held_->data, static_cast<size_t>(held_->size)});
  if (last_duration && !latest_) held_->duration = *last_duration;
  WB_TRY(muxer_->write_video(std::move(held_)));
  muxer_->end_video();
  return {};
}

Status PictureOutput::write_others(std::vector<AvPacket> packets) {
  return muxer_ ? muxer_->write_others(std::move(packets)) : Status();
}

Status PictureOutput::end_others_before(double seconds) {
  return muxer_ ? muxer_->fill_others_until(seconds) : Status();
}

Result<int64_t> PictureOutput::finish() {
  if (muxer_) WB_TRY(close_file());
  const bool has_failed = destination_.recording && destination_.recording->has_failed;
  if (destination_.may_overwrite && !numbers_.empty() && !has_failed) remove_earlier_images();
  return bytes_;
}

}  // namespace wavebrook::media
