#include "codec/media/muxer.h"

#include <algorithm>

#include "codec/media/ffmpeg.h"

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

// A muxer's list of codecs is not the whole truth, so this also starts a trial file in memory.
bool can_hold(const AVOutputFormat* format, const AVStream& stream) {
  const AVCodecID codec = stream.codecpar->codec_id;
  if (std::string_view(format->name) == "mpegts") {  // It takes anything, as nameless data.
    constexpr AVCodecID kNamed[] = {AV_CODEC_ID_AAC,   AV_CODEC_ID_AAC_LATM,    AV_CODEC_ID_MP2,
                                    AV_CODEC_ID_MP3,   AV_CODEC_ID_AC3,         AV_CODEC_ID_EAC3,
                                    AV_CODEC_ID_DTS,   AV_CODEC_ID_TRUEHD,      AV_CODEC_ID_OPUS,
                                    AV_CODEC_ID_S302M, AV_CODEC_ID_DVB_SUBTITLE};
    if (std::find(std::begin(kNamed), std::end(kNamed), codec) == std::end(kNamed)) return false;
  } else if (format->audio_codec == AV_CODEC_ID_NONE) {
    return false;
  }
  AVFormatContext* trial = nullptr;
  if (avformat_alloc_output_context2(&trial, format, nullptr, nullptr) < 0) return false;
  const bool works = add_stream(trial, *stream.codecpar, stream.time_base).ok() &&
                     avio_open_dyn_buf(&trial->pb) >= 0 &&
                     avformat_write_header(trial, nullptr) >= 0;
  uint8_t* written = nullptr;
  avio_close_dyn_buf(trial->pb, &written);
  av_free(written);
  avformat_free_context(trial);
  return works;
}

// Returns whether there was one.
bool copy_rotation(const AVStream& from, AVStream& to) {
  constexpr AVPacketSideDataType kType = AV_PKT_DATA_DISPLAYMATRIX;
  constexpr size_t kSize = 9 * sizeof(int32_t);
#if LIBAVFORMAT_VERSION_MAJOR >= 61
  const auto* found = av_packet_side_data_get(from.codecpar->coded_side_data,
                                              from.codecpar->nb_coded_side_data, kType);
  if (found == nullptr) return false;
  const uint8_t* matrix = found->data;
  auto* added = av_packet_side_data_new(&to.codecpar->coded_side_data,
                                        &to.codecpar->nb_coded_side_data, kType, kSize, 0);
  uint8_t* copy = added != nullptr ? added->data : nullptr;
#else
  const uint8_t* matrix = av_stream_get_side_data(&from, kType, nullptr);
  if (matrix == nullptr) return false;
  uint8_t* copy = av_stream_new_side_data(&to, kType, kSize);
#endif
  if (copy != nullptr) std::copy_n(matrix, kSize, copy);
  return true;
}

void copy_tags(const AVDictionary* from, AVDictionary** to) {
  for (const char* key : {"language", "title", "timecode", "creation_time"}) {
    if (const AVDictionaryEntry* tag = av_dict_get(from, key, nullptr, 0))
      av_dict_set(to, key, tag->value, 0);
  }
}

}  // namespace

int64_t frame_duration(const Track& track) {
  const AVRational period = av_inv_q(to_av(track.labels.video.frame_rate));
  return std::max<int64_t>(av_rescale_q(1, period, to_av(track.time_base)), 1);
}

