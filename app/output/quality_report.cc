#include "app/output/quality_report.h"

namespace wavebrook::app {

// JSON has no infinity, so the PSNR of an exact picture is null.
Json quality_json(const Quality& quality, const Xpsnr& xpsnr) {
  const std::optional<double> ssim = quality.ssim();
  return {{"psnr", quality.psnr()},
          {"psnr_y", quality.psnr(0)},
          {"psnr_cb", quality.psnr(1)},
          {"psnr_cr", quality.psnr(2)},
          {"ssim", ssim ? Json(*ssim) : Json()},
          {"xpsnr_y", xpsnr.of(0)},
          {"xpsnr_cb", xpsnr.of(1)},
          {"xpsnr_cr", xpsnr.of(2)},
          {"exact", quality.is_exact()}};
}

std::string quality_text(const Quality& quality, const Xpsnr& xpsnr, bool is_rgb) {
  const std::optional<double> ssim = quality.ssim();
  const auto names = is_rgb ? std::array{"G", "B", "R"} : std::array{"Y", "Cb", "Cr"};
  return fmt::format(
      "PSNR {:.3f} dB ({} {:.3f}, {} {:.3f}, {} {:.3f})  SSIM {}  XPSNR {} {:.3f} dB",
      quality.psnr(), names[0], quality.psnr(0), names[1], quality.psnr(1), names[2],
      quality.psnr(2), ssim ? fmt::format("{:.6f}", *ssim) : "-", names[0], xpsnr.of(0));
}

}  // namespace wavebrook::app
