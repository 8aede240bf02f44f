#include "kernels/quality/quality.h"

#include <cmath>
#include <numeric>

namespace wavebrook {
namespace {

double total(const std::array<double, kComponents>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

}  // namespace

Quality::Quality(const PictureSums& sums, const PictureFormat& format) {
  const double peak = (1 << format.bit_depth) - 1;
  for (int c = 0; c < kComponents; ++c) {
    const Size size = format.plane_size(c);
    squared_errors_[c] = static_cast<double>(sums[c].squared_error) / (peak * peak);
    samples_[c] = static_cast<double>(size.area());
    const Size windows{size.width / kSsimStep - 1, size.height / kSsimStep - 1};
    if (windows.width < 1 || windows.height < 1) continue;
    weighted_ssim_ += samples_[c] * static_cast<double>(sums[c].ssim) / kSsimUnit /
                      static_cast<double>(windows.area());
    ssim_weight_ += samples_[c];
  }
}

Quality& Quality::operator+=(const Quality& other) {
  for (int c = 0; c < kComponents; ++c) {
    squared_errors_[c] += other.squared_errors_[c];
    samples_[c] += other.samples_[c];
  }
  weighted_ssim_ += other.weighted_ssim_;
  ssim_weight_ += other.ssim_weight_;
  return *this;
}

bool Quality::is_exact() const { return total(squared_errors_) == 0; }

double Quality::psnr(std::optional<int> component) const {
  const double error = component ? squared_errors_[*component] : total(squared_errors_);
  const double samples = component ? samples_[*component] : total(samples_);
  return error == 0 ? INFINITY : 10 * std::log10(samples / error);
}

std::optional<double> Quality::ssim() const {
  return ssim_weight_ > 0 ? std::optional(weighted_ssim_ / ssim_weight_) : std::nullopt;
}

Result<PictureSums> QualityMeter::sum(const PictureView& a, const PictureView& b) {
  WB_TRY(stream_.reserve(on_device_, sizeof(PictureSums), Memory::kDevice));
  WB_TRY(stream_.reserve(on_host_, sizeof(PictureSums), Memory::kHost));
  sum_errors(stream_, a, b, on_device_.data<PictureSums>());
  stream_.copy(on_host_.data(), on_device_.data(), sizeof(PictureSums));
  WB_TRY(stream_.wait());
  return *on_host_.data<PictureSums>();
}

}  // namespace wavebrook
