#include "codec/media/output/pictures/ffv1_encoders.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/reversible.h"

namespace wavebrook::media {
namespace {

constexpr std::string_view kCoding = "cannot encode it", kProving = "cannot decode it again";

int count_encoders(Size size, bool is_live) {
  // Each of FFmpeg's encoders clears a buffer for the largest packet that it can imagine.
  constexpr int64_t kBytesPerPixel = 148, kBudget = 1'300'000'000;
  const int64_t affordable = std::max<int64_t>(kBudget / (kBytesPerPixel * size.area()), 2);
  return is_live ? 1 : static_cast<int>(std::min<int64_t>(affordable, cpu_threads()));
}

// In version 3, no slice has the chroma samples that lie across the edge of two. FFmpeg does not
// notice all such gaps, and also loses samples in slices that are only a pixel or two.
bool slices_cover(int length, int slices, int chroma_shift) {
  constexpr int kMinLength = 4;
  const auto edge = [&](int slice) { return length * slice / slices; };
  for (int slice = 0; slice < slices; ++slice) {
    const int covered =
        (edge(slice) >> chroma_shift) + AV_CEIL_RSHIFT(edge(slice + 1) - edge(slice), chroma_shift);
    const int needed =
        slice + 1 < slices ? edge(slice + 1) >> chroma_shift : AV_CEIL_RSHIFT(length, chroma_shift);
    if (covered < needed) return false;
  }
  return length >= kMinLength * slices;
}

class Coder {
 public:
  explicit Coder(Stream& /*stream*/) {}

  Result<AvPacket> encode(const AVFrame& frame, const Ffv1Encoders::OpenEncoder& open,
                          int threads) {
    if (!encoder_) encoder_ = WB_TRY(open(threads));
    AvPacket packet = make_packet();
    WB_TRY(checked(avcodec_send_frame(encoder_.get(), &frame), kCoding));
    WB_TRY(checked(avcodec_receive_packet(encoder_.get(), packet.get()), kCoding));
    return packet;
  }

  Status prove(const AVPacket& packet, const AVFrame& source) {
    if (!decoder_) WB_TRY(open_decoder());
    const AvFrame decoded = make_frame();
    WB_TRY(checked(avcodec_send_packet(decoder_.get(), &packet), kProving));
    WB_TRY(checked(avcodec_receive_frame(decoder_.get(), decoded.get()), kProving));
    const std::optional<std::string> place = first_difference(*decoded, source);
    return place ? mismatch("it does not decode to the source at {}", *place) : Status();
  }

 private:
  Status open_decoder() {
    const Owned<AVCodecParameters> video = make_parameters();
    Owned<AVCodecContext> decoder = make_codec_context(avcodec_find_decoder(AV_CODEC_ID_FFV1));
    WB_TRY(checked(avcodec_parameters_from_context(video.get(), encoder_.get()), kProving));
    WB_TRY(checked(avcodec_parameters_to_context(decoder.get(), video.get()), kProving));
    decoder->thread_type = FF_THREAD_SLICE;
    decoder->thread_count = encoder_->thread_count;
    WB_TRY(checked(avcodec_open2(decoder.get(), nullptr, nullptr), kProving));
    decoder_ = std::move(decoder);
    return {};
  }

  Owned<AVCodecContext> encoder_, decoder_;
};

}  // namespace

std::vector<std::string> ffv1_presets(const AVCodecParameters& video) {
  constexpr int kMinSideForSixteen = 480, kMaxAcross = 16;
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(video.format));
  const int first = std::min(video.width, video.height) >= kMinSideForSixteen ? 4 : 2;
  std::vector<std::string> presets;
  for (int step = 0; step < kMaxAcross; ++step) {
    const int across = (first - 1 + step) % kMaxAcross + 1;
    if (slices_cover(video.width, across, layout.log2_chroma_w) &&
        slices_cover(video.height, across, layout.log2_chroma_h))
      presets.push_back(fmt::format("g=1:level=3:slicecrc=1:slices={}", across * across));
  }
  presets.emplace_back("g=1:level=1");
  return presets;
}

Ffv1Encoders::Ffv1Encoders(OpenEncoder open, Size size, bool proves, bool is_live)
    : open_(std::move(open)),
      proves_(proves),
      encoders_(count_encoders(size, is_live)),
      workers_(reference_stream(), encoders_ > 1 ? encoders_ : 0, encoders_) {}

Result<std::vector<AvPacket>> Ffv1Encoders::encode(const AVFrame* frame) {
  // Spare threads fill the gaps that the slices leave at the end of each frame.
  const int threads = encoders_ == cpu_threads() ? 1 : divide_up(2 * cpu_threads(), encoders_);
  if (frame != nullptr) {
    const std::shared_ptr<const AVFrame> source = allocated(av_frame_clone(frame));
    const auto code = [this, source, threads](Worker& worker) -> Result<AvPacket> {
      auto& coder = worker.state<Coder>();
      AvPacket packet = WB_TRY(coder.encode(*source, open_, std::min(threads, cpu_threads())));
      if (proves_) WB_TRY(about_frame(source->pts, coder.prove(*packet, *source)));
      return packet;
    };
    WB_TRY(workers_.submit(code));
  }
  std::vector<AvPacket> packets;
  while (workers_.has_output(frame == nullptr || workers_.is_full() ? Wait::kYes : Wait::kNo))
    packets.push_back(WB_TRY(workers_.collect(Wait::kYes)).value());
  return packets;
}

}  // namespace wavebrook::media
