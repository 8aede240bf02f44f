// Gives the packets of any file or pipe that FFmpeg can demux.
#include <algorithm>

#include "codec/media/ffv1_slices.h"
#include "codec/media/input/discontinuities.h"
#include "codec/media/input/dv.h"
#include "codec/media/input/early_end.h"
#include "codec/media/input/matroska.h"
#include "codec/media/input/packet_spool.h"
#include "codec/media/input/stated_length.h"
#include "codec/syntax/checksum_checker.h"

namespace wavebrook::media {
namespace {

constexpr const char* kSkippedDamage = "the container is damaged, and some of it is skipped";

class Container final : public DemuxedSource {
 public:
  Container(std::unique_ptr<Demuxer> demuxer, const InputHints& hints)
      : DemuxedSource(std::move(demuxer)), hints_(hints), programme_(context_, hints.programme) {}

  Status open(const std::string& path) {
    info_ = WB_TRY(demuxer_->describe(programme_));
    video_ = context_.streams[info_.video_stream->index];
    info_.foresight = hints_.foresight;
    checks_slices_ = hints_.checks_crcs && info_.holds_ffv1();
    if (info_.holds(AV_CODEC_ID_DVVIDEO)) watch_dv_sound();
    length_ = StatedLength::of(*demuxer_, path);
    if (demuxer_->is_format("matroska")) open_matroska(path);
    if (demuxer_->file() && !matroska_) demuxer_->file()->forget_before(INT64_MAX);
    if (hints_.skims && demuxer_->file()) skim_all();
    info_.is_whole = length_.is_cut_off == false;
    info_.is_unfinished = info_.is_file && !length_.is_cut_off &&
                          (demuxer_->is_format("matroska") || demuxer_->is_format("mov"));
    return {};
  }

  Status read(VideoRead& read, bool may_skim) override {
    if ((may_skim || hints_.skims) && demuxer_->file()) {
      WB_TRY(skim_video(read));
    } else {
      WB_TRY(demux_video(read));
    }
    measure(read.state);
    if (!matroska_) return {};
    const auto on_damage = [&](const std::string& line) { read.wrong_crcs.push_back(line); };
    if (read.packet) {
      // A plain block has its track, its time and its flags before the packet.
      constexpr int kBlockHeaderBytes = 4;
      const KnownBytes known{read.packet->pos + kBlockHeaderBytes, bytes_of(*read.packet)};
      WB_TRY(matroska_->check_crcs(extent_.end_position, on_damage, known));
    } else {
      WB_TRY(matroska_->check_crcs(INT64_MAX, on_damage));
    }
    read.state.has_crcs = matroska_->has_crcs();
    return {};
  }

  bool seek(int64_t position) override { return seek_with(position, AVSEEK_FLAG_BACKWARD); }

  // The clock of a broadcast or a DVD may jump, so there only bytes tell how far along a place is.
  bool seek_near(double share) override {
    const bool has_steady_clock =
        (context_.iformat->flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS)) == 0;
    if (!has_steady_clock || context_.duration <= 0)
      return seek_with(std::llround(share * static_cast<double>(avio_size(context_.pb))),
                       AVSEEK_FLAG_BYTE);
    const double seconds = share * static_cast<double>(context_.duration) / AV_TIME_BASE;
    return seek(std::llround((info_.start_seconds + seconds) / av_q2d(video_->time_base)));
  }

 private:
  bool seek_with(int64_t position, int flags) {
    if (av_seek_frame(&context_, video_->index, position, flags) < 0) return false;
    if (matroska_) matroska_->skip_to(avio_tell(context_.pb));
    discontinuities_ = {};
    has_sought_ = true;
    return true;
  }

  void open_matroska(const std::string& path) {
    // Matroska's clock counts milliseconds, so it cannot tell faster frames apart.
    AVRational stated_rate = video_->avg_frame_rate;
    if (const AVDictionaryEntry* tag = av_dict_get(video_->metadata, kRateKey, nullptr, 0))
      av_parse_video_rate(&stated_rate, tag->value);
    const std::optional<Rational> rate = positive(stated_rate);
    if (rate && rate->value() * info_.time_base.value() > 1) {
      info_.frame_rate = rate;
      info_.has_timestamps = false;
    }
    matroska_ = Matroska::open(path, demuxer_->file());
    if (!matroska_) return;
    length_ = {matroska_->is_cut_off(), matroska_->has_another_file()};
    if (matroska_->is_cropped())
      info_.losses.emplace_back("Matroska's cropping is left out, so the whole picture shows");
    if (!hints_.checks_crcs) matroska_.reset();
    // FFmpeg 5 writes no frame's duration into Matroska, but a tag with the track's end.
    const AVDictionaryEntry* tag = av_dict_get(video_->metadata, "DURATION", nullptr, 0);
    const bool trusts_tag = tag != nullptr && info_.holds_dirac() && length_.is_cut_off == false;
    int64_t end = 0;
    if (trusts_tag && av_parse_time(&end, tag->value, 1) >= 0)
      stated_end_ = av_rescale_q(end, {1, AV_TIME_BASE}, video_->time_base);
  }

