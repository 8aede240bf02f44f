#include "codec/media/input/input.h"

#include <algorithm>

#include "codec/media/input/demuxer.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook::media {
namespace {

constexpr double kRounding = 0.002;  // Containers round their times by up to so many seconds.

OpenedSource open_source(const std::string& path, const InputHints& hints) {
  if (hints.link) return open_link(hints);
  std::optional<ImageList> images = hints.size ? std::nullopt : WB_TRY(ImageList::find(path));
  if (images) return open_images(std::move(*images), hints);
  std::unique_ptr<Demuxer> demuxer = WB_TRY(Demuxer::open(path, hints));
  if (demuxer->is_bare()) return open_bare_stream(std::move(demuxer), hints);
  return open_container(std::move(demuxer), path, hints);
}

template <class Item>
void move_onto(std::vector<Item>& to, std::vector<Item>& from) {
  std::ranges::move(from, std::back_inserter(to));
  from.clear();
}

void report_and_clear(std::vector<std::string>& lines, const Notify& notify) {
  for (const std::string& line : lines) notify(line);
  lines.clear();
}

}  // namespace

Result<std::unique_ptr<Input>> Input::open(const std::string& path, Notify on_damage,
                                           const InputHints& hints) {
  capture_ffmpeg_log();
  OpenedSource opened = open_source(path, hints);
  WB_TRY(check_identity(path, hints.identity));
  std::unique_ptr<PacketSource> source = WB_TRY(std::move(opened));
  return std::make_unique<Input>(std::move(source), std::move(on_damage));
}

void Input::report_losses(Notify on_loss) {
  on_loss_ = std::move(on_loss);
  if (has_reported_losses_) return;
  has_reported_losses_ = true;
  for (const std::string& line : info().losses) on_loss_(line);
}

VideoRead Input::read_and_accept(bool may_skim) {
  VideoRead latest = read(may_skim);
  accept(latest);
  return latest;
}

Result<std::optional<AvPacket>> Input::next() {
  VideoRead latest = read_and_accept();
  if (latest.packet) return std::move(latest.packet);
  WB_TRY(status_);
  return std::nullopt;
}

VideoRead Input::read(bool may_skim) {
  if (sought_) return std::exchange(sought_, std::nullopt).value();
  VideoRead latest{.state = read_state_};
  if (has_ended_) return latest;
  const timeline::Span span(Activity::kReading);
  latest.status = source_->read(latest, may_skim);
  has_ended_ = !latest.packet || !latest.status.ok();
  read_state_ = latest.state;
  return latest;
}

void Input::accept(VideoRead& read) {
  state_ = read.state;
  if (status_.ok()) status_ = read.status;
  for (const AvPacket& packet : read.other_packets)
    track_ends_[packet->stream_index] = pts_of(*packet).value_or(0) + packet->duration;
  move_onto(other_packets_, read.other_packets);
  move_onto(wrong_crcs_, read.wrong_crcs);
  report_and_clear(read.damage, on_damage_);
  report_and_clear(read.losses, on_loss_);
}

// Some demuxers land only near the time, and on any packet.
bool Input::seek(const SeekPoint& point) {
  sought_.reset();
  has_ended_ = false;
  if (!(point.share ? source_->seek_near(*point.share) : source_->seek(point.position)))
    return false;
  status_ = {};
  other_packets_.clear();
  track_ends_.clear();
  sought_seconds_ = static_cast<double>(point.pts) * info().time_base.value();
  wrong_crcs_.clear();
  if (info().is_bare) return true;
  while (true) {
    VideoRead latest = read_and_accept();
    if (!latest.packet) return false;
    const bool is_key = (latest.packet->flags & AV_PKT_FLAG_KEY) != 0;
    if (point.share ? is_key : latest.packet->pts == point.pts) {
      sought_ = std::move(latest);
      return true;
    }
    if (!point.share && latest.packet->dts > point.pts) return false;
  }
}

void Input::declare_captions(Rational time_base) {
  InputInfo& info = source_->info();
  info.captions = make_parameters();
  info.captions->codec_type = AVMEDIA_TYPE_SUBTITLE;
  info.captions->codec_id = AV_CODEC_ID_EIA_608;
  info.tracks.push_back({OtherTrack::kCaptionsIndex, info.captions.get(), time_base});
}

void Input::add_captions(std::span<const uint8_t> bytes, int64_t pts) {
  AvPacket packet = packet_of(bytes);
  packet->stream_index = OtherTrack::kCaptionsIndex;
  packet->pts = packet->dts = pts;
  packet->flags = AV_PKT_FLAG_KEY;
  other_packets_.push_back(std::move(packet));
}

std::vector<AvPacket> Input::take_other_packets(double seconds) {
  // A track whose clock has run away must not pile up.
  constexpr size_t kMaxHeld = 4096;
  const bool is_crowded = other_packets_.size() > kMaxHeld;
  std::vector<AvPacket> taken;
  for (AvPacket& packet : other_packets_) {
    const OtherTrack& track = info().track_of(*packet);
    const double start = static_cast<double>(pts_of(*packet).value_or(0)) * track.time_base.value();
    if (is_crowded || start < seconds) taken.push_back(std::move(packet));
  }
  std::erase(other_packets_, nullptr);
  return taken;
}

void Input::skip_other_packets(double seconds) {
  std::vector<AvPacket> spanning = take_other_packets(seconds);
  std::erase_if(spanning, [&](const AvPacket& packet) {
    const OtherTrack& track = info().track_of(*packet);
    const auto end = static_cast<double>(pts_of(*packet).value_or(0) + packet->duration);
    return end * track.time_base.value() <= seconds + kRounding;
  });
  move_onto(spanning, other_packets_);
  other_packets_ = std::move(spanning);
}

bool Input::awaits_sound(double end, double video_seconds) const {
  return std::ranges::any_of(info().tracks, [&](const OtherTrack& track) {
    if (track.codec->codec_type != AVMEDIA_TYPE_AUDIO) return false;
    const auto known = track_ends_.find(track.index);
    const double reached = known != track_ends_.end()
                               ? static_cast<double>(known->second) * track.time_base.value()
                               : sought_seconds_.value_or(info().start_seconds);
    // A track that is further behind than any muxer leaves it has ended.
    return reached < end - kRounding && reached > video_seconds - kInterleavingSeconds;
  });
}

void Input::report_wrong_crcs() { report_and_clear(wrong_crcs_, on_damage_); }

}  // namespace wavebrook::media
