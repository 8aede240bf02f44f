#include "codec/pipeline/turning.h"

#include "codec/pipeline/opencv.h"

namespace wavebrook {

VideoFormat turned(VideoFormat video, media::Orientation turn) {
  Size& size = video.picture.size;
  if (turn.transposes) {
    size = {size.height, size.width};
    video.pixel_aspect = video.pixel_aspect.inverse();
    video.scan = Scan::kProgressive;
  } else if (turn.flips_down && size.height % 2 == 0 && video.scan != Scan::kProgressive) {
    video.scan =
        video.scan == Scan::kTopFieldFirst ? Scan::kBottomFieldFirst : Scan::kTopFieldFirst;
  }
  return video;
}

void turn_plane(const AnyPlane& from, media::Orientation turn, const AnyPlane& to) {
  const cv::Mat target = mat_over(to);
  turn.transposes ? cv::transpose(mat_over(from), target) : mat_over(from).copyTo(target);
  if (turn.flips_across || turn.flips_down)
    cv::flip(target, target, !turn.flips_down ? 1 : turn.flips_across ? -1 : 0);
}

}  // namespace wavebrook
