#include "bindings/gstreamer/formats.h"

#include <algorithm>

namespace wavebrook::gstreamer {
namespace {

struct RawLayout {
  GstVideoFormat format;
  const char* name;  // The library's.
};

// The planar ones come first, by depth and in the order of the library's chroma formats.
constexpr RawLayout kLayouts[] = {{GST_VIDEO_FORMAT_Y444, "yuv444p"},
                                  {GST_VIDEO_FORMAT_Y42B, "yuv422p"},
                                  {GST_VIDEO_FORMAT_I420, "yuv420p"},
                                  {GST_VIDEO_FORMAT_Y444_10LE, "yuv444p10"},
                                  {GST_VIDEO_FORMAT_I422_10LE, "yuv422p10"},
                                  {GST_VIDEO_FORMAT_I420_10LE, "yuv420p10"},
                                  {GST_VIDEO_FORMAT_Y444_12LE, "yuv444p12"},
                                  {GST_VIDEO_FORMAT_I422_12LE, "yuv422p12"},
                                  {GST_VIDEO_FORMAT_I420_12LE, "yuv420p12"},
                                  {GST_VIDEO_FORMAT_Y444_16LE, "yuv444p16"},
                                  {GST_VIDEO_FORMAT_YV12, "yuv420p"},
                                  {GST_VIDEO_FORMAT_NV12, "nv12"},
                                  {GST_VIDEO_FORMAT_NV21, "nv21"},
                                  {GST_VIDEO_FORMAT_NV16, "nv16"},
                                  {GST_VIDEO_FORMAT_NV24, "nv24"},
                                  {GST_VIDEO_FORMAT_P010_10LE, "p010"},
                                  {GST_VIDEO_FORMAT_P016_LE, "p016"},
                                  {GST_VIDEO_FORMAT_UYVY, "uyvy422"},
                                  {GST_VIDEO_FORMAT_YUY2, "yuyv422"},
                                  {GST_VIDEO_FORMAT_YVYU, "yvyu422"},
                                  {GST_VIDEO_FORMAT_v210, "v210"},
                                  {GST_VIDEO_FORMAT_Y210, "y210"},
                                  {GST_VIDEO_FORMAT_BGRx, "bgr0"},
                                  {GST_VIDEO_FORMAT_RGBx, "rgb0"},
                                  {GST_VIDEO_FORMAT_xRGB, "0rgb"},
                                  {GST_VIDEO_FORMAT_xBGR, "0bgr"},
                                  {GST_VIDEO_FORMAT_BGRA, "bgra"},
                                  {GST_VIDEO_FORMAT_RGBA, "rgba"},
                                  {GST_VIDEO_FORMAT_ARGB, "argb"},
                                  {GST_VIDEO_FORMAT_ABGR, "abgr"},
                                  {GST_VIDEO_FORMAT_RGB, "rgb24"},
                                  {GST_VIDEO_FORMAT_BGR, "bgr24"},
                                  {GST_VIDEO_FORMAT_GBR, "gbrp"}};

// These three are in the order of the standard's numbers.
constexpr GstVideoColorPrimaries kPrimaries[] = {
    GST_VIDEO_COLOR_PRIMARIES_BT709, GST_VIDEO_COLOR_PRIMARIES_SMPTE170M,
    GST_VIDEO_COLOR_PRIMARIES_BT470BG, GST_VIDEO_COLOR_PRIMARIES_SMPTEST428,
    GST_VIDEO_COLOR_PRIMARIES_BT2020};
constexpr GstVideoColorMatrix kMatrices[] = {
    GST_VIDEO_COLOR_MATRIX_BT709, GST_VIDEO_COLOR_MATRIX_BT601, GST_VIDEO_COLOR_MATRIX_UNKNOWN,
    GST_VIDEO_COLOR_MATRIX_RGB, GST_VIDEO_COLOR_MATRIX_BT2020};
constexpr GstVideoTransferFunction kTransfers[] = {
    GST_VIDEO_TRANSFER_BT709,   GST_VIDEO_TRANSFER_UNKNOWN,   GST_VIDEO_TRANSFER_GAMMA10,
    GST_VIDEO_TRANSFER_UNKNOWN, GST_VIDEO_TRANSFER_SMPTE2084, GST_VIDEO_TRANSFER_ARIB_STD_B67};

// Any other counts as BT.709. The caps still carry it to a muxer.
template <class Value, size_t kCount>
int number_in(const Value (&all)[kCount], Value value) {
  return value == Value{} ? 0 : static_cast<int>((std::ranges::find(all, value) - all) % kCount);
}

}  // namespace

GstCaps* raw_caps() {
  constexpr int kLongestSide = 16384;
  GstVideoFormat formats[std::size(kLayouts)];
  std::ranges::transform(kLayouts, formats, &RawLayout::format);
  GstCaps* caps = gst_video_make_raw_caps(formats, std::size(formats));
  gst_caps_set_simple(caps, "width", GST_TYPE_INT_RANGE, 1, kLongestSide, "height",
                      GST_TYPE_INT_RANGE, 1, kLongestSide, nullptr);
  return caps;
}

WavebrookFormat format_of(const GstVideoInfo& info) {
  const bool is_rgb = GST_VIDEO_INFO_IS_RGB(&info);
  const bool has_rate = info.fps_n > 0;
  const bool is_top_first =
      GST_VIDEO_INFO_FIELD_ORDER(&info) != GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  return {.width = info.width,
          .height = info.height,
          .chroma = static_cast<int>(info.finfo->w_sub[1] + info.finfo->h_sub[1]),
          .bit_depth = static_cast<int>(info.finfo->depth[0]),
          .rate_numerator = static_cast<uint32_t>(has_rate ? info.fps_n : 25),
          .rate_denominator = static_cast<uint32_t>(has_rate ? info.fps_d : 1),
          .aspect_numerator = static_cast<uint32_t>(info.par_n),
          .aspect_denominator = static_cast<uint32_t>(info.par_d),
          .scan = !GST_VIDEO_INFO_IS_INTERLACED(&info) ? WAVEBROOK_SCAN_PROGRESSIVE
                  : is_top_first                       ? WAVEBROOK_SCAN_TOP_FIELD_FIRST
                                                       : WAVEBROOK_SCAN_BOTTOM_FIELD_FIRST,
          .is_full_range = !is_rgb && info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255,
          .primaries = number_in(kPrimaries, info.colorimetry.primaries),
          .matrix = is_rgb ? 0 : number_in(kMatrices, info.colorimetry.matrix),
          .transfer = number_in(kTransfers, info.colorimetry.transfer)};
}

GstVideoFormat own_layout(const WavebrookFormat& format) {
  if (kMatrices[format.matrix] == GST_VIDEO_COLOR_MATRIX_RGB && format.bit_depth == 8 &&
      format.chroma == WAVEBROOK_CHROMA_444)
    return GST_VIDEO_FORMAT_GBR;
  return format.bit_depth > 12 ? GST_VIDEO_FORMAT_Y444_16LE
                               : kLayouts[(format.bit_depth - 8) / 2 * 3 + format.chroma].format;
}

GstVideoColorimetry colorimetry_of(const WavebrookFormat& format) {
  // The standard has one curve for what GStreamer gives three names.
  const bool is_usual_curve = format.transfer == 0;
  const GstVideoColorMatrix matrix = kMatrices[format.matrix];
  return {format.is_full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235, matrix,
          is_usual_curve && matrix == GST_VIDEO_COLOR_MATRIX_BT601    ? GST_VIDEO_TRANSFER_BT601
          : is_usual_curve && matrix == GST_VIDEO_COLOR_MATRIX_BT2020 ? GST_VIDEO_TRANSFER_BT2020_10
                                                                      : kTransfers[format.transfer],
          kPrimaries[format.primaries]};
}

int layout_of(GstVideoFormat format) {
  return wavebrook_layout(std::ranges::find(kLayouts, format, &RawLayout::format)->name);
}

WavebrookFrame frame_over(const GstVideoFrame& mapped) {
  const GstVideoFormat format = GST_VIDEO_FRAME_FORMAT(&mapped);
  WavebrookFrame frame{.format = {mapped.info.width, mapped.info.height},
                       .layout = layout_of(format)};
  for (guint plane = 0; plane < GST_VIDEO_FRAME_N_PLANES(&mapped); ++plane) {
    const guint own = format == GST_VIDEO_FORMAT_YV12 && plane > 0 ? 3 - plane : plane;
    frame.planes[own] = mapped.data[plane];
    frame.strides[own] = mapped.info.stride[plane];
  }
  return frame;
}

}  // namespace wavebrook::gstreamer
