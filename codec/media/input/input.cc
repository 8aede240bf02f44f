#include "codec/media/input/input.h"

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "codec/media/ffmpeg.h"
#include "kernels/runtime/timeline.h"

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

bool is_v210(const RawFormat& raw) { return raw.pixel_format == "v210"; }

Result<AVDictionary*> options_for(const RawFormat& raw) {
  AVRational rate;
  if (raw.rate && av_parse_video_rate(&rate, raw.rate->c_str()) < 0)
    return bad_usage("--rate takes frames a second, such as 25 or 30000/1001, not \"{}\"",
                     *raw.rate);
  if (raw.pixel_format && !is_v210(raw) &&
      av_get_pix_fmt(raw.pixel_format->c_str()) == AV_PIX_FMT_NONE)
    return bad_usage("FFmpeg knows no pixel format \"{}\"", *raw.pixel_format);
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file,pipe", 0);
  if (raw.size)
    av_dict_set(&options, "video_size",
                fmt::format("{}x{}", raw.size->width, raw.size->height).c_str(), 0);
  if (raw.pixel_format) av_dict_set(&options, "pixel_format", raw.pixel_format->c_str(), 0);
  if (raw.rate) av_dict_set(&options, "framerate", raw.rate->c_str(), 0);
  return options;
}

}  // namespace

Result<std::unique_ptr<Input>> Input::open(const std::string& path, Notify on_damage,
                                           const RawFormat& raw) {
  capture_ffmpeg_log();
  auto input = std::make_unique<Input>(std::move(on_damage));
  WB_TRY(input->open_container(path, raw));
  WB_TRY(input->inspect_streams());
  return input;
}

Input::~Input() { avformat_close_input(&container_); }

Status Input::open_container(const std::string& path, const RawFormat& raw) {
  std::error_code ignored;
  const auto type = path == "-" ? std::filesystem::file_type::fifo
                                : std::filesystem::status(path, ignored).type();
  if (type == std::filesystem::file_type::directory) return failure("it is a folder, not a video");
  const bool is_file = type == std::filesystem::file_type::regular;
  if (is_file && std::filesystem::file_size(path, ignored) == 0)
    return failure("the file is empty");

  if (!raw.size && av_match_ext(path.c_str(), "yuv") != 0)
    return bad_usage("bare samples need --size, and perhaps --rate and --input-pix-fmt");

  if (is_pipe(path) || (is_file && (raw.size || av_match_ext(path.c_str(), "y4m,mov,avi") != 0))) {
    file_ = WB_TRY(InputFile::open(path));
    container_ = avformat_alloc_context();
    if (container_ == nullptr) return failure("out of memory");
    container_->pb = file_->io();
    container_->flags |= AVFMT_FLAG_CUSTOM_IO;
  }
  AVDictionary* options = WB_TRY(options_for(raw));
  if (is_file) av_dict_set(&options, "pattern_type", "none", 0);
  const std::string url = url_of(path, 0);
  int result = avformat_open_input(
      &container_, url.c_str(),
      raw.size ? av_find_input_format(is_v210(raw) ? "v210" : "rawvideo") : nullptr, &options);
  const bool ignores_rate = av_dict_get(options, "framerate", nullptr, 0) != nullptr;
  av_dict_free(&options);
  if (result >= 0 && ignores_rate)
    return bad_usage("it has its own frame rate, so --rate does not apply");
  // FFmpeg knows a bare stream only by two good units at its very start.
  const bool is_named_bare = av_match_ext(path.c_str(), "vc2,drc") != 0;
  if (is_file && is_named_bare &&
      (result < 0 || container_->probe_score <= AVPROBE_SCORE_EXTENSION + 1)) {
    avformat_close_input(&container_);
    result = avformat_open_input(&container_, url.c_str(), av_find_input_format(kBareFormat.data()),
                                 nullptr);
  }
  const bool is_there = is_file || path == "-";
  WB_TRY(checked(result, is_there && result != AVERROR(EACCES)
                             ? "it is not a video, or is incomplete"
                             : "cannot open it"));
  is_bare_ = container_->iformat->name == kBareFormat;
  is_file_ = is_file;
  if (std::string_view(container_->iformat->name) == "image2" && container_->pb == nullptr)
    InputFile::serve(*container_);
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
        (video_ == nullptr || area(stream) > area(video_))) {
      video_ = stream;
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
  if (is_bare_) return {};
  // FFmpeg's parser drops whatever follows the last picture. Sound cannot do without its own.
  if (holds_dirac() && container_->nb_streams == 1) container_->flags |= AVFMT_FLAG_NOPARSE;
  // Probing decodes a few frames. With no room for a picture, FFmpeg's Dirac decoder does not try.
  std::vector<AVDictionary*> options(container_->nb_streams);
  if (holds_dirac()) av_dict_set(&options[video_->index], "max_pixels", "1", 0);
  const int probed = avformat_find_stream_info(container_, options.data());
  for (AVDictionary*& unused : options) av_dict_free(&unused);
  WB_TRY(choose_video());
  if (video_ == nullptr) return failure("it has no video stream");
  return checked(probed, "cannot read it").status();
}

