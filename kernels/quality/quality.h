// PSNR and SSIM between two pictures, defined as FFmpeg's filters define them.
#pragma once

#include <array>
#include <optional>

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/picture.h"

namespace wavebrook {

// SSIM looks at every 8x8 window that starts at a multiple of 4. Each window's value is cut to a
// multiple of 1 / kSsimUnit, so that sums do not depend on their order.
inline constexpr int kSsimStep = 4;
inline constexpr double kSsimUnit = 1 << 30;

// The stabilising terms, scaled to sums over a window.
struct SsimConstants {
  constexpr explicit SsimConstants(int bit_depth)
      : mean(scaled(bit_depth, 64)), variance(scaled(bit_depth, 9 * 64 * 63)) {}

  int64_t mean;
  int64_t variance;

 private:
  static constexpr int64_t scaled(int bit_depth, int weight) {
    const int64_t peak = (int64_t{1} << bit_depth) - 1;
    return (peak * peak * weight + 5000) / 10000;
  }
};

struct PlaneSums {
  uint64_t squared_error = 0;
  int64_t ssim = 0;

  bool operator==(const PlaneSums&) const = default;
};
using PictureSums = std::array<PlaneSums, kComponents>;

// Of one frame, or of all that have been added up.
class Quality {
 public:
  Quality() = default;
  Quality(const PictureSums& sums, const PictureFormat& format);
  Quality& operator+=(const Quality& other);

  bool is_exact() const;
  // In dB, and infinite where exact. Without a component it is over all samples.
  double psnr(std::optional<int> component = std::nullopt) const;
  // Nothing if no plane holds a whole window.
  std::optional<double> ssim() const;

 private:
  std::array<double, kComponents> squared_errors_{};  // In units of the peak.
  std::array<double, kComponents> samples_{};
  double weighted_ssim_ = 0;
  double ssim_weight_ = 0;
};

class QualityMeter {
 public:
  explicit QualityMeter(Stream& stream) : stream_(stream) {}

  // Takes two pictures of one format on the stream's device, and waits for the result.
  Result<PictureSums> sum(const PictureView& a, const PictureView& b);
  Result<Quality> measure(const PictureView& a, const PictureView& b) {
    return Quality(WB_TRY(sum(a, b)), a.format);
  }

 private:
  Stream& stream_;
  Buffer on_device_;
  Buffer on_host_;
};

// Queues the work, and overwrites `sums`, which is in device memory.
WB_OPERATION(sum_errors,
             void(Stream&, const PictureView& a, const PictureView& b, PictureSums* sums));

}  // namespace wavebrook
