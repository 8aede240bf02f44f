#include "codec/media/decode/nvdec.h"

#include <dlfcn.h>
#include <ffnvcodec/dynlink_cuda.h>
#include <ffnvcodec/dynlink_cuviddec.h>

#include "codec/media/ffmpeg.h"
#include "codec/media/pixel_format.h"

extern "C" {
#include <libavutil/hwcontext_cuda.h>
}

namespace wavebrook::media {
namespace {

// FFmpeg never asks the card for a picture's status, and does not publish the handles that it
// takes. They are read from its own records, whose layout we know for these versions. With any
// other, nothing is read, and the card is used only if the user asks for it.
constexpr bool kKnowsSurfaces = LIBAVCODEC_VERSION_MAJOR == 59 ||
                                (LIBAVCODEC_VERSION_MAJOR >= 61 && LIBAVCODEC_VERSION_MAJOR <= 63);
struct MappedSurface {
  // The decoder's own record begins with the CUvideodecoder.
  CUvideodecoder handle() const {
    constexpr bool kIsBuffer = LIBAVCODEC_VERSION_MAJOR == 59;
    return *static_cast<const CUvideodecoder*>(
        kIsBuffer ? static_cast<const AVBufferRef*>(decoder)->data : decoder);
  }

  unsigned index, reference_index;
  const void *index_owner, *reference_owner, *decoder;
};

// Returns null without the driver's video library.
template <class Function>
Function* driver_function(const char* name) {
  static void* const library = dlopen("libnvcuvid.so.1", RTLD_LAZY);
  return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

std::optional<cudaVideoCodec> card_codec_of(AVCodecID codec) {
  constexpr std::pair<AVCodecID, cudaVideoCodec> kCodecs[] = {
      {AV_CODEC_ID_H264, cudaVideoCodec_H264},
      {AV_CODEC_ID_HEVC, cudaVideoCodec_HEVC},
      {AV_CODEC_ID_VP9, cudaVideoCodec_VP9},
      {AV_CODEC_ID_MPEG2VIDEO, cudaVideoCodec_MPEG2}};
  for (const auto& [ours, cards] : kCodecs) {
    if (ours == codec) return cards;
  }
  return std::nullopt;
}

bool has_cuda_hwaccel(AVCodecID codec) {
  const AVCodec* decoder = avcodec_find_decoder(codec);
  if (decoder == nullptr) return false;
  for (int i = 0;; ++i) {
    const AVCodecHWConfig* config = avcodec_get_hw_config(decoder, i);
    if (config == nullptr) return false;
    if (config->device_type == AV_HWDEVICE_TYPE_CUDA) return true;
  }
}

// The card puts samples of more than 8 bits at the top of 16, and interleaves subsampled chroma.
Image surface_of(const AVFrame& frame, const PixelLayout& planar) {
  Image surface{planar, {frame.width, frame.height}, Memory::kDevice};
  const int bytes = planar.sample_bytes();
  surface.layout.shift = 8 * bytes - planar.bit_depth;
  if (planar.chroma != Chroma::k444) {
    surface.layout.places[1] = {1, 0, 2 * bytes};
    surface.layout.places[2] = {1, bytes, 2 * bytes};
  }
  std::copy_n(frame.data, kComponents, surface.planes);
  std::copy_n(frame.linesize, kComponents, surface.strides);
  return surface;
}

}  // namespace

Result<int> Nvdec::count_engines(const Stream& device, const AVCodecParameters& video) {
  const char* codec = avcodec_get_name(video.codec_id);
  const std::optional<cudaVideoCodec> card_codec = card_codec_of(video.codec_id);
  if (!card_codec)
    return failure("hardware decoding is for H.264, HEVC, VP9 and MPEG-2, not {}", codec);
  if (device.backend() != Backend::kGpu) return failure("hardware decoding needs the gpu backend");
  if (device.bind_cuda().context == nullptr)
    return failure("hardware decoding needs an NVIDIA card");
  if (!has_cuda_hwaccel(video.codec_id)) return failure("this FFmpeg was built without NVDEC");
  auto* const get_caps = driver_function<tcuvidGetDecoderCaps>("cuvidGetDecoderCaps");
  if (get_caps == nullptr) return failure("the driver's video library, libnvcuvid, is missing");

  const std::optional<PixelLayout> layout = layout_of(video.format);
  CUVIDDECODECAPS caps{*card_codec};
  if (layout && !layout->is_rgb) {
    constexpr cudaVideoChromaFormat kChroma[] = {
        cudaVideoChromaFormat_444, cudaVideoChromaFormat_422, cudaVideoChromaFormat_420};
    caps.eChromaFormat = kChroma[static_cast<int>(layout->chroma)];
    caps.nBitDepthMinus8 = layout->bit_depth - 8;
    if (get_caps(&caps) != CUDA_SUCCESS) return failure("the card's video decoders do not answer");
  }
  const auto is_within = [](int side, unsigned min, unsigned max) {
    return std::cmp_greater_equal(side, min) && std::cmp_less_equal(side, max);
  };
  const bool fits = is_within(video.width, caps.nMinWidth, caps.nMaxWidth) &&
                    is_within(video.height, caps.nMinHeight, caps.nMaxHeight);
  if (caps.bIsSupported == 0 || !fits) {
    const char* format = av_get_pix_fmt_name(static_cast<AVPixelFormat>(video.format));
    return failure("the card does not decode {} of {}x{} {}", codec, video.width, video.height,
                   format != nullptr ? format : "in an unknown format");
  }
  return std::max<int>(caps.nNumNVDECs, 1);
}

Status Nvdec::check_trusted(const AVCodecParameters& video) {
  // Profiles are numbered as in their standards. Others have tools that FFmpeg does not pass on.
  constexpr int kH264Baseline = 66, kH264Main = 77, kH264High = 100, kHevcMain = 1, kHevcMain10 = 2;
  const int profile = video.profile & 0xFF;  // FFmpeg puts flags for constraints in the upper bits.
  if (video.codec_id == AV_CODEC_ID_MPEG2VIDEO)
    return failure("decoders of MPEG-2 may differ in their rounding");
  if (video.codec_id == AV_CODEC_ID_VP9) return failure("the card reports no damage in VP9");
  const bool is_usual_h264 =
      profile == kH264Baseline || profile == kH264Main || profile == kH264High;
  const bool is_usual_hevc = profile == kHevcMain || profile == kHevcMain10;
  if ((video.codec_id == AV_CODEC_ID_H264 && !is_usual_h264) ||
      (video.codec_id == AV_CODEC_ID_HEVC && !is_usual_hevc))
    return failure("the card may not decode this profile exactly");
  return kKnowsSurfaces ? Status()
                        : failure("with this version of FFmpeg the card cannot report damage");
}

Nvdec::Nvdec(std::unique_ptr<Stream> stream, bool copies_to_host)
    : stream_(std::move(stream)), converter_(*stream_), copies_to_host_(copies_to_host) {}

Nvdec::~Nvdec() { av_buffer_unref(&device_); }

// FFmpeg cannot open a primary context that is in use, and would give all decoders one stream.
Result<std::unique_ptr<Nvdec>> Nvdec::open(const Stream& device, bool copies_to_host) {
  auto nvdec = std::make_unique<Nvdec>(WB_TRY(device.open_sibling()), copies_to_host);
  nvdec->stream_->be_patient();
  nvdec->device_ = av_hwdevice_ctx_alloc(AV_HWDEVICE_TYPE_CUDA);
  if (nvdec->device_ == nullptr) return failure("out of memory");
  const CudaHandles handles = nvdec->stream_->bind_cuda();
  auto* cuda = static_cast<AVCUDADeviceContext*>(
      reinterpret_cast<AVHWDeviceContext*>(nvdec->device_->data)->hwctx);
  cuda->cuda_ctx = static_cast<CUcontext>(handles.context);
  cuda->stream = static_cast<CUstream>(handles.stream);
  WB_TRY(checked(av_hwdevice_ctx_init(nvdec->device_), "cannot open the card's decoder"));
  return nvdec;
}

void Nvdec::attach(AVCodecContext& decoder) {
  decoder.hw_device_ctx = av_buffer_ref(device_);
#ifdef AV_HWACCEL_FLAG_UNSAFE_OUTPUT
  // FFmpeg would copy each frame out of its surface, which we do ourselves before the next.
  decoder.hwaccel_flags |= AV_HWACCEL_FLAG_UNSAFE_OUTPUT;
#endif
  decoder.get_format = [](AVCodecContext* context, const AVPixelFormat* formats) {
    while (*formats != AV_PIX_FMT_CUDA && *formats != AV_PIX_FMT_NONE) ++formats;
    auto& nvdec = static_cast<Nvdec&>(store_of(*context));
    const bool is_ready = nvdec.prepare(*context, *formats == AV_PIX_FMT_CUDA);
    return is_ready ? AV_PIX_FMT_CUDA : AV_PIX_FMT_NONE;
  };
}

// If the hardware cannot be opened, FFmpeg asks again without offering it.
bool Nvdec::prepare(AVCodecContext& decoder, bool is_offered) {
  constexpr std::string_view kOpening = "cannot open the card's decoder for this video";
  software_format_ = decoder.sw_pix_fmt;
  AVBufferRef*& frames_ref = decoder.hw_frames_ctx;
  av_buffer_unref(&frames_ref);
  const int result =
      is_offered ? avcodec_get_hw_frames_parameters(&decoder, device_, AV_PIX_FMT_CUDA, &frames_ref)
                 : AVERROR(ENOSYS);
  if (result < 0) {
    refusal_ = checked(result, kOpening).status();
    return false;
  }
  // FFmpeg has the card allocate twice its pool, with spares for filters that hold frames. We hold
  // none, and HEVC states its need exactly. H.264 gets FFmpeg's usual three more.
  auto& frames = *reinterpret_cast<AVHWFramesContext*>(frames_ref->data);
  frames.initial_pool_size += decoder.codec_id == AV_CODEC_ID_HEVC ? -2 : 3;
  surfaces_ = 2 * frames.initial_pool_size;
  // The samples are in those surfaces, so the frames need no memory of their own.
  frames.pool = av_buffer_pool_init(
      0, [](size_t) { return av_buffer_create(nullptr, 0, nullptr, nullptr, 0); });
  frames.free = [](AVHWFramesContext* freed) { av_buffer_pool_uninit(&freed->pool); };
  const int made = av_hwframe_ctx_init(frames_ref);
  if (made < 0) refusal_ = checked(made, kOpening).status();
  return refusal_.ok();
}

bool Nvdec::is_damaged(const VideoFrame& frame) const {
  static auto* const get_status = driver_function<tcuvidGetDecodeStatus>("cuvidGetDecodeStatus");
  const AVBufferRef* mapping = frame.frame->buf[1];
  if (!kKnowsSurfaces || get_status == nullptr || mapping == nullptr ||
      mapping->size != sizeof(MappedSurface))
    return false;
  const auto& surface = *reinterpret_cast<const MappedSurface*>(mapping->data);
  stream_->bind_cuda();
  CUVIDGETDECODESTATUS status{};
  const CUresult result = get_status(surface.handle(), static_cast<int>(surface.index), &status);
  return result == CUDA_SUCCESS && status.decodeStatus >= cuvidDecodeStatus_Error;
}

Status Nvdec::unpack(VideoFrame& frame, FramePool& pool, DenseFrames* dense) {
  const std::optional<PixelLayout> planar = layout_of(software_format_);
  if (!planar || planar->is_rgb || frame.frame->crop_left != 0 || frame.frame->crop_top != 0) {
    refusal_ = failure("the card's decoder does not give this video as software would");
    return refusal_;
  }
  const Image surface = surface_of(*frame.frame, *planar);
  frame.on_device = WB_TRY(pool.take(*stream_, surface.format(), Memory::kDevice));
  WB_TRY(converter_.convert(surface, Image::of(frame.on_device.picture), {}));
  if (copies_to_host_) {
    const Frame copy = WB_TRY(host_pool_.copy(*stream_, frame.on_device, Memory::kHost));
    frame.image = Image::of(copy.picture);
    frame.copy_owner = copy.owner;
  }
  if (dense != nullptr) WB_TRY(dense->pack(*stream_, frame));
  WB_TRY(stream_->wait());
  frame.frame = labels_alone(*frame.frame);
  frame.frame->format = software_format_;
  return {};
}

}  // namespace wavebrook::media
