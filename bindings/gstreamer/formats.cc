#include "bindings/gstreamer/formats.h"

#include <algorithm>

namespace wavebrook::gstreamer {
namespace {

struct RawLayout {
  GstVideoFormat format;
  const char* library_name;
};

// The planar layouts come first, by depth and in the order of the library's chroma formats.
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

// The primaries, matrices and transfers are in the order of the library's numbers.
constexpr GstVideoColorPrimaries kPrimaries[] = {
    GST_VIDEO_COLOR_PRIMARIES_BT709,   GST_VIDEO_COLOR_PRIMARIES_SMPTE170M,
    GST_VIDEO_COLOR_PRIMARIES_BT470BG, GST_VIDEO_COLOR_PRIMARIES_SMPTEST428,
    GST_VIDEO_COLOR_PRIMARIES_BT2020,  GST_VIDEO_COLOR_PRIMARIES_SMPTEEG432};
constexpr GstVideoColorMatrix kMatrices[] = {
    GST_VIDEO_COLOR_MATRIX_BT709,    GST_VIDEO_COLOR_MATRIX_BT601,  GST_VIDEO_COLOR_MATRIX_UNKNOWN,
    GST_VIDEO_COLOR_MATRIX_RGB,      GST_VIDEO_COLOR_MATRIX_BT2020, GST_VIDEO_COLOR_MATRIX_FCC,
    GST_VIDEO_COLOR_MATRIX_SMPTE240M};
constexpr GstVideoTransferFunction kTransfers[] = {
    GST_VIDEO_TRANSFER_BT709,   GST_VIDEO_TRANSFER_UNKNOWN,   GST_VIDEO_TRANSFER_GAMMA10,
    GST_VIDEO_TRANSFER_UNKNOWN, GST_VIDEO_TRANSFER_SMPTE2084, GST_VIDEO_TRANSFER_ARIB_STD_B67};

// A value that the library lacks counts as BT.709, which is number 0. The caps still carry it to a
// muxer.
template <class Value, size_t kCount>
int number_in(const Value (&all)[kCount], Value value) {
  const Value* found = std::ranges::find(all, value);
  const bool is_known = value != Value{} && found != std::end(all);
  return is_known ? static_cast<int>(found - all) : 0;
}

int scan_of(const GstVideoInfo& info) {
  if (!GST_VIDEO_INFO_IS_INTERLACED(&info)) return WAVEBROOK_SCAN_PROGRESSIVE;
  const bool is_bottom_first =
      GST_VIDEO_INFO_FIELD_ORDER(&info) == GST_VIDEO_FIELD_ORDER_BOTTOM_FIELD_FIRST;
  return is_bottom_first ? WAVEBROOK_SCAN_BOTTOM_FIELD_FIRST : WAVEBROOK_SCAN_TOP_FIELD_FIRST;
}

}  // namespace

GstCaps* raw_caps() {
  constexpr int kMaxSide = 16384;
  GstVideoFormat formats[std::size(kLayouts)];
  std::ranges::transform(kLayouts, formats, &RawLayout::format);
  GstCaps* caps = gst_video_make_raw_caps(formats, std::size(formats));
  gst_caps_set_simple(caps, "width", GST_TYPE_INT_RANGE, 1, kMaxSide, "height", GST_TYPE_INT_RANGE,
                      1, kMaxSide, nullptr);
  return caps;
}

WavebrookFormat format_of(const GstVideoInfo& info) {
  const bool is_rgb = GST_VIDEO_INFO_IS_RGB(&info);
  const bool has_rate = info.fps_n > 0;
  return {.width = info.width,
          .height = info.height,
          .chroma = static_cast<int>(info.finfo->w_sub[1] + info.finfo->h_sub[1]),
          .bit_depth = static_cast<int>(info.finfo->depth[0]),
          .rate_numerator = static_cast<uint32_t>(has_rate ? info.fps_n : 25),
          .rate_denominator = static_cast<uint32_t>(has_rate ? info.fps_d : 1),
          .aspect_numerator = static_cast<uint32_t>(info.par_n),
          .aspect_denominator = static_cast<uint32_t>(info.par_d),
          .scan = scan_of(info),
          .is_full_range = !is_rgb && info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255,
          .primaries = number_in(kPrimaries, info.colorimetry.primaries),
          .matrix = is_rgb ? 0 : number_in(kMatrices, info.colorimetry.matrix),
          .transfer = number_in(kTransfers, info.colorimetry.transfer)};
}

GstVideoFormat planar_layout(const WavebrookFormat& format) {
  const bool is_rgb = kMatrices[format.matrix] == GST_VIDEO_COLOR_MATRIX_RGB;
  if (is_rgb && format.bit_depth == 8 && format.chroma == WAVEBROOK_CHROMA_444)
    return GST_VIDEO_FORMAT_GBR;
  if (format.bit_depth > 12) return GST_VIDEO_FORMAT_Y444_16LE;
  return kLayouts[(format.bit_depth - 8) / 2 * 3 + format.chroma].format;
}

GstVideoColorimetry colorimetry_of(const WavebrookFormat& format) {
  GstVideoColorimetry colour{
      format.is_full_range ? GST_VIDEO_COLOR_RANGE_0_255 : GST_VIDEO_COLOR_RANGE_16_235,
      kMatrices[format.matrix], kTransfers[format.transfer], kPrimaries[format.primaries]};
  if (colour.transfer != GST_VIDEO_TRANSFER_BT709) return colour;
  // The standard has one curve for what GStreamer gives three names.
  if (colour.matrix == GST_VIDEO_COLOR_MATRIX_BT601) colour.transfer = GST_VIDEO_TRANSFER_BT601;
  if (colour.matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
    colour.transfer = GST_VIDEO_TRANSFER_BT2020_10;
  return colour;
}

int layout_of(GstVideoFormat format) {
  return wavebrook_layout(std::ranges::find(kLayouts, format, &RawLayout::format)->library_name);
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
