#include "codec/media/output/picture_output.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

constexpr PictureOutput::Kind kKinds[] = {
    {"y4m", "yuv4mpegpipe", "wrapped_avframe", false},
    {"yuv", "rawvideo", "rawvideo", true},
    {"mkv", "matroska", "ffv1", false},
    {"png", "image2pipe", "png", true, "rgb24", "rgb48be"},
    {"tif,tiff", "image2pipe", "tiff", true, "rgb24", "rgb48le"},
    {"ppm", "image2pipe", "ppm", true, "rgb24", "rgb48be"},
    {"bmp", "image2pipe", "bmp", true, "bgr24", "bgr24"}};
constexpr const PictureOutput::Kind& kY4m = kKinds[0];
constexpr const PictureOutput::Kind& kBareSamples = kKinds[1];

constexpr std::string_view kEncoding = "cannot encode a picture";

// The name of an image, counting from 1, if the pattern has a place for the number.
std::optional<std::string> numbered(const std::string& pattern, int64_t number) {
  std::string name(pattern.size() + 64, '\0');
  if (av_get_frame_filename(name.data(), static_cast<int>(name.size()), pattern.c_str(),
                            static_cast<int>(number)) < 0) {
    return std::nullopt;
  }
  name.resize(name.find('\0'));
  return name;
}

Result<PictureOutput::Kind> kind_for(const std::string& path, bool is_raw) {
  for (const PictureOutput::Kind& kind : kKinds) {
    if (av_match_ext(path.c_str(), kind.extensions) == 0) continue;
    if (is_raw && &kind != &kBareSamples)
      return bad_usage("--raw writes bare samples, which do not belong in a file of this name");
    return PictureOutput::Kind(kind);
  }
  if (is_raw || path == "-") return PictureOutput::Kind(is_raw ? kBareSamples : kY4m);
  return bad_usage(
      "the output's name must end in .y4m, .yuv, .mkv, .png, .tif, .ppm or .bmp, or be -");
}

bool takes(const char* encoder, int format) {
  const AVCodec* codec = avcodec_find_encoder_by_name(encoder);
  const AVPixelFormat* formats = codec != nullptr ? codec->pix_fmts : nullptr;
  for (; formats != nullptr && *formats != AV_PIX_FMT_NONE; ++formats) {
    if (*formats == format) return true;
  }
  return false;
}

}  // namespace

PixelFormat PictureForm::format_for(const PictureFormat& picture) const {
  return (picture.bit_depth > 8 ? deep : shallow)
      .value_or(PixelFormat::of(pixel_format_of(picture)));
}

Result<std::unique_ptr<PictureOutput>> PictureOutput::create(const Destination& destination,
                                                             const PictureRequest& request,
                                                             Notify notify) {
  auto output = std::make_unique<PictureOutput>(destination, std::move(notify));
  output->kind_ = WB_TRY(kind_for(destination.path, request.is_raw));
  WB_TRY(output->choose_form(request.format));
  return output;
}

Status PictureOutput::choose_form(const std::optional<PixelFormat>& asked) {
  form_.is_gapless = kind_.encoder == std::string_view(kBareSamples.encoder);
  if (asked && !form_.is_gapless && !takes(kind_.encoder, asked->number))
    return bad_usage("this output cannot hold {}; --raw writes it as bare samples", asked->name);
  form_.shallow = form_.deep = asked;
  if (asked || !is_images()) return {};
  form_.shallow = WB_TRY(PixelFormat::parse(kind_.shallow_rgb));
  form_.deep = WB_TRY(PixelFormat::parse(kind_.deep_rgb));
  return {};
}

Status PictureOutput::start(const Track& track) {
  track_ = track;
  if (std::string_view(kind_.container) != "matroska") {
    // These have no timestamps, and Y4M takes its frame rate from the time base.
    const Rational rate = track.labels.video.frame_rate;
    track_ = {track.labels, {rate.denominator, rate.numerator}};
  }
  const VideoFormat& video = track.labels.video;
  form_.how = {video.encoding(), holds_rgb() ? kRgb : video.encoding(), track.labels.siting(),
               video.scan != Scan::kProgressive};
  WB_TRY(open_encoder(video.picture.size, form_.format_for(video.picture)));
  return open_file();
}

