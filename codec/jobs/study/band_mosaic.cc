#include "codec/jobs/study/band_mosaic.h"

#include "codec/jobs/study/opencv.h"

namespace wavebrook {
namespace {

cv::Rect rect_of(Area area) {
  return {cv::Point(area.left, area.top), cv::Point(area.right, area.bottom)};
}

}  // namespace

Result<BandMosaic> BandMosaic::create(const int32_t* coefficients, const PictureFormat& format,
                                      const Transform& transform, int component) {
  constexpr const char* kNames[] = {"LL", "HL", "LH", "HH"};
  // Fidelity has no shift, but its low bands gain as much as with two.
  const int growth =
      transform.vertical == Wavelet::kFidelity ? 2 : filter_of(transform.vertical).shift;
  const Size size = format.plane_size(component);
  BandMosaic mosaic{.transform = transform};
  mosaic.values = WB_TRY(Plane::create(reference_stream(), {size, 32}, Memory::kHost));
  const std::vector<Band> bands = bands_of(format, transform);
  for (const Band& band :
       std::span(bands).subspan(component * transform.bands(), transform.bands())) {
    mosaic.tiles.push_back({fmt::format("{} {}", kNames[band.orientation + 1], band.level),
                            band.place_in_mosaic(size, transform)});
    const int extra_bits = format.bit_depth - 8 + growth * band.halvings(transform);
    mosaic.scales.push_back(std::ldexp(1, -extra_bits));
    const cv::Rect place = rect_of(mosaic.tiles.back().area);
    if (place.empty()) continue;
    const cv::Mat whole(band.size.height, band.size.width, CV_32S,
                        const_cast<int32_t*>(coefficients + band.start));
    const cv::Mat kept = whole(cv::Rect({}, place.size()));
    kept.copyTo(mat_over(mosaic.values.view(), CV_32S)(place));
    mosaic.tiles.back().rms = cv::norm(kept) / std::sqrt(place.area());
  }
  return mosaic;
}

void BandMosaic::paint(int gain, const AnyPlane& to) const {
  constexpr int kGrey = 128;
  mat_over(to).setTo(cv::Scalar(kGrey, kGrey, kGrey, 255));
  for (size_t i = 0; i < tiles.size(); ++i) {
    const cv::Rect place = rect_of(tiles[i].area);
    if (place.empty()) continue;
    const double scale = scales[i] * (i == 0 ? 1 : gain / 2.0);
    paint_values(mat_over(values.view(), CV_32S)(place), scale, kGrey, mat_over(to)(place));
  }
}

}  // namespace wavebrook
