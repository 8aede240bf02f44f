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

  const bool states_duration =
      demuxer.is_format("matroska") || demuxer.is_format("mov") || demuxer.is_format("mxf");
  if (!states_duration || is_cut_off == false) return std::nullopt;
  const double stated = static_cast<double>(context.duration) / AV_TIME_BASE;
  const double frame = 1 / positive(video.avg_frame_rate).value_or(Rational{25, 1}).value();
  const bool ends_short = extent.end_seconds && *extent.end_seconds + 0.75 * frame < stated;
  if (ends_short && avio_feof(context.pb) != 0)
    return fmt::format("the input ends early, at {:.2f} s of {:.2f}", *extent.end_seconds, stated);
  if (demuxer.is_format("mov")) is_cut_off = has_index_beyond_end(context);
  if (is_cut_off == true) return "the input ends early, near its last frame";
  return std::nullopt;
}

}  // namespace wavebrook::media
