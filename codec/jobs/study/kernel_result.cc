#include "codec/jobs/study/kernel_result.h"

#include "codec/jobs/matching/drawing.h"
#include "codec/jobs/matching/motion.h"
#include "codec/jobs/study/band_mosaic.h"
#include "codec/jobs/study/opencv.h"
#include "codec/media/output/pictures/image.h"
#include "kernels/argmin/argmin.h"

namespace wavebrook {
namespace {

constexpr int kBandGain = 8;

Status paint_matches(const KernelResult& result, const AnyPlane& to) {
  Picture picture;
  WB_TRY(picture.reshape(reference_stream(), {to.size, Chroma::k444}, Memory::kHost));
  copy_plane(reference_stream(), result.inputs[1], plane_of(picture.view(), 0));
  for (const int c : {1, 2}) mat_over(plane_of(picture.view(), c)).setTo(128);
  draw_arrows(picture.view(), result.outputs[0].as<BlockMatch>(), result.settings.search.block);
  return paint_on_host(picture.view(), result.encoding, to);
}

// The floats are from -1 to 1. A ring marks the minimum.
void paint_min(const KernelResult& result, const AnyPlane& to) {
  const cv::Mat rows = mat_over(result.inputs[0], CV_32F).reshape(1, to.size.height);
  paint_values(rows, 127.5, 127.5, mat_over(to));
  const auto index = static_cast<int>(result.outputs[0].as<Minimum>().data->index);
  cv::circle(mat_over(to), {index % to.size.width, index / to.size.width},
             std::max(to.size.height / 30, 4), {255, 220, 0}, 2, cv::LINE_AA);
}

// Each pixel shows the top byte of one key, row after row.
void paint_keys(const AnyPlane& keys, const AnyPlane& to) {
  for_each_position(to.size, [&](int x, int y) {
    const uint64_t key = keys.sample(y * to.size.width + x, 0);
    to.set_sample(x, y, (key >> (keys.bit_depth - 8)) * 0x010101);
  });
}

Status paint_result(const KernelResult& result, const AnyPlane& to) {
  const KernelSettings& settings = result.settings;
  const AnyPlane& first = result.outputs[0];
  switch (result.kernel.output) {
    case KernelOutput::kPlane:
      paint_plane(first, to);
      break;
    case KernelOutput::kFrames:
      return paint_on_host(picture_over(result.outputs, Chroma::k420), result.encoding, to);
    case KernelOutput::kHaarBands:
      paint_values(mat_over(first, CV_16S), std::ldexp(1, 8 - settings.bit_depth), 128,
                   mat_over(to));
      break;
    case KernelOutput::kCoefficients:
      WB_TRY(BandMosaic::create(first.as<int32_t>().data, result.kernel.picture_format(settings),
                                {settings.wavelet, settings.wavelet, settings.levels}, 0))
          .paint(kBandGain, to);
      break;
    case KernelOutput::kMatches:
      return paint_matches(result, to);
    case KernelOutput::kDisparities:
      colour_disparities(first, settings.stereo, to);
      break;
    case KernelOutput::kMin:
      paint_min(result, to);
      break;
    case KernelOutput::kSortedKeys:
      paint_keys(first, to);
      break;
    case KernelOutput::kV210AndRgb:
      copy_plane(reference_stream(), {to, result.outputs[1].data, result.outputs[1].stride}, to);
  }
  return {};
}

// An array's values are the rows of the planes, one after another.
struct NpyArray {
  std::string_view type;
  std::vector<int64_t> shape;
  PlaneSpan planes;
};

NpyArray npy_array_of(const KernelResult& result) {
  const PlaneSpan all = result.outputs, first = all.first(1);
  const int width = all[0].size.width, height = all[0].size.height;
  const std::string_view samples = all[0].bit_depth > 8 ? "'<u2'" : "'|u1'";
  switch (result.kernel.output) {
    case KernelOutput::kFrames:
      return {samples,
              {std::ssize(all) / kComponents, picture_over(all, Chroma::k420).format.samples()},
              all};
    case KernelOutput::kHaarBands:
      return {"'<i2'", {height, width}, first};
    case KernelOutput::kCoefficients:
      return {"'<i4'", {width}, first};
    case KernelOutput::kMatches:
      return {"'<i4'", {height, width, 3}};
    case KernelOutput::kDisparities:
      if (all.size() == 1) return {samples, {height, width}, first};
      return {"'<u4'", {height, width, result.settings.stereo.disparities}, all.last(1)};
    case KernelOutput::kMin:
      return {"[('value', '<f4'), ('index', '<u4')]", {}, first};
    case KernelOutput::kSortedKeys:
      if (!result.settings.has_values) return {"'<u4'", {width}, first};
      return {"[('value', '<u4'), ('key', '<u4')]", {width}, first};
    case KernelOutput::kV210AndRgb:
      return {"'|u1'", {height, result.settings.size.width, 4}, all.last(1)};
    default:
      return {samples, {height, width}, first};
  }
}

}  // namespace

Result<Plane> KernelResult::picture() const {
  const bool has_own_size =
      kernel.output == KernelOutput::kFrames || kernel.output == KernelOutput::kHaarBands;
  const Size size = has_own_size ? outputs[0].size : settings.size;
  Plane pixels = WB_TRY(Plane::create(reference_stream(), {size, 32}, Memory::kHost));
  WB_TRY(paint_result(*this, pixels.view()));
  return pixels;
}

Status KernelResult::write_png(media::RawOutput& file) const {
  return media::write_png(file, WB_TRY(picture()).view());
}

Status KernelResult::write_npy(media::RawOutput& file) const {
  const NpyArray array = npy_array_of(*this);
  WB_TRY(file.write(media::npy_header(array.type, array.shape)));
  if (kernel.output == KernelOutput::kMatches)
    return file.write(matches_as_integers(outputs[0].as<BlockMatch>()));
  for (const AnyPlane& plane : array.planes) WB_TRY(media::write_rows(file, plane));
  return {};
}

}  // namespace wavebrook
