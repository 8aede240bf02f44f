// PSNR, SSIM and XPSNR are reported as text or as JSON.
#pragma once

#include "app/output/report.h"
#include "kernels/quality/quality.h"
#include "kernels/xpsnr/xpsnr.h"

namespace wavebrook::app {

Json quality_json(const Quality& quality, const Xpsnr& xpsnr);
std::string quality_text(const Quality& quality, const Xpsnr& xpsnr, bool is_rgb = false);

}  // namespace wavebrook::app
