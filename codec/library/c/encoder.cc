#include <cstring>

#include "codec/library/c/settings.h"

struct WavebrookEncoder {
  std::unique_ptr<wavebrook::library::PacketEncoder> own;
};

namespace wavebrook::library {
namespace {

Result<std::unique_ptr<WavebrookEncoder>> open_encoder(const WavebrookSettings& settings) {
  const EncoderSetup setup = WB_TRY(setup_of(settings));
  std::unique_ptr<Stream> stream = WB_TRY(open_stream(settings.device));
  auto encoder = WB_TRY(PacketEncoder::open(std::move(stream), setup));
  return std::make_unique<WavebrookEncoder>(WavebrookEncoder{std::move(encoder)});
}

Result<int> add_frame(PacketEncoder& encoder, const WavebrookFrame& frame, Wait wait) {
  const Image image = WB_TRY(image_of(frame, encoder.stream(), encoder.video()));
  return taken_or_again(encoder.add(image, frame.timestamp, wait));
}

// Without a buffer, the bytes are lent.
Result<int> take_packet(PacketEncoder& encoder, WavebrookPacket& packet, Wait wait,
                        std::optional<std::span<uint8_t>> buffer = std::nullopt) {
  const Packet* next = WB_TRY(encoder.peek(wait));
  if (next == nullptr) return encoder.is_at_end() ? WAVEBROOK_END : WAVEBROOK_AGAIN;
  packet = {.data = buffer ? buffer->data() : next->bytes.data(),
            .size = next->bytes.size(),
            .timestamp = next->pts,
            .is_key = next->is_key(),
            .decode_timestamp = next->dts};
  if (buffer && buffer->size() < packet.size)
    return beyond_limit("the packet has {} bytes, and the buffer only {}", packet.size,
                        buffer->size());
  if (buffer) std::memcpy(buffer->data(), next->bytes.data(), packet.size);
  encoder.pass();
  return WAVEBROOK_OK;
}

}  // namespace
}  // namespace wavebrook::library

using wavebrook::Wait;
using namespace wavebrook::library;

int wavebrook_encoder_open(WavebrookEncoder** encoder, const WavebrookSettings* settings) {
  return open_handle(encoder, {settings}, [&] { return open_encoder(*settings); });
}

const char* wavebrook_encoder_note(const WavebrookEncoder* encoder, int index) {
  return encoder != nullptr ? encoder->own->notes().at(index) : nullptr;
}

int wavebrook_encoder_plan(const WavebrookEncoder* encoder, WavebrookPlan* plan) {
  return guarded({encoder, plan}, [&] {
    const wavebrook::EncoderPlan& own = encoder->own->plan();
    *plan = {own.gop,
             own.reorder_delay,
             static_cast<int>(own.transform.vertical),
             own.transform.depth,
             format_of(encoder->own->video()),
             own.frames_held};
  });
}

int wavebrook_encoder_set_frame_bytes(WavebrookEncoder* encoder, uint32_t bytes) {
  return guarded({encoder}, [&] { return encoder->own->set_frame_bytes(bytes); });
}

int wavebrook_encoder_send(WavebrookEncoder* encoder, const WavebrookFrame* frame) {
  return guarded({encoder, frame}, [&] { return add_frame(*encoder->own, *frame, Wait::kYes); });
}

int wavebrook_encoder_submit(WavebrookEncoder* encoder, const WavebrookFrame* frame) {
  return guarded({encoder, frame}, [&] { return add_frame(*encoder->own, *frame, Wait::kNo); });
}

int wavebrook_encoder_flush(WavebrookEncoder* encoder) {
  return guarded({encoder}, [&] { return encoder->own->flush(); });
}

int wavebrook_encoder_finish(WavebrookEncoder* encoder) {
  return guarded({encoder}, [&] { return encoder->own->finish(); });
}

int wavebrook_encoder_reset(WavebrookEncoder* encoder) {
  return guarded({encoder}, [&] { encoder->own->reset(); });
}

int wavebrook_encoder_receive(WavebrookEncoder* encoder, WavebrookPacket* packet) {
  return guarded({encoder, packet},
                 [&] { return take_packet(*encoder->own, *packet, Wait::kYes); });
}

int wavebrook_encoder_collect(WavebrookEncoder* encoder, WavebrookPacket* packet) {
  return guarded({encoder, packet}, [&] { return take_packet(*encoder->own, *packet, Wait::kNo); });
}

int wavebrook_encoder_receive_into(WavebrookEncoder* encoder, WavebrookPacket* packet, void* buffer,
                                   size_t capacity) {
  return guarded({encoder, packet, buffer}, [&] {
    return take_packet(*encoder->own, *packet, Wait::kYes,
                       std::span(static_cast<uint8_t*>(buffer), capacity));
  });
}

void wavebrook_encoder_close(WavebrookEncoder* encoder) { close_handle(encoder); }
