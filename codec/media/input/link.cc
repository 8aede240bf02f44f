// Gives the frames and the sound that a link's receiver has put together.
#include "codec/media/ffmpeg.h"
#include "codec/media/input/packet_source.h"
#include "codec/media/input/packet_spool.h"
#include "codec/rtp/receive/receiver.h"

namespace wavebrook::media {
namespace {

constexpr int kVideoIndex = 0, kSoundIndex = 1;

AvPacket link_packet(std::vector<uint8_t> bytes, int index, int64_t pts) {
  const auto owner = std::make_shared<std::vector<uint8_t>>(std::move(bytes));
  AvPacket packet = packet_over(*owner, owner);
  packet->stream_index = index;
  packet->pts = packet->dts = pts;
  packet->flags = AV_PKT_FLAG_KEY;
  return packet;
}

class Link final : public PacketSource {
 public:
  explicit Link(const InputHints& hints)
      : receiver_(hints.link), keeps_sound_(hints.copies_tracks) {}

  // The first frame shows whether there is sound.
  Status open() {
    info_ = InputInfo::of_codec(AV_CODEC_ID_DIRAC);
    info_.is_link = info_.has_timestamps = true;
    info_.time_base = {1, rtp::kVideoClock};
    WB_TRY(receive(first_));
    info_.losses = std::exchange(first_.losses, {});
    if (!first_.packet) return explain_silence();
    if (const std::optional<rtp::SoundFormat> format = receiver_->sound_format())
      add_sound(*format);
    return {};
  }

  Status read(VideoRead& read, bool /*may_skim*/) override {
    if (!first_.packet) return receive(read);
    read = std::move(first_);
    return {};
  }

  void interrupt() override { receiver_->stop(); }

 private:
  Status explain_silence() const {
    const rtp::ReceiveCounts counts = receiver_->counts();
    const int64_t packets = counts.packets + counts.invalid + counts.foreign;
    if (packets == 0) return failure("no packet has arrived");
    return failure("{} packets have arrived, but no frame of High Quality VC-2{}", packets,
                   info_.losses.empty() ? "" : ": " + info_.losses.front());
  }

  void add_sound(const rtp::SoundFormat& format) {
    sound_ = make_parameters();
    sound_->codec_type = AVMEDIA_TYPE_AUDIO;
    sound_->codec_id = AV_CODEC_ID_PCM_S24BE;
    sound_->format = AV_SAMPLE_FMT_S32;
    sound_->sample_rate = format.rate;
    sound_->bits_per_coded_sample = sound_->bits_per_raw_sample = 24;
    sound_->block_align = format.bytes_per_instant();
    av_channel_layout_default(&sound_->ch_layout, format.channels);
    info_.tracks.push_back({kSoundIndex, sound_.get(), {1, static_cast<uint32_t>(format.rate)}});
  }

  Status receive(VideoRead& read) {
    while (!read.packet) {
      std::optional<rtp::Received> received = WB_TRY(receiver_->take());
      for (const std::string& line : receiver_->take_notes()) read.losses.push_back(line);
      if (!received) break;
      if (auto* frame = std::get_if<rtp::LinkFrame>(&*received)) {
        read.packet = link_packet(std::move(frame->units), kVideoIndex, frame->pts);
      } else if (sound_ && keeps_sound_) {
        auto& sound = std::get<rtp::LinkSound>(*received);
        AvPacket packet = link_packet(std::move(sound.samples), kSoundIndex, sound.pts);
        packet->duration = packet->size / sound_->block_align;
        WB_TRY(hold_or_spool(std::move(packet), read.other_packets, read.other_bytes));
      }
    }
    return {};
  }

  std::shared_ptr<rtp::Receiver> receiver_;
  bool keeps_sound_;
  Owned<AVCodecParameters> sound_;
  VideoRead first_;
};

}  // namespace

OpenedSource open_link(const InputHints& hints) {
  auto link = std::make_unique<Link>(hints);
  WB_TRY(link->open());
  return link;
}

}  // namespace wavebrook::media
