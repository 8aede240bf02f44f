#include "codec/core/decoder.h"

#include "codec/library/boundary.h"

namespace wavebrook::library {

class PacketDecoder {
 public:
  Status open(const WavebrookDevice& device, int memory) {
    stream_ = WB_TRY(open_stream(device));
    memory_ = WB_TRY(memory_for(*stream_, memory));
    decoder_ = std::make_unique<Decoder>(*stream_);
    return {};
  }

  Result<int> send(const WavebrookPacket& packet) {
    WB_TRY(check_reserved(packet.reserved));
    if (packet.data == nullptr || packet.size == 0) return bad_usage("the packet is empty");
    if (is_finished_) return bad_usage("the stream is finished");
    if (!ready_.empty()) return WAVEBROOK_AGAIN;
    pts_ = packet.timestamp;
    decoder_->submit({{packet.data, packet.size}, pts_, true});
    return verdict();
  }

  Result<int> finish() {
    if (!std::exchange(is_finished_, true)) decoder_->flush();
    return verdict();
  }

  Result<int> receive(WavebrookFrame& frame) {
    if (ready_.empty()) return is_finished_ ? WAVEBROOK_END : WAVEBROOK_AGAIN;
    const Decoded decoded = std::move(ready_.front());
    ready_.pop_front();
    given_ = {};
    given_ = WB_TRY(moved_.stage(*stream_, decoded.frame, memory_));
    WB_TRY(decode_ahead());
    WB_TRY(stream_->wait());
    frame = {.format = format_of(decoded.sequence.video),
             .memory = memory_ == Memory::kHost ? WAVEBROOK_MEMORY_HOST : WAVEBROOK_MEMORY_GPU,
             .timestamp = decoded.pts.value_or(pts_)};
    std::copy_n(given_.picture.planes, kComponents, frame.planes);
    std::copy_n(given_.picture.strides, kComponents, frame.strides);
    return WAVEBROOK_OK;
  }

 private:
  // Damage to Dirac shows only in decoding. VC-2's frames can wait until they are received.
  Status decode_ahead() {
    while (ready_.empty() || (decoder_->is_long_gop() &&
                              ready_.size() < frames_to_hold(ready_.back().frame.picture.format))) {
      std::optional<Decoded> decoded = WB_TRY(decoder_->collect());
      if (!decoded) break;
      ready_.push_back(std::move(*decoded));
    }
    return {};
  }

  // A caller may send VC-2's packets in any order.
  Result<int> verdict() {
    WB_TRY(decode_ahead());
    for (const Damage& damage : decoder_->take_damage(true)) {
      if (damage.cause.code() == Status::Code::kBeyondLimit) return damage.cause;
      if (!damage.is_discontinuity) return error_code(WAVEBROOK_ERROR_DATA, damage.message);
    }
    return WAVEBROOK_OK;
  }

  std::unique_ptr<Stream> stream_;
  Memory memory_ = Memory::kHost;
  std::unique_ptr<Decoder> decoder_;
  int64_t pts_ = 0;
  std::deque<Decoded> ready_;
  FramePool moved_;
  Frame given_;
  bool is_finished_ = false;
};

}  // namespace wavebrook::library

struct WavebrookDecoder : wavebrook::library::PacketDecoder {};

using wavebrook::library::guarded;

int wavebrook_decoder_open(WavebrookDecoder** decoder, const WavebrookDevice* device, int memory) {
  if (decoder != nullptr) *decoder = nullptr;
  const WavebrookDevice chosen = device != nullptr ? *device : WavebrookDevice{};
  return guarded({decoder}, [&] { return wavebrook::library::open(*decoder, chosen, memory); });
}

int wavebrook_decoder_send(WavebrookDecoder* decoder, const WavebrookPacket* packet) {
  return guarded({decoder, packet}, [&] { return decoder->send(*packet); });
}

int wavebrook_decoder_finish(WavebrookDecoder* decoder) {
  return guarded({decoder}, [&] { return decoder->finish(); });
}

int wavebrook_decoder_receive(WavebrookDecoder* decoder, WavebrookFrame* frame) {
  return guarded({decoder, frame}, [&] { return decoder->receive(*frame); });
}

void wavebrook_decoder_close(WavebrookDecoder* decoder) {
  const auto gpu = wavebrook::keep_current_gpu();
  delete decoder;
}