  // Where the job cannot start again, the sound must be ready for a change from the start.
  void watch_dv_sound() {
    constexpr int kHighestRate = 48000;
    for (OtherTrack& track : info_.tracks) {
      if (track.codec->codec_id != AV_CODEC_ID_PCM_S16LE) continue;
      dv_rates_[track.index] = track.codec->sample_rate;
      if (!hints_.foresight.found) track.steady_rate = track.codec->sample_rate;
      if (hints_.foresight.expected.changing_sound) track.steady_rate = kHighestRate;
    }
  }

  // Without the buffer, even a small packet is a read of its own, which can be left out.
  void skim_all() {
    context_.pb->direct = 1;
    for (AVStream* stream : std::span(context_.streams, context_.nb_streams)) {
      if (stream != video_) stream->discard = AVDISCARD_ALL;
    }
  }

  Status skim_video(VideoRead& read) {
    InputFile& file = *demuxer_->file();
    bool has_skipped = false;
    file.skips = [&](int64_t position) {
      const bool skips = is_video_at(position);
      has_skipped |= skips;
      return skips;
    };
    Status status = demux_video(read);
    file.skips = nullptr;
    if (has_skipped && read.packet)
      read.unread = {demuxer_->file(), read.packet->pos, read.packet->size};
    return status;
  }

  // Only these demuxers read each packet straight into its place.
  bool is_video_at(int64_t position) const {
    if (demuxer_->is_bare_samples()) return true;
    if (!demuxer_->is_format("avi") && !demuxer_->is_format("mov")) return false;
    const int count = avformat_index_get_entries_count(video_);
    if (count == 0) return false;
    const std::span entries(avformat_index_get_entry(video_, 0), count);
    const auto after = std::ranges::upper_bound(entries, position, {}, &AVIndexEntry::pos);
    return after != entries.begin() && position < after[-1].pos + after[-1].size;
  }

  Status demux_video(VideoRead& read) {
    while (std::optional<AvPacket> packet = WB_TRY(demux(read))) {
      const AVStream& stream = *context_.streams[(*packet)->stream_index];
      if (!programme_.holds(stream)) continue;
      if ((context_.iformat->flags & AVFMT_TS_DISCONT) != 0)
        discontinuities_.correct(**packet, stream);
      note_extent(**packet, stream);
      if (&stream != video_) {
        WB_TRY(keep_other(std::move(*packet), track_of(stream), read));
        continue;
      }
      read.packet = std::move(*packet);
      for (const std::string& line : unkept_side_data(*read.packet, *info_.video))
        read.losses.push_back(line);
      if ((read.packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && !info_.holds_dirac())
        read.damage.emplace_back("a packet of the video is damaged or cut off");
      if (hints_.copies_tracks && info_.holds(AV_CODEC_ID_DVVIDEO))
        dv_dates_.take(*read.packet, context_, info_);
      if (checks_slices_ && read.packet->size > 0) check_ffv1(read);
      break;
    }
    return {};
  }

  // The first frames may be too damaged to show that the video has CRCs.
  void check_ffv1(VideoRead& read) {
    const SliceCheck check = check_slices(bytes_of(*read.packet));
    const auto describe = [&] {
      const std::string frame =
          has_sought_ ? "the frame" : fmt::format("frame {}", extent_.video_packets - 1);
      const double seconds = info_.seconds_of(*read.packet).value_or(0);
      return fmt::format("{} at {} does not match its checksum", frame, time_text(seconds));
    };
    InputState& state = read.state;
    state.has_slice_crcs |= check.has_crcs;
    if (!check.is_intact && !unproved_damage_) unproved_damage_ = describe();
    if (!state.has_slice_crcs) return;
    state.has_damaged_slice |= unproved_damage_ || check.marks_loss;
    if (unproved_damage_) read.damage.push_back(*unproved_damage_);
    unproved_damage_.reset();
    if (check.marks_loss) read.damage.emplace_back(kCodedFromDamage);
  }

  // Gives the next packet of any track.
  Result<std::optional<AvPacket>> demux(VideoRead& read) {
    AvPacket packet = make_packet();
    take_complaint();
    int result = av_read_frame(&context_, packet.get());
    // A demuxer that has lost its way searches on only if it is asked again.
    int64_t stuck_at = -1;
    while (result == AVERROR(EAGAIN) && context_.pb != nullptr &&
           avio_tell(context_.pb) != stuck_at) {
      stuck_at = avio_tell(context_.pb);
      if (read.damage.empty()) read.damage.emplace_back(kSkippedDamage);
      result = av_read_frame(&context_, packet.get());
    }
    // Matroska's demuxer skips damage, and only logs it.
    const bool has_skipped = demuxer_->is_format("matroska") && !take_complaint().empty();
    if (result < 0) {
      WB_TRY(demuxer_->check_end(result));
      if (const auto early =
              find_early_end(*demuxer_, *video_, extent_, length_.is_cut_off, result))
        read.damage.push_back(*early);
      if (length_.has_another_file)
        read.damage.emplace_back("another file has been added to its end");
    }
    if (has_skipped && read.damage.empty()) read.damage.emplace_back(kSkippedDamage);
    if (result < 0) return std::nullopt;
    return packet;
  }

  Status keep_other(AvPacket packet, const OtherTrack& track, VideoRead& read) {
    // A track may have any number of packets between two of the video.
    const auto note = [](std::vector<std::string>& lines, const std::string& line) {
      if (lines.empty() || lines.back() != line) lines.push_back(line);
    };
    if (std::ranges::count(info_.tracks, track.index, &OtherTrack::index) == 0) {
      const AVMediaType type = track.codec->codec_type;
      const bool is_played = type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE;
      if (is_played && info_.is_file && demuxer_->may_hide_tracks())
        WB_TRY(hints_.foresight.meet(&Surprises::late_track));
      note(read.losses, fmt::format("{} starts too late to be kept", track.name()));
      return {};
    }
    if (!hints_.copies_tracks) return {};
    if (dv_rates_.contains(track.index) &&
        dv_sample_rate(*packet, track).value_or(dv_rates_[track.index]) != dv_rates_[track.index])
      WB_TRY(hints_.foresight.meet(&Surprises::changing_sound));
    if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0)
      note(read.damage, fmt::format("{} is damaged", track.name()));
    return hold_or_spool(std::move(packet), read.other_packets, read.other_bytes);
  }

