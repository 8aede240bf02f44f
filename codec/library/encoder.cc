#include "codec/core/encoder.h"

#include "codec/library/boundary.h"
#include "kernels/runtime/check_range.h"

namespace wavebrook::library {
namespace {

template <class Settings>
Result<CodecSettings> with_common_settings(const WavebrookSettings& given, Settings settings) {
  WB_TRY(check_range("wavelet", given.wavelet, WAVEBROOK_DEFAULT, kWavelets - 1));
  if (given.wavelet != WAVEBROOK_DEFAULT) settings.wavelet = static_cast<Wavelet>(given.wavelet);
  if (given.depth != WAVEBROOK_DEFAULT) settings.depth = given.depth;
  if (given.effort != WAVEBROOK_DEFAULT) settings.effort = given.effort;
  WB_TRY(check_range("checksums", given.checksums, 0, 1));
  // There is no container that could label the colour.
  settings.auxiliary = {.labels_colour = true, .has_checksums = given.checksums != 0};
  return settings;
}

Result<CodecSettings> vc2_settings(const WavebrookSettings& given) {
  if (given.gop != WAVEBROOK_DEFAULT) return bad_usage("gop is for Dirac");
  vc2::Settings settings{given.profile == WAVEBROOK_PROFILE_LD ? Profile::kLowDelay
                                                               : Profile::kHighQuality};
  if (given.qindex != WAVEBROOK_DEFAULT) settings.rate = vc2::FixedIndex{given.qindex};
  if (given.frame_bytes != 0) settings.rate = vc2::FrameBytes{given.frame_bytes};
  if (given.bitrate != 0) settings.rate = vc2::Bitrate{given.bitrate};
  return with_common_settings(given, settings);
}

Result<CodecSettings> dirac_settings(const WavebrookSettings& given) {
  if (given.frame_bytes != 0) return bad_usage("frame_bytes is for VC-2");
  dirac::Settings settings;
  if (given.qindex != WAVEBROOK_DEFAULT) settings.index = given.qindex;
  if (given.bitrate != 0) settings.bitrate = given.bitrate;
  if (given.gop != WAVEBROOK_DEFAULT) settings.gop = given.gop;
  return with_common_settings(given, settings);
}

}  // namespace

class PacketEncoder {
 public:
  Status open(const WavebrookSettings& given) {
    WB_TRY(check_reserved(given.reserved));
    WB_TRY(check_range("profile", given.profile, WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_DIRAC));
    if ((given.qindex != WAVEBROOK_DEFAULT) + (given.frame_bytes != 0) + (given.bitrate != 0) > 1)
      return bad_usage("give only one of qindex, frame_bytes and bitrate");
    const VideoFormat video = WB_TRY(video_of(given.format));
    stream_ = WB_TRY(open_stream(given.device));
    const CodecSettings settings = WB_TRY(
        given.profile == WAVEBROOK_PROFILE_DIRAC ? dirac_settings(given) : vc2_settings(given));
    encoder_ = std::make_unique<Encoder>(*stream_, WB_TRY(EncoderPlan::create(video, settings)));
    notes_ = encoder_->plan().notices;
    if (const VideoFormat& said = encoder_->plan().video;
        said.colour != video.colour || said.is_full_range != video.is_full_range) {
      notes_.emplace_back(
          "only Wavebrook reads this range or colour from the stream; label it in the container "
          "too");
    }
    return {};
  }

  const char* note(int index) const {
    return index >= 0 && index < std::ssize(notes_) ? notes_[index].c_str() : nullptr;
  }

  Status set_frame_bytes(uint32_t bytes) {
    EncoderPlan plan = encoder_->plan();
    auto* sliced = std::get_if<vc2::Plan>(&plan.codec);
    if (sliced == nullptr || sliced->slice_bytes == kUncapped)
      return bad_usage("only VC-2 with a cap can change it");
    WB_TRY(vc2::set_frame_bytes(*sliced, bytes));
    encoder_->replan(std::move(plan));
    return {};
  }

  Result<int> send(const WavebrookFrame& frame) {
    if (is_finished_) return bad_usage("the stream is finished");
    const PictureView picture = WB_TRY(view_of(frame, *stream_, encoder_->plan().video.picture));
    if (!ready_.empty()) return WAVEBROOK_AGAIN;
    WB_TRY(encoder_->submit({picture, frames_, frame.timestamp}));
    WB_TRY(collect());
    ++frames_;
    return WAVEBROOK_OK;
  }

  Status finish() {
    if (std::exchange(is_finished_, true) || frames_ == 0) return {};
    WB_TRY(encoder_->flush());
    WB_TRY(collect());
    end_ = encoder_->end_of_sequence();
    ready_.push_back(
        {.bytes = end_, .pts = (ready_.empty() ? given_ : ready_.back()).pts, .type = ""});
    return {};
  }

  int receive(WavebrookPacket& packet) {
    if (ready_.empty()) return is_finished_ ? WAVEBROOK_END : WAVEBROOK_AGAIN;
    given_ = std::move(ready_.front());
    ready_.pop_front();
    packet = {given_.bytes.data(), given_.bytes.size(), given_.pts, given_.is_key()};
    return WAVEBROOK_OK;
  }

 private:
  Status collect() {
    for (Packet& packet : WB_TRY(encoder_->collect(Wait::kNo)).value_or(Gop()))
      ready_.push_back(std::move(packet));
    return {};
  }

  std::unique_ptr<Stream> stream_;
  std::unique_ptr<Encoder> encoder_;
  std::vector<std::string> notes_;
  std::deque<Packet> ready_;
  Packet given_;
  std::vector<uint8_t> end_;
  int64_t frames_ = 0;
  bool is_finished_ = false;
};

}  // namespace wavebrook::library

struct WavebrookEncoder : wavebrook::library::PacketEncoder {};

using wavebrook::library::guarded;

int wavebrook_default_settings(WavebrookSettings* settings) {
  return guarded({settings}, [&] {
    *settings = {.format = wavebrook::library::format_of({}), .qindex = WAVEBROOK_DEFAULT};
    settings->wavelet = settings->depth = settings->gop = settings->effort = WAVEBROOK_DEFAULT;
    return WAVEBROOK_OK;
  });
}

int wavebrook_encoder_open(WavebrookEncoder** encoder, const WavebrookSettings* settings) {
  if (encoder != nullptr) *encoder = nullptr;
  return guarded({encoder, settings},
                 [&] { return wavebrook::library::open(*encoder, *settings); });
}

const char* wavebrook_encoder_note(const WavebrookEncoder* encoder, int index) {
  return encoder != nullptr ? encoder->note(index) : nullptr;
}

int wavebrook_encoder_set_frame_bytes(WavebrookEncoder* encoder, uint32_t bytes) {
  return guarded({encoder}, [&] { return encoder->set_frame_bytes(bytes); });
}

int wavebrook_encoder_send(WavebrookEncoder* encoder, const WavebrookFrame* frame) {
  return guarded({encoder, frame}, [&] { return encoder->send(*frame); });
}

int wavebrook_encoder_finish(WavebrookEncoder* encoder) {
  return guarded({encoder}, [&] { return encoder->finish(); });
}

int wavebrook_encoder_receive(WavebrookEncoder* encoder, WavebrookPacket* packet) {
  return guarded({encoder, packet}, [&] { return encoder->receive(*packet); });
}

void wavebrook_encoder_close(WavebrookEncoder* encoder) {
  const auto gpu = wavebrook::keep_current_gpu();
  delete encoder;
}
