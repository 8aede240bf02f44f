#pragma once

#include <opencv2/imgproc.hpp>

#include "kernels/runtime/plane.h"

namespace wavebrook {

// Borrows a plane in host memory. Samples of 32 bits count as four channels.
inline cv::Mat mat_over(const AnyPlane& plane) {
  const int type = plane.bit_depth <= 8 ? CV_8UC1 : plane.bit_depth <= 16 ? CV_16UC1 : CV_8UC4;
  return {plane.size.height, plane.size.width, type, plane.data, static_cast<size_t>(plane.stride)};
}

}  // namespace wavebrook
