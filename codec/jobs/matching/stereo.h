// Makes a map of disparity from a rectified pair of pictures.
#pragma once

#include "codec/jobs/study/kernel_run.h"
#include "codec/pipeline/job.h"
#include "kernels/stereo/stereo.h"

namespace wavebrook {

struct StereoRequest {
  std::string left, right;  // Only a video's first frame counts.
  media::Destination output;
  std::optional<std::string> volume_path;
  StereoSettings settings;
  bool is_coloured = false;
  std::optional<Backend> checker;
  bool compares_speed = false;
};

struct StereoReport {
  DeviceChoice choice;
  Size size;
  double matched_share = 0;
  std::optional<SpeedComparison> speed;
  int64_t frames = 0;
};

Result<StereoReport> find_disparity(const StereoRequest& request, const PendingDevice& device,
                                    const Observer& observer);

}  // namespace wavebrook
