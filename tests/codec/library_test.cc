#include <gmock/gmock.h>

#include <thread>

#include "codec/syntax/parse_unit.h"
#include "tests/support/long_gop.h"
#include "wavebrook/wavebrook.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;
using Encoder = std::unique_ptr<WavebrookEncoder, void (*)(WavebrookEncoder*)>;
using Decoder = std::unique_ptr<WavebrookDecoder, void (*)(WavebrookDecoder*)>;

struct Packet {
  Bytes bytes;
  int64_t timestamp;

  bool operator==(const Packet&) const = default;
};

int checked(int result) {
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
  static Encoder open_encoder(const WavebrookSettings& settings) {
    WavebrookEncoder* encoder = nullptr;
    checked(wavebrook_encoder_open(&encoder, &settings));
    return {encoder, wavebrook_encoder_close};
  }
  static Decoder open_decoder(int memory = WAVEBROOK_MEMORY_HOST) {
    WavebrookDecoder* decoder = nullptr;
    const WavebrookDevice device = settings_for(0).device;
    checked(wavebrook_decoder_open(&decoder, &device, memory));
    return {decoder, wavebrook_decoder_close};
  }
  static WavebrookFrame frame_over(const PictureView& picture, int64_t timestamp = 0) {
    WavebrookFrame frame{settings_for(0).format, is_gpu() && picture.memory == Memory::kDevice
                                                     ? WAVEBROOK_MEMORY_GPU
                                                     : WAVEBROOK_MEMORY_HOST};
    std::copy_n(picture.planes, kComponents, frame.planes);
    std::copy_n(picture.strides, kComponents, frame.strides);
    frame.timestamp = timestamp;
    return frame;
  }
  static std::vector<Packet> encode(const WavebrookSettings& settings,
                                    std::span<const Picture> frames) {
    const Encoder encoder = open_encoder(settings);
    std::vector<Packet> packets;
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
  int decode(const Decoder& decoder, const Packet& packet, std::vector<Packet>& frames) const {
    const WavebrookPacket sent{packet.bytes.data(), packet.bytes.size(), packet.timestamp};
    const int result = wavebrook_decoder_send(decoder.get(), &sent);
    for (WavebrookFrame frame;
         checked(wavebrook_decoder_receive(decoder.get(), &frame)) == WAVEBROOK_OK;) {
      PictureView picture{kFormat,
                          frame.memory == WAVEBROOK_MEMORY_GPU ? Memory::kDevice : Memory::kHost};
      for (int c = 0; c < kComponents; ++c)
        picture.planes[c] = static_cast<uint8_t*>(const_cast<void*>(frame.planes[c]));
      std::copy_n(frame.strides, kComponents, picture.strides);
      frames.push_back(
          {planar_bytes(copy_to(stream(), picture, Memory::kHost).view()), frame.timestamp});
    }
    return result;
  }

  Random random_{5};
  std::vector<Picture> frames_ = moving_scene(kFormat, 6, random_);
};

TEST_P(Library, GivesTheCodecsOwnStreamAndDecodesItInEitherMemory) {
  std::vector<Picture> on_device(frames_.size());
  for (size_t i = 0; i < frames_.size(); ++i)
    on_device[i] = copy_to(stream(), frames_[i].view(), Memory::kDevice);
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD, WAVEBROOK_PROFILE_DIRAC}) {
    SCOPED_TRACE(profile);
    const bool is_dirac = profile == WAVEBROOK_PROFILE_DIRAC;
    const vc2::Settings sliced{profile == WAVEBROOK_PROFILE_LD ? Profile::kLowDelay
                                                               : Profile::kHighQuality};
    const Bytes expected =
        is_dirac ? encode_dirac(stream(), {.gop = 4}, frames_).bytes
                 : encode_frames(stream(), must(vc2::make_plan({kFormat}, sliced)), frames_);
    const std::vector<Packet> packets = encode(settings_for(profile), on_device);
    EXPECT_EQ(packets, encode(settings_for(profile), frames_));
    const Decoder decoder = open_decoder(is_gpu() ? WAVEBROOK_MEMORY_GPU : WAVEBROOK_MEMORY_HOST);
    Bytes bytes;
    std::vector<Packet> decoded;
    for (const Packet& packet : packets) {
      bytes.insert(bytes.end(), packet.bytes.begin(), packet.bytes.end());
      checked(decode(decoder, packet, decoded));
    }
    EXPECT_TRUE(same_bytes(bytes, expected));
    const Decoded whole =
        must(is_dirac ? decode_dirac(stream(), bytes) : decode_stream(stream(), bytes));
    ASSERT_EQ(decoded.size(), frames_.size());
    for (int i = 0; i < std::ssize(decoded); ++i)
      EXPECT_EQ(decoded[i], (Packet{whole.frames[i], 100 + i}));
  }
}

