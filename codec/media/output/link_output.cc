#include "codec/media/output/link_output.h"

#include <fstream>
#include <sstream>

#include "codec/media/ffmpeg.h"
#include "codec/media/files/input_file.h"
#include "codec/media/files/raw_output.h"
#include "codec/media/input/packet_spool.h"

namespace wavebrook::media {
namespace {

// A file that says the same already is left, so that a command can simply be run again.
Status write_sdp_file(Destination destination, const std::string& text) {
  if (!is_pipe(destination.path)) {
    std::ostringstream existing;
    existing << std::ifstream(destination.path).rdbuf();
    if (existing.str() == text) return {};
  }
  destination.is_one_of_many = true;
  RawOutput file = WB_TRY(RawOutput::create(destination));
  WB_TRY(file.write(text));
  return file.finish().status();
}

}  // namespace

Result<std::unique_ptr<LinkOutput>> LinkOutput::open(const LinkDestination& destination,
                                                     const Track& track, const Notify& notify,
                                                     const Notify& advise) {
  auto output = std::make_unique<LinkOutput>();
  output->time_base_ = track.time_base;
  output->notify_ = notify;
  for (const auto& [type, bytes] : track.labels.side_data) {
    if (type != AV_PKT_DATA_DISPLAYMATRIX)
      notify(fmt::format("RTP cannot carry the {}", side_data_name(type)));
  }
  const std::optional<rtp::SoundFormat> sound = output->choose_sound(*track.input);
  output->sender_ =
      WB_TRY(rtp::Sender::open(destination.options, track.labels.video, sound, notify));
  if (destination.options.says_version_3) advise("FFmpeg cannot decode a stream of version 3");
  if (destination.sdp)
    WB_TRY(write_sdp_file(*destination.sdp, output->sender_->sdp()).about(destination.sdp->path));
  return output;
}

std::optional<rtp::SoundFormat> LinkOutput::choose_sound(const InputInfo& input) {
  std::optional<rtp::SoundFormat> chosen;
  for (const OtherTrack& track : input.tracks) {
    const AVCodecParameters& codec = *track.codec;
    const rtp::SoundFormat format{codec.sample_rate, codec.ch_layout.nb_channels};
    const bool may_send = !chosen && codec.codec_type == AVMEDIA_TYPE_AUDIO && format.is_possible();
    if (may_send) sound_ = TrackConverter::open(track, {.container = "rtp", .on_loss = notify_});
    if (may_send && sound_) {
      chosen = {sound_->encoder().sample_rate, sound_->encoder().ch_layout.nb_channels};
      sound_index_ = track.index;
    } else {
      notify_(
          fmt::format("{} is left out: only the video and one sound track are sent", track.name()));
    }
  }
  return chosen;
}

Status LinkOutput::write(std::span<uint8_t> units, PacketTiming timing,
                         std::shared_ptr<const void> /*owner*/) {
  return sender_->send_frame(units, static_cast<double>(timing.pts) * time_base_.value());
}

Status LinkOutput::write_others(std::vector<AvPacket> packets) {
  return for_each_packet(std::move(packets), [&](AvPacket packet) {
    return packet->stream_index == sound_index_ ? send_sound(sound_->convert(*packet)) : Status();
  });
}

Status LinkOutput::send_sound(Result<std::vector<AvPacket>> packets) {
  for (const AvPacket& samples : WB_TRY(std::move(packets)))
    sender_->send_sound(bytes_of(*samples),
                        static_cast<double>(samples->pts) / sound_->encoder().sample_rate);
  return {};
}

Result<int64_t> LinkOutput::finish() {
  if (sound_) WB_TRY(send_sound(sound_->finish(0)));
  counts_ = sender_->finish();
  return counts_.bytes;
}

}  // namespace wavebrook::media
