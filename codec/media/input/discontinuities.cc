#include "codec/media/input/discontinuities.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

void Discontinuities::correct(AVPacket& packet, const AVStream& stream) {
  constexpr double kJitter = 0.05, kMaxPause = 10;
  if (packet.dts == AV_NOPTS_VALUE) return;
  const double unit = av_q2d(stream.time_base);
  const AVMediaType type = stream.codecpar->codec_type;
  // FFmpeg may give Dirac its display times for decoding times.
  const bool is_steady =
      type == AVMEDIA_TYPE_AUDIO ||
      (type == AVMEDIA_TYPE_VIDEO && stream.codecpar->codec_id != AV_CODEC_ID_DIRAC);
  TrackClock& track = tracks_[stream.index];
  if (!is_steady || !track.last) track.jumps = shifts_.size() - 1;
  const double time = static_cast<double>(packet.dts) * unit;
  const double step = track.last ? time - static_cast<double>(*track.last) * unit : 0;
  // One track may pause while the others go on.
  const bool others_have_jumped = track.jumps + 1 < shifts_.size();
  const bool is_beyond_all = time + shifts_[track.jumps] > end_ + kMaxPause;
  const bool leaps = step > kMaxPause && (others_have_jumped || is_beyond_all);
  if (is_steady && (step < -kJitter || leaps)) {
    ++track.jumps;
    if (!others_have_jumped) shifts_.push_back(end_ - time);
  }
  track.last = packet.dts;
  const int64_t shift = std::llround(shifts_[track.jumps] / unit);
  packet.dts += shift;
  if (packet.pts != AV_NOPTS_VALUE) packet.pts += shift;
  if (is_steady || type == AVMEDIA_TYPE_VIDEO)
    end_ = std::max(end_, static_cast<double>(packet.dts + packet.duration) * unit);
}

}  // namespace wavebrook::media