  void note_extent(const AVPacket& packet, const AVStream& stream) {
    extent_.bytes += packet.size;
    if (&stream == video_) {
      ++extent_.video_packets;
      if (packet.pts != AV_NOPTS_VALUE && (packet.flags & AV_PKT_FLAG_DISCARD) == 0)
        video_end_ = std::max(video_end_, std::optional(av_sat_add64(packet.pts, packet.duration)));
    }
    if (packet.pos >= 0) {
      extent_.last_position = packet.pos;
      extent_.end_position = std::max(extent_.end_position, packet.pos + packet.size);
    }
    if (const std::optional<int64_t> start = pts_of(packet)) {
      const double ticks = static_cast<double>(*start) + static_cast<double>(packet.duration);
      extent_.end_seconds =
          std::max(extent_.end_seconds, std::optional(ticks * av_q2d(stream.time_base)));
    }
  }

  void measure(InputState& state) const {
    state.bytes = extent_.bytes;
    state.has_jumped = discontinuities_.has_jumped();
    if (info_.has_timestamps) state.video_end = stated_end_ ? stated_end_ : video_end_;
    state.packets_left = extent_.video_packets;
    if (info_.is_image_sequence) state.packets_left = video_->duration - extent_.video_packets;
    const int64_t size = context_.pb != nullptr ? avio_size(context_.pb) : 0;
    if (size <= 0 || extent_.bytes == 0) return;
    // Probing has read further than the packets have got.
    const int64_t position =
        extent_.end_position > 0 ? extent_.end_position : avio_tell(context_.pb);
    state.progress = static_cast<double>(position) / static_cast<double>(size);
    const int64_t bytes_left = std::max<int64_t>(size - extent_.end_position, 0);
    state.packets_left = av_rescale(bytes_left, extent_.video_packets, extent_.bytes);
  }

  InputHints hints_;
  Programme programme_;
  AVStream* video_ = nullptr;
  std::optional<Matroska> matroska_;
  std::map<int, int> dv_rates_;  // The rates go by the stream index.
  DvDates dv_dates_;
  StatedLength length_;
  bool checks_slices_ = false;
  std::optional<std::string> unproved_damage_;
  bool has_sought_ = false;
  std::optional<int64_t> stated_end_, video_end_;
  Discontinuities discontinuities_;
  ReadExtent extent_;
};

}  // namespace

OpenedSource open_container(std::unique_ptr<Demuxer> demuxer, const std::string& path,
                            const InputHints& hints) {
  auto container = std::make_unique<Container>(std::move(demuxer), hints);
  WB_TRY(container->open(path));
  return container;
}

}  // namespace wavebrook::media
