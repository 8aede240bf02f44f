#include "codec/jobs/matching/drawing.h"

#include "codec/jobs/study/opencv.h"

namespace wavebrook {

Status paint_picture(Converter& converter, const PictureView& picture, Encoding encoding,
                     const AnyPlane& to, const std::optional<Light>& light) {
  const Image pixels{PixelLayout::rgbx(), to.size, Memory::kDevice, {to.data}, {to.stride}};
  return converter.convert(
      Image::of(picture), pixels,
      {.from = encoding, .to = kRgb, .resampling = Resampling::kRepeat, .light = light});
}

Status paint_on_host(const PictureView& picture, Encoding encoding, const AnyPlane& to) {
  const auto stream = WB_TRY(Stream::open({Backend::kCpu}));
  Converter converter(*stream);
  return paint_picture(converter, picture, encoding, to);
}

Result<Plane> stereo_pixels(const PictureView& picture, Encoding encoding) {
  Plane pixels =
      WB_TRY(Plane::create(reference_stream(), {picture.format.size, 32}, Memory::kHost));
  WB_TRY(paint_on_host(picture, encoding, pixels.view()));
  const PlaneView<uint32_t> words = pixels.view().as<uint32_t>();
  for_each_position(words.size, [&](int x, int y) { words.row(y)[x] &= 0xFFFFFF; });
  return pixels;
}

void paint_plane(const AnyPlane& samples, const AnyPlane& to) {
  paint_values(mat_over(samples), std::ldexp(1, 8 - samples.bit_depth), 0, mat_over(to));
}

void draw_arrows(const PictureView& picture, PlaneView<BlockMatch> matches, int block) {
  constexpr double kYellow[kComponents] = {219, 16, 138};
  constexpr double kLongestTip = 4;
  for (int c = 0; c < kComponents; ++c) {
    cv::Mat plane = mat_over(plane_of(picture, c));
    const int across = divide_up(picture.format.size.width, plane.cols);
    const int down = divide_up(picture.format.size.height, plane.rows);
    for_each_position(matches.size, [&](int column, int row) {
      const BlockMatch match = matches.row(row)[column];
      if (match.dx == 0 && match.dy == 0) return;
      const int x = column * block + block / 2;
      const int y = row * block + block / 2;
      const double tip = std::min(kLongestTip / std::hypot(match.dx, match.dy), 0.5);
      cv::arrowedLine(plane, {(x + match.dx) / across, (y + match.dy) / down},
                      {x / across, y / down}, kYellow[c], 1, cv::LINE_AA, 0, tip);
    });
  }
}

void colour_disparities(const AnyPlane& disparity, const StereoSettings& settings,
                        const AnyPlane& to) {
  const cv::Mat values = mat_over(disparity);
  const double steps = 255.0 / std::max(settings.disparities - 1, 1);
  cv::Mat levels;
  cv::Mat colours;
  values.convertTo(levels, CV_8U, steps / kDisparityUnit, -steps * settings.min_disparity);
  cv::applyColorMap(levels, colours, cv::COLORMAP_TURBO);
  colours.setTo(0, values == 0);
  cv::cvtColor(colours, mat_over(to), cv::COLOR_BGR2RGBA);
}

}  // namespace wavebrook