Result<std::unique_ptr<Muxer>> Muxer::open(const Destination& destination, const char* format,
                                           const AVCodecParameters& video, const Track& track,
                                           const Notify& notify) {
  capture_ffmpeg_log();
  auto muxer = std::make_unique<Muxer>();
  muxer->track_ = track;
  muxer->file_ = WB_TRY(StagedFile::create(destination));
  WB_TRY(checked(avformat_alloc_output_context2(&muxer->container_, nullptr, format, nullptr),
                 kWriting));
  AVFormatContext* container = muxer->container_;
  // The same input gives the same file, and Y4M takes more than 8 bits.
  container->flags |= AVFMT_FLAG_BITEXACT;
  container->strict_std_compliance = FF_COMPLIANCE_UNOFFICIAL;
  // Sound often starts a little before zero. That must not move the video's timestamps.
  if (std::string_view(format) == "matroska") container->avoid_negative_ts = 0;
  WB_TRY(muxer->add_video(video));
  if (track.input != nullptr) WB_TRY(muxer->copy_from_input(notify));
  // The file is new. Truncating it all the same would make ext4 flush all of it on closing.
  AVDictionary* options = nullptr;
  av_dict_set(&options, "truncate", "0", 0);
  const int opened = avio_open2(&container->pb, url_of(muxer->file_->path(), 1).c_str(),
                                AVIO_FLAG_WRITE, nullptr, &options);
  av_dict_free(&options);
  WB_TRY(checked(opened, kWriting));
  WB_TRY(checked(avformat_write_header(container, nullptr), kWriting));
  return muxer;
}

Muxer::~Muxer() {
  if (container_ != nullptr) avio_closep(&container_->pb);
  avformat_free_context(container_);
}

Status Muxer::add_video(const AVCodecParameters& video) {
  AVStream* stream = WB_TRY(add_stream(container_, video, to_av(track_.time_base)));
  stream->avg_frame_rate = to_av(track_.labels.video.frame_rate);
  stream->sample_aspect_ratio = video.sample_aspect_ratio;
  return {};
}

Status Muxer::copy_from_input(const Notify& notify) {
  const AVFormatContext& source = track_.input->container();
  const AVStream& source_video = track_.input->video();
  const AVOutputFormat* format = container_->oformat;
  copy_tags(source.metadata, &container_->metadata);
  copy_tags(source_video.metadata, &container_->streams[0]->metadata);
  const std::string_view name = format->name;
  if (copy_rotation(source_video, *container_->streams[0]) && name != "mov" && name != "mp4") {
    notify("the source's rotation may be lost in this container; .mov keeps it");
  }
  if (source.nb_chapters > 0) notify("chapters are not copied");
  for (const AVStream* stream : std::span(source.streams, source.nb_streams)) {
    const AVMediaType type = stream->codecpar->codec_type;
    if (stream == &source_video || type == AVMEDIA_TYPE_DATA || type == AVMEDIA_TYPE_UNKNOWN)
      continue;
    if (type == AVMEDIA_TYPE_VIDEO || type == AVMEDIA_TYPE_ATTACHMENT ||
        !can_hold(format, *stream)) {
      notify(fmt::format("track {} ({} {}) is left out: this output cannot hold it", stream->index,
                         avcodec_get_name(stream->codecpar->codec_id),
                         av_get_media_type_string(type)));
      continue;
    }
    AVStream* copy = WB_TRY(add_stream(container_, *stream->codecpar, stream->time_base));
    copy->disposition = stream->disposition;
    copy_tags(stream->metadata, &copy->metadata);
    copies_[stream->index] = {copy, positive(stream->time_base).value_or(Rational{})};
  }
  return {};
}

Status Muxer::write_video(Packet packet) {
  return write(std::move(packet), *container_->streams[0], track_.time_base);
}

Status Muxer::write_others(std::vector<Packet> packets) {
  for (Packet& packet : packets) {
    const auto copy = copies_.find(packet->stream_index);
    if (copy == copies_.end()) continue;
    WB_TRY(write(std::move(packet), *copy->second.stream, copy->second.source_time_base));
  }
  return {};
}

Status Muxer::write(Packet packet, const AVStream& stream, Rational time_base) {
  packet->stream_index = stream.index;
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
  const auto write_packet = copies_.empty() ? av_write_frame : av_interleaved_write_frame;
  return checked(write_packet(container_, packet.get()), kWriting).status();
}

Result<int64_t> Muxer::finish() {
  WB_TRY(checked(av_write_trailer(container_), kWriting));
  const int64_t size = std::max(avio_size(container_->pb), avio_tell(container_->pb));
  WB_TRY(checked(avio_closep(&container_->pb), kWriting));
  WB_TRY(file_->commit());
  return size;
}

}  // namespace wavebrook::media
