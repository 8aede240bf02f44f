#include "codec/media/input/input_info.h"

#include <algorithm>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

std::string OtherTrack::name() const {
  if (index == kCaptionsIndex) return "the track of closed captions";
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

bool InputInfo::holds_ffv1() const { return holds(AV_CODEC_ID_FFV1); }

bool InputInfo::holds_lossless() const {
  const AVCodecDescriptor* codec = avcodec_descriptor_get(video->codec_id);
  return codec != nullptr && (codec->props & AV_CODEC_PROP_LOSSY) == 0;
}

std::optional<SourceLayout> InputInfo::recorded_layout() const {
  const AVDictionaryEntry* entry =
      holds_ffv1() ? av_dict_get(video_stream->metadata, kLayoutKey, nullptr, 0) : nullptr;
  if (entry == nullptr) return std::nullopt;
  const std::string text = entry->value;
  return SourceLayout{text.substr(0, text.find(' ')), text.ends_with(" 1")};
}

bool InputInfo::explains(const Damage& damage) const {
  return (damage.edge == Damage::Edge::kSegment && !is_bare) ||
         (damage.edge == Damage::Edge::kCut && is_whole);
}

bool InputInfo::has_sound() const {
  return std::ranges::any_of(tracks, [](const OtherTrack& track) {
    return track.codec->codec_type == AVMEDIA_TYPE_AUDIO;
  });
}

bool InputInfo::has_played_tracks() const {
  return std::ranges::any_of(tracks, [](const OtherTrack& track) {
    const AVMediaType type = track.codec->codec_type;
    return type != AVMEDIA_TYPE_DATA && type != AVMEDIA_TYPE_ATTACHMENT;
  });
}

bool InputInfo::may_reorder() const { return video->video_delay > 0; }

std::optional<std::string> InputInfo::tag(const char* key) const {
  if (container == nullptr) return std::nullopt;
  const AVDictionaryEntry* entry = av_dict_get(container->metadata, key, nullptr, 0);
  return entry != nullptr ? std::optional<std::string>(entry->value) : std::nullopt;
}

std::optional<std::string> InputInfo::timecode() const {
  if (!link_timecode.empty()) return link_timecode;
  if (container == nullptr) return std::nullopt;
  const AVDictionaryEntry* entry = av_dict_get(container->metadata, "timecode", nullptr, 0);
  for (const AVStream* stream : std::span(container->streams, container->nb_streams)) {
    if (entry == nullptr) entry = av_dict_get(stream->metadata, "timecode", nullptr, 0);
  }
  return entry != nullptr ? std::optional<std::string>(entry->value) : std::nullopt;
}

std::optional<double> InputInfo::stated_pixels() const {
  double frames = 0;
  if (container != nullptr && container->duration > 0 && frame_rate)
    frames = static_cast<double>(container->duration) / AV_TIME_BASE * frame_rate->value();
  if (images) frames = static_cast<double>(images->size());
  const double pixels = video != nullptr ? frames * video->width * video->height : 0;
  return pixels > 0 ? std::optional(pixels) : std::nullopt;
}

const OtherTrack& InputInfo::track_of(const AVPacket& packet) const {
  return *std::ranges::find(tracks, packet.stream_index, &OtherTrack::index);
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

bool is_edited_out(const AVPacket& packet, Rational time_base) {
  constexpr double kPriming = -0.1;
  const double time = static_cast<double>(packet.pts) * time_base.value();
  return (packet.flags & AV_PKT_FLAG_DISCARD) != 0 && (time < kPriming || time > 0);
}

}  // namespace wavebrook::media
