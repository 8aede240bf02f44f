#include "codec/media/scaler.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/pixel_format.h"

namespace wavebrook::media {
namespace {

int scaler_matrix(ColourMatrix matrix) {
  if (matrix == ColourMatrix::kBt601) return SWS_CS_ITU601;
  return matrix == ColourMatrix::kBt2020 ? SWS_CS_BT2020 : SWS_CS_ITU709;
}

}  // namespace

Status Scaler::convert(const AVFrame& from, const AVFrame& to) {
  const std::array shapes = {from.format, from.width, from.height, to.format, to.width, to.height};
  if (shapes != shapes_) WB_TRY(prepare(from, to));
  shapes_ = shapes;
  const int rows =
      sws_scale(scaler_.get(), from.data, from.linesize, 0, from.height, to.data, to.linesize);
  return checked(rows, "cannot convert a frame").status();
}

Status Scaler::prepare(const AVFrame& from, const AVFrame& to) {
  const SampleTraits source = traits_of(from);
  const SampleTraits target = traits_of(to);
  // The scaler takes grey and "yuvj" for full range, so the other side must claim the same.
  const auto is_full = [](const SampleTraits& side) {
    return side.is_grey || side.name.starts_with("yuvj");
  };
  const int source_range = video_.is_full_range || source.is_rgb || is_full(source) ? 1 : 0;
  int target_range = source.is_rgb ? static_cast<int>(video_.is_full_range) : source_range;
  if (target.is_rgb || is_full(target)) target_range = 1;

  int flags = resampling_ == Resampling::kRepeat ? SWS_POINT : SWS_BICUBIC;
  if (source.is_rgb || target.is_rgb)
    flags |= SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
  scaler_ = allocated(sws_alloc_context());
  const std::pair<const char*, int> options[] = {
      {"srcw", from.width},        {"srch", from.height},       {"src_format", from.format},
      {"src_range", source_range}, {"dstw", to.width},          {"dsth", to.height},
      {"dst_format", to.format},   {"dst_range", target_range}, {"sws_flags", flags}};
  for (const auto& [name, value] : options) av_opt_set_int(scaler_.get(), name, value, 0);
  WB_TRY(checked(sws_init_context(scaler_.get(), nullptr, nullptr),
                 fmt::format("cannot convert {} to {}", source.name, target.name)));
  if (source.is_rgb != target.is_rgb) {
    constexpr int kUnity = 1 << 16;
    const int* matrix = sws_getCoefficients(scaler_matrix(video_.colour.matrix));
    sws_setColorspaceDetails(scaler_.get(), matrix, source_range, matrix, target_range, 0, kUnity,
                             kUnity);
  }
  return {};
}

}  // namespace wavebrook::media
