#include "codec/media/input/input.h"

#include <algorithm>
#include <numeric>

#include "codec/media/ffmpeg.h"
#include "codec/media/input/packet_spool.h"
#include "codec/media/side_data.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook::media {
namespace {

// Waiting for a pipe to fill the packet would hold a frame back.
int read_what_is_there(AVIOContext& pipe, AVPacket& packet) {
  if (const int error = av_new_packet(&packet, pipe.buffer_size); error < 0) return error;
  const int count = avio_read_partial(&pipe, packet.data, packet.size);
  av_shrink_packet(&packet, std::max(count, 0));
  return count;
}

}  // namespace

bool Input::holds_ffv1() const {
  return video_ != nullptr && video_->codecpar->codec_id == AV_CODEC_ID_FFV1;
}

bool Input::holds_dirac() const {
  return video_ != nullptr && video_->codecpar->codec_id == AV_CODEC_ID_DIRAC;
}

bool Input::is_image_sequence() const {
  return images_ ? images_->size() > 1 : is_format("image2") && video_->duration > 1;
}

bool Input::is_format(std::string_view name) const {
  return std::string_view(container_->iformat->name).starts_with(name);
}

bool Input::has_sound() const {
  return std::ranges::any_of(tracks_, [](const AVStream* track) {
    return track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
  });
}

void Input::report_losses(Notify on_loss) {
  on_loss_ = std::move(on_loss);
  for (const std::string& line : std::exchange(reached_.losses, {})) on_loss_(line);
}

bool Input::is_uncompressed() const {
  return video_->codecpar->codec_id == AV_CODEC_ID_RAWVIDEO ||
         video_->codecpar->codec_id == AV_CODEC_ID_V210;
}

bool Input::holds_linear_light() const { return video_->codecpar->codec_id == AV_CODEC_ID_EXR; }

bool Input::has_timestamps() const {
  return (container_->iformat->flags & AVFMT_NOTIMESTAMPS) == 0;
}

std::optional<std::string> Input::tag(const char* key) const {
  const AVDictionaryEntry* entry = av_dict_get(container_->metadata, key, nullptr, 0);
  return entry != nullptr ? std::optional<std::string>(entry->value) : std::nullopt;
}

// Some demuxers land only near the time, and on any packet.
bool Input::seek(const SeekPoint& point) {
  has_ended_ = false;
  prefetched_.reset();
  ahead_.clear();
  if (is_bare_) return avio_seek(container_->pb, point.position, SEEK_SET) >= 0;
  if (images_) {
    images_->seek(point.position);
  } else if (av_seek_frame(container_, video_->index, point.position, AVSEEK_FLAG_BACKWARD) < 0) {
    return false;
  }
  if (matroska_) matroska_->skip_to(avio_tell(container_->pb));
  other_bytes_ahead_ = 0;
  reached_ = {};
  discontinuities_ = {};
  next_video_.reset();
  AvPacket packet = read_video();
  while (packet && packet->pts != point.pts && packet->dts <= point.pts) packet = read_video();
  if (packet && packet->pts == point.pts) next_video_ = std::move(packet);
  return next_video_ != nullptr;
}

AvPacket Input::read_video() {
  AvPacket packet = read_ahead();
  catch_up();
  return packet;
}

void Input::prefetch() {
  if (is_file_ && !prefetched_) prefetched_ = read_ahead();
}

AvPacket Input::read_ahead() {
  if (prefetched_) return std::exchange(prefetched_, std::nullopt).value();
  const timeline::Span span(Activity::kReading);
  Passage& passage = ahead_.emplace_back();
  Result<AvPacket> packet = read_next(passage);
  passage.status = packet.status();
  if (matroska_ && packet.ok())
    passage.status =
        matroska_->check_crcs(has_ended_ ? INT64_MAX : end_position_,
                              [&](const std::string& line) { passage.wrong_crcs.push_back(line); });
  has_ended_ |= !passage.status.ok();
  passage.progress = share_read();
  passage.has_jumped = discontinuities_.has_jumped();
  return packet.ok() ? std::move(packet).value() : nullptr;
}

Result<AvPacket> Input::read_next(Passage& passage) {
  if (next_video_) return std::move(next_video_);
  if (has_ended_) return nullptr;
  if (!images_) return is_bare_ ? read_bare() : demux_video(passage);
  AvPacket image = WB_TRY(images_->read());
  if (image) note_extent(*image);
  return image;
}

