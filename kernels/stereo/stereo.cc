#include "kernels/stereo/stereo.h"

namespace wavebrook {

Status StereoSettings::check() const {
  for (const int side : {window.width, window.height}) {
    if (side < 1 || side > kMaxStereoWindow || side % 2 == 0) {
      return bad_usage("each side of the window must be odd and 1 to {}, not {}x{}",
                       kMaxStereoWindow, window.width, window.height);
    }
  }
  if (disparities < 1)
    return bad_usage("there must be at least one disparity, not {}", disparities);
  if (min_disparity < 0 || min_disparity > kDisparityLimit - disparities) {
    return bad_usage("a 16-bit map holds disparities of 0 to {}, not {} to {}", kDisparityLimit - 1,
                     min_disparity, int64_t{min_disparity} + disparities - 1);
  }
  return {};
}

Status StereoMatcher::match(const AnyPlane& left, const AnyPlane& right, const AnyPlane& disparity,
                            const AnyPlane& volume) {
  StereoJob job{settings_, left.as<uint32_t>(), right.as<uint32_t>(), disparity.as<uint16_t>(),
                volume.as<uint32_t>()};
  const auto take_gradients = [&](PlaneView<uint32_t>& picture, Plane& storage) -> Status {
    WB_TRY(storage.reshape(stream_, left));
    const PlaneView<uint32_t> gradients = storage.view().as<uint32_t>();
    find_gradients(stream_, picture, gradients);
    picture = gradients;
    return {};
  };
  if (settings_.uses_gradients) {
    WB_TRY(take_gradients(job.left, left_gradients_));
    WB_TRY(take_gradients(job.right, right_gradients_));
  }
  return match_stereo(stream_, job, scratch_);
}

}  // namespace wavebrook
