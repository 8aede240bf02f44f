#include "codec/media/input/demuxer.h"

#include <filesystem>
#include <fstream>

#include "codec/media/input/track_repair.h"

namespace wavebrook::media {
namespace {

// FFmpeg would draw such a file as a picture of its characters.
bool is_text(AVCodecID codec) {
  return codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT || codec == AV_CODEC_ID_XBIN ||
         codec == AV_CODEC_ID_IDF;
}

bool is_v210(const InputHints& hints) { return hints.pixel_format == "v210"; }

Result<AVDictionary*> options_for(const InputHints& hints) {
  WB_TRY(hints.parsed_rate());
  if (hints.pixel_format && !is_v210(hints) &&
      av_get_pix_fmt(hints.pixel_format->c_str()) == AV_PIX_FMT_NONE)
    return bad_usage("FFmpeg knows no pixel format \"{}\"", *hints.pixel_format);
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file,pipe", 0);
  if (hints.size)
    av_dict_set(&options, "video_size",
                fmt::format("{}x{}", hints.size->width, hints.size->height).c_str(), 0);
  if (hints.pixel_format) av_dict_set(&options, "pixel_format", hints.pixel_format->c_str(), 0);
  if (hints.rate) av_dict_set(&options, "framerate", hints.rate->c_str(), 0);
  return options;
}

std::string start_of_file(const std::string& path) {
  std::string bytes(64 << 10, '\0');
  std::ifstream file(path, std::ios::binary);
  file.read(bytes.data(), std::ssize(bytes));
  bytes.resize(file.gcount());
  return bytes;
}

// Bare samples may look a little like anything, so a weak likeness needs a name to match.
Status check_is_bare(std::string start, const std::string& path) {
  const auto size = static_cast<int>(start.size());
  start.append(AVPROBE_PADDING_SIZE, '\0');
  const AVProbeData data{"", reinterpret_cast<uint8_t*>(start.data()), size};
  int score = 0;
  const AVInputFormat* format = av_probe_input_format3(&data, 1, &score);
  const AVOutputFormat* by_name = av_guess_format(nullptr, path.c_str(), nullptr);
  const bool is_named = by_name != nullptr && av_match_ext(path.c_str(), "yuv,rgb,raw,y,v210") == 0;
  if (format == nullptr || score < (is_named ? AVPROBE_SCORE_RETRY : AVPROBE_SCORE_MAX - 1))
    return {};
  return bad_usage(
      "--size describes bare samples, but this is {}; -f scale=WxH changes the size of a video",
      format->long_name != nullptr ? format->long_name : format->name);
}

// The video is the largest picture that is not a cover. A container may not have shown any yet.
Status choose_video(const AVFormatContext& context, const Programme& programme, AVStream*& video,
                    Owned<AVCodecParameters>& declared) {
  const auto area = [](const AVStream* stream) {
    return int64_t{stream->codecpar->width} * stream->codecpar->height;
  };
  for (AVStream* stream : std::span(context.streams, context.nb_streams)) {
    const bool is_video = stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
                          (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
    if (!is_video || !programme.holds(*stream)) continue;
    if (video != nullptr && area(stream) <= area(video)) continue;
    video = stream;
    declared = make_parameters();
    WB_TRY(checked(avcodec_parameters_copy(declared.get(), video->codecpar), "cannot read it"));
  }
  if (video == nullptr) return {};
  const AVCodecParameters& codec = *video->codecpar;
  if (is_text(codec.codec_id)) return failure("it is text, not a video");
  if (codec.width <= 0 || codec.height <= 0) return {};
  return check_picture_size(codec.width, codec.height);
}

// A broadcast's clock starts with its video or its sound, whichever comes first.
int64_t broadcast_start(const AVFormatContext& context, const InputInfo& info) {
  const auto start_of = [](const AVStream* stream) {
    if (stream->start_time == AV_NOPTS_VALUE) return INT64_MAX;
    return av_rescale_q(stream->start_time, stream->time_base, {1, AV_TIME_BASE});
  };
  int64_t start = start_of(info.video_stream);
  for (const OtherTrack& track : info.tracks) {
    if (track.codec->codec_type == AVMEDIA_TYPE_AUDIO)
      start = std::min(start, start_of(context.streams[track.index]));
  }
  return start != INT64_MAX ? start : 0;
}

}  // namespace

Result<std::optional<Rational>> InputHints::parsed_rate() const {
  if (!rate) return std::nullopt;
  AVRational parsed;
  if (av_parse_video_rate(&parsed, rate->c_str()) >= 0) return positive(parsed);
  return bad_usage("--rate takes frames a second, such as 25 or 30000/1001, not \"{}\"", *rate);
}

OtherTrack track_of(const AVStream& stream) {
  return {stream.index, stream.codecpar, positive(stream.time_base).value_or(Rational()),
          stream.disposition, stream.metadata};
}

Result<std::unique_ptr<Demuxer>> Demuxer::open(const std::string& path, const InputHints& hints,
                                               bool is_example) {
  std::error_code ignored;
  const auto type = path == "-" ? std::filesystem::file_type::fifo
                                : std::filesystem::status(path, ignored).type();
  if (type == std::filesystem::file_type::directory) return failure("it is a folder, not a video");
  const bool is_file = type == std::filesystem::file_type::regular;
  if (is_file && !is_example && std::filesystem::file_size(path, ignored) == 0)
    return failure("the file is empty");
  if (!hints.size && av_match_ext(path.c_str(), "yuv") != 0)
    return bad_usage("bare samples need --size, and perhaps --rate and --input-pix-fmt");

  auto demuxer = std::make_unique<Demuxer>();
  demuxer->is_file_ = is_file;
  demuxer->is_example_ = is_example;
  demuxer->is_cursory_ = hints.is_cursory;
  const bool may_be_uncompressed = hints.size || av_match_ext(path.c_str(), "y4m,mov,avi") != 0;
  if (is_pipe(path) || (is_file && (may_be_uncompressed || hints.skims))) {
    demuxer->file_ = WB_TRY(InputFile::open(path, hints.stop));
    demuxer->context_ = avformat_alloc_context();
    if (demuxer->context_ == nullptr) return failure("out of memory");
    demuxer->context_->pb = demuxer->file_->io();
    demuxer->context_->flags |= AVFMT_FLAG_CUSTOM_IO;
  }
  // A pipe must not wait for more than its first frame.
  if (hints.size && is_pipe(path))
    WB_TRY(check_is_bare(
        std::string(demuxer->file_->peek(std::min<int64_t>(hints.size->area(), 2048))), path));
  if (hints.size && is_file) WB_TRY(check_is_bare(start_of_file(path), path));
  WB_TRY(demuxer->open_context(path, hints));
  // Only Matroska has CRCs that need a pipe's bytes again.
  if (demuxer->file_ && !demuxer->is_format("matroska")) demuxer->file_->forget_before(INT64_MAX);
  if (is_file && demuxer->context_->pb != nullptr)
    demuxer->size_ = avio_size(demuxer->context_->pb);
  return demuxer;
}

Status Demuxer::open_context(const std::string& path, const InputHints& hints) {
  const char* format = nullptr;
  if (is_example_) {
    format = "image2";
  } else if (hints.size) {
    format = is_v210(hints) ? "v210" : "rawvideo";
  }
  AVDictionary* options = WB_TRY(options_for(hints));
  if (is_file_) av_dict_set(&options, "pattern_type", "none", 0);
  searches_tracks_ = hints.foresight.expected.late_track;
  if (searches_tracks_) av_dict_set(&options, "scan_all_pmts", "1", 0);
  // FFmpeg would read 2 kB to find the format, which in a pipe may be several frames.
  if (format == nullptr && is_pipe(path)) {
    if (file_->peek(4) == "YUV4") format = "yuv4mpegpipe";
    if (file_->peek(4) == "BBCD") format = kBareFormat;
  }
  const std::string url = url_of(path, 0);
  int result = avformat_open_input(
      &context_, url.c_str(), format != nullptr ? av_find_input_format(format) : nullptr, &options);
  const bool ignores_rate = av_dict_get(options, "framerate", nullptr, 0) != nullptr;
  av_dict_free(&options);
  if (result >= 0 && hints.rate && (ignores_rate || is_bare()))
    return bad_usage("it has its own frame rate, so --rate does not apply");

  // FFmpeg knows a bare stream only by two good units at its very start, and a transport stream
  // only by ten packets.
  const char* named = nullptr;
  if (av_match_ext(path.c_str(), "vc2,drc") != 0) named = kBareFormat;
  if (av_match_ext(path.c_str(), "ts") != 0) named = "mpegts";
  const bool is_sure = result >= 0 && context_->probe_score > AVPROBE_SCORE_EXTENSION + 1;
  const bool may_use_name = is_file_ && named != nullptr && format == nullptr && !is_sure;
  if (may_use_name && (result < 0 || !is_format(named))) {
    avformat_close_input(&context_);
    result = avformat_open_input(&context_, url.c_str(), av_find_input_format(named), nullptr);
  }
  const bool is_readable = (is_file_ || path == "-") && result != AVERROR(EACCES);
  Status status =
      checked(result, is_readable ? "it is not a video, or is incomplete" : "cannot open it")
          .status();
  // FFmpeg's own limit on a picture's size shows only in its words.
  const size_t words = status.message().find("Picture size ");
  Size size;
  // NOLINTNEXTLINE(cert-err34-c): FFmpeg has printed these numbers from the same type.
  if (words != std::string::npos &&
      std::sscanf(&status.message()[words], "Picture size %dx%d", &size.width, &size.height) == 2)
    WB_TRY(check_picture_size(size.width, size.height));
  return status;
}

Result<InputInfo> Demuxer::describe(Programme& programme) const {
  InputInfo info;
  AVStream* video = nullptr;
  WB_TRY(choose_video(*context_, programme, video, info.declared));
  info.is_cursory = is_cursory_ && is_format("mov") && video != nullptr &&
                    av_match_name(avcodec_get_name(video->codecpar->codec_id), "h264,hevc") != 0;
  const int probed = probe(video, info.is_cursory);
  WB_TRY(programme.check());
  WB_TRY(choose_video(*context_, programme, video, info.declared));
  if (video == nullptr) return failure("it has no video stream");
  // The first image of a sequence need not be readable.
  WB_TRY(checked(is_example_ ? 0 : probed, "cannot read it"));

  if (const std::optional<std::string> choice = programme.settle_on(*video))
    info.losses.push_back(*choice);
  for (AVStream* stream : std::span(context_->streams, context_->nb_streams)) {
    const AVCodecParameters& codec = *stream->codecpar;
    if (is_format("avi")) mend_avi_clock(*stream);
    if (is_format("mov") && is_file_) mend_caption_index(context_->url, *stream);
    const bool is_unheard = may_hide_tracks() && codec.codec_type == AVMEDIA_TYPE_AUDIO &&
                            (codec.sample_rate == 0 || codec.ch_layout.nb_channels == 0);
    if (stream != video && programme.holds(*stream) && !is_unheard)
      info.tracks.push_back(track_of(*stream));
  }
  // WebM keeps alpha beside the packets, where FFmpeg's own decoders do not look for it.
  const AVDictionaryEntry* alpha_mode = av_dict_get(video->metadata, "alpha_mode", nullptr, 0);
  const bool is_vpx = av_match_name(avcodec_get_name(video->codecpar->codec_id), "vp8,vp9") != 0;
  if (is_vpx && alpha_mode != nullptr && alpha_mode->value == std::string_view("1") &&
      video->codecpar->format == AV_PIX_FMT_YUV420P)
    video->codecpar->format = AV_PIX_FMT_YUVA420P;
  info.container = context_;
  info.video_stream = video;
  info.video = video->codecpar;
  info.frame_rate = positive(av_guess_frame_rate(context_, video, nullptr));
  info.pixel_aspect = positive(video->sample_aspect_ratio);
  info.side_data = side_data_of(*video);
  // Y4M says centre for video whose siting nobody knew.
  info.states_centre_siting = !is_format("yuv4mpegpipe");
  info.has_timestamps = (context_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0;
  info.time_base = positive(video->time_base).value_or(Rational{1, 90000});
  if (is_format("mpeg") && (context_->iformat->flags & AVFMT_TS_DISCONT) != 0)
    info.clock_start = broadcast_start(*context_, info);
  const int64_t start = info.clock_start != 0 ? info.clock_start : context_->start_time;
  if (start != AV_NOPTS_VALUE) info.start_seconds = static_cast<double>(start) / AV_TIME_BASE;
  info.is_file = is_file_ && !is_example_;
  info.is_image_sequence = is_format("image2") && video->duration > 1;
  return info;
}

int Demuxer::probe(AVStream* video, bool is_cursory) const {
  // FFmpeg's parser of Dirac drops whatever follows the last picture, and its decoder is not
  // needed. So the track goes by the name of a codec that has neither.
  const AVCodecID codec = video != nullptr ? video->codecpar->codec_id : AV_CODEC_ID_NONE;
  const bool hides_codec = video != nullptr && (codec == AV_CODEC_ID_DIRAC || is_cursory);
  if (hides_codec) video->codecpar->codec_id = AV_CODEC_ID_DAALA;
  // The headers of bare samples give the rate, so one frame is enough.
  if (is_bare_samples() && !is_file_) context_->fps_probe_size = 0;
  const int64_t start = searches_tracks_ ? avio_tell(context_->pb) : 0;
  if (searches_tracks_) {
    context_->probesize = context_->max_analyze_duration = INT64_MAX / 2;
    context_->flags |= AVFMT_FLAG_NOBUFFER;
  }
  const int result = avformat_find_stream_info(context_, nullptr);
  if (hides_codec) video->codecpar->codec_id = codec;
  if (!searches_tracks_ || result < 0) return result;
  avformat_flush(context_);
  return static_cast<int>(std::min<int64_t>(avio_seek(context_->pb, start, SEEK_SET), 0));
}

// Demuxers give the same errors for a failure to read as for damage, or just end.
Status Demuxer::check_end(int result) const {
  const int of_file = context_->pb != nullptr ? context_->pb->error : 0;
  if (of_file < 0 && of_file != AVERROR_EOF) return checked(of_file, "cannot read it").status();
  if (result == AVERROR(ENOMEM)) return checked(result, "cannot read it").status();
  if (size_ > 0 && avio_size(context_->pb) < size_)
    return failure("it has shrunk while it was read");
  return {};
}

}  // namespace wavebrook::media
