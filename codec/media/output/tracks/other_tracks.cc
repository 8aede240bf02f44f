#include "codec/media/output/tracks/other_tracks.h"

#include <fmt/ranges.h>

#include <charconv>

#include "codec/media/input/images/image_headers.h"
#include "codec/media/output/metadata.h"

namespace wavebrook::media {
namespace {

constexpr const char* kCaptionDataKey = "WAVEBROOK_CAPTION_DATA";

// Muxers take much that then does not play, so these lists are from trying each codec.
bool plays_in(std::string_view container, const AVCodecParameters& codec) {
  const auto is_among = [&](const char* names) {
    return av_match_name(avcodec_get_name(codec.codec_id), names) != 0;
  };
  if (container == "mp4") return is_among("aac,mov_text");  // Phones play little else.
  if (container == "mxf") return is_among("pcm_s16le,pcm_s24le") && codec.sample_rate == 48000;
  if (is_among("aac,mp2,mp3,ac3,eac3,dts")) return true;
  if (container == "mpegts") return is_among("aac_latm,opus,s302m,dvb_subtitle");
  if (codec.codec_type == AVMEDIA_TYPE_SUBTITLE) return true;
  // MOV has no timestamps for sound whose packets all have one size.
  if (is_among("adpcm_ms,adpcm_ima_wav")) return container != "mov" && codec.block_align > 0;
  const bool plays_in_both = is_among(
      "alac,vorbis,speex,pcm_alaw,pcm_mulaw,"
      "pcm_u8,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,pcm_s32be,pcm_f32le,pcm_f64le");
  if (plays_in_both) return true;
  return is_among(container == "mov"
                      ? "amr_nb,amr_wb,ilbc,nellymoser,qdm2,qdmc,pcm_s8,pcm_f32be,pcm_f64be"
                      : "flac,opus,truehd,mlp,wavpack,mp1,aac_latm,amr_nb,ra_144,"
                        "wmav1,wmav2,wmapro,wmalossless,dfpwm,pcm_s64le,gsm_ms,g723_1,"
                        "adpcm_g722,adpcm_g726,adpcm_yamaha");
}

bool can_hold(const AVOutputFormat* format, const OtherTrack& track) {
  const AVCodecParameters& codec = *track.codec;
  // Without a decoder, a copy is all that can be kept.
  const bool must_try = avcodec_find_decoder(codec.codec_id) == nullptr &&
                        av_match_name(format->name, "mpegts,mp4,mxf") == 0;
  if (format->audio_codec == AV_CODEC_ID_NONE || (!must_try && !plays_in(format->name, codec)))
    return false;
  // MXF starts no file without video.
  return format->name == std::string_view("mxf") || can_start(format->name, codec, track.time_base);
}

// Timecode and chapters are copied as metadata.
bool is_metadata(const OtherTrack& track, const InputInfo& input) {
  if (track.codec->codec_type != AVMEDIA_TYPE_DATA) return false;
  const bool is_chapters =
      track.codec->codec_id == AV_CODEC_ID_BIN_DATA && input.container->nb_chapters > 0;
  return is_chapters || av_dict_get(track.tags, "timecode", nullptr, 0) != nullptr;
}

AvPacket with_bytes(const AVPacket& model, std::span<const uint8_t> bytes) {
  AvPacket packet = packet_of(bytes);
  if (av_packet_copy_props(packet.get(), &model) < 0) throw std::bad_alloc();
  return packet;
}

AvPacket to_hex(const AVPacket& packet) {
  const std::string text = fmt::format("{:02x}", fmt::join(bytes_of(packet), ""));
  AvPacket written = with_bytes(packet, std::vector<uint8_t>(text.begin(), text.end()));
  written->duration = 0;
  return written;
}

AvPacket from_hex(const AVPacket& packet) {
  std::vector<uint8_t> bytes(packet.size / 2);
  const char* digits = reinterpret_cast<const char*>(packet.data);
  for (size_t i = 0; i < bytes.size(); ++i)
    std::from_chars(digits + 2 * i, digits + 2 * i + 2, bytes[i], 16);
  return with_bytes(packet, bytes);
}

// FFmpeg writes only the first field of CEA-608 into MOV. This gives null if there is none.
AvPacket first_field_of(const AVPacket& packet, const Notify& on_loss) {
  constexpr uint8_t kFirstField = 0xFC, kIsValid = 4, kWithoutParity = 0x7F;
  std::vector<uint8_t> kept;
  for (std::span<const uint8_t> rest = bytes_of(packet); rest.size() >= 3; rest = rest.subspan(3)) {
    if (rest[0] == kFirstField) {
      kept.insert(kept.end(), rest.begin(), rest.begin() + 3);
    } else if ((rest[0] & kIsValid) != 0 && ((rest[1] | rest[2]) & kWithoutParity) != 0) {
      on_loss("this output holds only the first field of the closed captions; .mkv holds all");
    }
  }
  if (kept.empty()) return nullptr;
  AvPacket written = with_bytes(packet, kept);
  // Without a duration, the last packet would lie beyond the end of its track.
  written->duration = std::max<int64_t>(packet.duration, 1);
  return written;
}

}  // namespace

bool OtherTracks::is_format(const char* names) const {
  return av_match_name(container_->oformat->name, names) != 0;
}

// MOV describes a track once, and AAC loses its own headers in all but a transport stream.
bool OtherTracks::must_be_steady(const AVCodecParameters& sound) const {
  const bool is_aac = sound.codec_id == AV_CODEC_ID_AAC;
  return SoundWatch::watches(sound) && (is_format("mov,mp4") || (is_aac && is_format("matroska")));
}

Status OtherTracks::add(const Track& video, AVFormatContext& container, const Notifiers& notifiers,
                        bool is_fragmented) {
  container_ = &container;
  is_fragmented_ = is_fragmented;
  notifiers_ = notifiers;
  is_copy_ = video.is_copy;
  const InputInfo& input = *video.input;
  const Rational rate = video.labels.video.frame_rate;
  foresight_ = input.foresight;
  // Sound keeps within a frame of the picture, but a capture's timestamps may jitter by 10 ms.
  max_lag_ = std::clamp(0.75 / rate.value(), 0.012, 0.03);
  // MXF starts all tracks together, and ends with the shortest.
  if (is_format("mxf"))
    covered_from_ = static_cast<double>(video.first_pts) * video.time_base.value();
  const bool keeps_numbers = video.origin == 0 && rate == input.frame_rate.value_or(rate);
  int first_channel = 0;
  for (const OtherTrack& other : input.tracks) {
    const bool is_sound = other.codec->codec_type == AVMEDIA_TYPE_AUDIO;
    const int count = is_sound ? other.codec->ch_layout.nb_channels : 0;
    std::vector<int> picked;
    for (const int channel : video.channels) {
      if (channel >= first_channel && channel < first_channel + count)
        picked.push_back(channel - first_channel);
    }
    first_channel += count;
    if (holds_image_headers(other) && (!keeps_numbers || !is_format("matroska"))) {
      if (!is_copy_)
        notifiers.advice(
            "the images' headers are left out; a master of all frames in .mkv keeps them");
      continue;
    }
    const bool is_unwanted = is_sound && picked.empty() && !video.channels.empty();
    if (!is_unwanted && !is_metadata(other, input)) WB_TRY(add_track(other, picked));
  }
  if (video.channels.empty() || std::ranges::max(video.channels) < first_channel) return {};
  return bad_usage("--channels names channel {}, but the input has {}, counted from 1",
                   std::ranges::max(video.channels) + 1, first_channel);
}

Status OtherTracks::add_track(const OtherTrack& track, const std::vector<int>& channels) {
  const AVCodecParameters& codec = *track.codec;
  const bool is_caption_data = av_dict_get(track.tags, kCaptionDataKey, nullptr, 0) != nullptr;
  if (is_caption_data && !is_format("matroska"))
    return is_format("mov") ? add_caption_data(track, Hex::kRead) : Status();
  const bool is_played =
      codec.codec_type == AVMEDIA_TYPE_AUDIO || codec.codec_type == AVMEDIA_TYPE_SUBTITLE;
  const bool is_attached = codec.codec_type == AVMEDIA_TYPE_ATTACHMENT && is_format("matroska");
  const bool changes = foresight_.expected.changing_sound && must_be_steady(codec);
  const bool is_held = is_attached || (is_played && !changes && channels.empty() &&
                                       can_hold(container_->oformat, track));
  // MOV and MXF store no timestamps for PCM.
  const bool is_pcm = std::string_view(avcodec_get_name(codec.codec_id)).starts_with("pcm_");
  const bool needs_steadying = is_pcm && (is_format("mov,mxf") || track.steady_rate);
  std::unique_ptr<TrackConverter> converter;
  if (!is_held || needs_steadying) {
    converter = TrackConverter::open(track, {container_->oformat->name, channels, is_held, max_lag_,
                                             notifiers_.loss, covered_from_});
  }
  const AVCodecID written = converter ? converter->encoder().codec_id : codec.codec_id;
  if (is_fragmented_ && written == AV_CODEC_ID_MOV_TEXT) {
    notifiers_.loss(fmt::format("{} is left out: a live MOV or MP4 cannot hold it, but .mkv can",
                                track.name()));
    return {};
  }
  if (!converter && is_held) return add_copy(track, codec).status();
  if (!converter) {
    leave_out(track);
    return {};
  }
  const bool keeps_data = codec.codec_id == AV_CODEC_ID_EIA_608 && is_format("matroska");
  if (!is_held && !keeps_data)
    tell_of_conversion(track, converter->encoder(), static_cast<int>(channels.size()));
  WB_TRY(add_converted(track, std::move(converter)));
  return keeps_data ? add_caption_data(track, Hex::kWritten) : Status();
}

Result<OtherTracks::Copy*> OtherTracks::add_copy(const OtherTrack& track,
                                                 const AVCodecParameters& codec) {
  AVStream* stream = WB_TRY(add_stream(container_, codec, track.time_base));
  stream->disposition = track.disposition;
  // Closed captions are shown only if the viewer asks for them.
  if (track.codec->codec_id == AV_CODEC_ID_EIA_608) stream->disposition &= ~AV_DISPOSITION_DEFAULT;
  copy_tags(track.tags, &stream->metadata);
  return &copies_
              .emplace(track.index, Copy{stream, track.time_base, nullptr, SoundWatch(track),
                                         must_be_steady(*track.codec)})
              ->second;
}

Status OtherTracks::add_converted(const OtherTrack& track,
                                  std::unique_ptr<TrackConverter> converter) {
  const Owned<AVCodecParameters> codec = make_parameters();
  WB_TRY(checked(avcodec_parameters_from_context(codec.get(), &converter->encoder()),
                 "cannot write it"));
  OtherTrack converted = track;
  converted.time_base = positive(converter->encoder().time_base).value_or(Rational());
  Copy& copy = *WB_TRY(add_copy(converted, *codec));
  copy.converter = std::move(converter);
  // A converter follows any change of the sound's settings.
  copy.watch = {};
  return {};
}

Status OtherTracks::add_caption_data(const OtherTrack& track, Hex hex) {
  const Owned<AVCodecParameters> codec = make_parameters();
  codec->codec_type = AVMEDIA_TYPE_SUBTITLE;
  codec->codec_id = hex == Hex::kWritten ? AV_CODEC_ID_SUBRIP : AV_CODEC_ID_EIA_608;
  Copy& copy = *WB_TRY(add_copy({track.index, track.codec, track.time_base}, *codec));
  copy.hex = hex;
  if (hex == Hex::kRead) return {};
  av_dict_set(&copy.stream->metadata, "title", "Original caption data", 0);
  av_dict_set(&copy.stream->metadata, kCaptionDataKey, "cc_data", 0);
  return {};
}

void OtherTracks::tell_of_conversion(const OtherTrack& track, const AVCodecContext& encoder,
                                     int picked) const {
  const int wanted = picked > 0 ? picked : track.codec->ch_layout.nb_channels;
  const bool is_mixed_down = encoder.ch_layout.nb_channels < wanted;
  if (picked > 0 && !is_mixed_down) return;
  const Notify& notify = is_copy_ ? notifiers_.expected_loss : notifiers_.loss;
  notify(fmt::format("{} is re-encoded as {}{}: this output cannot hold it as it is", track.name(),
                     is_mixed_down ? "stereo " : "", avcodec_get_name(encoder.codec_id)));
}

void OtherTracks::leave_out(const OtherTrack& track) const {
  const AVMediaType type = track.codec->codec_type;
  const bool is_shown =
      type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE || type == AVMEDIA_TYPE_VIDEO;
  const Notify& notify = is_copy_ && !is_shown ? notifiers_.expected_loss : notifiers_.loss;
  notify(fmt::format(
      "{} is left out: {}", track.name(),
      type == AVMEDIA_TYPE_VIDEO ? "only one video is kept" : "this output cannot hold it"));
}

AvPacket OtherTracks::copy_of(const AVPacket& packet, const Copy& copy) const {
  if (is_edited_out(packet, copy.time_base)) return nullptr;
  if (copy.hex == Hex::kWritten) return to_hex(packet);
  AvPacket plain = copy.hex == Hex::kRead ? from_hex(packet) : allocated(av_packet_clone(&packet));
  if (copy.stream->codecpar->codec_id != AV_CODEC_ID_EIA_608) return plain;
  return first_field_of(*plain, is_copy_ ? notifiers_.expected_loss : notifiers_.loss);
}

bool OtherTracks::has_mov_text() const {
  return std::ranges::any_of(copies_, [](const auto& entry) {
    return entry.second.stream->codecpar->codec_id == AV_CODEC_ID_MOV_TEXT;
  });
}

Status OtherTracks::take(const AVPacket& packet, const Write& write) {
  const auto [first, end] = copies_.equal_range(packet.stream_index);
  for (auto entry = first; entry != end; ++entry) {
    Copy& copy = entry->second;
    if (const std::optional<std::string> change = copy.watch.inspect(packet)) {
      if (copy.must_be_steady) WB_TRY(foresight_.meet(&Surprises::changing_sound));
      notifiers_.loss(*change);
    }
    std::vector<AvPacket> packets;
    if (copy.converter) {
      packets = WB_TRY(copy.converter->convert(packet));
    } else if (AvPacket copied = copy_of(packet, copy)) {
      packets.push_back(std::move(copied));
    }
    for (AvPacket& one : packets) WB_TRY(write(std::move(one), *copy.stream, copy.time_base));
  }
  return {};
}

Status OtherTracks::fill_until(double seconds, const Write& write) {
  return write_converted(&TrackConverter::fill_until, seconds, write);
}

Status OtherTracks::finish(double seconds, const Write& write) {
  return write_converted(&TrackConverter::finish, seconds, write);
}

Status OtherTracks::write_converted(ConverterStep step, double seconds, const Write& write) {
  for (const auto& [index, copy] : copies_) {
    if (!copy.converter) continue;
    for (AvPacket& packet : WB_TRY(std::invoke(step, *copy.converter, seconds)))
      WB_TRY(write(std::move(packet), *copy.stream, copy.time_base));
  }
  return {};
}

}  // namespace wavebrook::media
