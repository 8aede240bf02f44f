#include "codec/library/array_kernels.h"

#include "kernels/bands/bands.h"

namespace wavebrook::library {
namespace {

Status check_type(std::string_view what, const StridedArray& array,
                  std::initializer_list<std::string_view> allowed) {
  const std::string_view type = element_type_name(array.element_bytes, array.is_signed);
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

// Checks the arrays of a kernel that treats each channel by itself.
Status check_pictures(const StridedArray& from, const StridedArray& to, Size result) {
  WB_TRY(check_type("the picture", from, {"uint8", "uint16"}));
  WB_TRY(check_type("the result", to, {element_type_name(from.element_bytes, false)}));
  WB_TRY(check_shape("the picture", from, from.size, from.channels));
  WB_TRY(check_shape("the result", to, result, from.channels));
  return from.data == to.data ? bad_usage("the result cannot take the picture's place") : Status();
}

// The array has one channel, or else packed rows.
AnyPlane plane_over(const StridedArray& array, int bit_depth) {
  return {{{array.size.width * array.channels, array.size.height}, bit_depth},
          array.data,
          array.row_step};
}

}  // namespace

std::string_view element_type_name(int bytes, bool is_signed) {
  if (bytes == 2) return is_signed ? "int16" : "uint16";
  return bytes == 1 ? "uint8" : "int32";
}

bool has_aligned_elements(const StridedArray& array) {
  const uintptr_t steps = array.row_step | array.column_step | array.channel_step;
  return (reinterpret_cast<uintptr_t>(array.data) | steps) % array.element_bytes == 0;
}

Result<Size> BandSettings::size_for(Size picture) const {
  WB_TRY(check_range("levels", levels, 1, kernel().max_levels()));
  return Size{round_up(picture.width, 1 << levels), round_up(picture.height, 1 << levels)};
}

Result<const PreparedKernel*> ArrayKernels::prepare(const Kernel& kernel,
                                                    const KernelSettings& settings) {
  auto& [latest_settings, prepared] = latest_[&kernel];
  if (prepared.queue && latest_settings == settings) return &prepared;
  prepared = WB_TRY(kernel.prepare(stream_, settings));
  latest_settings = settings;
  return &prepared;
}

Result<const PictureScaler*> ArrayKernels::scaler_for(Size from, Size to) {
  // A scaler's weights cost far more than a small frame does, and callers often mix a few sizes.
  constexpr size_t kMaxScalers = 32;
  const std::array sides = {from.width, from.height, to.width, to.height};
  if (const auto found = scalers_.find(sides); found != scalers_.end()) return &found->second;
  if (scalers_.size() == kMaxScalers) scalers_.clear();
  PictureScaler scaler =
      WB_TRY(PictureScaler::create(stream_, {from, Chroma::k444}, to, {}, false));
  return &scalers_.emplace(sides, std::move(scaler)).first->second;
}

Result<StridedArray> ArrayKernels::place_for(const StridedArray& array, int bit_depth,
                                             bool is_packed, Buffer& scratch) {
  constexpr int kGpuAlignment = 16;
  const int bytes = PlaneFormat{array.size, bit_depth}.sample_bytes();
  const int pixel_bytes = is_packed ? array.channels * bytes : bytes;
  const int row_bytes = array.size.width * pixel_bytes;
  const std::ptrdiff_t channel_step = array.channels > 1 ? array.channel_step : 0;
  const uintptr_t starts = reinterpret_cast<uintptr_t>(array.data) | array.row_step | channel_step;
  const bool is_aligned = stream_.backend() != Backend::kGpu || starts % kGpuAlignment == 0;
  const bool has_plain_pixels = array.element_bytes == bytes && array.column_step == pixel_bytes &&
                                (pixel_bytes == bytes || channel_step == bytes);
  const bool has_plain_rows =
      array.row_step >= row_bytes && array.row_step * array.size.height <= INT32_MAX;
  if (is_aligned && has_plain_pixels && has_plain_rows) return array;

  const std::ptrdiff_t stride = round_up(row_bytes, kRowAlignment);
  const std::ptrdiff_t plane_bytes = stride * array.size.height;
  WB_TRY(stream_.reserve(scratch, is_packed ? plane_bytes : array.channels * plane_bytes,
                         Memory::kDevice));
  return StridedArray{scratch.data(), bytes,  false,       array.size,
                      array.channels, stride, pixel_bytes, is_packed ? bytes : plane_bytes};
}

Result<AnyPlane> ArrayKernels::load(const StridedArray& array, int bit_depth, Buffer& scratch) {
  const StridedArray place = WB_TRY(place_for(array, bit_depth, false, scratch));
  if (place.data != array.data) copy_strided(stream_, array, place);
  return plane_over(place, bit_depth);
}

Status ArrayKernels::write(const KernelWork& work, PlaneSpan inputs, const StridedArray& to,
                           int bit_depth) {
  const StridedArray place = WB_TRY(place_for(to, bit_depth, false, output_));
  WB_TRY(work(inputs, std::array{plane_over(place, bit_depth)}));
  if (place.data != to.data) copy_strided(stream_, place, to);
  return {};
}

template <class Work>
Status ArrayKernels::on_channels(const StridedArray& from, const StridedArray& to, Work work) {
  // The limit keeps the scratch small for an array with very many channels.
  constexpr int kAtOnce = 4;
  const int bits = 8 * from.element_bytes;
  const bool has_planes =
      from.column_step == from.element_bytes && to.column_step == to.element_bytes;
  const bool is_packed = stream_.backend() != Backend::kGpu && !has_planes;
  for (int64_t first = 0; first < from.channels; first += kAtOnce) {
    const int count = std::min<int>(kAtOnce, from.channels - first);
    const StridedArray source = from.channel(first, count), target = to.channel(first, count);
    const StridedArray in = WB_TRY(place_for(source, bits, is_packed, inputs_[0]));
    const StridedArray out = WB_TRY(place_for(target, bits, is_packed, output_));
    const int channels = is_packed ? count : 1, planes = count / channels;
    AnyPlane inputs[kAtOnce], outputs[kAtOnce];
    for (int i = 0; i < planes; ++i) {
      inputs[i] = plane_over(in.channel(i, channels), bits);
      outputs[i] = plane_over(out.channel(i, channels), bits);
    }
    if (in.data != source.data) copy_strided(stream_, source, in);
    WB_TRY(work(PlaneSpan(inputs, planes), PlaneSpan(outputs, planes), channels));
    if (out.data != target.data) copy_strided(stream_, out, target);
  }
  return {};
}

Status ArrayKernels::filter(std::string_view name, int side, const StridedArray& from,
                            const StridedArray& to) {
  WB_TRY(check_pictures(from, to, from.size));
  return on_channels(from, to, [&](PlaneSpan in, PlaneSpan out, int channels) -> Status {
    const KernelSettings settings{.size = in[0].size,
                                  .bit_depth = in[0].bit_depth,
                                  .window_side = side,
                                  .channels = channels};
    const PreparedKernel* kernel = WB_TRY(prepare(kernel_named(name), settings));
    for (size_t i = 0; i < in.size(); ++i)
      WB_TRY(kernel->queue(in.subspan(i, 1), out.subspan(i, 1)));
    return {};
  });
}

Status ArrayKernels::scale(const StridedArray& from, const StridedArray& to) {
  WB_TRY(check_pictures(from, to, to.size));
  const PictureScaler* scaler = WB_TRY(scaler_for(from.size, to.size));
  return on_channels(from, to, [&](PlaneSpan in, PlaneSpan out, int channels) -> Status {
    for (size_t first = 0; first < in.size(); first += kComponents) {
      PictureScaling job{};
      for (size_t i = first; i < std::min(first + kComponents, in.size()); ++i)
        job.planes[i - first] = scaler->scaling_of(0, in[i], out[i], channels);
      WB_TRY(scale_planes(stream_, job, half_scaled_));
    }
    return {};
  });
}

// Among the wavelet's coefficients, each band is a plane of its own.
void ArrayKernels::copy_bands(const BandSettings& settings, uint8_t* coefficients,
                              const StridedArray& bands) {
  const Transform transform{.depth = settings.levels};
  const std::vector<Band> all = bands_of({bands.size}, transform);
  for (const Band& band : std::span(all).first(transform.bands())) {
    const PlaneFormat format{band.size, 32};
    const StridedArray own =
        StridedArray::of({format, coefficients + band.start * sizeof(int32_t), format.row_bytes()});
    const Area place = band.place_in_mosaic(bands.size, transform);
    StridedArray tile = bands;
    tile.data = bands.at(place.left, place.top, 0);
    tile.size = band.size;
    if (settings.is_inverse) copy_strided(stream_, tile, own);
    if (!settings.is_inverse) copy_strided(stream_, own, tile);
  }
}

Status ArrayKernels::transform(const BandSettings& settings, const StridedArray& picture,
                               const StridedArray& bands) {
  const bool is_haar = !settings.wavelet;
  WB_TRY(check_shape("the picture", picture, picture.size));
  WB_TRY(check_shape("the bands", bands, WB_TRY(settings.size_for(picture.size))));
  WB_TRY(check_type("the picture", picture, {"uint8", "uint16", is_haar ? "int16" : ""}));
  WB_TRY(check_type("the bands", bands, {is_haar ? "int16" : "int32"}));
  const int bits = is_haar ? 16 : 8 * picture.element_bytes;
  KernelSettings wanted{picture.size, bits};
  wanted.levels = settings.levels;
  wanted.wavelet = settings.wavelet.value_or(wanted.wavelet);
  wanted.is_grey = true;
  const PreparedKernel* kernel = WB_TRY(prepare(settings.kernel(), wanted));
  if (settings.is_inverse && !is_haar) {
    copy_bands(settings, kernel->outputs[0].data, bands);
    return write(kernel->queue_inverse, kernel->outputs, picture, bits);
  }
  const AnyPlane in = WB_TRY(load(settings.is_inverse ? bands : picture, bits, inputs_[0]));
  if (settings.is_inverse) return write(kernel->queue_inverse, {&in, 1}, picture, bits);
  if (is_haar) return write(kernel->queue, {&in, 1}, bands, bits);
  WB_TRY(kernel->queue({&in, 1}, kernel->outputs));
  copy_bands(settings, kernel->outputs[0].data, bands);
  return {};
}

Status ArrayKernels::find_motion(const SearchSettings& settings, const StridedArray& previous,
                                 const StridedArray& current, const StridedArray& matches) {
  for (const StridedArray& picture : {previous, current}) {
    WB_TRY(check_type("a picture", picture, {"uint8"}));
    WB_TRY(check_shape("each picture", picture, previous.size));
  }
  const PreparedKernel* kernel =
      WB_TRY(prepare(kernel_named("sad"), {.size = current.size, .search = settings}));
  WB_TRY(check_type("the matches", matches, {"int32"}));
  WB_TRY(check_shape("the matches", matches, kernel->outputs[0].size, 3));
  const AnyPlane reference = WB_TRY(load(previous, 8, inputs_[0]));
  const AnyPlane own = WB_TRY(load(current, 8, inputs_[1]));
  WB_TRY(matches_.reshape(stream_, kernel->outputs[0]));
  const AnyPlane& found = matches_.view();
  WB_TRY(kernel->queue(std::array{reference, own}, {&found, 1}));
  const auto member = [&](size_t offset, int bytes) {
    return StridedArray{found.data + offset, bytes, true, found.size, 1, found.stride,
                        sizeof(BlockMatch)};
  };
  copy_strided(stream_, member(offsetof(BlockMatch, dx), 2), matches.channel(0));
  copy_strided(stream_, member(offsetof(BlockMatch, dy), 2), matches.channel(1));
  copy_strided(stream_, member(offsetof(BlockMatch, cost), 4), matches.channel(2));
  return {};
}

Status ArrayKernels::find_disparity(const StereoSettings& settings, const StridedArray& left,
                                    const StridedArray& right, const StridedArray& disparity) {
  const PreparedKernel* kernel =
      WB_TRY(prepare(kernel_named("stereo"), {.size = left.size, .stereo = settings}));
  WB_TRY(check_type("the disparity", disparity, {"uint16"}));
  WB_TRY(check_shape("the disparity", disparity, left.size));
  const int channels = left.channels == 1 ? 1 : 3;
  for (int side = 0; side < 2; ++side) {
    StridedArray picture = side == 0 ? left : right;
    WB_TRY(check_type("a picture", picture, {"uint8"}));
    WB_TRY(check_shape("each picture", picture, left.size, channels));
    WB_TRY(pixels_[side].reshape(stream_, {left.size, 32}));
    const AnyPlane& pixels = pixels_[side].view();
    if (channels == 1) picture.channel_step = 0;
    copy_strided(stream_, picture, {pixels.data, 1, false, left.size, 3, pixels.stride, 4, 1});
  }
  return write(kernel->queue, std::array{pixels_[0].view(), pixels_[1].view()}, disparity, 16);
}

}  // namespace wavebrook::library