void Input::catch_up() {
  Passage passage = std::move(ahead_.front());
  ahead_.pop_front();
  other_bytes_ahead_ -= passage.other_bytes;
  std::ranges::move(passage.other_packets, std::back_inserter(reached_.other_packets));
  reached_.progress = passage.progress;
  reached_.has_jumped = passage.has_jumped;
  if (reached_.status.ok()) reached_.status = passage.status;
  std::ranges::move(passage.wrong_crcs, std::back_inserter(reached_.wrong_crcs));
  for (const std::string& line : passage.damage) on_damage_(line);
  for (const std::string& line : passage.losses) on_loss_(line);
}

void Input::report_wrong_crcs() {
  for (const std::string& line : std::exchange(reached_.wrong_crcs, {})) on_damage_(line);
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
  if (is_bare_samples()) return true;
  if (!is_format("avi") && !is_format("mov")) return false;
  const auto entry = [&](int i) { return avformat_index_get_entry(video_, i); };
  int after = 0;
  for (int end = avformat_index_get_entries_count(video_); after < end;) {
    const int middle = std::midpoint(after, end);
    entry(middle)->pos <= position ? after = middle + 1 : end = middle;
  }
  return after > 0 && position < entry(after - 1)->pos + entry(after - 1)->size;
}

void Input::look_ahead() {
  if (container_->nb_streams > 1 && !next_video_ && !link_) next_video_ = read_video();
}

Result<AvPacket> Input::read_bare() {
  constexpr int kChunkBytes = 1 << 20;  // About a frame, so that handing it to a thread pays.
  AvPacket packet = make_packet();
  const int result = is_file_ ? av_get_packet(container_->pb, packet.get(), kChunkBytes)
                              : read_what_is_there(*container_->pb, *packet);
  if (result > 0) return packet;
  WB_TRY(check_end(result));
  return nullptr;
}

Result<AvPacket> Input::demux_video(Passage& passage) {
  while (AvPacket packet = WB_TRY(link_ ? receive(passage) : demux(passage))) {
    const AVStream& stream = *container_->streams[packet->stream_index];
    if (!programme_.value().holds(stream)) continue;
    if ((container_->iformat->flags & AVFMT_TS_DISCONT) != 0)
      discontinuities_.correct(*packet, stream);
    note_extent(*packet);
    if (&stream == video_) {
      inspect_video(*packet, passage);
      return packet;
    }
    WB_TRY(keep_other(std::move(packet), passage));
  }
  return nullptr;
}

void Input::inspect_video(const AVPacket& packet, Passage& passage) const {
  for (std::string& line : unkept_side_data(packet)) passage.losses.push_back(std::move(line));
  if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && !holds_dirac())
    passage.damage.emplace_back("a packet of the video is damaged or cut off");
}

// Of any track. Null at the end.
Result<AvPacket> Input::demux(Passage& passage) {
  const auto note_damage = [&] {
    if (passage.damage.empty())
      passage.damage.emplace_back("the container is damaged, and some of it is skipped");
  };
  AvPacket packet = make_packet();
  take_complaint();
  int result = av_read_frame(container_, packet.get());
  // A demuxer that has lost its way searches on only if it is asked again.
  for (int64_t stuck_at = -1;
       result == AVERROR(EAGAIN) && container_->pb != nullptr &&
       std::exchange(stuck_at, avio_tell(container_->pb)) != avio_tell(container_->pb);) {
    note_damage();
    result = av_read_frame(container_, packet.get());
  }
  // Matroska's skips damage, and only logs it.
  const bool has_skipped = is_format("matroska") && !take_complaint().empty();
  if (result >= 0) {
    if (has_skipped) note_damage();
    return packet;
  }
  has_ended_ = true;
  WB_TRY(check_end(result));
  if (std::string early = early_end(result); !early.empty())
    passage.damage.push_back(std::move(early));
  if (has_skipped) note_damage();
  return nullptr;
}

