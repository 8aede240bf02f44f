#include "codec/library/array_kernels.h"

#include "kernels/median/median.h"
#include "kernels/morphology/morphology.h"
#include "kernels/runtime/check_range.h"

namespace wavebrook::library {
namespace {

std::string_view type_name(int element_bytes, bool is_signed) {
  return element_bytes == 1   ? "uint8"
         : element_bytes == 4 ? "int32"
         : is_signed          ? "int16"
                              : "uint16";
}

Status check_type(std::string_view what, const StridedArray& array,
                  std::initializer_list<std::string_view> allowed) {
  const std::string_view type = type_name(array.element_bytes, array.is_signed);
  if (std::ranges::count(allowed, type) > 0) return {};
  return bad_usage("{} cannot be {}", what, type);
}

Status check_shape(std::string_view what, const StridedArray& array, Size size, int channels = 1) {
  WB_TRY(check_picture_size(array.size.width, array.size.height));
  if (array.size == size && array.channels == channels) return {};
  return bad_usage("{} must have {} rows, {} columns and {} channel{}, not {}, {} and {}", what,
                   size.height, size.width, channels, channels == 1 ? "" : "s", array.size.height,
                   array.size.width, array.channels);
}

// Each band of a single slice is a plane, and they follow one another from the coarsest.
template <class Visit>
void for_each_band(const Coefficients& coefficients, StridedArray all, Visit visit) {
  const SliceGeometry& geometry = coefficients.geometry();
  auto* values = coefficients.values<uint8_t>();
  for (int level = 0; level <= geometry.transform.depth; ++level) {
    const PlaneFormat band{geometry.transform.band_size(geometry.format.size, level), 32};
    for (int place = level == 0 ? 0 : 1; place <= (level == 0 ? 0 : 3);
         ++place, values += band.bytes()) {
      StridedArray area = all;
      area.data = all.at(place % 2 * band.size.width, place / 2 * band.size.height, 0);
      area.size = band.size;
      visit(StridedArray::of({band, values, band.row_bytes()}), area);
    }
  }
}

}  // namespace

Result<Size> BandSettings::size_for(Size picture) const {
  WB_TRY(check_range("levels", levels, 1, wavelet ? 4 : kMaxLevels));
  return Size{round_up(picture.width, 1 << levels), round_up(picture.height, 1 << levels)};
}

Result<AnyPlane> ArrayKernels::plane_for(const StridedArray& array, int bit_depth, Plane& scratch) {
  constexpr int kGpuAlignment = 16;
  const AnyPlane own{{array.size, bit_depth}, array.data, array.row_step};
  const bool is_aligned =
      stream_.backend() != Backend::kGpu ||
      (reinterpret_cast<uintptr_t>(array.data) | array.row_step) % kGpuAlignment == 0;
  if (array.element_bytes == own.sample_bytes() && array.column_step == array.element_bytes &&
      array.row_step >= own.row_bytes() && array.row_step * array.size.height <= INT32_MAX &&
      is_aligned)
    return own;
  WB_TRY(scratch.reshape(stream_, own));
  return scratch.view();
}

Result<AnyPlane> ArrayKernels::load(const StridedArray& array, int bit_depth, Plane& scratch) {
  const AnyPlane plane = WB_TRY(plane_for(array, bit_depth, scratch));
  if (plane.data != array.data) copy_strided(stream_, array, StridedArray::of(plane));
  return plane;
}

void ArrayKernels::store(const AnyPlane& plane, const StridedArray& array) {
  if (plane.data != array.data) copy_strided(stream_, StridedArray::of(plane), array);
}

Status ArrayKernels::filter(WindowFilter kind, int side, const StridedArray& from,
                            const StridedArray& to) {
  const auto [least, most] = kind == WindowFilter::kMedian ? std::pair(3, kMaxMedianSide)
                                                           : std::pair(1, kMaxMorphologySide);
  if (side < least || side > most || side % 2 == 0)
    return bad_usage("the window must be odd and {} to {}, not {}", least, most, side);
  WB_TRY(check_type("the picture", from, {"uint8", "uint16"}));
  WB_TRY(check_type("the result", to, {type_name(from.element_bytes, false)}));
  WB_TRY(check_shape("the result", to, from.size, from.channels));
  if (from.data == to.data) return bad_usage("the result cannot take the picture's place");
  for (int c = 0; c < from.channels; ++c) {
    const AnyPlane in = WB_TRY(load(from.channel(c), 8 * from.element_bytes, inputs_[0]));
    const AnyPlane out = WB_TRY(plane_for(to.channel(c), in.bit_depth, output_));
    kind == WindowFilter::kMedian ? median(stream_, in, out, side)
                                  : morph(stream_, in, out, {kind == WindowFilter::kDilate, side});
    store(out, to.channel(c));
  }
  return {};
}

Status ArrayKernels::transform(const BandSettings& settings, const StridedArray& picture,
                               const StridedArray& bands) {
  WB_TRY(check_shape("the picture", picture, picture.size));
  WB_TRY(check_shape("the bands", bands, WB_TRY(settings.size_for(picture.size))));
  WB_TRY(check_type("the picture", picture, {"uint8", "uint16", settings.wavelet ? "" : "int16"}));
  WB_TRY(check_type("the bands", bands, {settings.wavelet ? "int32" : "int16"}));
  return settings.wavelet ? transform_by_lifting(settings, picture, bands)
                          : transform_by_haar(settings, picture, bands);
}

Status ArrayKernels::transform_by_haar(const BandSettings& settings, const StridedArray& picture,
                                       const StridedArray& bands) {
  if (const std::tuple shape(picture.size, settings.levels); haar_shape_ != shape) {
    haar_ = WB_TRY(HaarTransform::create(stream_, picture.size, settings.levels));
    haar_shape_ = shape;
  }
  const StridedArray& result = settings.is_inverse ? picture : bands;
  const AnyPlane in = WB_TRY(load(settings.is_inverse ? bands : picture, 16, inputs_[0]));
  const AnyPlane out = WB_TRY(plane_for(result, 16, output_));
  settings.is_inverse ? haar_.value().inverse(in, out) : haar_.value().forward(in, out);
  store(out, result);
  return {};
}

// The codec's transform takes whole pictures, so this one gets the least chroma that there is.
Status ArrayKernels::transform_by_lifting(const BandSettings& settings, const StridedArray& picture,
                                          const StridedArray& bands) {
  const int bits = 8 * picture.element_bytes;
  const Wavelet wavelet = settings.wavelet.value();
  const SliceGeometry geometry{
      {picture.size, Chroma::k420, bits}, {wavelet, wavelet, settings.levels}, {1, 1}};
  if (!wavelet_ || coefficients_->geometry() != geometry) {
    wavelet_.reset();
    coefficients_ = WB_TRY(Coefficients::create(stream_, geometry, Magnitude::kLong));
    wavelet_ = WB_TRY(WaveletTransform::create(*coefficients_));
  }
  const Size chroma = geometry.format.plane_size(1);
  WB_TRY(unused_chroma_.reshape(stream_, {{chroma.width, 2 * chroma.height}, bits}));
  const AnyPlane& unused = unused_chroma_.view();
  const AnyPlane luma = WB_TRY(settings.is_inverse ? plane_for(picture, bits, output_)
                                                   : load(picture, bits, inputs_[0]));
  const PictureView whole{geometry.format,
                          Memory::kDevice,
                          {luma.data, unused.data, unused.data + chroma.height * unused.stride},
                          {luma.stride, unused.stride, unused.stride}};
  if (!settings.is_inverse) wavelet_->analyse(whole);
  for_each_band(*coefficients_, bands, [&](const StridedArray& band, const StridedArray& area) {
    settings.is_inverse ? copy_strided(stream_, area, band) : copy_strided(stream_, band, area);
  });
  if (!settings.is_inverse) return {};
  wavelet_->synthesise(whole, {bits, bits, bits});
  store(luma, picture);
  return {};
}

Status ArrayKernels::find_motion(const SearchSettings& settings, const StridedArray& previous,
                                 const StridedArray& current, const StridedArray& matches) {
  WB_TRY(settings.check());
  for (const StridedArray& picture : {previous, current}) {
    WB_TRY(check_type("a picture", picture, {"uint8"}));
    WB_TRY(check_shape("each picture", picture, previous.size));
  }
  if (std::exchange(search_settings_, settings) != settings || !search_)
    search_.emplace(stream_, settings);
  BlockSearch& search = search_.value();
  const PlaneFormat format = search.match_format(current.size);
  WB_TRY(check_type("the matches", matches, {"int32"}));
  WB_TRY(check_shape("the matches", matches, format.size, 3));
  const AnyPlane reference = WB_TRY(load(previous, 8, inputs_[0]));
  const AnyPlane own = WB_TRY(load(current, 8, inputs_[1]));
  WB_TRY(output_.reshape(stream_, format));
  const AnyPlane& found = output_.view();
  WB_TRY(search.search(own, reference, found));
  const auto member = [&](size_t offset, int bytes) {
    return StridedArray{found.data + offset, bytes, true, format.size, 1, found.stride,
                        sizeof(BlockMatch)};
  };
  copy_strided(stream_, member(offsetof(BlockMatch, dx), 2), matches.channel(0));
  copy_strided(stream_, member(offsetof(BlockMatch, dy), 2), matches.channel(1));
  copy_strided(stream_, member(offsetof(BlockMatch, cost), 4), matches.channel(2));
  return {};
}

Status ArrayKernels::find_disparity(const StereoSettings& settings, const StridedArray& left,
                                    const StridedArray& right, const StridedArray& disparity) {
  WB_TRY(settings.check());
  WB_TRY(check_type("the disparity", disparity, {"uint16"}));
  WB_TRY(check_shape("the disparity", disparity, left.size));
  for (int side = 0; side < 2; ++side) {
    StridedArray picture = side == 0 ? left : right;
    WB_TRY(check_type("a picture", picture, {"uint8"}));
    WB_TRY(check_shape("each picture", picture, left.size, left.channels == 1 ? 1 : 3));
    WB_TRY(pixels_[side].reshape(stream_, {left.size, 32}));
    const AnyPlane& pixels = pixels_[side].view();
    if (picture.channels == 1) picture.channel_step = 0;
    copy_strided(stream_, picture, {pixels.data, 1, false, left.size, 3, pixels.stride, 4, 1});
  }
  if (std::exchange(stereo_settings_, settings) != settings || !stereo_)
    stereo_.emplace(stream_, settings);
  const AnyPlane out = WB_TRY(plane_for(disparity, 16, output_));
  WB_TRY(stereo_.value().match(pixels_[0].view(), pixels_[1].view(), out));
  store(out, disparity);
  return {};
}

}  // namespace wavebrook::library
