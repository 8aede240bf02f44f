#include "codec/media/output/muxer.h"

#include <algorithm>

#include "codec/media/input/packet_spool.h"
#include "codec/media/output/metadata.h"
#include "codec/media/output/rehearsal.h"

namespace wavebrook::media {
namespace {

constexpr std::string_view kWriting = "cannot write it";

Result<AVStream*> add_stream(AVFormatContext* container, const AVCodecParameters& parameters,
                             AVRational time_base) {
  AVStream* stream = avformat_new_stream(container, nullptr);
  if (stream == nullptr) return failure("out of memory");
  WB_TRY(checked(avcodec_parameters_copy(stream->codecpar, &parameters), kWriting));
  stream->codecpar->codec_tag = 0;
  stream->time_base = time_base;
  return stream;
}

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
  if (is_among("adpcm_ms,adpcm_ima_wav")) return codec.block_align > 0;
  const bool plays_in_both = is_among(
      "alac,vorbis,speex,gsm_ms,g723_1,adpcm_g722,adpcm_g726,adpcm_yamaha,pcm_alaw,pcm_mulaw,"
      "pcm_u8,pcm_s16le,pcm_s16be,pcm_s24le,pcm_s24be,pcm_s32le,pcm_s32be,pcm_f32le,pcm_f64le");
  if (plays_in_both) return true;
  return is_among(container == "mov" ? "amr_nb,amr_wb,gsm,ilbc,nellymoser,qdm2,qdmc,mace3,mace6,"
                                       "adpcm_ima_qt,pcm_s8,pcm_f32be,pcm_f64be"
                                     : "flac,opus,truehd,mlp,wavpack,mp1,aac_latm,amr_nb,ra_144,"
                                       "wmav1,wmav2,wmapro,wmalossless,dfpwm,pcm_s64le");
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

// An edit list hides such a packet. A little before the start is still needed, to prime a decoder.
bool is_edited_out(const AVPacket& packet, Rational time_base) {
  constexpr double kPriming = -0.1;
  const double time = static_cast<double>(packet.pts) * time_base.value();
  return (packet.flags & AV_PKT_FLAG_DISCARD) != 0 && (time < kPriming || time > 0);
}

// FFmpeg does not know a file of fewer packets for a transport stream.
void pad_transport_stream(AVIOContext& file) {
  constexpr int kPacketBytes = 188, kMinPackets = 16;
  constexpr uint8_t kNullPacket[kPacketBytes] = {0x47, 0x1F, 0xFF, 0x10};
  while (avio_tell(&file) < int64_t{kMinPackets} * kPacketBytes && file.error == 0)
    avio_write(&file, kNullPacket, kPacketBytes);
}

// Timecode and chapters are copied as metadata.
bool is_metadata(const OtherTrack& track, const InputInfo& input) {
  if (track.codec->codec_type != AVMEDIA_TYPE_DATA) return false;
  const bool is_chapters =
      track.codec->codec_id == AV_CODEC_ID_BIN_DATA && input.container->nb_chapters > 0;
  return is_chapters || av_dict_get(track.tags, "timecode", nullptr, 0) != nullptr;
}

}  // namespace

bool can_start(const char* format, const AVCodecParameters& codec, Rational time_base) {
  AVFormatContext* test = nullptr;
  if (avformat_alloc_output_context2(&test, nullptr, format, nullptr) < 0) return false;
  const bool works = add_stream(test, codec, to_av(time_base)).ok() &&
                     avio_open_dyn_buf(&test->pb) >= 0 && avformat_write_header(test, nullptr) >= 0;
  uint8_t* written = nullptr;
  avio_close_dyn_buf(test->pb, &written);
  av_free(written);
  avformat_free_context(test);
  take_complaint();
  return works;
}

int64_t frame_duration(const Track& track) {
  const AVRational period = av_inv_q(to_av(track.labels.video.frame_rate));
  return std::max<int64_t>(av_rescale_q(1, period, to_av(track.time_base)), 1);
}

Result<std::unique_ptr<Muxer>> Muxer::open(const Destination& destination, const char* format,
                                           const AVCodecParameters& video, const Track& track,
                                           const Notifiers& notifiers) {
  capture_ffmpeg_log();
  auto muxer = std::make_unique<Muxer>();
  muxer->track_ = track;
  muxer->notifiers_ = notifiers;
  constexpr int kBacklogPerPixel = 100;  // This holds some seconds of coded video.
  muxer->file_ = WB_TRY(
      OutputFile::create(destination, kBacklogPerPixel * track.labels.video.picture.size.area()));
  WB_TRY(checked(avformat_alloc_output_context2(&muxer->container_, nullptr, format, nullptr),
                 kWriting));
  AVFormatContext* container = muxer->container_;
  // The same input gives the same file, and Y4M takes more than 8 bits.
  container->flags |= AVFMT_FLAG_BITEXACT;
  container->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
  // Sound often starts a little before zero. That must not move the video's timestamps.
  if (std::string_view(format) == "matroska") container->avoid_negative_ts = 0;
  WB_TRY(muxer->add_video(video));
  copy_metadata(track, *container, notifiers.loss);
  if (track.input != nullptr) {
    WB_TRY(muxer->add_other_tracks(*track.input));
    if (track.hides_location) drop_location(*container);
    fit_metadata(track, *container, track.is_copy ? notifiers.expected_loss : notifiers.loss,
                 track.is_copy ? ignore_notice : notifiers.advice);
  }
  WB_TRY(muxer->write_header(destination.is_live));
  return muxer;
}

Status Muxer::write_header(bool is_live) {
  // A packet waits at most this long, once for other tracks and once for its cluster or fragment.
  constexpr int64_t kLiveWaitMs = 250;
  // A track with few packets would hold up to ten seconds of video in memory.
  container_->max_interleave_delta = 1000 * (is_live ? kLiveWaitMs : 3000);
  AVDictionary* options = nullptr;
  const bool is_mp4 = container_->oformat->name == std::string_view("mp4");
  if (is_live || (is_mp4 && !file_->can_be_read())) {
    av_dict_set_int(&options, "cluster_time_limit", kLiveWaitMs, 0);
    // A plain MOV has its index at the end, and does not play without it.
    av_dict_set(&options, "movflags", "+empty_moov+delay_moov+default_base_moof", 0);
    av_dict_set_int(&options, "frag_duration", 1000 * kLiveWaitMs, 0);
  } else if (is_mp4) {
    // The index is moved to the front at the end, so that a download plays before it is whole.
    av_dict_set(&options, "movflags", "+faststart", 0);
    container_->opaque = file_.get();
    container_->io_open = [](AVFormatContext* container, AVIOContext** reader, const char* /*url*/,
                             int /*flags*/, AVDictionary** /*options*/) noexcept {
      return static_cast<OutputFile*>(container->opaque)->open_reader(reader);
    };
    container_->io_close2 = [](AVFormatContext* /*container*/, AVIOContext* reader) noexcept {
      Release()(reader);
      return 0;
    };
  }
  container_->pb = file_->io();
  const int result = avformat_write_header(container_, &options);
  av_dict_free(&options);
  return checked(result, kWriting).status();
}

Status Muxer::make_room(int64_t bytes) {
  // A packet also needs a header, a place in an index, and filling.
  constexpr int64_t kForEachPacket = 400;
  const bool is_transport_stream = container_->oformat->name == std::string_view("mpegts");
  return file_->reserve(bytes + (is_transport_stream ? bytes / 40 : 0) + kForEachPacket);
}

Muxer::~Muxer() { avformat_free_context(container_); }

Status Muxer::add_video(const AVCodecParameters& video) {
  // MXF takes its frame rate from the time base.
  const bool is_mxf = container_->oformat->name == std::string_view("mxf");
  const Rational time_base = is_mxf ? track_.labels.video.frame_rate.inverse() : track_.time_base;
  AVStream* stream = WB_TRY(add_stream(container_, video, to_av(time_base)));
  stream->avg_frame_rate = to_av(track_.labels.video.frame_rate);
  stream->sample_aspect_ratio = video.sample_aspect_ratio;
  // An encoder's tag may name its profile. Apple's players take HEVC only under this one.
  stream->codecpar->codec_tag = video.codec_tag;
  if (video.codec_id == AV_CODEC_ID_HEVC &&
      av_match_name(container_->oformat->name, "mov,mp4") != 0)
    stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  return {};
}

Status Muxer::add_other_tracks(const InputInfo& input) {
  int first_channel = 0;
  for (const OtherTrack& other : input.tracks) {
    const bool is_sound = other.codec->codec_type == AVMEDIA_TYPE_AUDIO;
    const int count = is_sound ? other.codec->ch_layout.nb_channels : 0;
    std::vector<int> picked;
    for (const int channel : track_.channels) {
      if (channel >= first_channel && channel < first_channel + count)
        picked.push_back(channel - first_channel);
    }
    first_channel += count;
    const bool is_unwanted = is_sound && picked.empty() && !track_.channels.empty();
    if (!is_unwanted && !is_metadata(other, input)) WB_TRY(add_copy(other, picked));
  }
  if (track_.channels.empty() || std::ranges::max(track_.channels) < first_channel) return {};
  return bad_usage("--channels names channel {}, but the input has {}, counted from 1",
                   std::ranges::max(track_.channels) + 1, first_channel);
}

Status Muxer::add_copy(const OtherTrack& track, const std::vector<int>& channels) {
  const std::string_view format = container_->oformat->name;
  const AVMediaType type = track.codec->codec_type;
  const std::string name = track.name();
  const bool is_played = type == AVMEDIA_TYPE_AUDIO || type == AVMEDIA_TYPE_SUBTITLE;
  const Owned<AVCodecParameters> parameters = make_parameters();
  AVRational time_base = to_av(track.time_base);
  const bool is_attached = type == AVMEDIA_TYPE_ATTACHMENT && format == "matroska";
  const bool is_copied =
      is_attached || (is_played && channels.empty() && can_hold(container_->oformat, track));
  std::unique_ptr<TrackConverter> converter =
      is_copied ? nullptr : TrackConverter::open(track, format, channels);
  if (is_copied) {
    WB_TRY(checked(avcodec_parameters_copy(parameters.get(), track.codec), kWriting));
  } else if (converter) {
    WB_TRY(checked(avcodec_parameters_from_context(parameters.get(), &converter->encoder()),
                   kWriting));
    time_base = converter->encoder().time_base;
    const int64_t wanted =
        channels.empty() ? track.codec->ch_layout.nb_channels : std::ssize(channels);
    const bool is_mixed_down = parameters->ch_layout.nb_channels < wanted;
    const Notify& notify = track_.is_copy ? notifiers_.expected_loss : notifiers_.loss;
    if (channels.empty() || is_mixed_down)
      notify(fmt::format("{} is re-encoded as {}{}: this output cannot hold it as it is", name,
                         is_mixed_down ? "stereo " : "", avcodec_get_name(parameters->codec_id)));
  } else {
    const bool is_expected = track_.is_copy && !is_played && type != AVMEDIA_TYPE_VIDEO;
    const Notify& notify = is_expected ? notifiers_.expected_loss : notifiers_.loss;
    notify(fmt::format(
        "{} is left out: {}", name,
        type == AVMEDIA_TYPE_VIDEO ? "only one video is kept" : "this output cannot hold it"));
    return {};
  }
  AVStream* copy = WB_TRY(add_stream(container_, *parameters, time_base));
  copy->disposition = track.disposition;
  copy_tags(track.tags, &copy->metadata);
  copies_[track.index] = {copy, positive(time_base).value_or(Rational{}), std::move(converter),
                          SoundWatch(track)};
  return {};
}

Status Muxer::write_video(AvPacket packet) {
  return write(std::move(packet), *container_->streams[0], track_.time_base);
}

Status Muxer::write_others(std::vector<AvPacket> packets) {
  return for_each_packet(std::move(packets),
                         [&](AvPacket packet) { return write_other(std::move(packet)); });
}

Status Muxer::write_other(AvPacket packet) {
  const auto found = copies_.find(packet->stream_index);
  if (found == copies_.end()) return {};
  Copy& copy = found->second;
  copy.watch.inspect(*packet, notifiers_.loss);
  if (copy.converter) return write_converted(copy, packet.get());
  if (is_edited_out(*packet, copy.source_time_base)) return {};
  return write(std::move(packet), *copy.stream, copy.source_time_base);
}

Status Muxer::write_converted(const Copy& copy, const AVPacket* packet) {
  for (AvPacket& converted : WB_TRY(copy.converter->convert(packet)))
    WB_TRY(write(std::move(converted), *copy.stream, copy.source_time_base));
  if (copy.converter->has_skipped())
    notifiers_.loss("some sound or subtitles are damaged, and are left out");
  return {};
}

Status Muxer::write(AvPacket packet, const AVStream& stream, Rational time_base) {
  if (stream.index > 0) WB_TRY(make_room(packet->size));
  packet->stream_index = stream.index;
  const int64_t origin = av_rescale_q(track_.origin, to_av(track_.time_base), to_av(time_base)) +
                         av_rescale_q(track_.clock_start, {1, AV_TIME_BASE}, to_av(time_base));
  if (packet->pts != AV_NOPTS_VALUE) packet->pts -= origin;
  if (packet->dts != AV_NOPTS_VALUE) packet->dts -= origin;
  av_packet_rescale_ts(packet.get(), to_av(time_base), stream.time_base);
  // Muxers refuse a clock that stands still or jumps back, as that of a recording may.
  if (packet->dts != AV_NOPTS_VALUE) {
    const auto [last, is_first] = last_times_.try_emplace(stream.index, packet->dts);
    if (!is_first && packet->dts <= last->second) {
      packet->dts = last->second + 1;
      packet->pts = std::max(packet->pts, packet->dts);
    }
    last->second = packet->dts;
  }
  take_complaint();
  const auto write_packet = interleaves() ? av_interleaved_write_frame : av_write_frame;
  WB_TRY(checked(write_packet(container_, packet.get()), kWriting));
  return file_->end_packet();
}

Result<int64_t> Muxer::finish() {
  if (file_->is_live() && last_times_.empty()) return failure("it has no frame");
  for (const auto& [index, copy] : copies_) {
    if (!copy.converter) continue;
    const Status rest = write_converted(copy, nullptr);
    // A live file whose disk is full must still get its end.
    if (!file_->is_live()) WB_TRY(rest);
  }
  WB_TRY(checked(av_write_trailer(container_), kWriting));
  if (container_->oformat->name == std::string_view("mpegts"))
    pad_transport_stream(*container_->pb);
  return file_->finish();
}

}  // namespace wavebrook::media
