// The first half of Input: which demuxer, which video, and which other tracks.
#include <filesystem>

#include "codec/media/ffmpeg.h"
#include "codec/media/input/input.h"

namespace wavebrook::media {
namespace {

constexpr std::string_view kBareFormat = "dirac";

// FFmpeg would draw such a file as a picture of its characters.
bool is_text(AVCodecID codec) {
  return codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT || codec == AV_CODEC_ID_XBIN ||
         codec == AV_CODEC_ID_IDF;
}

Status check_size(const AVCodecParameters& video) {
  return video.width > 0 && video.height > 0 ? check_picture_size(video.width, video.height)
                                             : Status();
}

bool is_v210(const InputHints& hints) { return hints.pixel_format == "v210"; }

// FFmpeg would read 2 kB to find the format, which in a pipe may be several frames.
const char* format_by_signature(InputFile& pipe) {
  const std::string_view start = pipe.peek(4);
  return start == "YUV4" ? "yuv4mpegpipe" : start == "BBCD" ? kBareFormat.data() : nullptr;
}

Result<AVDictionary*> options_for(const InputHints& hints) {
  AVRational rate;
  if (hints.rate && av_parse_video_rate(&rate, hints.rate->c_str()) < 0)
    return bad_usage("--rate takes frames a second, such as 25 or 30000/1001, not \"{}\"",
                     *hints.rate);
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

}  // namespace

Result<std::unique_ptr<Input>> Input::open(const std::string& path, Notify on_damage,
                                           const InputHints& hints) {
  capture_ffmpeg_log();
  auto input = std::make_unique<Input>(std::move(on_damage), hints.other_tracks);
  if (hints.link) {
    WB_TRY(input->open_link(hints.link));
    return input;
  }
  if (!hints.size) input->images_ = ImageSequence::find(path);
  WB_TRY(input->open_container(input->images_ ? input->images_->example() : path, hints));
  input->programme_.emplace(*input->container_, hints.programme);
  WB_TRY(input->inspect_streams());
  input->list_tracks();
  if (input->is_format("matroska")) input->inspect_matroska(path);
  return input;
}

Input::~Input() { link_ ? avformat_free_context(container_) : avformat_close_input(&container_); }

Status Input::open_container(const std::string& path, const InputHints& hints) {
  std::error_code ignored;
  const auto type = path == "-" ? std::filesystem::file_type::fifo
                                : std::filesystem::status(path, ignored).type();
  if (type == std::filesystem::file_type::directory) return failure("it is a folder, not a video");
  const bool is_file = type == std::filesystem::file_type::regular;
  if (is_file && !images_ && std::filesystem::file_size(path, ignored) == 0)
    return failure("the file is empty");

  if (!hints.size && av_match_ext(path.c_str(), "yuv") != 0)
    return bad_usage("bare samples need --size, and perhaps --rate and --input-pix-fmt");

  if (is_pipe(path) ||
      (is_file && (hints.size || av_match_ext(path.c_str(), "y4m,mov,avi") != 0))) {
    file_ = WB_TRY(InputFile::open(path));
    container_ = avformat_alloc_context();
    if (container_ == nullptr) return failure("out of memory");
    container_->pb = file_->io();
    container_->flags |= AVFMT_FLAG_CUSTOM_IO;
  }
  AVDictionary* options = WB_TRY(options_for(hints));
  if (is_file) av_dict_set(&options, "pattern_type", "none", 0);
  if (other_tracks_ == OtherTracks::kSearchedFor) av_dict_set(&options, "scan_all_pmts", "1", 0);
  const std::string url = url_of(path, 0);
  const char* format = images_          ? "image2"
                       : !hints.size    ? nullptr
                       : is_v210(hints) ? "v210"
                                        : "rawvideo";
  if (format == nullptr && is_pipe(path)) format = format_by_signature(*file_);
  int result =
      avformat_open_input(&container_, url.c_str(),
                          format != nullptr ? av_find_input_format(format) : nullptr, &options);
  const bool ignores_rate = av_dict_get(options, "framerate", nullptr, 0) != nullptr;
  av_dict_free(&options);
  if (result >= 0 && ignores_rate)
    return bad_usage("it has its own frame rate, so --rate does not apply");
  // FFmpeg knows a bare stream only by two good units at its very start, and a transport stream
  // only by ten packets.
  const char* named = av_match_ext(path.c_str(), "vc2,drc") != 0 ? kBareFormat.data()
                      : av_match_ext(path.c_str(), "ts") != 0    ? "mpegts"
                                                                 : nullptr;
  if (is_file && named != nullptr && format == nullptr &&
      (result < 0 ||
       (container_->probe_score <= AVPROBE_SCORE_EXTENSION + 1 && !is_format(named)))) {
    avformat_close_input(&container_);
    result = avformat_open_input(&container_, url.c_str(), av_find_input_format(named), nullptr);
  }
  const bool is_there = is_file || path == "-";
  WB_TRY(checked(result, is_there && result != AVERROR(EACCES)
                             ? "it is not a video, or is incomplete"
                             : "cannot open it"));
  is_bare_ = container_->iformat->name == kBareFormat;
  is_file_ = is_file && !images_;
  if (is_file_ && container_->pb != nullptr) size_ = avio_size(container_->pb);
  return {};
}

// The largest picture that is not a cover. Leaves video_ null if the container has shown none yet.
Status Input::choose_video() {
  const auto area = [](const AVStream* stream) {
    return int64_t{stream->codecpar->width} * stream->codecpar->height;
  };
  for (AVStream* stream : std::span(container_->streams, container_->nb_streams)) {
    if (stream->codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        (stream->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0 &&
        programme_.value().holds(*stream) && (video_ == nullptr || area(stream) > area(video_))) {
      video_ = stream;
      declared_.reset();
    }
  }
  if (video_ == nullptr) return {};
  if (is_text(video_->codecpar->codec_id)) return failure("it is text, not a video");
  if (!declared_) {
    declared_.reset(avcodec_parameters_alloc());
    WB_TRY(checked(avcodec_parameters_copy(declared_.get(), video_->codecpar), "cannot read it"));
  }
  return check_size(*video_->codecpar);
}

Status Input::inspect_streams() {
  WB_TRY(choose_video());
  if (is_bare_) return programme_.value().check();
  const int probed = probe();
  WB_TRY(programme_.value().check());
  WB_TRY(choose_video());
  if (video_ == nullptr) return failure("it has no video stream");
  // The first image need not be readable.
  return checked(images_ ? 0 : probed, "cannot read it").status();
}

int Input::probe() {
  // FFmpeg's parser of Dirac drops whatever follows the last picture, and its decoder is not
  // needed. So the track goes by the name of a codec that has neither.
  const bool hides_codec = holds_dirac();
  if (hides_codec) video_->codecpar->codec_id = AV_CODEC_ID_DAALA;
  // Their headers give the rate, so one frame is enough.
  if (is_bare_samples() && !is_file_) container_->fps_probe_size = 0;
  const bool searches = other_tracks_ == OtherTracks::kSearchedFor;
  const int64_t start = searches ? avio_tell(container_->pb) : 0;
  if (searches) {
    container_->probesize = container_->max_analyze_duration = INT64_MAX / 2;
    container_->flags |= AVFMT_FLAG_NOBUFFER;
  }
  const int result = avformat_find_stream_info(container_, nullptr);
  if (hides_codec) video_->codecpar->codec_id = AV_CODEC_ID_DIRAC;
  if (!searches || result < 0) return result;
  avformat_flush(container_);
  return static_cast<int>(std::min<int64_t>(avio_seek(container_->pb, start, SEEK_SET), 0));
}

void Input::list_tracks() {
  if (std::optional<std::string> choice = programme_.value().settle_on(*video_))
    reached_.losses.push_back(*choice);
  for (const AVStream* stream : std::span(container_->streams, container_->nb_streams)) {
    const AVCodecParameters& codec = *stream->codecpar;
    const bool is_unheard = may_hide_tracks() && codec.codec_type == AVMEDIA_TYPE_AUDIO &&
                            (codec.sample_rate == 0 || codec.ch_layout.nb_channels == 0);
    if (stream != video_ && programme_.value().holds(*stream) && !is_unheard)
      tracks_.push_back(stream);
  }
}

void Input::inspect_matroska(const std::string& path) {
  matroska_ = Matroska::open(path);
  if (!matroska_) return;
  if (matroska_->states_length()) is_cut_off_ = matroska_->is_cut_off();
  if (matroska_->is_cropped())
    reached_.losses.emplace_back("Matroska's cropping is left out, so the whole picture shows");
}

}  // namespace wavebrook::media
