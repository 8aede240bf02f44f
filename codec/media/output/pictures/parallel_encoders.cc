#include "codec/media/output/pictures/parallel_encoders.h"

#include "codec/media/ffmpeg.h"
#include "codec/media/reversible.h"

namespace wavebrook::media {
namespace {

constexpr std::string_view kCoding = "cannot encode a picture", kProving = "cannot decode it again";

class Coder {
 public:
  explicit Coder(Stream& /*stream*/) {}

  Result<std::vector<AvPacket>> encode(std::span<std::shared_ptr<const AVFrame>> run,
                                       const ParallelEncoders::Plan& plan,
                                       const ParallelEncoders::OpenEncoder& open, int threads) {
    if (!encoder_) encoder_ = WB_TRY(open(threads));
    std::vector<AvPacket> packets;
    for (std::shared_ptr<const AVFrame>& frame : run) {
      std::ranges::move(WB_TRY(encode_with(*encoder_, frame.get())), std::back_inserter(packets));
      if (plan.proves) WB_TRY(about_frame(frame->pts, prove(*packets.at(0), *frame)));
      frame.reset();
    }
    if (plan.run_length == 1) return packets;
    std::ranges::move(WB_TRY(encode_with(*encoder_, nullptr)), std::back_inserter(packets));
    encoder_.reset();
    return packets;
  }

 private:
  Status prove(const AVPacket& packet, const AVFrame& source) {
    if (!decoder_) WB_TRY(open_decoder());
    const AvFrame decoded = make_frame();
    WB_TRY(checked(avcodec_send_packet(decoder_.get(), &packet), kProving));
    WB_TRY(checked(avcodec_receive_frame(decoder_.get(), decoded.get()), kProving));
    const std::optional<std::string> place = first_difference(*decoded, source);
    return place ? mismatch("it does not decode to the source at {}", *place) : Status();
  }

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

Result<std::vector<AvPacket>> encode_with(AVCodecContext& encoder, const AVFrame* frame) {
  WB_TRY(checked(avcodec_send_frame(&encoder, frame), kCoding));
  std::vector<AvPacket> packets;
  while (true) {
    AvPacket packet = make_packet();
    const int result = avcodec_receive_packet(&encoder, packet.get());
    if (result == AVERROR(EAGAIN) || result == AVERROR_EOF) return packets;
    WB_TRY(checked(result, kCoding));
    packets.push_back(std::move(packet));
  }
}

int count_ffv1_encoders(Size size) {
  // Each of FFmpeg's encoders clears a buffer for the largest packet that it can imagine.
  constexpr int64_t kBytesPerPixel = 148, kBudget = 1'300'000'000;
  const int64_t affordable = std::max<int64_t>(kBudget / (kBytesPerPixel * size.area()), 2);
  return static_cast<int>(std::min<int64_t>(affordable, cpu_threads()));
}

int count_x264_encoders(Size size) {
  constexpr int kRowsForACore = 120, kMaxPixels = 600'000, kMaxEncoders = 8;
  if (size.area() > kMaxPixels) return 1;
  return std::min(cpu_threads() / std::max(size.height / kRowsForACore, 2), kMaxEncoders);
}

ParallelEncoders::ParallelEncoders(OpenEncoder open, const Plan& plan)
    : open_(std::move(open)),
      plan_(plan),
      workers_(reference_stream(), plan.encoders > 1 ? plan.encoders : 0,
               plan.run_length > 1 ? 1 : plan.encoders) {}

Status ParallelEncoders::submit_run(bool is_last) {
  // Spare threads fill the gaps that each encoder leaves. The last long run may be left alone.
  int threads = std::min(divide_up(2 * cpu_threads(), plan_.encoders), cpu_threads());
  if (plan_.encoders == cpu_threads()) threads = 1;
  if (is_last) threads = cpu_threads();
  return workers_.submit([this, threads, run = std::exchange(run_, {})](Worker& worker) mutable {
    return worker.state<Coder>().encode(run, plan_, open_, threads);
  });
}

Result<std::vector<AvPacket>> ParallelEncoders::encode(const AVFrame* frame) {
  if (frame != nullptr) run_.push_back(allocated(av_frame_clone(frame)));
  const bool is_due = frame != nullptr ? std::ssize(run_) == plan_.run_length : !run_.empty();
  if (is_due) WB_TRY(submit_run(frame == nullptr));
  std::vector<AvPacket> packets;
  while (workers_.has_output(frame == nullptr || workers_.is_full() ? Wait::kYes : Wait::kNo))
    std::ranges::move(WB_TRY(workers_.collect(Wait::kYes)).value(), std::back_inserter(packets));
  return packets;
}

}  // namespace wavebrook::media
