#include "codec/media/output/viewing_copy.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

Labels labels_for_viewing(Labels labels, const Notify& notify, const Notify& advise) {
  VideoFormat& video = labels.video;
  const PictureFormat plain{video.picture.size};
  if (video.picture != plain) {
    notify(fmt::format("{} {}-bit is reduced to 4:2:0 8-bit, which is what phones play",
                       name_of(video.picture.chroma), video.picture.bit_depth));
  }
  if (video.is_full_range)
    advise("full range is scaled to video range, which more players show correctly");
  if (video.scan != Scan::kProgressive)
    notify(
        "the video is interlaced, so motion will look combed; -f deinterlace-mc=field or -f ivtc "
        "mends that");
  if (video.colour.transfer == Transfer::kPq || video.colour.transfer == Transfer::kHlg)
    advise("HDR keeps its labels and is not tone-mapped, so players without HDR will show it pale");
  video.picture = plain;
  video.is_full_range = false;
  video.scan = Scan::kProgressive;
  return labels;
}

void set_up_for_viewing(AVCodecContext& encoder, const VideoFormat& video,
                        std::optional<double> crf) {
  encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  encoder.framerate = to_av(video.frame_rate);
  encoder.thread_type = FF_THREAD_FRAME;
  // x264 then starts more threads than there are cores, as they wait for one another.
  if (encoder.thread_count > 1) encoder.thread_count += encoder.thread_count / 2;
  av_opt_set_double(encoder.priv_data, "crf", crf.value_or(kUsualCrf), 0);
}

}  // namespace wavebrook::media
