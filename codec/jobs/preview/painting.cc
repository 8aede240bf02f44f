#include "codec/jobs/preview/painting.h"

#include "codec/bench/opencv.h"
#include "codec/dirac/reconstruction.h"
#include "codec/media/output/image.h"
#include "kernels/bands/bands.h"

namespace wavebrook::preview {
namespace {

constexpr int kGrey = 128;

// Chroma is repeated and not filtered, so that each coded sample can be seen.
Status paint_picture(const PictureView& picture, Encoding encoding, const AnyPlane& to) {
  const auto stream = WB_TRY(Stream::open({Backend::kCpu}));
  const Image pixels{PixelLayout::rgbx(), to.size, Memory::kHost, {to.data}, {to.stride}};
  return Converter(*stream).convert(
      Image::of(picture), pixels,
      {.from = encoding, .to = kRgb, .resampling = Resampling::kRepeat});
}

Status paint_difference(const Frame& frame, int gain, const AnyPlane& to) {
  const PictureFormat& format = frame.decoded->view().format;
  const double scale = std::ldexp(gain, 8 - format.bit_depth);
  Picture difference;
  WB_TRY(difference.reshape(reference_stream(), {format.size, format.chroma, 8}, Memory::kHost));
  for (int c = 0; c < kComponents; ++c) {
    cv::addWeighted(mat_over(plane_of(frame.decoded->view(), c)), scale,
                    mat_over(plane_of(frame.filtered->view(), c)), -scale, kGrey,
                    mat_over(plane_of(difference.view(), c)), CV_8U);
  }
  return paint_picture(difference.view(), {.is_full_range = true}, to);
}

// Luma, with the coarsest band at the top left. Its padding is cropped off.
Status paint_subbands(const Frame& frame, int gain, const AnyPlane& to) {
  const PictureView& picture = frame.decoded->view();
  const Wavelet wavelet = frame.anatomy.transform.vertical;
  const Transform transform{wavelet, wavelet, subband_depth(frame)};
  const auto stream = WB_TRY(Stream::open({Backend::kCpu}));
  dirac::Subbands subbands;
  WB_TRY(subbands.reshape(*stream, picture.format, transform));
  subbands.transform().analyse(picture);
  const Size size = picture.format.size;
  cv::Mat grey(size.height, size.width, CV_8U, cv::Scalar(kGrey));
  // Fidelity has no shift, but its low bands gain as much as with two.
  const int growth = wavelet == Wavelet::kFidelity ? 2 : filter_of(wavelet).shift;
  const std::vector<Band> bands = bands_of(picture.format, transform);
  for (const Band& band : std::span(bands).first(transform.bands())) {
    const int levels = transform.depth + 1 - std::max(band.level, 1);
    const int width = size.width >> levels;
    const int height = size.height >> levels;
    if (width == 0 || height == 0) continue;
    const cv::Mat values(band.size.height, band.size.width, CV_32S, &subbands.values()[band.start]);
    const cv::Rect place((band.orientation == kHighLow || band.orientation == kHighHigh) * width,
                         (band.orientation >= kLowHigh) * height, width, height);
    const double scale = std::ldexp(band.level == 0 ? 1 : gain / 2.0,
                                    8 - picture.format.bit_depth - growth * levels);
    values(cv::Rect(0, 0, width, height)).convertTo(grey(place), CV_8U, scale, kGrey);
  }
  cv::cvtColor(grey, mat_over(to), cv::COLOR_GRAY2RGBA);
  return {};
}

Status paint_into(const Frame& frame, View view, int gain, const AnyPlane& to) {
  if (view == View::kDifference) return paint_difference(frame, gain, to);
  if (view == View::kSubbands) return paint_subbands(frame, gain, to);
  const Picture& picture = view == View::kSource     ? *frame.source
                           : view == View::kFiltered ? *frame.filtered
                                                     : *frame.decoded;
  return paint_picture(picture.view(), frame.video.encoding(), to);
}

}  // namespace

Result<Plane> paint(const Frame& frame, View view, int gain) {
  Plane pixels = WB_TRY(
      Plane::create(reference_stream(), {frame.decoded->view().format.size, 32}, Memory::kHost));
  WB_TRY(paint_into(frame, view, gain, pixels.view()));
  return pixels;
}

int subband_depth(const Frame& frame) { return std::clamp(frame.anatomy.transform.depth, 1, 4); }

Status save_png(const AnyPlane& pixels, Orientation orientation,
                const media::Destination& destination) {
  const Plane upright =
      WB_TRY(Plane::create(reference_stream(), {orientation.of(pixels.size), 32}, Memory::kHost));
  reference_orient(reference_stream(), pixels, upright.view(), orientation);
  media::RawOutput output = WB_TRY(media::RawOutput::create(destination));
  WB_TRY(media::write_png(output, upright.view()));
  return output.finish().status();
}

}  // namespace wavebrook::preview
