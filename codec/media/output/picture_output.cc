#include "codec/media/output/picture_output.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/files/numbered_files.h"
#include "codec/media/output/viewing_copy.h"

namespace wavebrook::media {
namespace {

constexpr std::string_view kEncoding = "cannot encode a picture";

bool takes(const char* encoder, int format) {
  const AVCodec* codec = avcodec_find_encoder_by_name(encoder);
  if (codec == nullptr) return false;
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  const void* list = nullptr;
  avcodec_get_supported_config(nullptr, codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &list, nullptr);
  const auto* formats = static_cast<const AVPixelFormat*>(list);
#else
  const AVPixelFormat* formats = codec->pix_fmts;
#endif
  for (; formats != nullptr && *formats != AV_PIX_FMT_NONE; ++formats) {
    if (*formats == format) return true;
  }
  return false;
}

Status cannot_hold(std::string_view format) {
  return bad_usage("this output cannot hold {}; --raw writes it as bare samples", format);
}

// Y4M's muxer has no list of the formats that it takes.
bool suits_y4m(const AVPixFmtDescriptor& layout) {
  const std::string_view name = layout.name;
  return (name.starts_with("yuv4") || name.starts_with("gray")) && !name.ends_with("be") &&
         layout.log2_chroma_h < 2 && layout.log2_chroma_h <= layout.log2_chroma_w;
}

bool has_same_samples(const AVPixFmtDescriptor& a, const AVPixFmtDescriptor& b) {
  const auto facts = [](const AVPixFmtDescriptor& layout) {
    const SampleTraits traits = traits_of(layout.name, {}).value_or(SampleTraits());
    return std::tuple(traits.is_rgb, traits.unkept, layout.nb_components, layout.comp[0].depth,
                      layout.log2_chroma_w, layout.log2_chroma_h);
  };
  return facts(a) == facts(b);
}

}  // namespace

PixelFormat PictureForm::format_for(const PictureFormat& picture) const {
  return (picture.bit_depth > 8 ? deep : shallow)
      .value_or(PixelFormat::of(pixel_format_of(picture)));
}

Result<std::unique_ptr<PictureOutput>> PictureOutput::create(const Destination& destination,
                                                             const PictureRequest& request) {
  auto output = std::make_unique<PictureOutput>(destination);
  output->kind_ = WB_TRY(find_sink(destination.path, Content::kPictures, request.is_raw));
  if (request.crf && !output->kind_.is_viewing_copy()) return bad_usage("--crf goes with .mp4");
  output->crf_ = request.crf;
  WB_TRY(output->choose_form(request.format));
  return output;
}

Status PictureOutput::choose_form(const std::optional<PixelFormat>& asked) {
  form_.is_gapless = kind_.is_bare_samples();
  if (asked && !form_.is_gapless) {
    if (kind_.is_viewing_copy() || !takes(kind_.encoder, asked->number))
      return cannot_hold(asked->name);
  }
  form_.shallow = form_.deep =
      kind_.is_viewing_copy() ? PixelFormat::of(AV_PIX_FMT_YUV420P) : asked;
  if (asked || !kind_.is_images()) return {};
  form_.shallow = WB_TRY(PixelFormat::parse(kind_.shallow_rgb));
  form_.deep = WB_TRY(PixelFormat::parse(kind_.deep_rgb));
  return {};
}

Status PictureOutput::restore(const SourceLayout& layout, bool lists_it) {
  const AVPixFmtDescriptor* own = av_pix_fmt_desc_get(av_get_pix_fmt(layout.pixel_format.c_str()));
  const auto holds = [&](const AVPixFmtDescriptor* other) {
    if (form_.is_gapless || kind_.is_viewing_copy()) return form_.is_gapless;
    return kind_.is_container("yuv4mpegpipe") ? suits_y4m(*other)
                                              : takes(kind_.encoder, av_pix_fmt_desc_get_id(other));
  };
  const AVPixFmtDescriptor* chosen = holds(own) ? own : nullptr;
  for (const auto* other = av_pix_fmt_desc_next(nullptr); chosen == nullptr && other != nullptr;
       other = av_pix_fmt_desc_next(other)) {
    if (has_same_samples(*own, *other) && holds(other)) chosen = other;
  }
  if (chosen == nullptr) return cannot_hold(layout.pixel_format);
  form_.source = {chosen->name, layout.sets_unused_bits};
  if (lists_it && chosen != own) form_.listed = layout;
  return {};
}

Status PictureOutput::start(const Track& track, Notify notify, Notify advise) {
  track_ = track;
  notify_ = std::move(notify);
  advise_ = std::move(advise);
  const VideoFormat& video = track.labels.video;
  if (kind_.is_viewing_copy()) track_.labels = labels_for_viewing(track.labels, notify_, advise_);
  if (!kind_.has_tracks) {
    // Such an output has no timestamps, and Y4M takes its frame rate from the time base.
    track_ = {track.labels, video.frame_rate.inverse()};
    clock_.emplace(track, "this output", notify_);
    if (track.input != nullptr && track.input->has_sound())
      advise_("this output holds only pictures, so the sound is left out; .mkv keeps it");
    if (track.labels.is_rotated())
      advise_("the pictures are written as they are stored, without the source's rotation");
  }
  form_.how = {video.encoding(), holds_rgb() ? kRgb : track_.labels.video.encoding(),
               track.labels.siting(), video.scan != Scan::kProgressive};
  const int format = form_.source ? av_get_pix_fmt(form_.source->pixel_format.c_str())
                                  : form_.format_for(video.picture).number;
  WB_TRY(open_encoder(video.picture.size, format));
  return open_file();
}

Status PictureOutput::open_encoder(Size size, int format) {
  const AVCodec* codec = avcodec_find_encoder_by_name(kind_.encoder);
  if (codec == nullptr) return failure("this FFmpeg has no {} encoder", kind_.encoder);
  latest_ = {size, format};
  track_.labels.video.picture.size = size;
  const Owned<AVCodecParameters> parameters = make_parameters();
  apply_labels(track_.labels, *parameters);
  parameters->codec_id = codec->id;
  if (format != AV_PIX_FMT_NONE) parameters->format = format;
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
  if (layout != nullptr && (layout->flags & AV_PIX_FMT_FLAG_RGB) != 0) {
    parameters->color_range = AVCOL_RANGE_JPEG;
    parameters->color_space = AVCOL_SPC_RGB;
  }
  encoder_ = make_codec_context(codec);
  WB_TRY(checked(avcodec_parameters_to_context(encoder_.get(), parameters.get()), kEncoding));
  encoder_->time_base = to_av(track_.time_base);
  // Frame threads would hold pictures back.
  encoder_->thread_type = FF_THREAD_SLICE;
  encoder_->thread_count = cpu_threads();
  if (kind_.is_viewing_copy()) set_up_for_viewing(*encoder_, track_.labels.video, crf_);
  return checked(avcodec_open2(encoder_.get(), codec, nullptr), kEncoding).status();
}

Status PictureOutput::open_file() {
  Destination file = destination_;
  if (kind_.is_images()) {
    const std::optional<std::string> name = numbered_name(file.path, pictures_ + 1);
    if (!name && pictures_ > 0) {
      return bad_usage(
          "there is more than one frame, so the name needs a number, as in frame-%04d.png");
    }
    file = {.path = name.value_or(file.path),
            .may_overwrite = file.may_overwrite,
            .is_one_of_many = true};
    if (muxer_) WB_TRY(close_file());
  }
  const Owned<AVCodecParameters> parameters = make_parameters();
  WB_TRY(checked(avcodec_parameters_from_context(parameters.get(), encoder_.get()), kEncoding));
  muxer_ = WB_TRY(Muxer::open(file, kind_.container, *parameters, track_, notify_, advise_));
  return {};
}

Status PictureOutput::close_file() {
  bytes_ += WB_TRY(muxer_->finish());
  muxer_.reset();
  return {};
}

Status PictureOutput::encode(const AVFrame* frame) {
  WB_TRY(checked(avcodec_send_frame(encoder_.get(), frame), kEncoding));
  while (true) {
    AvPacket packet = make_packet();
    const int result = avcodec_receive_packet(encoder_.get(), packet.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return {};
    WB_TRY(checked(result, kEncoding));
    WB_TRY(write_packet(std::move(packet)));
  }
}

// FFmpeg would copy samples that have no buffer. It is done with them before this returns.
Status PictureOutput::write(const HostImage& picture) {
  const Image& image = picture.image;
  const std::pair shape{image.size, picture.restored ? picture.restored->format
                                                     : form_.format_for(image.format()).number};
  if (shape != latest_) WB_TRY(open_encoder(shape.first, shape.second));
  if (kind_.is_images() && pictures_ > 0) WB_TRY(open_file());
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
  const AvFrame frame = picture.restored ? allocated(av_frame_clone(picture.restored.get()))
                                         : frame_over(image, encoder_->pix_fmt);
  if (!picture.restored) frame->buf[0] = buffer_over({image.planes[0], 0});
  frame->pts = pts;
  frame->sample_aspect_ratio = encoder_->sample_aspect_ratio;
  set_scan(*frame, track_.labels.video.scan);
  return encode(frame.get());
}

Status PictureOutput::write_packet(AvPacket packet) {
  // Y4M's packet only points to the samples.
  int bytes = packet->size;
  if (encoder_->codec_id == AV_CODEC_ID_WRAPPED_AVFRAME)
    bytes = av_image_get_buffer_size(encoder_->pix_fmt, encoder_->width, encoder_->height, 1);
  WB_TRY(muxer_->make_room(bytes));
  packet->duration = frame_duration(track_);
  if (kind_.has_tracks) std::swap(packet, held_);
  return packet ? muxer_->write_video(std::move(packet)) : Status();
}

Status PictureOutput::end(std::optional<int64_t> last_duration) {
  if (clock_ && last_duration) clock_->linger();
  const bool had_ended = has_ended_;
  has_ended_ = true;
  if (kind_.is_viewing_copy() && !had_ended) WB_TRY(encode(nullptr));
  if (!held_) return {};
  held_->duration = last_duration.value_or(held_->duration);
  return muxer_->write_video(std::move(held_));
}

Status PictureOutput::write_others(std::vector<AvPacket> packets) {
  return muxer_->write_others(std::move(packets));
}

Result<int64_t> PictureOutput::finish() {
  if (muxer_) WB_TRY(close_file());
  return bytes_;
}

}  // namespace wavebrook::media
