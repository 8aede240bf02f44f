#include "codec/media/output/pictures/picture_encoder.h"

#include <fmt/ranges.h>

#include <sstream>

#include "codec/media/ffmpeg.h"
#include "codec/media/output/pictures/ffv1_presets.h"

namespace wavebrook::media {
namespace {

// FFmpeg's own defaults for these encoders fail, look bad or are slow. Of several rows, the first
// that suits the pixel format is taken.
struct EncoderPreset {
  const char* encoders;
  const char* options;
};
constexpr EncoderPreset kEncoderPresets[] = {
    {"libx264,libx264rgb", "crf=20"},
    {"libx265", "threads=0:x265-params=log-level=error"},
    {"h264_nvenc,hevc_nvenc,av1_nvenc", "b=0:cq=23"},
    {"prores,prores_aw", "profile=3"},
    {"prores,prores_aw", "profile=4"},
    {"png", "pred=up:compression_level=2"},
    {"v210", "pixel_format=yuv422p10le"},
    {"dnxhd", "profile=dnxhr_hq"},
    {"dnxhd", "profile=dnxhr_hqx"},
    {"dnxhd", "profile=dnxhr_444"},
    {"mjpeg,mpeg1video,mpeg2video,mpeg4", "flags=+qscale:global_quality=236"}};

std::vector<int> formats_of(const AVCodec& codec) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  const void* list = nullptr;
  avcodec_get_supported_config(nullptr, &codec, AV_CODEC_CONFIG_PIX_FORMAT, 0, &list, nullptr);
  const auto* formats = static_cast<const AVPixelFormat*>(list);
#else
  const AVPixelFormat* formats = codec.pix_fmts;
#endif
  std::vector<int> all;
  for (; formats != nullptr && *formats != AV_PIX_FMT_NONE; ++formats) all.push_back(*formats);
  return all;
}

// Takes the name of an encoder, or of a codec such as "hevc" for FFmpeg's first encoder of it.
Result<const AVCodec*> find_encoder(const std::string& name) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name.c_str());
  const AVCodecDescriptor* kind = avcodec_descriptor_get_by_name(name.c_str());
  if (codec == nullptr && kind != nullptr) codec = avcodec_find_encoder(kind->id);
  if (codec != nullptr && codec->type == AVMEDIA_TYPE_VIDEO) return codec;
  std::vector<const char*> examples = {"prores_ks", "dnxhd",      "v210",
                                       "ffv1",      "libx264",    "libx265",
                                       "libsvtav1", "libaom-av1", "h264_nvenc"};
  std::erase_if(examples,
                [](const char* one) { return avcodec_find_encoder_by_name(one) == nullptr; });
  return bad_usage(
      "this FFmpeg has no video encoder \"{}\": use one such as {}; `ffmpeg -encoders` lists all",
      name, fmt::join(examples, ", "));
}

bool holds_codec(const SinkKind& kind, AVCodecID codec) {
  const Owned<AVCodecParameters> video = make_parameters();
  apply_labels(labels_of(VideoFormat{{{1920, 1080}, Chroma::k422}}), *video);
  video->codec_id = codec;
  return kind.has_tracks && can_start(kind.container, *video, {1, 25});
}

Status check_container(const SinkKind& kind, const AVCodec& codec) {
  if (holds_codec(kind, codec.id)) return {};
  std::vector<const char*> fitting;
  for (const SinkKind& other : sink_kinds()) {
    if (other.content == Content::kPictures && holds_codec(other, codec.id))
      fitting.push_back(other.extensions);
  }
  if (fitting.empty())
    return bad_usage("no container that Wavebrook writes can hold {}", codec.name);
  return bad_usage("this output cannot hold {}; .{} can", codec.name, fmt::join(fitting, " or ."));
}

