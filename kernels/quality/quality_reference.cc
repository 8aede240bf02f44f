#include "kernels/quality/quality.h"

namespace wavebrook {
namespace {

int64_t window_ssim(const PictureView& a, const PictureView& b, int c, int left, int top) {
  constexpr int kSide = 2 * kSsimStep;
  int64_t sum_a = 0;
  int64_t sum_b = 0;
  int64_t squares = 0;
  int64_t products = 0;
  for (int y = top; y < top + kSide; ++y) {
    for (int x = left; x < left + kSide; ++x) {
      const int64_t p = a.sample(c, x, y);
      const int64_t q = b.sample(c, x, y);
      sum_a += p;
      sum_b += q;
      squares += p * p + q * q;
      products += p * q;
    }
  }
  const int64_t variances = squares * kSide * kSide - sum_a * sum_a - sum_b * sum_b;
  const int64_t covariance = products * kSide * kSide - sum_a * sum_b;
  const SsimConstants constants(a.format.bit_depth);
  const double numerator = static_cast<double>(2 * sum_a * sum_b + constants.mean) *
                           static_cast<double>(2 * covariance + constants.variance);
  const double denominator = static_cast<double>(sum_a * sum_a + sum_b * sum_b + constants.mean) *
                             static_cast<double>(variances + constants.variance);
  return static_cast<int64_t>(numerator / denominator * kSsimUnit);
}

}  // namespace

void reference_sum_errors(Stream& /*stream*/, const PictureView& a, const PictureView& b,
                          PictureSums* sums) {
  *sums = {};
  for (int c = 0; c < kComponents; ++c) {
    const Size size = a.format.plane_size(c);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const int64_t error = a.sample(c, x, y) - b.sample(c, x, y);
        (*sums)[c].squared_error += error * error;
        const bool starts_window = x % kSsimStep == 0 && y % kSsimStep == 0 &&
                                   x + 2 * kSsimStep <= size.width &&
                                   y + 2 * kSsimStep <= size.height;
        if (starts_window) (*sums)[c].ssim += window_ssim(a, b, c, x, y);
      }
    }
  }
}

}  // namespace wavebrook
