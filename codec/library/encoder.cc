#include "codec/vc2/encoder.h"

#include <deque>

#include "codec/dirac/linker.h"
#include "codec/library/boundary.h"

namespace wavebrook::library {
namespace {

template <class Settings>
Status take_common_settings(const WavebrookSettings& given, Settings& settings) {
  WB_TRY(check_range("wavelet", given.wavelet, WAVEBROOK_DEFAULT, kWavelets - 1));
  if (given.wavelet != WAVEBROOK_DEFAULT) settings.wavelet = static_cast<Wavelet>(given.wavelet);
  if (given.depth != WAVEBROOK_DEFAULT) settings.depth = given.depth;
  if (given.effort != WAVEBROOK_DEFAULT) settings.effort = given.effort;
  return {};
}

Result<vc2::Plan> plan_vc2(const VideoFormat& video, const WavebrookSettings& given) {
  if (given.gop != WAVEBROOK_DEFAULT) return bad_usage("gop is for Dirac");
  vc2::Settings settings{given.profile == WAVEBROOK_PROFILE_LD ? Profile::kLowDelay
                                                               : Profile::kHighQuality};
  WB_TRY(take_common_settings(given, settings));
  if (given.qindex != WAVEBROOK_DEFAULT) settings.rate = vc2::FixedIndex{given.qindex};
  if (given.frame_bytes != 0) settings.rate = vc2::FrameBytes{given.frame_bytes};
  if (given.bitrate != 0) settings.rate = vc2::Bitrate{given.bitrate};
  return vc2::make_plan(video, settings);
}

Result<dirac::Plan> plan_dirac(const VideoFormat& video, const WavebrookSettings& given) {
  if (given.frame_bytes != 0) return bad_usage("frame_bytes is for VC-2");
  dirac::Settings settings;
  WB_TRY(take_common_settings(given, settings));
  if (given.qindex != WAVEBROOK_DEFAULT) settings.index = given.qindex;
  if (given.bitrate != 0) settings.bitrate = given.bitrate;
  if (given.gop != WAVEBROOK_DEFAULT) settings.gop = given.gop;
  return dirac::make_plan(video, settings);
}

}  // namespace

struct LongGop {
  LongGop(Stream& stream, dirac::Plan made) : plan(std::move(made)), encoder(stream, plan) {}

  dirac::Plan plan;
  dirac::Encoder encoder;
  dirac::RateControl rate{plan};
  dirac::Linker linker{plan.sequence_header};
  std::vector<int64_t> timestamps;  // Of the cell so far.
};

class PacketEncoder {
 public:
  Status open(const WavebrookSettings& settings) {
    WB_TRY(check_reserved(settings.reserved));
    WB_TRY(check_range("profile", settings.profile, WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_DIRAC));
    if ((settings.qindex != WAVEBROOK_DEFAULT) + (settings.frame_bytes != 0) +
            (settings.bitrate != 0) >
        1)
      return bad_usage("give only one of qindex, frame_bytes and bitrate");
    const VideoFormat video = WB_TRY(video_of(settings.format));
    format_ = video.picture;
    stream_ = WB_TRY(open_stream(settings.device));
    if (settings.profile == WAVEBROOK_PROFILE_DIRAC) {
      long_gop_ = std::make_unique<LongGop>(*stream_, WB_TRY(plan_dirac(video, settings)));
      return {};
    }
    has_cap_ = settings.qindex == WAVEBROOK_DEFAULT;
    vc2_ = WB_TRY(vc2::Encoder::create(*stream_, WB_TRY(plan_vc2(video, settings))));
    return {};
  }

  Status set_frame_bytes(uint32_t bytes) {
    return has_cap_ ? vc2_->set_frame_bytes(bytes)
                    : bad_usage("only VC-2 with a cap can change it");
  }

  Result<int> send(const WavebrookFrame& frame) {
    if (is_finished_) return bad_usage("the stream is finished");
    const PictureView picture = WB_TRY(view_of(frame, *stream_, format_));
    if (!ready_.empty()) return WAVEBROOK_AGAIN;
    if (vc2_) {
      const std::span<uint8_t> units = WB_TRY(vc2_->encode(picture, frames_));
      ready_.push_back({{}, units, frame.timestamp, true});
      ++frames_;
      return WAVEBROOK_OK;
    }
    WB_TRY(long_gop_->encoder.add(picture));
    long_gop_->timestamps.push_back(frame.timestamp);
    if (std::ssize(long_gop_->timestamps) == long_gop_->plan.settings.gop) WB_TRY(code_cell());
    return WAVEBROOK_OK;
  }

  Status finish() {
    if (long_gop_ && !long_gop_->timestamps.empty()) WB_TRY(code_cell());
    if (!std::exchange(is_finished_, true) && frames_ > 0) ready_.emplace_back();
    return {};
  }

  int receive(WavebrookPacket& packet) {
    if (ready_.empty()) return is_finished_ ? WAVEBROOK_END : WAVEBROOK_AGAIN;
    const int64_t latest = given_.timestamp;
    given_ = std::move(ready_.front());
    ready_.pop_front();
    if (!given_.owned.empty()) given_.units = given_.owned;
    if (given_.units.empty()) {
      given_ = {linker_.end_of_sequence(), {}, latest};
      given_.units = given_.owned;
    } else {
      linker_.link(given_.units);
    }
    packet = {given_.units.data(), given_.units.size(), given_.timestamp, given_.is_key};
    return WAVEBROOK_OK;
  }

 private:
  // Without any bytes, it stands for the end of the sequence.
  struct Ready {
    std::vector<uint8_t> owned;
    std::span<uint8_t> units;
    int64_t timestamp = 0;
    bool is_key = false;
  };

  Status code_cell() {
    const std::vector<int64_t> timestamps = std::exchange(long_gop_->timestamps, {});
    const dirac::CodedCell cell = WB_TRY(long_gop_->encoder.encode(
        long_gop_->rate.target(frames_, static_cast<int>(timestamps.size()))));
    long_gop_->rate.learn(frames_, cell.outcome);
    for (dirac::Packet& packet : long_gop_->linker.link(cell, frames_)) {
      ready_.push_back(
          {std::move(packet.bytes), {}, timestamps[packet.frame], packet.header.is_intra()});
    }
    frames_ += std::ssize(timestamps);
    return {};
  }

  PictureFormat format_;
  std::unique_ptr<Stream> stream_;
  std::unique_ptr<vc2::Encoder> vc2_;
  std::unique_ptr<LongGop> long_gop_;
  bool has_cap_ = false;
  UnitLinker linker_;
  std::deque<Ready> ready_;
  Ready given_;
  int64_t frames_ = 0;  // That have been coded.
  bool is_finished_ = false;
};

}  // namespace wavebrook::library

struct WavebrookEncoder : wavebrook::library::PacketEncoder {};

using wavebrook::Result;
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
  return guarded({encoder, settings}, [&]() -> Result<int> {
    auto made = std::make_unique<WavebrookEncoder>();
    WB_TRY(made->open(*settings));
    *encoder = made.release();
    return WAVEBROOK_OK;
  });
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

void wavebrook_encoder_close(WavebrookEncoder* encoder) { delete encoder; }
