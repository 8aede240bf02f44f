#include "codec/media/input/images/sound_file.h"

#include "codec/media/input/packet_spool.h"

namespace wavebrook::media {

Result<SoundFile> SoundFile::open(const std::string& path) {
  SoundFile file;
  file.demuxer_ = WB_TRY(Demuxer::open(path, {}));
  AVFormatContext& context = file.demuxer_->context();
  WB_TRY(checked(avformat_find_stream_info(&context, nullptr), "cannot read it"));
  const int index = av_find_best_stream(&context, AVMEDIA_TYPE_AUDIO, -1, -1, nullptr, 0);
  file.stream_ = context.streams[WB_TRY(checked(index, "it holds no sound"))];
  // A broadcast WAV describes itself in tags of the file.
  av_dict_copy(&context.streams[index]->metadata, context.metadata, AV_DICT_DONT_OVERWRITE);
  return file;
}

OtherTrack SoundFile::track() const {
  OtherTrack track = track_of(*stream_);
  track.index = 1;
  return track;
}

double SoundFile::seconds() const {
  return static_cast<double>(demuxer_->context().duration) / AV_TIME_BASE;
}

Status SoundFile::read_before(double seconds, VideoRead& read) {
  while (reached_ < seconds) {
    AvPacket packet = make_packet();
    const int result = av_read_frame(&demuxer_->context(), packet.get());
    if (result < 0) {
      reached_ = INFINITY;
      return checked(result == AVERROR_EOF ? 0 : result, "cannot read its sound").status();
    }
    if (packet->stream_index != stream_->index) continue;
    const int64_t end = pts_of(*packet).value_or(0) + packet->duration;
    reached_ = static_cast<double>(end) * av_q2d(stream_->time_base);
    packet->stream_index = track().index;
    WB_TRY(hold_or_spool(std::move(packet), read.other_packets, read.other_bytes));
  }
  return {};
}

bool SoundFile::seek(double seconds) {
  reached_ = seconds;
  const int64_t time = std::llround(seconds * AV_TIME_BASE);
  return av_seek_frame(&demuxer_->context(), -1, time, AVSEEK_FLAG_BACKWARD) >= 0;
}

}  // namespace wavebrook::media
