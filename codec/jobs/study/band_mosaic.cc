#include "codec/jobs/study/band_mosaic.h"

#include "codec/jobs/study/opencv.h"

namespace wavebrook {
namespace {

cv::Mat integers_over(const AnyPlane& plane) {
  return {plane.size.height, plane.size.width, CV_32S, plane.data,
          static_cast<size_t>(plane.stride)};
}

cv::Rect rect_of(Area area) {
  return {cv::Point(area.left, area.top), cv::Point(area.right, area.bottom)};
}

}  // namespace

Result<BandMosaic> BandMosaic::create(const int32_t* coefficients, const PictureFormat& format,
                                      const Transform& transform, int component) {
  constexpr const char* kNames[] = {"LL", "HL", "LH", "HH"};
  const Size size = format.plane_size(component);
  BandMosaic mosaic{WB_TRY(Plane::create(reference_stream(), {size, 32}, Memory::kHost)),
                    {},
                    transform,
                    format.bit_depth};
  const std::vector<Band> bands = bands_of(format, transform);
  for (const Band& band :
       std::span(bands).subspan(component * transform.bands(), transform.bands())) {
    const int halvings = transform.depth + 1 - std::max(band.level, 1);
    const int width = size.width >> halvings, height = size.height >> halvings;
    const int left = (band.orientation == kHighLow || band.orientation == kHighHigh) * width;
    const int top = (band.orientation >= kLowHigh) * height;
    Tile tile{fmt::format("{} {}", kNames[band.orientation + 1], band.level),
              {left, top, left + width, top + height},
              0};
    if (width > 0 && height > 0) {
      const cv::Mat whole(band.size.height, band.size.width, CV_32S,
                          const_cast<int32_t*>(coefficients + band.start));
      const cv::Mat kept = whole(cv::Rect(0, 0, width, height));
      kept.copyTo(integers_over(mosaic.values.view())(rect_of(tile.area)));
      tile.rms = cv::norm(kept) / std::sqrt(width * height);
    }
    mosaic.tiles.push_back(tile);
  }
  return mosaic;
}

void BandMosaic::paint(int gain, const AnyPlane& to) const {
  constexpr int kGrey = 128;
  // Fidelity has no shift, but its low bands gain as much as with two.
  const int growth =
      transform.vertical == Wavelet::kFidelity ? 2 : filter_of(transform.vertical).shift;
  cv::Mat grey(to.size.height, to.size.width, CV_8U, cv::Scalar(kGrey));
  for (int i = 0; i < std::ssize(tiles); ++i) {
    const cv::Rect place = rect_of(tiles[i].area);
    if (place.empty()) continue;
    const int halvings = transform.depth - std::max(i - 1, 0) / 3;
    const double scale = std::ldexp(i == 0 ? 1 : gain / 2.0, 8 - bit_depth - growth * halvings);
    integers_over(values.view())(place).convertTo(grey(place), CV_8U, scale, kGrey);
  }
  cv::cvtColor(grey, mat_over(to), cv::COLOR_GRAY2RGBA);
}

}  // namespace wavebrook
