#include "codec/library/c/boundary.h"

#include "kernels/runtime/threads.h"

namespace wavebrook::library {
namespace {

thread_local std::string last_error;

}  // namespace

int error_code(int code, std::string message) {
  last_error = std::move(message);
  return code;
}

int error_code(const Status& status) {
  int code = WAVEBROOK_ERROR_SYSTEM;
  if (status.code() == Status::Code::kBadUsage) code = WAVEBROOK_ERROR_ARGUMENT;
  if (status.code() == Status::Code::kBeyondLimit) code = WAVEBROOK_ERROR_LIMIT;
  return error_code(code, status.message());
}

Result<std::unique_ptr<Stream>> open_stream(const WavebrookDevice& device) {
  WB_TRY(
      check_range("backend", device.backend, WAVEBROOK_BACKEND_AUTO, WAVEBROOK_BACKEND_REFERENCE));
  WB_TRY(check_range("gpu_index", device.gpu_index, 0, INT32_MAX));
  if (device.backend <= WAVEBROOK_BACKEND_GPU) {
    auto gpu = Stream::open({Backend::kGpu, device.gpu_index}, device.stream);
    if (gpu.ok() || device.backend == WAVEBROOK_BACKEND_GPU || device.stream != nullptr) return gpu;
  }
  if (device.stream != nullptr) return bad_usage("only a GPU has streams");
  return Stream::open(
      {device.backend == WAVEBROOK_BACKEND_REFERENCE ? Backend::kReference : Backend::kCpu});
}

Result<Memory> memory_for(const Stream& stream, int memory) {
  WB_TRY(check_range("memory", memory, WAVEBROOK_MEMORY_HOST, WAVEBROOK_MEMORY_GPU));
  if (memory == WAVEBROOK_MEMORY_HOST) return Memory::kHost;
  if (stream.backend() != Backend::kGpu)
    return bad_usage("frames in GPU memory need the GPU backend");
  return Memory::kDevice;
}

Result<VideoFormat> video_of(const WavebrookFormat& format, bool allows_14_bits) {
  if (format.width < 1 || format.height < 1)
    return bad_usage("a picture cannot be {}x{}", format.width, format.height);
  WB_TRY(check_picture_size(format.width, format.height));
  WB_TRY(check_range("chroma", format.chroma, WAVEBROOK_CHROMA_444, WAVEBROOK_CHROMA_420));
  WB_TRY(check_range("scan", format.scan, WAVEBROOK_SCAN_PROGRESSIVE,
                     WAVEBROOK_SCAN_BOTTOM_FIELD_FIRST));
  WB_TRY(check_range("primaries", format.primaries, 0, static_cast<int>(Primaries::kP3)));
  WB_TRY(check_range("matrix", format.matrix, 0, static_cast<int>(ColourMatrix::kSmpte240)));
  WB_TRY(check_range("transfer", format.transfer, 0, static_cast<int>(Transfer::kHlg)));
  const VideoFormat video{
      {{format.width, format.height}, static_cast<Chroma>(format.chroma), format.bit_depth},
      {format.rate_numerator, format.rate_denominator},
      {format.aspect_numerator, format.aspect_denominator},
      static_cast<Scan>(format.scan),
      format.is_full_range != 0,
      {static_cast<Primaries>(format.primaries), static_cast<ColourMatrix>(format.matrix),
       static_cast<Transfer>(format.transfer)}};
  const int bits = format.bit_depth;
  if (bits < 8 || bits > 16 || bits % 2 != 0 || (bits == 14 && !allows_14_bits))
    return bad_usage("bit_depth must be 8, 10, 12 or 16, not {}", bits);
  if (!video.frame_rate.is_positive() || !video.pixel_aspect.is_positive())
    return bad_usage("the rate and the aspect must hold no zero");
  return video;
}

Result<std::optional<PixelLayout>> layout_numbered(int number) {
  WB_TRY(check_range("layout", number, 0, std::ssize(named_layouts())));
  if (number == 0) return std::nullopt;
  return named_layouts()[number - 1].layout;
}

Result<Image> image_of(const WavebrookFrame& frame, const Stream& stream,
                       const VideoFormat& video) {
  const WavebrookFormat& own = frame.format;
  const PictureFormat& format = video.picture;
  const PixelLayout planar = PixelLayout::planar(format.chroma, format.bit_depth, video.is_rgb());
  Image image{WB_TRY(layout_numbered(frame.layout)).value_or(planar), {own.width, own.height}};
  image.memory = WB_TRY(memory_for(stream, frame.memory));
  const bool has_format =
      own.chroma == static_cast<int>(format.chroma) && own.bit_depth == format.bit_depth;
  if (frame.layout == 0 && !has_format)
    return bad_usage("the frame is not {}, as the video is", describe(format));
  WB_TRY(check_size(image, format.size));
  const int alignment = image.layout.is_v210 ? 4 : image.layout.sample_bytes();
  for (int plane = 0; plane < kComponents && image.plane_bytes(plane).area() > 0; ++plane) {
    // Only the frames that are collected are written through it.
    image.planes[plane] = static_cast<uint8_t*>(const_cast<void*>(frame.planes[plane]));
    image.strides[plane] = frame.strides[plane];
    if (image.planes[plane] == nullptr) return bad_usage("plane {} is null", plane);
    WB_TRY(
        check_range("a stride", image.strides[plane], image.plane_bytes(plane).width, INT32_MAX));
    if ((reinterpret_cast<uintptr_t>(image.planes[plane]) | image.strides[plane]) % alignment != 0)
      return bad_usage("the rows of plane {} do not start at multiples of {} bytes", plane,
                       alignment);
  }
  return image;
}

Result<VideoFormat> video_to_filter(const WavebrookFormat& format) {
  const VideoFormat video = WB_TRY(video_of(format));
  if (video.picture.divides_evenly(1)) return video;
  return bad_usage("{} is no whole number of chroma samples", describe(video.picture));
}

Result<int> Outlet::receive(FrameOutlet& source, WavebrookFrame& frame) const {
  if (!source.next()) return peek(source, frame);
  const OutgoingFrame lent = WB_TRY(source.lend(memory));
  frame = {.format = format_of(lent.video),
           .memory = memory == Memory::kHost ? WAVEBROOK_MEMORY_HOST : WAVEBROOK_MEMORY_GPU,
           .timestamp = lent.frame.pts};
  std::copy_n(lent.frame.picture.planes, kComponents, frame.planes);
  std::copy_n(lent.frame.picture.strides, kComponents, frame.strides);
  return WAVEBROOK_OK;
}

int Outlet::peek(const FrameOutlet& source, WavebrookFrame& frame) {
  const std::optional<OutgoingFrame> next = source.next();
  if (!next) return source.is_finished() ? WAVEBROOK_END : WAVEBROOK_AGAIN;
  frame.format = format_of(next->video);
  frame.timestamp = next->frame.pts;
  return WAVEBROOK_OK;
}

Result<int> Outlet::collect(FrameOutlet& source, WavebrookFrame& frame) const {
  const std::optional<OutgoingFrame> next = source.next();
  if (!next) return peek(source, frame);
  const Image image = WB_TRY(image_of(frame, source.stream(), next->video));
  frame.timestamp = next->frame.pts;
  const WavebrookFormat written = format_of(video_for(image.layout, next->video));
  frame.format.is_full_range = written.is_full_range;
  frame.format.primaries = written.primaries;
  frame.format.matrix = written.matrix;
  frame.format.transfer = written.transfer;
  WB_TRY(source.give(image));
  if (image.memory == Memory::kHost || !has_callers_stream) WB_TRY(source.stream().wait());
  return WAVEBROOK_OK;
}

WavebrookFormat format_of(const VideoFormat& video) {
  const PictureFormat& picture = video.picture;
  return {picture.size.width,
          picture.size.height,
          static_cast<int>(picture.chroma),
          picture.bit_depth,
          video.frame_rate.numerator,
          video.frame_rate.denominator,
          video.pixel_aspect.numerator,
          video.pixel_aspect.denominator,
          static_cast<int>(video.scan),
          video.is_full_range,
          static_cast<int>(video.colour.primaries),
          static_cast<int>(video.colour.matrix),
          static_cast<int>(video.colour.transfer)};
}

}  // namespace wavebrook::library

const char* wavebrook_version() { return WAVEBROOK_VERSION; }

const char* wavebrook_last_error() { return wavebrook::library::last_error.c_str(); }

int wavebrook_limit_threads(int threads) {
  using namespace wavebrook;
  return library::guarded({}, [&]() -> Status {
    static std::mutex mutex;
    WB_TRY(check_range("threads", threads, 1, 1024));
    const std::lock_guard lock(mutex);
    limit_threads(threads);
    return {};
  });
}

int wavebrook_layout(const char* name) {
  using namespace wavebrook;
  return library::guarded({name}, [&]() -> Result<int> { return WB_TRY(find_layout(name)) + 1; });
}
