// From a rectified pair of pictures to a map of their disparity.
#pragma once

#include "codec/pipeline/transcode.h"
#include "codec/pipeline/trial.h"
#include "kernels/stereo/stereo.h"

namespace wavebrook {

struct StereoRequest {
  std::string left, right;  // Of a video, the first frame counts.
  media::Destination output;
  std::optional<std::string> volume_path;
  StereoSettings settings;
  bool is_coloured = false;
  bool verifies = false;
  bool compares_speed = false;
};

struct StereoReport {
  DeviceChoice choice;
  Size size;
  double matched_share = 0;
  std::optional<SpeedComparison> speed;
};

Result<StereoReport> find_disparity(const StereoRequest& request, const PendingDevice& device,
                                    const Observer& observer);

// Takes the left and the right picture. It gives the disparities, and then the volume if asked.
MakeOperation stereo_operation(const StereoSettings& settings, bool keeps_volume);

}  // namespace wavebrook
