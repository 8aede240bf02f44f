#include <cstring>

#include "codec/library/c/boundary.h"
#include "codec/library/packet_encoder.h"

struct WavebrookEncoder : wavebrook::library::PacketEncoder {
  using PacketEncoder::PacketEncoder;
};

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
  if (given.gop != WAVEBROOK_DEFAULT || given.max_rate != 0 || given.buffer != 0)
    return bad_usage("gop, max_rate and buffer are for Dirac");
  WB_TRY(check_range("field_coding", given.field_coding, 0, 1));
  if (given.slice_cap != 0)
    WB_TRY(check_range("slice_cap", given.slice_cap, vc2::kLeastSliceCap, vc2::kMostSliceCap));
  vc2::Settings settings{given.profile == WAVEBROOK_PROFILE_LD ? Profile::kLowDelay
                                                               : Profile::kHighQuality};
  if (given.qindex != WAVEBROOK_DEFAULT) settings.rate = vc2::FixedIndex{given.qindex};
  if (given.frame_bytes != 0) settings.rate = vc2::FrameBytes{given.frame_bytes};
  if (given.bitrate != 0) settings.rate = vc2::Bitrate{given.bitrate};
  if (given.ratio != 0) settings.rate = vc2::Ratio{given.ratio};
  if (given.slice_cap != 0) settings.slice_cap = given.slice_cap;
  settings.is_field_coded = given.field_coding != 0;
  return with_common_settings(given, settings);
}

Result<CodecSettings> dirac_settings(const WavebrookSettings& given) {
  if (given.frame_bytes != 0 || given.ratio != 0 || given.field_coding != 0 || given.slice_cap != 0)
    return bad_usage("frame_bytes, ratio, field_coding and slice_cap are for VC-2");
  dirac::Settings settings;
  if (given.qindex != WAVEBROOK_DEFAULT) settings.index = given.qindex;
  if (given.bitrate != 0) settings.bitrate = given.bitrate;
  if (given.gop != WAVEBROOK_DEFAULT) settings.gop = given.gop;
  if (given.max_rate != 0) settings.max_rate = given.max_rate;
  if (given.buffer != 0) settings.buffer = given.buffer;
  return with_common_settings(given, settings);
}

Result<std::unique_ptr<WavebrookEncoder>> open_encoder(const WavebrookSettings& given) {
  WB_TRY(check_reserved(given.reserved));
  WB_TRY(check_range("profile", given.profile, WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_DIRAC));
  if ((given.qindex != WAVEBROOK_DEFAULT) + (given.frame_bytes != 0) + (given.bitrate != 0) +
          (given.ratio != 0) >
      1)
    return bad_usage("give only one of qindex, frame_bytes, bitrate and ratio");
  const VideoFormat video = WB_TRY(video_of(given.format));
  if (given.field_coding == 1 && !video.picture.divides_evenly(2))
    return bad_usage("{} cannot be split into two fields", describe(video.picture));
  std::unique_ptr<Stream> stream = WB_TRY(open_stream(given.device));
  const CodecSettings settings = WB_TRY(
      given.profile == WAVEBROOK_PROFILE_DIRAC ? dirac_settings(given) : vc2_settings(given));
  EncoderPlan plan = WB_TRY(EncoderPlan::create(video, settings));
  return std::make_unique<WavebrookEncoder>(std::move(stream), video, std::move(plan));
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

int wavebrook_default_settings(WavebrookSettings* settings) {
  return guarded({settings}, [&] {
    *settings = {.format = wavebrook::library::format_of({}), .qindex = WAVEBROOK_DEFAULT};
    settings->wavelet = settings->depth = settings->gop = settings->effort = WAVEBROOK_DEFAULT;
    return WAVEBROOK_OK;
  });
}

int wavebrook_encoder_open(WavebrookEncoder** encoder, const WavebrookSettings* settings) {
  return open_handle(encoder, {settings}, [&] { return open_encoder(*settings); });
}

const char* wavebrook_encoder_note(const WavebrookEncoder* encoder, int index) {
  return encoder != nullptr ? line_at(encoder->notes(), index) : nullptr;
}

int wavebrook_encoder_plan(const WavebrookEncoder* encoder, WavebrookPlan* plan) {
  return guarded({encoder, plan}, [&] {
    const wavebrook::EncoderPlan& own = encoder->plan();
    *plan = {own.gop, own.reorder_delay, static_cast<int>(own.transform.vertical),
             own.transform.depth};
    return WAVEBROOK_OK;
  });
}

int wavebrook_encoder_set_frame_bytes(WavebrookEncoder* encoder, uint32_t bytes) {
  return guarded({encoder}, [&] { return encoder->set_frame_bytes(bytes); });
}

int wavebrook_encoder_send(WavebrookEncoder* encoder, const WavebrookFrame* frame) {
  return guarded({encoder, frame}, [&] { return add_frame(*encoder, *frame, Wait::kYes); });
}

int wavebrook_encoder_submit(WavebrookEncoder* encoder, const WavebrookFrame* frame) {
  return guarded({encoder, frame}, [&] { return add_frame(*encoder, *frame, Wait::kNo); });
}

int wavebrook_encoder_flush(WavebrookEncoder* encoder) {
  return guarded({encoder}, [&] { return encoder->flush(); });
}

int wavebrook_encoder_finish(WavebrookEncoder* encoder) {
  return guarded({encoder}, [&] { return encoder->finish(); });
}

int wavebrook_encoder_reset(WavebrookEncoder* encoder) {
  return guarded({encoder}, [&] {
    encoder->reset();
    return WAVEBROOK_OK;
  });
}

int wavebrook_encoder_receive(WavebrookEncoder* encoder, WavebrookPacket* packet) {
  return guarded({encoder, packet}, [&] { return take_packet(*encoder, *packet, Wait::kYes); });
}

int wavebrook_encoder_collect(WavebrookEncoder* encoder, WavebrookPacket* packet) {
  return guarded({encoder, packet}, [&] { return take_packet(*encoder, *packet, Wait::kNo); });
}

int wavebrook_encoder_receive_into(WavebrookEncoder* encoder, WavebrookPacket* packet, void* buffer,
                                   size_t capacity) {
  return guarded({encoder, packet, buffer}, [&] {
    return take_packet(*encoder, *packet, Wait::kYes,
                       std::span(static_cast<uint8_t*>(buffer), capacity));
  });
}

void wavebrook_encoder_close(WavebrookEncoder* encoder) { close_handle(encoder); }
