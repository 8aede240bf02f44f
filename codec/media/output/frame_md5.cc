#include "codec/media/output/frame_md5.h"

#include <fmt/ranges.h>

extern "C" {
#include <libavutil/md5.h>
}

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

Result<std::shared_ptr<FrameMd5>> FrameMd5::create(const Destination& destination,
                                                   const Track& track, int64_t first, int64_t end) {
  auto list = std::make_shared<FrameMd5>();
  list->path_ = destination.path;
  list->file_ = WB_TRY(about(destination.path, RawOutput::create(destination)));
  list->video_ = track.labels.video;
  const double rate = track.labels.video.frame_rate.value();
  list->frames_per_tick_ = track.time_base.value() * rate;
  list->first_frame_ = track.origin != 0
                           ? static_cast<double>(track.first_pts) * list->frames_per_tick_
                           : -track.input->seconds_at(0) * rate;
  list->next_ = first;
  list->end_ = end;
  return list;
}

Status FrameMd5::add(int64_t number, int64_t pts, const AVFrame& picture) {
  const auto format = static_cast<AVPixelFormat>(picture.format);
  const int size =
      WB_TRY(checked(av_image_get_buffer_size(format, picture.width, picture.height, 1), path_));
  std::vector<uint8_t> bytes(size);
  WB_TRY(checked(av_image_copy_to_buffer(bytes.data(), size, picture.data, picture.linesize, format,
                                         picture.width, picture.height, 1),
                 path_));
  return add(number, pts, {picture.width, picture.height}, bytes);
}

Status FrameMd5::add(int64_t number, int64_t pts, Size size, std::span<const uint8_t> bytes) {
  uint8_t md5[16];
  av_md5_sum(md5, bytes.data(), bytes.size());
  const int64_t time = std::llround(static_cast<double>(pts) * frames_per_tick_ - first_frame_);

  const std::lock_guard lock(mutex_);
  if (number >= next_ && number < end_)
    waiting_.try_emplace(number,
                         Line{time, size, bytes.size(), fmt::format("{:02x}", fmt::join(md5, ""))});
  while (waiting_.contains(next_)) {
    const Line line = waiting_.extract(next_).mapped();
    WB_TRY(write(line).about(path_));
    ++next_;
  }
  return {};
}

Status FrameMd5::write(const Line& line) {
  if (!last_time_) {
    WB_TRY(file_.write(fmt::format(
        "#format: frame checksums\n#version: 2\n#hash: MD5\n#tb 0: {}/{}\n#media_type 0: video\n"
        "#codec_id 0: rawvideo\n#dimensions 0: {}x{}\n#sar 0: {}/{}\n"
        "#stream#, dts,        pts, duration,     size, hash\n",
        video_.frame_rate.denominator, video_.frame_rate.numerator, line.size.width,
        line.size.height, video_.pixel_aspect.numerator, video_.pixel_aspect.denominator)));
  }
  last_time_ = last_time_ ? std::max(line.time, *last_time_ + 1) : line.time;
  return file_.write(
      fmt::format("0, {0:10}, {0:10}, {1:8}, {2:8}, {3}\n", *last_time_, 1, line.bytes, line.md5));
}

Status FrameMd5::finish() {
  const std::lock_guard lock(mutex_);
  end_ = 0;
  return file_.finish().status().about(path_);
}

}  // namespace wavebrook::media