Status Input::keep_other(AvPacket packet, Passage& passage) {
  constexpr int64_t kMaxBytesHeld = 8 << 20;
  const AVStream& stream = *container_->streams[packet->stream_index];
  const AVMediaType type = stream.codecpar->codec_type;
  const auto note = [](std::vector<std::string>& lines, const std::string& line) {
    if (std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  if (std::ranges::count(tracks_, &stream) == 0) {
    if (other_tracks_ == OtherTracks::kCopiedOrRestart && is_file_ && may_hide_tracks() &&
        (type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE))
      return {Status::Code::kLateTrack, "a track starts late"};
    note(passage.losses, fmt::format("{} starts too late to be kept", track_name(stream)));
    return {};
  }
  if (other_tracks_ == OtherTracks::kDropped) return {};
  if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0)
    note(passage.damage, fmt::format("{} is damaged", track_name(stream)));

  std::vector<AvPacket>& packets = passage.other_packets;
  if (passage.other_bytes < kMaxBytesHeld) {
    constexpr int kBookkeeping = 256;
    passage.other_bytes += packet->size + kBookkeeping;
    other_bytes_ahead_ += packet->size + kBookkeeping;
    packets.push_back(std::move(packet));
    return {};
  }
  if (PacketSpool::of(*packets.back()) == nullptr)
    packets.push_back(WB_TRY(PacketSpool::create(*packet)));
  return PacketSpool::of(*packets.back())->add(*packet);
}

std::vector<AvPacket> Input::take_other_packets(double seconds) {
  // A track whose clock has run away must not pile up.
  constexpr size_t kMaxHeld = 4096;
  std::vector<AvPacket>& packets = reached_.other_packets;
  const bool is_crowded = packets.size() > kMaxHeld;
  std::vector<AvPacket> taken;
  for (AvPacket& packet : packets) {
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
  if (packet.stream_index == video_->index) {
    ++video_packets_;
    if (packet.pts != AV_NOPTS_VALUE && (packet.flags & AV_PKT_FLAG_DISCARD) == 0)
      video_end_ = std::max(video_end_, std::optional(av_sat_add64(packet.pts, packet.duration)));
  }
  if (packet.pos >= 0) end_position_ = std::max(end_position_, packet.pos + packet.size);
  if (const std::optional<int64_t> start = pts_of(packet)) {
    const double unit = av_q2d(container_->streams[packet.stream_index]->time_base);
    const double end = (static_cast<double>(*start) + static_cast<double>(packet.duration)) * unit;
    end_seconds_ = std::max(end_seconds_.value_or(end), end);
  }
}

// Demuxers give the same errors for a failure to read as for damage, or just end.
Status Input::check_end(int result) const {
  const int of_file = container_->pb != nullptr ? container_->pb->error : 0;
  if (of_file < 0 && of_file != AVERROR_EOF) return checked(of_file, "cannot read it").status();
  if (result == AVERROR(ENOMEM)) return checked(result, "cannot read it").status();
  if (size_ > 0 && avio_size(container_->pb) < size_)
    return failure("it has shrunk while it was read");
  return {};
}

bool Input::is_cut_off() const {
  if (!is_format("mov")) return is_cut_off_ == true;
  return std::ranges::any_of(
      std::span(container_->streams, container_->nb_streams), [&](AVStream* stream) {
        const AVIndexEntry* last =
            avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
        return last != nullptr && last->pos + last->size > avio_size(container_->pb);
      });
}

// Most demuxers end a file that is cut off as they end any other.
std::string Input::early_end(int result) const {
  if (result != AVERROR_EOF) return checked(result, "the input ends early").status().message();
  const int64_t beyond = end_position_ > 0 ? avio_tell(container_->pb) - end_position_ : 0;
  if ((is_format("yuv4mpegpipe") && beyond > 0) || (is_format("dv") && beyond < 0))
    return "the input ends early, within a frame";
  if (is_format("avi") && lacks_avi_frames())
    return fmt::format("the input ends early, after {} of {} frames", video_packets_,
                       video_->nb_frames);
  // Only these state a duration that can be trusted.
  if ((!is_format("matroska") && !is_format("mov") && !is_format("mxf")) || is_cut_off_ == false)
    return {};
  const double stated = static_cast<double>(container_->duration) / AV_TIME_BASE;
  const double frame = 1 / positive(video_->avg_frame_rate).value_or(Rational{25, 1}).value();
  if (end_seconds_ && *end_seconds_ + 0.75 * frame < stated && avio_feof(container_->pb) != 0)
    return fmt::format("the input ends early, at {:.2f} s of {:.2f}", *end_seconds_, stated);
  return is_cut_off() ? "the input ends early, near its last frame" : "";
}

// Its last frames may be empty, and one that was written to a pipe states a made-up count. FFmpeg
// shortens the duration if the file is shorter than its first RIFF chunk says.
bool Input::lacks_avi_frames() const {
  constexpr int64_t kMadeUp = 1 << 30;
  const double missing =
      static_cast<double>(video_->nb_frames) * time_base().value() - end_seconds_.value_or(0);
  return video_->nb_frames < kMadeUp &&
         missing > (video_->duration < video_->nb_frames ? 0.01 : 10);
}

Rational Input::time_base() const {
  return positive(video_->time_base).value_or(Rational{1, 90000});
}

int64_t Input::clock_start() const {
  if (!is_format("mpeg") || (container_->iformat->flags & AVFMT_TS_DISCONT) == 0) return 0;
  const auto start_of = [](const AVStream* stream) {
    return stream->start_time != AV_NOPTS_VALUE
               ? av_rescale_q(stream->start_time, stream->time_base, {1, AV_TIME_BASE})
               : INT64_MAX;
  };
  int64_t start = start_of(video_);
  for (const AVStream* track : tracks_) {
    if (track->codecpar->codec_type == AVMEDIA_TYPE_AUDIO) start = std::min(start, start_of(track));
  }
  return start != INT64_MAX ? start : 0;
}

double Input::seconds_at(int64_t pts) const {
  const int64_t start = clock_start() != 0 ? clock_start() : container_->start_time;
  return static_cast<double>(pts) * time_base().value() -
         (start != AV_NOPTS_VALUE ? static_cast<double>(start) / AV_TIME_BASE : 0);
}

std::optional<double> Input::seconds_of(const AVPacket& packet) const {
  return has_timestamps() && packet.pts != AV_NOPTS_VALUE ? std::optional(seconds_at(packet.pts))
                                                          : std::nullopt;
}

std::optional<int64_t> Input::video_end() const {
  // FFmpeg 5 writes no frame's duration into Matroska, but a tag with the track's end.
  const AVDictionaryEntry* tag = av_dict_get(video_->metadata, "DURATION", nullptr, 0);
  int64_t end = 0;
  if (tag != nullptr && holds_dirac() && is_cut_off_ == false &&
      av_parse_time(&end, tag->value, 1) >= 0)
    return av_rescale_q(end, {1, AV_TIME_BASE}, video_->time_base);
  return has_timestamps() ? video_end_ : std::nullopt;
}

int64_t Input::packets_left() const {
  if (is_image_sequence()) return (images_ ? images_->size() : video_->duration) - video_packets_;
  const int64_t size = container_->pb != nullptr ? avio_size(container_->pb) : 0;
  if (size <= 0 || packet_bytes_ == 0) return video_packets_;
  return av_rescale(std::max<int64_t>(size - end_position_, 0), video_packets_, packet_bytes_) +
         std::ssize(ahead_);
}

std::optional<double> Input::share_read() const {
  if (images_ && video_end_)
    return static_cast<double>(*video_end_) / static_cast<double>(images_->size());
  const int64_t size = container_->pb != nullptr ? avio_size(container_->pb) : 0;
  if (size <= 0) return std::nullopt;
  // Probing has read further than the packets have got.
  return static_cast<double>(end_position_ > 0 ? end_position_ : avio_tell(container_->pb)) /
         static_cast<double>(size);
}

std::string track_name(const AVStream& stream) {
  const char* kind = av_get_media_type_string(stream.codecpar->codec_type);
  return fmt::format("track {} ({} {})", stream.index, avcodec_get_name(stream.codecpar->codec_id),
                     kind != nullptr ? kind : "data");
}

std::span<const uint8_t> bytes_of(const AVPacket& packet) {
  return {packet.data, static_cast<size_t>(packet.size)};
}

std::optional<int64_t> pts_of(const AVPacket& packet) {
  const int64_t pts = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  return pts != AV_NOPTS_VALUE ? std::optional(pts) : std::nullopt;
}

}  // namespace wavebrook::media
