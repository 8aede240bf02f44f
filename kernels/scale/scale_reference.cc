#include "kernels/scale/scale.h"

namespace wavebrook {
namespace {

template <class InputAt>
int filter_along(const ScaleAxis& axis, int out, int shift, int bits, InputAt input_at) {
  int64_t sum = int64_t{1} << (shift - 1);
  for (int t = 0; t < axis.taps; ++t)
    sum +=
        int64_t{axis.weights[out * axis.stride() + t]} * input_at(axis.first[out] + t * axis.step);
  return static_cast<int>(std::clamp<int64_t>(sum >> shift, 0, (1 << bits) - 1));
}

}  // namespace

Status reference_scale_planes(Stream& /*stream*/, const PictureScaling& job, Buffer& /*scratch*/) {
  for (const PlaneScaling& plane : job.planes) {
    parallel_for(plane.to.size.height, [&](int y) {
      std::vector<int> row(plane.from.size.width);
      for (int x = 0; x < plane.from.size.width; ++x)
        row[x] = filter_along(plane.down, y, plane.first_shift(), 16,
                              [&](int j) { return plane.from.clamped(x, j); });
      for (int x = 0; x < plane.to.size.width; ++x) {
        const int pixel = x / plane.channels, channel = x % plane.channels;
        plane.to.set_sample(x, y,
                            filter_along(plane.across, pixel, plane.second_shift(), plane.bit_depth,
                                         [&](int i) { return row[i * plane.channels + channel]; }));
      }
    });
  }
  return {};
}

}  // namespace wavebrook