TEST_P(Library, EachFrameGivesItsPacketUnderItsOwnCap) {
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD}) {
    const Encoder encoder = open_encoder(settings_for(profile));
    const Decoder decoder = open_decoder();
    const WavebrookFrame frame = frame_over(frames_[0].view());
    std::vector<Packet> decoded;
    for (const uint32_t cap : {3000, 900, 7000, 1500}) {
      checked(wavebrook_encoder_set_frame_bytes(encoder.get(), cap));
      ASSERT_EQ(wavebrook_encoder_send(encoder.get(), &frame), WAVEBROOK_OK);
      ASSERT_EQ(wavebrook_encoder_send(encoder.get(), &frame), WAVEBROOK_AGAIN);
      WavebrookPacket packet;
      ASSERT_EQ(wavebrook_encoder_receive(encoder.get(), &packet), WAVEBROOK_OK);
      EXPECT_THAT(packet.size, testing::AllOf(testing::Le(cap), testing::Ge(cap * 3 / 4)));
      EXPECT_EQ(decode(decoder, {{packet.data, packet.data + packet.size}}, decoded), WAVEBROOK_OK);
    }
    EXPECT_EQ(decoded.size(), 4);
    EXPECT_EQ(wavebrook_encoder_set_frame_bytes(encoder.get(), 10), WAVEBROOK_ERROR_ARGUMENT);
  }
}

TEST_P(Library, NullPointersAndWrongValuesAreErrors) {
  using Change = void (*)(WavebrookSettings&);
  for (const Change change : std::initializer_list<Change>{
           [](auto& wrong) { wrong.format.width = 0; },
           [](auto& wrong) { wrong.format.height = 71; },
           [](auto& wrong) { wrong.format.chroma = 3; },
           [](auto& wrong) { wrong.format.bit_depth = 9; },
           [](auto& wrong) { wrong.format.rate_denominator = 0; },
           [](auto& wrong) { wrong.profile = -1; }, [](auto& wrong) { wrong.qindex = 500; },
           [](auto& wrong) { wrong.bitrate = wrong.frame_bytes = 9000; },
           [](auto& wrong) { wrong.wavelet = 7; }, [](auto& wrong) { wrong.depth = 0; },
           [](auto& wrong) { wrong.device.backend = 9; },
           [](auto& wrong) { wrong.reserved[15] = 1; }}) {
    WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
    change(settings);
    WavebrookEncoder* encoder = nullptr;
    EXPECT_EQ(wavebrook_encoder_open(&encoder, &settings), WAVEBROOK_ERROR_ARGUMENT)
        << wavebrook_last_error();
  }
  const Encoder encoder = open_encoder(settings_for(WAVEBROOK_PROFILE_HQ));
  const Decoder decoder = open_decoder();
  std::vector<WavebrookFrame> wrong(3, frame_over(frames_[0].view()));
  wrong[0].format.width += 2;
  wrong[1].planes[2] = nullptr;
  wrong[2].strides[0] = 100;
  for (const WavebrookFrame& frame : wrong)
    EXPECT_EQ(wavebrook_encoder_send(encoder.get(), &frame), WAVEBROOK_ERROR_ARGUMENT);
  EXPECT_THAT(wavebrook_last_error(), HasSubstr("stride"));
  const WavebrookPacket empty{};
  for (const int result :
       {wavebrook_default_settings(nullptr), wavebrook_encoder_open(nullptr, nullptr),
        wavebrook_encoder_send(encoder.get(), nullptr),
        wavebrook_encoder_receive(encoder.get(), nullptr), wavebrook_encoder_finish(nullptr),
        wavebrook_encoder_set_frame_bytes(nullptr, 1), wavebrook_decoder_open(nullptr, nullptr, 0),
        wavebrook_decoder_send(decoder.get(), nullptr),
        wavebrook_decoder_send(decoder.get(), &empty),
        wavebrook_decoder_receive(decoder.get(), nullptr), wavebrook_decoder_finish(nullptr)}) {
    EXPECT_EQ(result, WAVEBROOK_ERROR_ARGUMENT);
  }
}

TEST_P(Library, ADamagedPacketIsAnErrorAndTheNextKeyDecodes) {
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD, WAVEBROOK_PROFILE_DIRAC}) {
    const std::vector<Packet> packets = encode(settings_for(profile), frames_);
    for (int seed = 0; seed < rounds(20); ++seed) {
      const Decoder decoder = open_decoder();
      std::vector<Packet> decoded;
      Packet damaged = packets[0];
      damaged.bytes.resize(random_.between(1, static_cast<int>(damaged.bytes.size()) - 1));
      if (seed % 4 == 0) damaged.bytes = random_.bytes(200);
      if (const auto header = read_parse_info(damaged.bytes);
          header && header->next_offset == damaged.bytes.size())
        continue;
      EXPECT_EQ(decode(decoder, damaged, decoded), WAVEBROOK_ERROR_DATA)
          << profile << ", cut to " << damaged.bytes.size();
      for (size_t i = 4; i < packets.size(); ++i) decode(decoder, packets[i], decoded);
      ASSERT_FALSE(decoded.empty());
      EXPECT_EQ(decoded.back().timestamp, 105);
    }
  }
}

TEST_P(Library, SeparateEncodersWorkOnSeparateThreads) {
  std::vector<Packet> packets[6];
  {
    std::vector<std::jthread> threads(std::size(packets));
    for (int i = 0; i < std::ssize(threads); ++i)
      threads[i] = std::jthread([&, i] { packets[i] = encode(settings_for(i % 3), frames_); });
  }
  for (int i = 0; i < std::ssize(packets); ++i)
    EXPECT_EQ(packets[i], encode(settings_for(i % 3), frames_));
}

WB_TEST_ON(Library, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

}  // namespace
}  // namespace wavebrook::test
