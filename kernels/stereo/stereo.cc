#include "kernels/stereo/stereo.h"

#include "kernels/median/median.h"
#include "kernels/stereo/semi_global.h"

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
  if (settings_.fills) WB_TRY(unfilled_.reshape(stream_, disparity));
  const AnyPlane& matched = settings_.fills ? unfilled_.view() : disparity;
  StereoJob job{settings_, left.as<uint32_t>(), right.as<uint32_t>(), matched.as<uint16_t>(),
                volume.as<uint32_t>()};
  if (settings_.is_semi_global) {
    WB_TRY(unsmoothed_.reshape(stream_, disparity));
    job.disparity = unsmoothed_.view().as<uint16_t>();
    WB_TRY(match_semi_globally(stream_, job, scratch_));
    median(stream_, unsmoothed_.view(), matched, 3);
  } else {
    WB_TRY(match_windows(job));
  }
  if (settings_.fills) fill_unmatched(stream_, matched.as<uint16_t>(), disparity.as<uint16_t>());
  return {};
}

Status StereoMatcher::match_windows(StereoJob job) {
  const auto take_gradients = [&](PlaneView<uint32_t>& picture, Plane& storage) -> Status {
    WB_TRY(storage.reshape(stream_, {picture.size, 32}));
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