bool Input::holds_dirac() const {
  return video_ != nullptr && video_->codecpar->codec_id == AV_CODEC_ID_DIRAC;
}

bool Input::is_image_sequence() const {
  return std::string_view(container_->iformat->name) == "image2" && video_->duration > 1;
}

bool Input::is_uncompressed() const {
  return video_->codecpar->codec_id == AV_CODEC_ID_RAWVIDEO ||
         video_->codecpar->codec_id == AV_CODEC_ID_V210;
}

bool Input::has_timestamps() const {
  return (container_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0;
}

std::optional<std::string> Input::tag(const char* key) const {
  const AVDictionaryEntry* entry = av_dict_get(container_->metadata, key, nullptr, 0);
  return entry != nullptr ? std::optional<std::string>(entry->value) : std::nullopt;
}

// Some demuxers land only near the time, and on any packet.
bool Input::seek(const SeekPoint& point) {
  if (is_bare_) return avio_seek(container_->pb, point.position, SEEK_SET) >= 0;
  if (av_seek_frame(container_, video_->index, point.position, AVSEEK_FLAG_BACKWARD) < 0)
    return false;
  ahead_.clear();
  other_bytes_ahead_ = 0;
  reached_ = {};
  discontinuities_ = {};
  has_ended_ = false;
  next_video_.reset();
  for (Packet packet = read_video(); packet; packet = read_video()) {
    if (packet->pts == point.pts) next_video_ = std::move(packet);
    if (next_video_ || packet->dts > point.pts) break;
  }
  return next_video_ != nullptr;
}

Packet Input::read_video() {
  Packet packet = read_ahead();
  catch_up();
  return packet;
}

Packet Input::read_ahead() {
  const timeline::Span span(Activity::kReading);
  Passage& passage = ahead_.emplace_back();
  Packet packet = next_video_ ? std::move(next_video_)
                  : is_bare_  ? read_bare(passage)
                              : demux_video(passage);
  passage.progress = share_read();
  passage.has_jumped = discontinuities_.has_jumped();
  return packet;
}

void Input::catch_up() {
  Passage passage = std::move(ahead_.front());
  ahead_.pop_front();
  for (const Packet& packet : passage.other_packets) other_bytes_ahead_ -= packet->size;
  std::ranges::move(passage.other_packets, std::back_inserter(reached_.other_packets));
  reached_.progress = passage.progress;
  reached_.has_jumped = passage.has_jumped;
  if (!passage.damage.empty()) on_damage_(passage.damage);
}

Input::Skimmed Input::skim_video() {
  if (!file_) return {read_video()};
  bool has_skipped = false;
  file_->skips = [&](int64_t position) {
    const bool skips = is_video_at(position);
    has_skipped |= skips;
    return skips;
  };
  Skimmed skimmed{read_video()};
  file_->skips = nullptr;
  if (has_skipped && skimmed.packet)
    skimmed.unread = {file_, skimmed.packet->pos, skimmed.packet->size};
  return skimmed;
}

// These demuxers read each packet straight into its place.
bool Input::is_video_at(int64_t position) const {
  const std::string_view format = container_->iformat->name;
  if (format == "yuv4mpegpipe" || format == "rawvideo" || format == "v210") return true;
  if (format != "avi" && !format.starts_with("mov")) return false;
  const auto entry = [&](int i) { return avformat_index_get_entry(video_, i); };
  const auto all = std::views::iota(0, avformat_index_get_entries_count(video_));
  const int after =
      *std::ranges::partition_point(all, [&](int i) { return entry(i)->pos <= position; });
  return after > 0 && position < entry(after - 1)->pos + entry(after - 1)->size;
}

void Input::look_ahead() {
  if (container_->nb_streams > 1 && !next_video_) next_video_ = read_video();
}

Packet Input::read_bare(Passage& passage) {
  constexpr int kChunkBytes = 256 << 10;
  Packet packet = make_packet();
  const int result = av_get_packet(container_->pb, packet.get(), kChunkBytes);
  if (result > 0) return packet;
  if (result != AVERROR_EOF && result != 0)
    passage.damage = checked(result, "reading stopped").status().message();
  return nullptr;
}

Packet Input::demux_video(Passage& passage) {
  while (!has_ended_) {
    Packet packet = make_packet();
    const int result = av_read_frame(container_, packet.get());
    has_ended_ = result < 0;
    if (has_ended_) {
      passage.damage = early_end(result);
      break;
    }
    if ((container_->iformat->flags & AVFMT_TS_DISCONT) != 0)
      discontinuities_.correct(*packet, *container_->streams[packet->stream_index]);
    note_extent(*packet);
    if (packet->stream_index == video_->index) return packet;
    other_bytes_ahead_ += packet->size;
    passage.other_packets.push_back(std::move(packet));
  }
  return nullptr;
}

std::vector<Packet> Input::take_other_packets(double seconds) {
  // A track whose clock has run away must not pile up.
  constexpr size_t kMostHeld = 4096;
  std::vector<Packet>& packets = reached_.other_packets;
  const bool is_crowded = packets.size() > kMostHeld;
  std::vector<Packet> taken;
  for (Packet& packet : packets) {
    const double unit = av_q2d(container_->streams[packet->stream_index]->time_base);
    if (is_crowded || static_cast<double>(pts_of(*packet).value_or(0)) * unit < seconds) {
      taken.push_back(std::move(packet));
    }
  }
  std::erase(packets, nullptr);
  return taken;
}

void Input::note_extent(const AVPacket& packet) {
  packet_bytes_ += packet.size;
  if (packet.stream_index == video_->index) ++video_packets_;
  if (packet.pos >= 0) end_position_ = std::max(end_position_, packet.pos + packet.size);
  if (const std::optional<int64_t> start = pts_of(packet)) {
    const double unit = av_q2d(container_->streams[packet.stream_index]->time_base);
    const double end = (static_cast<double>(*start) + static_cast<double>(packet.duration)) * unit;
    end_seconds_ = std::max(end_seconds_.value_or(end), end);
  }
}

// Most demuxers end a file that is cut off as they end any other.
std::string Input::early_end(int result) const {
  if (result != AVERROR_EOF) return checked(result, "the input ends early").status().message();
  const std::string_view format = container_->iformat->name;
  if (format == "yuv4mpegpipe" && end_position_ > 0 && avio_tell(container_->pb) > end_position_) {
    return "the input ends early, within a frame";
  }
  // Only these state a duration that can be trusted.
  if (!format.starts_with("matroska") && !format.starts_with("mov")) return {};
  const double stated = static_cast<double>(container_->duration) / AV_TIME_BASE;
  const double frame = 1 / positive(video_->avg_frame_rate).value_or(Rational{25, 1}).value();
  if (end_seconds_ && *end_seconds_ + 0.75 * frame < stated && avio_feof(container_->pb) != 0) {
    return fmt::format("the input ends early, at {:.2f} s of {:.2f}", *end_seconds_, stated);
  }
  return {};
}

Rational Input::time_base() const {
  return positive(video_->time_base).value_or(Rational{1, 90000});
}

int64_t Input::packets_left() const {
  if (is_image_sequence()) return video_->duration - video_packets_;
  const int64_t size = container_->pb != nullptr ? avio_size(container_->pb) : 0;
  if (size <= 0 || packet_bytes_ == 0) return video_packets_;
  return av_rescale(std::max<int64_t>(size - end_position_, 0), video_packets_, packet_bytes_) +
         std::ssize(ahead_);
}

std::optional<double> Input::share_read() const {
  const int64_t size = container_->pb != nullptr ? avio_size(container_->pb) : 0;
  if (size <= 0) return std::nullopt;
  // Probing has read further than the packets have got.
  return static_cast<double>(end_position_ > 0 ? end_position_ : avio_tell(container_->pb)) /
         static_cast<double>(size);
}

std::span<const uint8_t> bytes_of(const AVPacket& packet) {
  return {packet.data, static_cast<size_t>(packet.size)};
}

std::optional<int64_t> pts_of(const AVPacket& packet) {
  const int64_t pts = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  return pts != AV_NOPTS_VALUE ? std::optional(pts) : std::nullopt;
}

}  // namespace wavebrook::media
