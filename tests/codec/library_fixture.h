// Opens and drives the C library's encoders and decoders.
#pragma once

#include "tests/support/moving_scene.h"
#include "wavebrook/wavebrook.h"

namespace wavebrook::test {

using EncoderHandle = std::unique_ptr<WavebrookEncoder, void (*)(WavebrookEncoder*)>;
using DecoderHandle = std::unique_ptr<WavebrookDecoder, void (*)(WavebrookDecoder*)>;

struct Timed {
  Bytes bytes;
  int64_t timestamp;

  bool operator==(const Timed&) const = default;
};

inline int checked(int result) {
  if (result < 0) throw std::runtime_error(wavebrook_last_error());
  return result;
}

class Library : public OnTarget {
 protected:
  static constexpr PictureFormat kFormat{{134, 70}};

  static bool is_gpu() { return GetParam().backend == Backend::kGpu; }
  static WavebrookSettings settings_for(int profile) {
    WavebrookSettings settings;
    checked(wavebrook_default_settings(&settings));
    settings.device.backend = is_gpu() ? WAVEBROOK_BACKEND_GPU : WAVEBROOK_BACKEND_CPU;
    settings.format.width = kFormat.size.width;
    settings.format.height = kFormat.size.height;
    settings.profile = profile;
    if (profile == WAVEBROOK_PROFILE_DIRAC) settings.gop = 4;
    return settings;
  }
  static EncoderHandle open_encoder(const WavebrookSettings& settings) {
    WavebrookEncoder* encoder = nullptr;
    checked(wavebrook_encoder_open(&encoder, &settings));
    return {encoder, wavebrook_encoder_close};
  }
  static DecoderHandle open_decoder(int memory = WAVEBROOK_MEMORY_HOST) {
    WavebrookDecoder* decoder = nullptr;
    const WavebrookDevice device = settings_for(0).device;
    checked(wavebrook_decoder_open(&decoder, &device, memory));
    return {decoder, wavebrook_decoder_close};
  }
  static WavebrookFrame frame_over(const PictureView& picture, int64_t timestamp = 0) {
    WavebrookFrame frame{settings_for(0).format, is_gpu() && picture.memory == Memory::kDevice
                                                     ? WAVEBROOK_MEMORY_GPU
                                                     : WAVEBROOK_MEMORY_HOST};
    frame.format.chroma = static_cast<int>(picture.format.chroma);
    frame.format.bit_depth = picture.format.bit_depth;
    std::copy_n(picture.planes, kComponents, frame.planes);
    std::copy_n(picture.strides, kComponents, frame.strides);
    frame.timestamp = timestamp;
    return frame;
  }
  static std::vector<Timed> encode(const WavebrookSettings& settings,
                                   std::span<const Picture> frames) {
    const EncoderHandle encoder = open_encoder(settings);
    std::vector<Timed> packets;
    for (size_t i = 0; i <= frames.size(); ++i) {
      const WavebrookFrame frame =
          frame_over(frames[i % frames.size()].view(), 100 + static_cast<int>(i));
      checked(i < frames.size() ? wavebrook_encoder_send(encoder.get(), &frame)
                                : wavebrook_encoder_finish(encoder.get()));
      for (WavebrookPacket packet;
           checked(wavebrook_encoder_receive(encoder.get(), &packet)) == WAVEBROOK_OK;) {
        packets.push_back({{packet.data, packet.data + packet.size}, packet.timestamp});
      }
    }
    return packets;
  }
  // Adds the frames that come out.
  int decode(const DecoderHandle& decoder, const Timed& packet, std::vector<Timed>& frames) {
    const WavebrookPacket sent{packet.bytes.data(), packet.bytes.size(), packet.timestamp};
    const int result = wavebrook_decoder_send(decoder.get(), &sent);
    for (WavebrookFrame frame;
         checked(wavebrook_decoder_receive(decoder.get(), &frame)) == WAVEBROOK_OK;) {
      received_ = frame.format;
      PictureView picture{{{received_.width, received_.height},
                           static_cast<Chroma>(received_.chroma),
                           received_.bit_depth},
                          frame.memory == WAVEBROOK_MEMORY_GPU ? Memory::kDevice : Memory::kHost};
      for (int c = 0; c < kComponents; ++c)
        picture.planes[c] = static_cast<uint8_t*>(const_cast<void*>(frame.planes[c]));
      std::copy_n(frame.strides, kComponents, picture.strides);
      frames.push_back(
          {planar_bytes(copy_to(stream(), picture, Memory::kHost).view()), frame.timestamp});
    }
    return result;
  }

  WavebrookFormat received_{};
  Random random_{5};
  std::vector<Picture> frames_ = moving_scene(kFormat, 6, random_);
};

}  // namespace wavebrook::test
