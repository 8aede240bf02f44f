#include "codec/media/output/picture_output.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {
namespace {

constexpr PictureOutput::Kind kKinds[] = {{"y4m", "yuv4mpegpipe", "wrapped_avframe", false, 0},
                                          {"yuv", "rawvideo", "rawvideo", true, 0},
                                          {"mkv", "matroska", "ffv1", false, 0},
                                          {"png", "image2pipe", "png", true, 16},
                                          {"tif,tiff", "image2pipe", "tiff", true, 16},
                                          {"ppm", "image2pipe", "ppm", true, 16},
                                          {"bmp", "image2pipe", "bmp", true, 8}};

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

}  // namespace

Result<std::unique_ptr<PictureOutput>> PictureOutput::create(const Destination& destination,
                                                             Notify notify) {
  for (const Kind& kind : kKinds) {
    if (destination.path != "-" && av_match_ext(destination.path.c_str(), kind.extensions) == 0)
      continue;
    auto output = std::make_unique<PictureOutput>(destination, std::move(notify));
    output->kind_ = kind;
    return output;
  }
  return bad_usage(
      "the output's name must end in .y4m, .yuv, .mkv, .png, .tif, .ppm or .bmp, or be -");
}

Status PictureOutput::start(const Track& track) {
  track_ = track;
  if (std::string_view(kind_.container) != "matroska") {
    // These have no timestamps, and Y4M takes its frame rate from the time base.
    const Rational rate = track.labels.video.frame_rate;
    track_ = {track.labels, {rate.denominator, rate.numerator}};
  }
  converter_.emplace(track.labels.video, Resampling::kSmooth);
  WB_TRY(open_encoder(track.labels.video.picture));
  return open_file();
}

Status PictureOutput::open_encoder(const PictureFormat& format) {
  const AVCodec* codec = avcodec_find_encoder_by_name(kind_.encoder);
  if (codec == nullptr) return failure("this FFmpeg has no {} encoder", kind_.encoder);
  track_.labels.video.picture = format;
  const Owned<AVCodecParameters> parameters(avcodec_parameters_alloc());
  apply_labels(track_.labels, *parameters);
  parameters->codec_id = codec->id;
  if (holds_rgb()) {
    const bool is_deep = std::min(format.bit_depth, kind_.rgb_depth) > 8;
    const AVPixelFormat deep =
        codec->id == AV_CODEC_ID_TIFF ? AV_PIX_FMT_RGB48LE : AV_PIX_FMT_RGB48BE;
    const AVPixelFormat shallow =
        codec->id == AV_CODEC_ID_BMP ? AV_PIX_FMT_BGR24 : AV_PIX_FMT_RGB24;
    parameters->format = is_deep ? deep : shallow;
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
  if (holds_rgb()) {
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

Result<Frame> PictureOutput::frame_for_encoder(const PictureView& picture) {
  if (!holds_rgb()) {
    Frame frame = frame_over(picture);
    // Without an owner, FFmpeg would copy the samples. It is done with them before write() returns.
    frame->buf[0] = av_buffer_create(
        frame->data[0], 0, [](void*, uint8_t*) {}, nullptr, 0);
    return frame;
  }
  const Frame frame = frame_over(picture, track_.labels.video.colour.matrix);
  Frame rgb = make_frame();
  rgb->format = encoder_->pix_fmt;
  rgb->width = frame->width;
  rgb->height = frame->height;
  WB_TRY(checked(av_frame_get_buffer(rgb.get(), 0), kEncoding));
  WB_TRY(converter_->convert(*frame, *rgb));
  return rgb;
}

Status PictureOutput::write(const PictureView& picture, int64_t timestamp) {
  if (picture.format != track_.labels.video.picture) WB_TRY(open_encoder(picture.format));
  if (holds_rgb() && pictures_ > 0) WB_TRY(open_file());
  const Frame frame = WB_TRY(frame_for_encoder(picture));
  frame->pts = std::string_view(kind_.container) == "matroska" ? timestamp : pictures_;
  frame->sample_aspect_ratio = encoder_->sample_aspect_ratio;
  set_scan(*frame, track_.labels.video.scan);
  ++pictures_;
  Packet packet = make_packet();
  WB_TRY(checked(avcodec_send_frame(encoder_.get(), frame.get()), kEncoding));
  WB_TRY(checked(avcodec_receive_packet(encoder_.get(), packet.get()), kEncoding));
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
