#include "codec/media/input/early_end.h"

#include <algorithm>

namespace wavebrook::media {
namespace {

bool has_index_beyond_end(const AVFormatContext& context) {
  return std::ranges::any_of(std::span(context.streams, context.nb_streams), [&](AVStream* stream) {
    const AVIndexEntry* last =
        avformat_index_get_entry(stream, avformat_index_get_entries_count(stream) - 1);
    return last != nullptr && last->pos + last->size > avio_size(context.pb);
  });
}

// An AVI file's last frames may be empty, and one that was written to a pipe states a made-up
// count. FFmpeg shortens the duration if the file is shorter than its first RIFF chunk says.
bool lacks_avi_frames(const AVStream& video, const ReadExtent& extent) {
  constexpr int64_t kMadeUp = 1 << 30;
  const double stated = static_cast<double>(video.nb_frames) * av_q2d(video.time_base);
  const double tolerance = video.duration < video.nb_frames ? 0.01 : 10;
  return video.nb_frames < kMadeUp && stated - extent.end_seconds.value_or(0) > tolerance;
}

bool ends_within_ts_packet(const AVFormatContext& context, const ReadExtent& extent) {
  int64_t packet_bytes = 0;
  if (av_opt_get_int(context.priv_data, "ts_packetsize", 0, &packet_bytes) < 0 || packet_bytes == 0)
    return false;
  // A capture may also start within a packet.
  const int64_t size = avio_tell(context.pb);
  return size % packet_bytes != 0 && (size - extent.last_position) % packet_bytes != 0;
}

}  // namespace

std::optional<std::string> find_early_end(const Demuxer& demuxer, const AVStream& video,
                                          const ReadExtent& extent, std::optional<bool> is_cut_off,
                                          int result) {
  if (result != AVERROR_EOF) return checked(result, "the input ends early").status().message();
  const AVFormatContext& context = demuxer.context();
  const int64_t beyond = extent.end_position > 0 ? avio_tell(context.pb) - extent.end_position : 0;
  if ((demuxer.is_format("yuv4mpegpipe") && beyond > 0) || (demuxer.is_format("dv") && beyond < 0))
    return "the input ends early, within a frame";
  if (demuxer.is_format("avi") && lacks_avi_frames(video, extent))
    return fmt::format("the input ends early, after {} of {} frames", extent.video_packets,
                       video.nb_frames);
  if (demuxer.is_format("mpegts") && ends_within_ts_packet(context, extent))
    return "the input ends early, within a packet";

  // The other formats that state a duration do not say how long their last frame lasts.
  constexpr double kRoughSeconds = 0.25;
  const bool is_exact =
      demuxer.is_format("matroska") || demuxer.is_format("mov") || demuxer.is_format("mxf");
  const bool is_rough = av_match_name(context.iformat->name, "flv,ivf,rm,asf,apng,wtv") != 0 &&
                        context.duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
  // A MOV file that has all its atoms may still point beyond them.
  if (is_cut_off == false && !demuxer.is_format("mov")) return std::nullopt;
  const double stated = static_cast<double>(context.duration) / AV_TIME_BASE;
  const double frame = 1 / positive(video.avg_frame_rate).value_or(Rational{25, 1}).value();
  const double tolerance = is_exact ? 0.75 * frame : 2 * frame + kRoughSeconds;
  const bool ends_short =
      (is_exact || is_rough) && extent.end_seconds && *extent.end_seconds + tolerance < stated;
  if (ends_short && avio_feof(context.pb) != 0)
    return fmt::format("the input ends early, at {:.2f} s of {:.2f}", *extent.end_seconds, stated);
  if (demuxer.is_format("mov") && has_index_beyond_end(context)) is_cut_off = true;
  if (is_cut_off == true) return "the input ends early, near its last frame";
  return std::nullopt;
}

}  // namespace wavebrook::media
