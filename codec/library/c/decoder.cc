#include "codec/library/c/boundary.h"
#include "codec/library/framing.h"
#include "codec/library/packet_decoder.h"

struct WavebrookDecoder {
  WavebrookDecoder(const wavebrook::library::Outlet& to, std::unique_ptr<wavebrook::Stream> stream)
      : outlet(to), source(std::move(stream)) {}

  wavebrook::library::Outlet outlet;
  wavebrook::library::PacketDecoder source;
};

namespace wavebrook::library {
namespace {

int kind_of(const Damage& damage) {
  if (damage.cause.code() == Status::Code::kBeyondLimit) return WAVEBROOK_DAMAGE_LIMIT;
  return damage.is_discontinuity ? WAVEBROOK_DAMAGE_GAP : WAVEBROOK_DAMAGE_CORRUPT;
}

// A gap is no error, as a caller may send VC-2's packets in any order.
Result<int> verdict(const PacketDecoder& decoder, const Status& status = {}) {
  WB_TRY(status);
  for (const Damage& damage : decoder.damage()) {
    if (kind_of(damage) == WAVEBROOK_DAMAGE_LIMIT) return damage.cause;
    if (kind_of(damage) == WAVEBROOK_DAMAGE_CORRUPT)
      return error_code(WAVEBROOK_ERROR_DATA, damage.message);
  }
  return WAVEBROOK_OK;
}

Result<int> add_packet(PacketDecoder& decoder, const WavebrookPacket& packet, Wait wait) {
  const std::span bytes(packet.data, packet.data != nullptr ? packet.size : 0);
  const bool is_taken = WB_TRY(decoder.add(bytes, packet.timestamp, wait));
  return is_taken ? verdict(decoder) : WAVEBROOK_AGAIN;
}

Result<int> frame_next_packet(std::span<const uint8_t> bytes, bool is_end,
                              WavebrookFraming& framing) {
  std::optional<Sequence> earlier;
  if (framing.format.width > 0) {
    earlier = {.video = WB_TRY(video_of(framing.format, true)),
               .is_field_coded = framing.is_field_coded != 0,
               .major_version = framing.major_version};
  }
  const PacketPlace place = find_packet(bytes, is_end, earlier);
  framing = {place.skipped,
             place.size,
             place.is_key,
             place.is_long_gop,
             place.frame_number.has_value(),
             place.frame_number.value_or(0)};
  if (const std::optional<Sequence>& sequence = place.sequence) {
    framing.format = format_of(sequence->video);
    framing.is_field_coded = sequence->is_field_coded;
    framing.major_version = sequence->major_version;
  }
  if (place.is_whole) return WAVEBROOK_OK;
  return is_end ? WAVEBROOK_END : WAVEBROOK_AGAIN;
}

}  // namespace
}  // namespace wavebrook::library

using wavebrook::Wait;
using namespace wavebrook::library;

int wavebrook_decoder_open(WavebrookDecoder** decoder, const WavebrookDevice* device, int memory) {
  return open_handle(decoder, {}, [&]() -> wavebrook::Result<std::unique_ptr<WavebrookDecoder>> {
    auto stream = WB_TRY(open_stream(device_or_default(device)));
    const Outlet outlet{WB_TRY(memory_for(*stream, memory)),
                        device_or_default(device).stream != nullptr};
    return std::make_unique<WavebrookDecoder>(outlet, std::move(stream));
  });
}

int wavebrook_decoder_send(WavebrookDecoder* decoder, const WavebrookPacket* packet) {
  return guarded({decoder, packet},
                 [&] { return add_packet(decoder->source, *packet, Wait::kYes); });
}

int wavebrook_decoder_submit(WavebrookDecoder* decoder, const WavebrookPacket* packet) {
  return guarded({decoder, packet},
                 [&] { return add_packet(decoder->source, *packet, Wait::kNo); });
}

int wavebrook_decoder_flush(WavebrookDecoder* decoder) {
  return guarded({decoder}, [&] { return verdict(decoder->source, decoder->source.flush()); });
}

int wavebrook_decoder_finish(WavebrookDecoder* decoder) {
  return guarded({decoder}, [&] {
    return decoder->source.is_finished() ? WAVEBROOK_OK
                                         : verdict(decoder->source, decoder->source.finish());
  });
}

int wavebrook_decoder_damage(const WavebrookDecoder* decoder, int index, WavebrookDamage* damage) {
  return guarded({decoder, damage}, [&] {
    const std::vector<wavebrook::Damage>& all = decoder->source.damage();
    if (index < 0 || index >= std::ssize(all)) return WAVEBROOK_END;
    *damage = {kind_of(all[index]), all[index].message.c_str(), decoder->source.timestamp()};
    return WAVEBROOK_OK;
  });
}

int wavebrook_decoder_reset(WavebrookDecoder* decoder) {
  return guarded({decoder}, [&] { decoder->source.reset(); });
}

int wavebrook_decoder_receive(WavebrookDecoder* decoder, WavebrookFrame* frame) {
  return guarded({decoder, frame},
                 [&] { return decoder->outlet.receive(decoder->source, *frame); });
}

int wavebrook_decoder_peek(WavebrookDecoder* decoder, WavebrookFrame* frame) {
  return guarded({decoder, frame}, [&] { return Outlet::peek(decoder->source, *frame); });
}

int wavebrook_decoder_collect(WavebrookDecoder* decoder, WavebrookFrame* frame) {
  return guarded({decoder, frame},
                 [&] { return decoder->outlet.collect(decoder->source, *frame); });
}

void wavebrook_decoder_close(WavebrookDecoder* decoder) { close_handle(decoder); }

int wavebrook_find_packet(const void* data, size_t size, int is_end, WavebrookFraming* framing) {
  return guarded({data, framing}, [&] {
    return frame_next_packet({static_cast<const uint8_t*>(data), size}, is_end != 0, *framing);
  });
}
