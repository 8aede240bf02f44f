#include "codec/media/output/muxer.h"

#include <algorithm>

#include "codec/media/input/packet_spool.h"
#include "codec/media/output/metadata.h"
#include "codec/media/output/rehearsal.h"

namespace wavebrook::media {
namespace {

constexpr std::string_view kWriting = "cannot write it";

// FFmpeg does not know a file of fewer packets for a transport stream.
void pad_transport_stream(AVIOContext& file) {
  constexpr int kPacketBytes = 188, kMinPackets = 16;
  constexpr uint8_t kNullPacket[kPacketBytes] = {0x47, 0x1F, 0xFF, 0x10};
  while (avio_tell(&file) < int64_t{kMinPackets} * kPacketBytes && file.error == 0)
    avio_write(&file, kNullPacket, kPacketBytes);
}

}  // namespace

Result<AVStream*> add_stream(AVFormatContext* container, const AVCodecParameters& parameters,
                             Rational time_base) {
  AVStream* stream = avformat_new_stream(container, nullptr);
  if (stream == nullptr) return failure("out of memory");
  WB_TRY(checked(avcodec_parameters_copy(stream->codecpar, &parameters), kWriting));
  stream->codecpar->codec_tag = 0;
  stream->time_base = to_av(time_base);
  return stream;
}

bool can_start(const char* format, const AVCodecParameters& codec, Rational time_base) {
  AVFormatContext* test = nullptr;
  if (avformat_alloc_output_context2(&test, nullptr, format, nullptr) < 0) return false;
  Result<AVStream*> stream = add_stream(test, codec, time_base);
  // Newer versions take the frame rate of MXF from here.
  if (stream.ok()) stream.value()->avg_frame_rate = to_av(time_base.inverse());
  const bool works =
      stream.ok() && avio_open_dyn_buf(&test->pb) >= 0 && avformat_write_header(test, nullptr) >= 0;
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

int64_t zero_time(const Track& track, Rational time_base) {
  return track.origin != 0 ? av_rescale_q(track.first_pts, to_av(track.time_base), to_av(time_base))
                           : av_rescale_q(track.clock_start, {1, AV_TIME_BASE}, to_av(time_base));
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
  muxer->needs_fragments_ =
      destination.is_live || (muxer->is_format("mp4") && !muxer->file_->can_be_read());
  if (track.input != nullptr) {
    WB_TRY(muxer->others_.add(track, *container, notifiers, muxer->needs_fragments_));
    if (track.hides_location) drop_location(*container);
    fit_metadata(track, *container, track.is_copy ? notifiers.expected_loss : notifiers.loss,
                 track.is_copy ? ignore_notice : notifiers.advice);
  }
  WB_TRY(muxer->write_header());
  return muxer;
}

Status Muxer::write_header() {
  const bool records = file_->records();
  // A packet waits at most this long, once for other tracks and once for its cluster or fragment.
  constexpr int64_t kLiveWaitMs = 250;
  // A track with few packets would hold up to ten seconds of video in memory.
  container_->max_interleave_delta = 1000 * (records ? kLiveWaitMs : 3000);
  AVDictionary* options = nullptr;
  const bool is_mp4 = is_format("mp4");
  if (needs_fragments_ || (records && !others_.has_mov_text())) {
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
  const int result = avformat_init_output(container_, &options);
  av_dict_free(&options);
  WB_TRY(checked(result, kWriting));
  // MOV's muxer turns this off for fragments, but its delayed header can still take AAC from a
  // transport stream.
  container_->flags |= AVFMT_FLAG_AUTO_BSF;
  const bool is_ffv1 = container_->streams[0]->codecpar->codec_id == AV_CODEC_ID_FFV1;
  if (is_ffv1 && is_format("matroska") && file_->can_be_read()) {
    // The muxer has drawn no random ID by now, but still writes the element for one.
    container_->flags &= ~AVFMT_FLAG_BITEXACT;
    uid_.emplace();
  }
  return checked(avformat_write_header(container_, nullptr), kWriting).status();
}

int64_t Muxer::stored_bytes(int64_t packet_bytes) const {
  // A packet also needs a header, a place in an index, and filling.
  constexpr int64_t kForEachPacket = 400;
  return packet_bytes + (is_format("mpegts") ? packet_bytes / 40 : 0) + kForEachPacket;
}

Status Muxer::check_room(std::span<const int64_t> sizes) {
  int64_t total = 0;
  for (const int64_t bytes : sizes) total += stored_bytes(bytes);
  return file_->check_room(total);
}

bool Muxer::is_format(std::string_view name) const { return container_->oformat->name == name; }

Muxer::~Muxer() { avformat_free_context(container_); }

Status Muxer::add_video(const AVCodecParameters& video) {
  // MXF takes its frame rate from the time base.
  const bool is_mxf = is_format("mxf");
  const Rational time_base = is_mxf ? track_.labels.video.frame_rate.inverse() : track_.time_base;
  AVStream* stream = WB_TRY(add_stream(container_, video, time_base));
  stream->avg_frame_rate = to_av(track_.labels.video.frame_rate);
  stream->sample_aspect_ratio = video.sample_aspect_ratio;
  // An encoder's tag may name its profile. Apple's players take HEVC only under this one.
  stream->codecpar->codec_tag = video.codec_tag;
  if (video.codec_id == AV_CODEC_ID_HEVC &&
      av_match_name(container_->oformat->name, "mov,mp4") != 0)
    stream->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
  return {};
}

Status Muxer::write_video(AvPacket packet) {
  video_end_ = std::max(
      video_end_, static_cast<double>(packet->pts + packet->duration) * track_.time_base.value());
  if (uid_) uid_->add(bytes_of(*packet));
  return write(std::move(packet), *container_->streams[0], track_.time_base);
}

Status Muxer::write_others(std::vector<AvPacket> packets) {
  return for_each_packet(std::move(packets), [&](const AvPacket& packet) {
    if (is_format("mxf")) tell_of_cut(*packet);
    return others_.take(*packet, std::bind_front(&Muxer::write, this));
  });
}

// MXF holds no sound before or after its video. What lies before a chosen start is not wanted.
void Muxer::tell_of_cut(const AVPacket& packet) const {
  constexpr double kUnnoticedSeconds = 0.5;
  const OtherTrack& track = track_.input->track_of(packet);
  if (track.codec->codec_type != AVMEDIA_TYPE_AUDIO || packet.pts == AV_NOPTS_VALUE) return;
  const double seconds = static_cast<double>(packet.pts) * track.time_base.value();
  const double start = static_cast<double>(track_.first_pts) * track_.time_base.value();
  const bool is_early = track_.origin == 0 && seconds < start - kUnnoticedSeconds;
  if (is_early || (has_video_ended_ && seconds > video_end_ + kUnnoticedSeconds))
    notifiers_.loss("the sound is cut off where there is no video; .mov keeps all of it");
}

Status Muxer::fill_others_until(double seconds) {
  return others_.fill_until(seconds, std::bind_front(&Muxer::write, this));
}

Status Muxer::write(AvPacket packet, const AVStream& stream, Rational time_base) {
  if (stream.index > 0) WB_TRY(make_room(packet->size));
  packet->stream_index = stream.index;
  const int64_t zero = zero_time(track_, time_base);
  if (packet->pts != AV_NOPTS_VALUE) packet->pts -= zero;
  if (packet->dts != AV_NOPTS_VALUE) packet->dts -= zero;
  av_packet_rescale_ts(packet.get(), to_av(time_base), stream.time_base);
  // A subtitle that is on show at the start is shown for the rest of its time.
  const bool is_subtitle = stream.codecpar->codec_type == AVMEDIA_TYPE_SUBTITLE;
  if (is_subtitle && packet->pts < 0 && packet->pts + packet->duration > 0) {
    packet->duration += packet->pts;
    packet->pts = packet->dts = 0;
  }
  // Muxers refuse a clock that stands still or jumps back, as that of a recording may.
  if (packet->dts != AV_NOPTS_VALUE) {
    const auto [last, is_first] = last_times_.try_emplace(stream.index, packet->dts);
    // Matroska's clock counts milliseconds, so faster packets must share their times.
    const bool is_fast = stream.index > 0 || track_.labels.video.frame_rate.value() > 1000;
    const int min_step = is_format("matroska") && is_fast ? 0 : 1;
    if (!is_first && packet->dts < last->second + min_step) {
      packet->dts = last->second + min_step;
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
  if (file_->records() && last_times_.empty()) return failure("it has no frame");
  const Status rest = others_.finish(video_end_, std::bind_front(&Muxer::write, this));
  // A recording whose disk is full must still get its end.
  if (!file_->records()) WB_TRY(rest);
  if (track_.input != nullptr) add_takes(track_, video_end_, *container_);
  WB_TRY(checked(av_write_trailer(container_), kWriting));
  if (is_format("mpegts")) pad_transport_stream(*container_->pb);
  if (uid_) WB_TRY(uid_->write_into(*file_));
  return file_->finish();
}

}  // namespace wavebrook::media
