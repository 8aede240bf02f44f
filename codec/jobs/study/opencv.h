#pragma once

#include <opencv2/imgproc.hpp>

#include "kernels/runtime/plane.h"

namespace wavebrook {

// Borrows a plane in host memory, as elements of one of OpenCV's types.
inline cv::Mat mat_over(const AnyPlane& plane, int type) {
  return {plane.size.height, plane.size.width, type, plane.data, static_cast<size_t>(plane.stride)};
}

// Borrows a plane of unsigned samples in host memory. Samples of 32 bits count as four channels.
inline cv::Mat mat_over(const AnyPlane& plane) {
  if (plane.bit_depth > 16) return mat_over(plane, CV_8UC4);
  return mat_over(plane, plane.bit_depth > 8 ? CV_16UC1 : CV_8UC1);
}

// Paints 32-bit pixels, in which each value becomes the grey of `scale` times itself, plus `zero`.
inline void paint_values(const cv::Mat& values, double scale, double zero, const cv::Mat& to) {
  cv::Mat grey;
  values.convertTo(grey, CV_8U, scale, zero);
  cv::cvtColor(grey, to, cv::COLOR_GRAY2RGBA);
}

}  // namespace wavebrook
