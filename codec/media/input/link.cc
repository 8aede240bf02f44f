#include "codec/media/input/link.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/input/packet_source.h"
#include "codec/media/input/packet_spool.h"
#include "codec/rtp/receive/receiver.h"

namespace wavebrook::media {
namespace {

constexpr int kVideoIndex = 0, kFirstSoundIndex = 1;
constexpr std::chrono::milliseconds kMaxSoundLag(400);

AvPacket link_packet(std::vector<uint8_t> bytes, int index, int64_t pts) {
  const auto owner = std::make_shared<std::vector<uint8_t>>(std::move(bytes));
  AvPacket packet = packet_over(*owner, owner);
  packet->stream_index = index;
  packet->pts = packet->dts = pts;
  packet->flags = AV_PKT_FLAG_KEY;
  return packet;
}

AVChannelLayout channel_layout_of(const rtp::SoundFormat& format) {
  AVChannelLayout layout{AV_CHANNEL_ORDER_UNSPEC, format.channels};
  if (format.speakers != 0) av_channel_layout_from_mask(&layout, format.speakers);
  if (format.speakers == 0 && format.channels <= 2)
    av_channel_layout_default(&layout, format.channels);
  return layout;
}

Owned<AVCodecParameters> parameters_of(const rtp::SoundFormat& format) {
  Owned<AVCodecParameters> sound = make_parameters();
  sound->codec_type = AVMEDIA_TYPE_AUDIO;
  sound->codec_id = AV_CODEC_ID_PCM_S24BE;
  sound->format = AV_SAMPLE_FMT_S32;
  sound->sample_rate = format.rate;
  sound->bits_per_coded_sample = sound->bits_per_raw_sample = 24;
  sound->block_align = format.bytes_per_instant();
  sound->ch_layout = channel_layout_of(format);
  return sound;
}

class Link final : public PacketSource {
 public:
  explicit Link(const InputHints& hints)
      : receiver_(hints.link), keeps_sound_(hints.copies_tracks) {}

  Status open() {
    WB_TRY(receive(first_));
    if (!first_.packet) return receiver_->explain_silence();
    info_ = describe_link(receiver_->latest_frame());
    if (keeps_sound_) sound_ends_.resize(info_.tracks.size());
    info_.losses = std::exchange(first_.losses, {});
    return {};
  }

  Status read(VideoRead& read, bool /*may_skim*/) override {
    if (!first_.packet) return receive(read);
    read = std::move(first_);
    return {};
  }

  void interrupt() override { receiver_->stop(); }

 private:
  struct HeldFrame {
    AvPacket packet;
    double end;
    rtp::Time deadline;
  };

  // A frame waits a moment for its sound, which a job that stops after it would otherwise lack.
  Status receive(VideoRead& read) {
    while (held_.empty() || lacks_sound(held_.front())) {
      const std::optional<rtp::Time> deadline =
          held_.empty() ? std::nullopt : std::optional(held_.front().deadline);
      std::optional<rtp::Received> received = WB_TRY(receiver_->take(deadline));
      for (const std::string& line : receiver_->take_notes()) read.losses.push_back(line);
      if (!received) break;
      if (auto* frame = std::get_if<rtp::LinkFrame>(&*received)) {
        held_.push_back({link_packet(std::move(frame->units), kVideoIndex, frame->pts),
                         frame->time() + frame->seconds, frame->arrival + kMaxSoundLag});
      } else if (keeps_sound_) {
        WB_TRY(keep(std::get<rtp::LinkSound>(std::move(*received)), read));
      }
    }
    if (held_.empty()) return {};
    read.packet = std::move(held_.front().packet);
    held_.pop_front();
    return {};
  }

  bool lacks_sound(const HeldFrame& frame) const {
    const auto is_behind = [&](double end) { return end < frame.end; };
    const bool is_overdue = held_.back().deadline > frame.deadline + kMaxSoundLag;
    return !is_overdue && std::ranges::any_of(sound_ends_, is_behind);
  }

  Status keep(rtp::LinkSound sound, VideoRead& read) {
    if (sound.track < sound_ends_.size())
      sound_ends_[sound.track] = static_cast<double>(sound.end()) / sound.format.rate;
    AvPacket packet = sound_packet(std::move(sound), info_);
    if (packet) return hold_or_spool(std::move(packet), read.other_packets, read.other_bytes);
    read.losses.emplace_back(
        "the sound starts late or changes its format, and is left out; a recording in .mkv keeps "
        "it");
    return {};
  }

  std::shared_ptr<rtp::Receiver> receiver_;
  bool keeps_sound_;
  std::vector<double> sound_ends_;  // Each track that is kept has come up to this time.
  std::deque<HeldFrame> held_;
  VideoRead first_;
};

}  // namespace

InputInfo describe_link(const rtp::LinkFrame& first) {
  InputInfo info = InputInfo::of_codec(AV_CODEC_ID_DIRAC);
  info.is_link = info.has_timestamps = true;
  info.time_base = {1, rtp::kVideoClock};
  info.link_timecode = first.timecode;
  for (const rtp::SoundFormat& format : first.sound) {
    const int index = kFirstSoundIndex + static_cast<int>(info.tracks.size());
    info.link_sound.push_back(parameters_of(format));
    info.tracks.push_back(
        {index, info.link_sound.back().get(), {1, static_cast<uint32_t>(format.rate)}});
  }
  return info;
}

AvPacket sound_packet(rtp::LinkSound sound, const InputInfo& info) {
  if (sound.track >= info.link_sound.size()) return nullptr;
  const AVCodecParameters& track = *info.link_sound[sound.track];
  if (track.sample_rate != sound.format.rate ||
      track.ch_layout.nb_channels != sound.format.channels)
    return nullptr;
  AvPacket packet =
      link_packet(std::move(sound.samples), info.tracks[sound.track].index, sound.pts);
  packet->duration = packet->size / track.block_align;
  return packet;
}

OpenedSource open_link(const InputHints& hints) {
  auto link = std::make_unique<Link>(hints);
  WB_TRY(link->open());
  return link;
}

}  // namespace wavebrook::media
