#include "codec/media/output/link_output.h"

extern "C" {
#include <libavutil/timecode.h>
}

#include <fstream>
#include <sstream>

#include "codec/media/ffmpeg.h"
#include "codec/media/files/input_file.h"
#include "codec/media/files/raw_output.h"
#include "codec/media/input/packet_spool.h"
#include "codec/media/output/metadata.h"

namespace wavebrook::media {
namespace {

// A file that says the same already is left, so that a command can simply be run again.
Status write_sdp_file(Destination destination, const std::string& text, bool has_key) {
  if (!is_pipe(destination.path)) {
    std::ostringstream existing;
    existing << std::ifstream(destination.path).rdbuf();
    const bool is_exposed = has_key && !rtp::check_is_private(destination.path).ok();
    if (existing.str() == text && !is_exposed) return {};
    destination.may_overwrite |= existing.str() == text;
  }
  destination.is_private = has_key;
  destination.is_one_of_many = true;
  RawOutput file = WB_TRY(RawOutput::create(destination));
  WB_TRY(file.write(text));
  return file.finish().status();
}

uint32_t speakers_of(const AVChannelLayout& layout) {
  const bool has_mask = layout.order == AV_CHANNEL_ORDER_NATIVE && layout.u.mask <= UINT32_MAX;
  return has_mask ? layout.u.mask : 0;
}

}  // namespace

Result<std::unique_ptr<LinkOutput>> LinkOutput::open(const LinkDestination& destination,
                                                     const Track& track, const Notify& notify,
                                                     const Notify& advise) {
  auto output = std::make_unique<LinkOutput>();
  output->time_base_ = track.time_base;
  output->frame_rate_ = track.labels.video.frame_rate;
  output->first_timecode_ = first_timecode(track);
  output->notify_ = notify;
  for (const auto& [type, bytes] : track.labels.side_data) {
    if (type != AV_PKT_DATA_DISPLAYMATRIX)
      notify(fmt::format("RTP cannot carry the {}", side_data_name(type)));
  }
  const std::vector<rtp::SoundFormat> sound =
      output->choose_sound(*track.input, destination.options.max_sound_tracks());
  output->sender_ =
      WB_TRY(rtp::Sender::open(destination.options, track.labels.video, sound, notify));
  if (destination.options.says_version_3) advise("FFmpeg cannot decode a stream of version 3");
  if (destination.sdp)
    WB_TRY(write_sdp_file(*destination.sdp, output->sender_->sdp(),
                          destination.options.key.has_value())
               .about(destination.sdp->path));
  return output;
}

std::vector<rtp::SoundFormat> LinkOutput::choose_sound(const InputInfo& input, size_t max_tracks) {
  std::vector<rtp::SoundFormat> chosen;
  for (const OtherTrack& track : input.tracks) {
    const AVCodecParameters& codec = *track.codec;
    const bool is_sound = codec.codec_type == AVMEDIA_TYPE_AUDIO;
    const bool is_timecode = codec.codec_type == AVMEDIA_TYPE_DATA &&
                             av_dict_get(track.tags, "timecode", nullptr, 0) != nullptr;
    if (is_timecode) continue;
    if (is_sound && chosen.size() == max_tracks) {
      notify_(fmt::format("{} is left out: the link has ports for only {} sound tracks",
                          track.name(), max_tracks));
      continue;
    }
    std::unique_ptr<TrackConverter> converter;
    if (is_sound && rtp::SoundFormat{codec.sample_rate, codec.ch_layout.nb_channels}.is_possible())
      converter = TrackConverter::open(track, {.container = "rtp", .on_loss = notify_});
    if (!converter) {
      notify_(fmt::format("{} is left out: RTP cannot carry it", track.name()));
      continue;
    }
    const AVCodecContext& coded = converter->encoder();
    chosen.push_back(
        {coded.sample_rate, coded.ch_layout.nb_channels, speakers_of(coded.ch_layout)});
    sound_.push_back({track.index, std::move(converter)});
  }
  return chosen;
}

// Each frame has its own timecode, as a receiver may start at any of them.
std::string LinkOutput::timecode_at(double time) {
  AVTimecode first;
  if (first_timecode_.empty() || av_timecode_init_from_string(&first, to_av(frame_rate_),
                                                              first_timecode_.c_str(), nullptr) < 0)
    return "";
  if (!first_time_) first_time_ = time;
  first.flags |= AV_TIMECODE_FLAG_24HOURSMAX;
  char text[AV_TIMECODE_STR_SIZE];
  const auto frames = static_cast<int>(std::lround((time - *first_time_) * frame_rate_.value()));
  return av_timecode_make_string(&first, text, frames);
}

Status LinkOutput::write(std::span<uint8_t> units, PacketTiming timing,
                         std::shared_ptr<const void> /*owner*/) {
  const double time = static_cast<double>(timing.pts) * time_base_.value();
  return sender_->send_frame(units, time, timecode_at(time));
}

Status LinkOutput::write_others(std::vector<AvPacket> packets) {
  return for_each_packet(std::move(packets), [&](AvPacket packet) {
    const auto sound = std::ranges::find(sound_, packet->stream_index, &Sound::index);
    if (sound == sound_.end()) return Status();
    return send_sound(sound - sound_.begin(), sound->converter->convert(*packet));
  });
}

Status LinkOutput::send_sound(size_t track, Result<std::vector<AvPacket>> packets) {
  const double rate = sound_[track].converter->encoder().sample_rate;
  for (const AvPacket& samples : WB_TRY(std::move(packets)))
    WB_TRY(
        sender_->send_sound(track, bytes_of(*samples), static_cast<double>(samples->pts) / rate));
  return {};
}

Result<int64_t> LinkOutput::finish() {
  for (size_t i = 0; i < sound_.size(); ++i) WB_TRY(send_sound(i, sound_[i].converter->finish(0)));
  counts_ = WB_TRY(sender_->finish());
  return counts_.bytes;
}

}  // namespace wavebrook::media