// Without a unit, it lists the encoder's own options. With one, it lists an option's named values.
std::string names_in(const AVCodecContext& context, const char* unit) {
  std::vector<std::string_view> names;
  const void* own = context.codec->priv_class != nullptr ? context.priv_data : nullptr;
  for (const AVOption* option = av_opt_next(own, nullptr); option != nullptr;
       option = av_opt_next(own, option)) {
    const bool is_value = option->type == AV_OPT_TYPE_CONST;
    const bool is_of_unit = unit != nullptr && is_value && std::string_view(option->unit) == unit;
    if (is_of_unit || (unit == nullptr && !is_value)) names.emplace_back(option->name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

bool is_always_lossless(const AVCodec& codec) {
  const int properties = avcodec_descriptor_get(codec.id)->props;
  return (properties & (AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY)) == AV_CODEC_PROP_LOSSLESS;
}

const AVOption* find_codec_option(AVCodecContext& context, const std::string& key) {
  return av_opt_find(&context, key.c_str(), nullptr, AV_OPT_FLAG_ENCODING_PARAM,
                     AV_OPT_SEARCH_CHILDREN);
}

// A setup has all that is needed to open one encoder, or several that are alike.
struct EncoderSetup {
  Result<Owned<AVCodecContext>> open(int threads) const;

  const AVCodec* codec;
  std::string preset;
  std::vector<std::pair<std::string, std::string>> options;
  std::shared_ptr<const AVCodecParameters> video;
  Rational frame_rate;
  int flags;
  bool is_live;
};

Result<Owned<AVCodecContext>> EncoderSetup::open(int threads) const {
  const std::string action =
      fmt::format("cannot start {} for {}x{} {}", codec->name, video->width, video->height,
                  av_get_pix_fmt_name(static_cast<AVPixelFormat>(video->format)));
  Owned<AVCodecContext> opened = make_codec_context(codec);
  AVCodecContext& context = *opened;
  const int64_t usual_bit_rate = context.bit_rate;
  WB_TRY(checked(avcodec_parameters_to_context(&context, video.get()), action));
  context.bit_rate = usual_bit_rate;
  context.framerate = to_av(frame_rate);
  context.time_base = av_inv_q(context.framerate);
  // Frame threads hold pictures back. Those of a codec that predicts also wait for one another, so
  // it gets more than there are cores.
  const bool predicts =
      (avcodec_descriptor_get(codec->id)->props & AV_CODEC_PROP_INTRA_ONLY) == 0 &&
      !is_always_lossless(*codec);
  const bool has_frame_threads =
      (codec->capabilities & (AV_CODEC_CAP_FRAME_THREADS | AV_CODEC_CAP_OTHER_THREADS)) != 0;
  context.thread_type = has_frame_threads && !is_live ? FF_THREAD_FRAME : FF_THREAD_SLICE;
  context.thread_count = threads;
  if (predicts && context.thread_type == FF_THREAD_FRAME) context.thread_count += threads / 2;
  // x264 would look 40 frames ahead, and those are lost if a recording is killed.
  if (is_live) av_opt_set_int(&context, "rc-lookahead", 2, AV_OPT_SEARCH_CHILDREN);
  AVDictionary* given = nullptr;
  av_dict_parse_string(&given, preset.c_str(), "=", ":", 0);
  for (const auto& [key, value] : options) av_dict_set(&given, key.c_str(), value.c_str(), 0);
  const int result = av_opt_set_dict2(&context, &given, AV_OPT_SEARCH_CHILDREN);
  const bool has_unknown = av_dict_count(given) > 0;
  av_dict_free(&given);
  WB_TRY(checked(has_unknown ? AVERROR_OPTION_NOT_FOUND : result, action));
  if (context.pix_fmt != video->format) return failure("{}: it takes another format", action);
  context.flags |= flags;
  WB_TRY(checked(avcodec_open2(&context, codec, nullptr), action));
  // MXF needs to know the profile, which some encoders keep to themselves.
  int64_t profile = 0;
  const bool has_own_profile = codec->priv_class != nullptr &&
                               av_opt_get_int(context.priv_data, "profile", 0, &profile) >= 0;
  if (context.profile < 0 && has_own_profile) context.profile = static_cast<int>(profile);
  take_complaint();
  return opened;
}

}  // namespace

Result<PictureEncoder> PictureEncoder::create(const SinkKind& kind, const PictureRequest& request) {
  capture_ffmpeg_log();
  PictureEncoder encoder;
  std::istringstream names(kind.encoders);
  for (std::string name; !request.codec && std::getline(names, name, ',');)
    encoder.codecs_.push_back(WB_TRY(find_encoder(name)));
  if (request.codec) {
    encoder.codecs_ = {WB_TRY(find_encoder(*request.codec))};
    WB_TRY(check_container(kind, *encoder.codecs_[0]));
  }
  encoder.is_users_choice_ = request.codec || !request.codec_options.empty();
  encoder.proves_ = request.proves;
  encoder.has_global_header_ =
      (av_guess_format(kind.container, nullptr, nullptr)->flags & AVFMT_GLOBALHEADER) != 0;

  if (request.crf && find_codec_option(*make_codec_context(encoder.codecs_[0]), "crf") == nullptr)
    return bad_usage("--crf goes with .mp4, or with a --codec that has it");
  if (request.crf) encoder.options_.emplace_back("crf", fmt::to_string(*request.crf));
  for (const std::string& option : request.codec_options) {
    const size_t equals = option.find('=');
    if (equals == std::string::npos)
      return bad_usage("--codec-option takes KEY=VALUE, not \"{}\"", option);
    encoder.options_.emplace_back(option.substr(0, equals), option.substr(equals + 1));
  }
  WB_TRY(encoder.check_options());
  WB_TRY(encoder.find_formats(kind, request));
  return encoder;
}

// One of the encoders must take them all.
Status PictureEncoder::check_options() const {
  Status status;
  for (const AVCodec* codec : codecs_) {
    const Owned<AVCodecContext> context = make_codec_context(codec);
    const auto is_refused = [&](const std::pair<std::string, std::string>& option) {
      return find_codec_option(*context, option.first) == nullptr ||
             av_opt_set(context.get(), option.first.c_str(), option.second.c_str(),
                        AV_OPT_SEARCH_CHILDREN) < 0;
    };
    const auto refused = std::ranges::find_if(options_, is_refused);
    take_complaint();
    if (refused == options_.end()) return {};
    const auto& [key, value] = *refused;
    const AVOption* option = find_codec_option(*context, key);
    if (option == nullptr) {
      status = bad_usage(
          "{} has no option \"{}\": use one that all encoders have, such as b or g, or one of its "
          "own ({})",
          codec->name, key, names_in(*context, nullptr));
      continue;
    }
    const std::string values = option->unit != nullptr ? names_in(*context, option->unit) : "";
    status =
        bad_usage("{} of {} cannot be \"{}\": use {}", key, codec->name, value,
                  values.empty() ? fmt::format("{:g} to {:g}", option->min, option->max) : values);
  }
  return status;
}

Status PictureEncoder::find_formats(const SinkKind& kind, const PictureRequest& request) {
  if (request.format) {
    if (!kind.is_bare_samples() && !takes(request.format->number))
      return bad_usage("this output cannot hold {}; --raw writes it as bare samples",
                       request.format->name);
    formats_ = {*request.format};
    return {};
  }
  const bool is_chosen = request.codec || request.names_planar_format;
  const bool is_free = kind.formats == nullptr || (kind.has_tracks && is_chosen);
  for (const int format : formats_of(*codecs_[0])) {
    if (!PixelFormat::is_writable(format)) continue;
    const PixelFormat own = PixelFormat::of(format);
    if (is_free || av_match_name(own.name.c_str(), kind.formats) != 0) formats_.push_back(own);
  }
  if (!formats_.empty() || !kind.has_tracks) return {};
  return bad_usage("{} lists no pixel format that Wavebrook can write", name());
}

int PictureEncoder::codec_id() const { return codecs_[0]->id; }

std::string_view PictureEncoder::name() const { return codecs_[0]->name; }

bool PictureEncoder::is_lossless() const { return is_always_lossless(*codecs_[0]); }

bool PictureEncoder::takes(int format) const {
  return std::ranges::count(formats_of(*codecs_[0]), format) > 0;
}

std::vector<PixelFormat> PictureEncoder::formats_for(const SampleTraits& pictures) const {
  const int chroma = pictures.chroma_shift_across + pictures.chroma_shift_down;
  const auto distance = [&](const PixelFormat& format) {
    const PixelLayout& layout = format.layout;
    const int more_bits = layout.bit_depth - pictures.bit_depth;
    const int more_chroma = chroma - static_cast<int>(layout.chroma);
    return std::tuple(layout.has_alpha() != pictures.has_alpha, layout.is_rgb != pictures.is_rgb,
                      std::max(-more_bits, 0), std::max(-more_chroma, 0), more_chroma, more_bits,
                      format.name.starts_with("yuvj"));
  };
  std::vector<PixelFormat> formats = formats_;
  std::ranges::stable_sort(formats, {}, distance);
  return formats;
}

// A user who gives a rate or a quantiser has chosen another way to set the quality.
std::vector<std::string> PictureEncoder::presets_of(const AVCodec& codec,
                                                    const AVCodecParameters& video) const {
  if (codec.id == AV_CODEC_ID_FFV1) return ffv1_presets(video);
  const bool sets_rate = std::ranges::any_of(options_, [](const auto& option) {
    return av_match_name(option.first.c_str(), "b,qp") != 0;
  });
  std::vector<std::string> presets;
  for (const EncoderPreset& preset : kEncoderPresets) {
    if (!sets_rate && av_match_name(codec.name, preset.encoders) != 0)
      presets.emplace_back(preset.options);
  }
  if (presets.empty()) presets.emplace_back();
  return presets;
}

Status PictureEncoder::open(const Track& track, int format, const Destination& destination) {
  const bool is_live = destination.is_live;
  const int header_flag = has_global_header_ ? AV_CODEC_FLAG_GLOBAL_HEADER : 0;
  const std::shared_ptr<AVCodecParameters> video = make_parameters();
  apply_labels(track.labels, *video);
  if (format != AV_PIX_FMT_NONE) video->format = format;
  scan_ = track.labels.video.scan;
  frame_duration_ = frame_duration(track);
  first_number_ = 0;
  times_.clear();
  std::vector<int> ways = {0};
  if (scan_ != Scan::kProgressive && !is_lossless())
    ways = {AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME, 0};
  Status failed;
  for (const AVCodec* codec : codecs_) {
    for (const int flags : ways) {
      for (const std::string& preset : presets_of(*codec, *video)) {
        const EncoderSetup setup{
            codec,  preset, options_, video, track.labels.video.frame_rate, flags | header_flag,
            is_live};
        Result<Owned<AVCodecContext>> opened = setup.open(cpu_threads());
        if (failed.ok()) failed = opened.status();
        if (!opened.ok()) continue;
        context_ = std::move(opened).value();
        if (const auto plan = plan_several(destination))
          several_ = std::make_unique<ParallelEncoders>(std::bind_front(&EncoderSetup::open, setup),
                                                        *plan);
        return {};
      }
    }
  }
  return is_users_choice_ ? bad_usage("{}", failed.message()) : failed;
}

std::optional<ParallelEncoders::Plan> PictureEncoder::plan_several(
    const Destination& destination) const {
  const Size size{context_->width, context_->height};
  if (context_->codec_id == AV_CODEC_ID_FFV1 && context_->gop_size == 1)
    return ParallelEncoders::Plan{destination.is_live ? 1 : count_ffv1_encoders(size), 1, proves_};
  // A user's rate would not hold across the runs, and a recording would lose those that wait.
  const bool has_usual_options =
      std::ranges::all_of(options_, [](const auto& option) { return option.first == "crf"; });
  const bool may_split = name() == "libx264" && has_usual_options && !destination.records();
  constexpr int kX264Gop = 250;
  const int encoders = may_split ? count_x264_encoders(size) : 1;
  return encoders > 1 ? std::optional(ParallelEncoders::Plan{encoders, kX264Gop}) : std::nullopt;
}

bool PictureEncoder::codes_fields() const {
  return (context_->flags & AV_CODEC_FLAG_INTERLACED_DCT) != 0;
}

// An encoder that reorders gives its first packets the numbers of frames before the first.
int64_t PictureEncoder::time_of(int64_t number) const {
  const int64_t known = std::clamp<int64_t>(number - first_number_, 0, std::ssize(times_) - 1);
  return times_[known] + (number - first_number_ - known) * frame_duration_;
}

Result<std::vector<AvPacket>> PictureEncoder::encode(AVFrame* frame) {
  if (frame != nullptr) {
    times_.push_back(frame->pts);
    frame->pts = first_number_ + std::ssize(times_) - 1;
    frame->quality = context_->global_quality;
    frame->sample_aspect_ratio = context_->sample_aspect_ratio;
    frame->color_range = context_->color_range;
    frame->colorspace = context_->colorspace;
    frame->color_primaries = context_->color_primaries;
    frame->color_trc = context_->color_trc;
    set_scan(*frame, scan_);
  }
  std::vector<AvPacket> packets =
      WB_TRY(several_ ? several_->encode(frame) : encode_with(*context_, frame));
  for (const AvPacket& packet : packets) {
    const int64_t decoded_at = packet->dts != AV_NOPTS_VALUE ? packet->dts : packet->pts;
    packet->pts = time_of(packet->pts);
    packet->dts = time_of(decoded_at);
    for (; first_number_ < decoded_at && times_.size() > 1; ++first_number_) times_.pop_front();
  }
  return packets;
}

}  // namespace wavebrook::media
