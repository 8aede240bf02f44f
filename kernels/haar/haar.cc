#include "kernels/haar/haar.h"

namespace wavebrook {

Result<HaarTransform> HaarTransform::create(Stream& stream, Size size, int levels) {
  const Size padded{round_up(size.width, 1 << levels), round_up(size.height, 1 << levels)};
  HaarTransform transform(stream, padded, levels);
  transform.low_bands_.resize(levels - 1);
  for (int level = 0; level < levels - 1; ++level) {
    WB_TRY(transform.low_bands_[level].reshape(stream, {transform.band_size(level), 16}));
  }
  return transform;
}

Size HaarTransform::band_size(int level) const {
  return {padded_.width >> (level + 1), padded_.height >> (level + 1)};
}

HaarLevel HaarTransform::level(int level, const AnyPlane& values, const AnyPlane& bands) const {
  const Size size = band_size(level);
  const PlaneView<int16_t> all = bands.as<int16_t>();
  HaarLevel result{(level == 0 ? values : low_bands_[level - 1].view()).as<int16_t>()};
  for (int band = 0; band < 4; ++band) {
    result.bands[band] = {all.row(band / 2 * size.height) + band % 2 * size.width, size,
                          all.stride};
  }
  if (level < levels_ - 1) result.bands[0] = low_bands_[level].view().as<int16_t>();
  return result;
}

void HaarTransform::forward(const AnyPlane& values, const AnyPlane& bands) const {
  for (int i = 0; i < levels_; ++i) haar_split(*stream_, level(i, values, bands));
}

void HaarTransform::inverse(const AnyPlane& bands, const AnyPlane& values) const {
  for (int i = levels_ - 1; i >= 0; --i) haar_join(*stream_, level(i, values, bands));
}

}  // namespace wavebrook
