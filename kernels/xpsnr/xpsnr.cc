#include "kernels/xpsnr/xpsnr.h"

#include <cmath>

namespace wavebrook {
namespace {

// Blocks, and the weights' scale, follow from a picture's share of UHD.
double share_of_uhd(Size size) { return static_cast<double>(size.area()) / (3840 * 2160); }

double samples_in(Area area) {
  return static_cast<double>(area.right - area.left) * (area.bottom - area.top);
}

double weight_of(const XpsnrGrid& grid, int block, const XpsnrSums& sums) {
  constexpr int kTemporalGain = 2;
  constexpr int kWidestIgnored = 12;  // FFmpeg drops the spatial activity of such a block above HD.
  const Area whole = grid.area(0, block);
  const Area interior = grid.interior(block);
  if (interior.right <= interior.left || interior.bottom <= interior.top) return 1;
  const bool is_ignored = grid.cell > 1 && interior.right - whole.left <= kWidestIgnored;
  const double activity =
      (is_ignored ? 0 : static_cast<double>(sums.spatial) / samples_in(interior)) +
      kTemporalGain * static_cast<double>(sums.temporal) / samples_in(whole);
  return 1 / std::max(activity, std::ldexp(1, grid.format.bit_depth - 6));
}

// In a small picture, no block weighs more than all of its neighbours to the left, right and above.
void smooth(std::vector<double>& weights, int across) {
  const int last = static_cast<int>(weights.size()) - 1;
  for (int i = 0; i <= last; ++i) {
    const int column = i % across;
    const bool is_judged = i < last || i > across;
    const double left = i > 0 && (column > 0 || across == 1) ? weights[i - 1] : 0;
    const double right = column < across - 1 ? weights[i + 1] : 0;
    const double above = i >= across ? weights[i - across] : 0;
    if (is_judged) weights[i] = std::min(weights[i], std::max({left, right, above}));
  }
}

}  // namespace

XpsnrGrid::XpsnrGrid(const PictureFormat& picture_format)
    : format(picture_format), cell(format.size.area() > int64_t{2048} * 1152 ? 2 : 1) {
  side = 4 * static_cast<int>(std::lround(32 * std::sqrt(share_of_uhd(format.size))));
  is_weighted = side > 0;
  if (!is_weighted) side = std::max(format.size.width, format.size.height);
  blocks = {divide_up(format.size.width, side), divide_up(format.size.height, side)};
}

Xpsnr::Xpsnr(const XpsnrGrid& grid, std::span<const XpsnrSums> blocks) : frames_(1) {
  const PictureFormat& format = grid.format;
  std::vector<double> weights(blocks.size(), 1);
  double scale = 1;
  if (grid.is_weighted) {
    for (int i = 0; i < std::ssize(blocks); ++i) weights[i] = weight_of(grid, i, blocks[i]);
    if (format.size.area() <= int64_t{640} * 480) smooth(weights, grid.blocks.width);
    scale =
        std::sqrt(std::ldexp(1, 2 * format.bit_depth - 5) / std::sqrt(share_of_uhd(format.size)));
  }
  for (int c = 0; c < kComponents; ++c) {
    double error = 0;
    for (size_t i = 0; i < blocks.size(); ++i)
      error += weights[i] * static_cast<double>(blocks[i].squared_errors[c]);
    roots_[c] = std::sqrt(scale * error / static_cast<double>(format.plane_size(c).area())) /
                ((1 << format.bit_depth) - 1);
  }
}

Xpsnr& Xpsnr::operator+=(const Xpsnr& other) {
  for (int c = 0; c < kComponents; ++c) roots_[c] += other.roots_[c];
  frames_ += other.frames_;
  return *this;
}

double Xpsnr::of(int component) const {
  return roots_[component] == 0 ? INFINITY
                                : 20 * std::log10(static_cast<double>(frames_) / roots_[component]);
}

Result<std::span<const XpsnrSums>> XpsnrMeter::sum(const PictureView& source,
                                                   const PictureView& decoded) {
  constexpr int kRateOfSecondOrder = 32;
  const bool is_second_order = frame_rate_ >= kRateOfSecondOrder;
  XpsnrJob job{.grid = XpsnrGrid(source.format),
               .earlier_taps = {is_second_order ? -2 : -1, is_second_order ? 1 : 0}};
  for (int c = 0; c < kComponents; ++c) {
    job.source[c] = plane_of(source, c);
    job.decoded[c] = plane_of(decoded, c);
  }
  for (int age = 0; age < 2; ++age) {
    WB_TRY(earlier_[age].reshape(stream_, job.source[0]));
    job.earlier[age] = earlier_[age].view();
  }
  const auto count = static_cast<size_t>(job.grid.blocks.area());
  WB_TRY(stream_.reserve(on_device_, count * sizeof(XpsnrSums), Memory::kDevice));
  WB_TRY(stream_.reserve(on_host_, count * sizeof(XpsnrSums), Memory::kHost));
  job.sums = on_device_.data<XpsnrSums>();
  sum_xpsnr_blocks(stream_, job);
  stream_.copy(on_host_.data(), job.sums, count * sizeof(XpsnrSums));
  std::swap(earlier_[0], earlier_[1]);
  copy_plane(stream_, job.source[0], earlier_[0].view());
  WB_TRY(stream_.wait());
  return std::span<const XpsnrSums>(on_host_.data<XpsnrSums>(), count);
}

}  // namespace wavebrook
