#include "codec/media/output/pictures/image.h"

#include <fmt/ranges.h>

#include "codec/media/ffmpeg.h"
#include "codec/media/pixel_format.h"
#include "codec/media/scaler.h"

namespace wavebrook::media {
namespace {

AvFrame packed_frame_over(const AnyPlane& plane) {
  const int format = plane.bit_depth == 16 ? AV_PIX_FMT_GRAY16 : AV_PIX_FMT_RGB0;
  AvFrame frame = frame_without_samples(format, plane.size);
  frame->data[0] = plane.data;
  frame->linesize[0] = static_cast<int>(plane.stride);
  return frame;
}

std::string_view text_of(const uint8_t* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace

Status write_png(RawOutput& output, const AnyPlane& plane) {
  constexpr std::string_view kEncoding = "cannot encode the image";
  const AVCodec* codec = avcodec_find_encoder(AV_CODEC_ID_PNG);
  if (codec == nullptr) return failure("this FFmpeg has no png encoder");
  const Owned<AVCodecContext> encoder = make_codec_context(codec);
  encoder->pix_fmt = plane.bit_depth == 16 ? AV_PIX_FMT_GRAY16BE : AV_PIX_FMT_RGB24;
  encoder->width = plane.size.width;
  encoder->height = plane.size.height;
  encoder->time_base = {1, 1};
  const AvFrame frame = frame_without_samples(encoder->pix_fmt, plane.size);
  WB_TRY(checked(av_frame_get_buffer(frame.get(), 0), kEncoding));
  WB_TRY(Scaler({}, Resampling::kRepeat).convert(*packed_frame_over(plane), *frame));
  const AvPacket packet = make_packet();
  WB_TRY(checked(avcodec_open2(encoder.get(), codec, nullptr), kEncoding));
  WB_TRY(checked(avcodec_send_frame(encoder.get(), frame.get()), kEncoding));
  WB_TRY(checked(avcodec_receive_packet(encoder.get(), packet.get()), kEncoding));
  return output.write(text_of(packet->data, packet->size));
}

std::string npy_header(std::string_view type, std::span<const int64_t> shape) {
  // The version is 1.0, and the text is padded to 118 bytes so that the values start at 128.
  using namespace std::string_view_literals;
  const std::string text = fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': ({}{})}}",
                                       type, fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  return fmt::format("{}{:<117}\n", "\x93NUMPY\x01\x00\x76\x00"sv, text);
}

Status write_rows(RawOutput& output, const AnyPlane& plane) {
  for (int y = 0; y < plane.size.height; ++y)
    WB_TRY(output.write(text_of(plane.data + y * plane.stride, plane.row_bytes())));
  return {};
}

}  // namespace wavebrook::media
