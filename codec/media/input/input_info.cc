#include "codec/media/input/input_info.h"

#include <algorithm>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

std::string OtherTrack::name() const {
  const char* kind = av_get_media_type_string(codec->codec_type);
  return fmt::format("track {} ({} {})", index, avcodec_get_name(codec->codec_id),
                     kind != nullptr ? kind : "data");
}

InputInfo InputInfo::of_codec(int codec) {
  InputInfo info{.declared = make_parameters()};
  info.declared->codec_type = AVMEDIA_TYPE_VIDEO;
  info.declared->codec_id = static_cast<AVCodecID>(codec);
  info.video = info.declared.get();
  return info;
}

InputInfo InputInfo::of_frames(Rational frame_rate) {
  InputInfo info = of_codec(AV_CODEC_ID_RAWVIDEO);
  info.frame_rate = frame_rate;
  return info;
}

bool InputInfo::holds_linear_light() const { return holds(AV_CODEC_ID_EXR); }

bool InputInfo::holds(int codec) const { return video->codec_id == codec; }

bool InputInfo::holds_dirac() const { return holds(AV_CODEC_ID_DIRAC); }

bool InputInfo::has_sound() const {
  return std::ranges::any_of(tracks, [](const OtherTrack& track) {
    return track.codec->codec_type == AVMEDIA_TYPE_AUDIO;
  });
}

std::optional<std::string> InputInfo::tag(const char* key) const {
  if (container == nullptr) return std::nullopt;
  const AVDictionaryEntry* entry = av_dict_get(container->metadata, key, nullptr, 0);
  return entry != nullptr ? std::optional<std::string>(entry->value) : std::nullopt;
}

std::optional<double> InputInfo::seconds_of(const AVPacket& packet) const {
  if (!has_timestamps || packet.pts == AV_NOPTS_VALUE) return std::nullopt;
  return seconds_at(packet.pts);
}

std::span<const uint8_t> bytes_of(const AVPacket& packet) {
  return {packet.data, static_cast<size_t>(packet.size)};
}

SharedBytes shared_bytes_of(AvPacket packet) {
  const std::span<const uint8_t> bytes = bytes_of(*packet);
  return {bytes, std::shared_ptr<const AVPacket>(std::move(packet))};
}

std::optional<int64_t> pts_of(const AVPacket& packet) {
  const int64_t pts = packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts;
  return pts != AV_NOPTS_VALUE ? std::optional(pts) : std::nullopt;
}

}  // namespace wavebrook::media