Status PictureOutput::open_encoder(Size size, const PixelFormat& samples) {
  const AVCodec* codec = avcodec_find_encoder_by_name(kind_.encoder);
  if (codec == nullptr) return failure("this FFmpeg has no {} encoder", kind_.encoder);
  latest_ = {samples.layout, size};
  track_.labels.video.picture.size = size;
  const Owned<AVCodecParameters> parameters(avcodec_parameters_alloc());
  apply_labels(track_.labels, *parameters);
  parameters->codec_id = codec->id;
  if (samples.number != AV_PIX_FMT_NONE) parameters->format = samples.number;
  if (holds_rgb()) {
    parameters->color_range = AVCOL_RANGE_JPEG;
    parameters->color_space = AVCOL_SPC_RGB;
  }
  encoder_.reset(avcodec_alloc_context3(codec));
  WB_TRY(checked(avcodec_parameters_to_context(encoder_.get(), parameters.get()), kEncoding));
  encoder_->time_base = to_av(track_.time_base);
  // Frame threads would hold pictures back.
  encoder_->thread_type = FF_THREAD_SLICE;
  encoder_->thread_count = cpu_threads();
  return checked(avcodec_open2(encoder_.get(), codec, nullptr), kEncoding).status();
}

Status PictureOutput::open_file() {
  Destination file = destination_;
  if (is_images()) {
    const std::optional<std::string> name = numbered(file.path, pictures_ + 1);
    if (!name && pictures_ > 0) {
      return bad_usage(
          "there is more than one frame, so the name needs a number, as in frame-%04d.png");
    }
    file.path = name.value_or(file.path);
    if (muxer_) WB_TRY(close_file());
  }
  const Owned<AVCodecParameters> parameters(avcodec_parameters_alloc());
  WB_TRY(checked(avcodec_parameters_from_context(parameters.get(), encoder_.get()), kEncoding));
  muxer_ = WB_TRY(Muxer::open(file, kind_.container, *parameters, track_, notify_));
  return {};
}

Status PictureOutput::close_file() {
  bytes_ += WB_TRY(muxer_->finish());
  muxer_.reset();
  return {};
}

// FFmpeg would copy samples that have no buffer. It is done with them before write() returns.
Result<Packet> PictureOutput::encode(const Image& image, int64_t pts) {
  Packet packet = make_packet();
  if (form_.is_gapless) {
    packet->buf = buffer_over({image.planes[0], static_cast<size_t>(image.bytes())});
    packet->data = image.planes[0];
    packet->size = static_cast<int>(image.bytes());
    packet->pts = packet->dts = pts;
    return packet;
  }
  const Frame frame = frame_over(image, encoder_->pix_fmt);
  frame->buf[0] = buffer_over({image.planes[0], 0});
  frame->pts = pts;
  frame->sample_aspect_ratio = encoder_->sample_aspect_ratio;
  set_scan(*frame, track_.labels.video.scan);
  WB_TRY(checked(avcodec_send_frame(encoder_.get(), frame.get()), kEncoding));
  WB_TRY(checked(avcodec_receive_packet(encoder_.get(), packet.get()), kEncoding));
  return packet;
}

Status PictureOutput::write(const Image& image, int64_t timestamp) {
  if (image.size != latest_.size || image.layout != latest_.layout)
    WB_TRY(open_encoder(image.size, form_.format_for(image.format())));
  if (is_images() && pictures_ > 0) WB_TRY(open_file());
  Packet packet = WB_TRY(
      encode(image, std::string_view(kind_.container) == "matroska" ? timestamp : pictures_));
  ++pictures_;
  packet->duration = frame_duration(track_);
  return muxer_->write_video(std::move(packet));
}

Status PictureOutput::write_others(std::vector<Packet> packets) {
  return muxer_->write_others(std::move(packets));
}

Result<int64_t> PictureOutput::finish() {
  WB_TRY(close_file());
  return bytes_;
}

}  // namespace wavebrook::media
