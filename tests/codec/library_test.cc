#include <dlfcn.h>
#include <gmock/gmock.h>

#include <cstring>
#include <thread>

#include "codec/syntax/checksums.h"
#include "codec/syntax/parse_unit.h"
#include "kernels/runtime/plane.h"
#include "tests/codec/library_fixture.h"
#include "tests/support/shell.h"
#include "tests/support/vectors.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

TEST_P(Library, IndexZeroKeepsRgbAndAlphaIsLaidOverBlack) {
  constexpr int kStride = 4 * kFormat.size.width;
  Bytes pixels = random_.bytes(4 * kFormat.size.area());
  for (size_t i = 3; i < pixels.size(); i += 4) pixels[i] = i < kStride ? 0 : 255;
  WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
  settings.qindex = 0;
  WavebrookFrame frame{.format = settings.format,
                       .planes = {pixels.data()},
                       .strides = {kStride},
                       .layout = wavebrook_layout("bgra")};
  const EncoderHandle encoder = open_encoder(settings);
  const DecoderHandle decoder = open_decoder();
  WavebrookPacket packet;
  checked(wavebrook_encoder_send(encoder.get(), &frame));
  checked(wavebrook_encoder_receive(encoder.get(), &packet));
  checked(wavebrook_decoder_send(decoder.get(), &packet));
  Bytes decoded(pixels.size());
  frame.planes[0] = decoded.data();
  checked(wavebrook_decoder_collect(decoder.get(), &frame));
  for (int i = 0; i < kStride; ++i) pixels[i] = i % 4 == 3 ? 255 : 0;
  EXPECT_TRUE(same_bytes(decoded, pixels));
}

TEST_P(Library, HdrThatGoesToEightBitsIsToneMapped) {
  // In 10 bits, PQ has diffuse white at 573. It is shown at about 91 % of video white.
  constexpr int kWhite = 573, kMappedWhite = 216;
  const std::vector<uint16_t> luma(kFormat.size.area(), kWhite), chroma(luma.size(), 512);
  for (const int coded_depth : {8, 10}) {
    WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
    settings.format.bit_depth = coded_depth;
    settings.format.transfer = static_cast<int>(Transfer::kPq);
    constexpr int kStride = 2 * kFormat.size.width;
    const WavebrookFrame deep{.format = settings.format,
                              .planes = {luma.data(), chroma.data(), chroma.data()},
                              .strides = {kStride, kStride, kStride},
                              .layout = wavebrook_layout("yuv420p10")};
    const EncoderHandle encoder = open_encoder(settings);
    const DecoderHandle decoder = open_decoder();
    WavebrookPacket packet;
    checked(wavebrook_encoder_send(encoder.get(), &deep));
    checked(wavebrook_encoder_receive(encoder.get(), &packet));
    checked(wavebrook_decoder_send(decoder.get(), &packet));
    Bytes decoded(2 * luma.size());
    WavebrookFrame shallow{.format = settings.format,
                           .planes = {decoded.data()},
                           .strides = {kStride},
                           .layout = wavebrook_layout("yuyv422")};
    checked(wavebrook_decoder_collect(decoder.get(), &shallow));
    EXPECT_NEAR(decoded[0], kMappedWhite, 1) << coded_depth;
    EXPECT_EQ(shallow.format.transfer, 0);
  }
}

TEST_P(Library, GivesTheCodecsOwnStreamAndDecodesItInEitherMemory) {
  std::vector<Picture> on_device(frames_.size());
  for (size_t i = 0; i < frames_.size(); ++i)
    on_device[i] = copy_to(stream(), frames_[i].view(), Memory::kDevice);
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD, WAVEBROOK_PROFILE_DIRAC}) {
    SCOPED_TRACE(profile);
    const bool is_dirac = profile == WAVEBROOK_PROFILE_DIRAC;
    const AuxiliaryData checksums{.has_checksums = true};
    const vc2::Settings sliced{
        .profile = profile == WAVEBROOK_PROFILE_LD ? Profile::kLowDelay : Profile::kHighQuality,
        .auxiliary = checksums};
    Bytes expected =
        is_dirac ? encode_dirac(stream(), {.gop = 4, .auxiliary = checksums}, frames_).bytes
                 : encode_frames(stream(), must(vc2::make_plan({kFormat}, sliced)), frames_);
    // The library's lists promise no end mark, but it still writes one.
    set_promise_of_end_mark(
        std::span(expected).first(expected.size() - ParseInfo::kSize - checksum_list_bytes(0)),
        false);
    const std::vector<Timed> packets = encode(settings_for(profile), on_device);
    EXPECT_EQ(packets, encode(settings_for(profile), frames_));
    const DecoderHandle decoder =
        open_decoder(is_gpu() ? WAVEBROOK_MEMORY_GPU : WAVEBROOK_MEMORY_HOST);
    Bytes bytes;
    std::vector<Timed> decoded;
    for (const Timed& packet : packets) {
      bytes.insert(bytes.end(), packet.bytes.begin(), packet.bytes.end());
      checked(decode(decoder, packet, decoded));
    }
    EXPECT_TRUE(same_bytes(bytes, expected));
    const DecodedStream whole = must(decode_stream(stream(), bytes));
    ASSERT_EQ(decoded.size(), frames_.size());
    for (int i = 0; i < std::ssize(decoded); ++i)
      EXPECT_EQ(decoded[i], (Timed{whole.frames[i], 100 + i}));
  }
}

TEST_P(Library, ChecksumsAreWrittenByDefaultAndChecked) {
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD, WAVEBROOK_PROFILE_DIRAC}) {
    WavebrookSettings settings = settings_for(profile);
    std::vector<Timed> packets = encode(settings, frames_);
    std::vector<Timed> decoded;
    const DecoderHandle decoder = open_decoder();
    for (const Timed& packet : packets) checked(decode(decoder, packet, decoded));
    checked(wavebrook_decoder_finish(decoder.get()));
    EXPECT_EQ(decoded.size(), frames_.size());

    packets[0].bytes.back() ^= 1;
    EXPECT_LT(decode(open_decoder(), packets[0], decoded), 0);
    EXPECT_THAT(wavebrook_last_error(), HasSubstr("does not match its checksum"));
  }
}

TEST_P(Library, AnOptionSetByNameGivesTheCommandLinesBytes) {
  const Shell shell;
  Bytes samples;
  for (const Picture& frame : frames_)
    std::ranges::copy(planar_bytes(frame.view()), std::back_inserter(samples));
  shell.write("in.yuv", samples);
  for (const auto& [name, value] : {std::pair{"ratio", "9"},
                                    {"bitrate", "2M"},
                                    {"wavelet", "haar"},
                                    {"profile", "ld"},
                                    {"qindex", "0"},
                                    {"effort", "1"}}) {
    WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
    checked(wavebrook_settings_set(&settings, name, value));
    checked(wavebrook_settings_set(&settings, "no-checksums", "true"));
    shell.output_of(fmt::format(
        "wavebrook encode in.yuv --size 134x70 --overwrite -o out.vc2 --no-checksums --{}={}", name,
        value));
    const Bytes expected = shell.read("out.vc2");
    // The command line has guessed the colours, and the encoder is given the same.
    WavebrookFraming framing{};
    checked(wavebrook_find_packet(expected.data(), expected.size(), 1, &framing));
    settings.format = framing.format;
    Bytes stream;
    for (const Timed& packet : encode(settings, frames_))
      std::ranges::copy(packet.bytes, std::back_inserter(stream));
    EXPECT_TRUE(same_bytes(stream, expected)) << name;
  }
}

TEST_P(Library, EveryListedOptionCanBeSetAndRefusesNonsense) {
  WavebrookOption option;
  int count = 0;
  for (; checked(wavebrook_option(count, &option)) == WAVEBROOK_OK; ++count) {
    WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
    EXPECT_EQ(wavebrook_settings_set(&settings, option.name, "nonsense"), WAVEBROOK_ERROR_ARGUMENT)
        << option.name;
    EXPECT_THAT(wavebrook_last_error(), HasSubstr("nonsense")) << option.name;
  }
  EXPECT_GT(count, 10);
  WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
  EXPECT_EQ(wavebrook_settings_set(&settings, "colour", "red"), WAVEBROOK_ERROR_ARGUMENT);
  EXPECT_THAT(wavebrook_last_error(), HasSubstr("colour"));
}

TEST_P(Library, KeepsSamplesAndLabelsInEveryFormat) {
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD, WAVEBROOK_PROFILE_DIRAC}) {
    for_each_position({3, profile == WAVEBROOK_PROFILE_DIRAC ? 2 : 4}, [&](int chroma, int depth) {
      WavebrookSettings settings = settings_for(profile);
      WavebrookFormat& format = settings.format;
      format = {format.width,
                format.height,
                chroma,
                std::array{8, 10, 12, 16}[depth],
                30000,
                1001,
                4,
                3,
                random_.between(0, 2),
                random_.between(0, 1),
                random_.between(0, 4),
                random_.between(0, 4),
                random_.between(0, 5)};
      SCOPED_TRACE(
          fmt::format("profile {}, chroma {}, {} bits", profile, chroma, format.bit_depth));
      if (profile == WAVEBROOK_PROFILE_DIRAC && depth > 0) settings.gop = 1;
      // Low Delay has no lossless mode, but needs no quantiser with room enough.
      if (profile == WAVEBROOK_PROFILE_LD) settings.frame_bytes = 400'000;
      if (profile != WAVEBROOK_PROFILE_LD) settings.qindex = 0;
      const auto frames =
          moving_scene({kFormat.size, static_cast<Chroma>(chroma), format.bit_depth}, 2, random_);
      const DecoderHandle decoder = open_decoder();
      std::vector<Timed> decoded;
      for (const Timed& packet : encode(settings, frames))
        checked(decode(decoder, packet, decoded));
      EXPECT_TRUE((decoded == std::vector<Timed>{{planar_bytes(frames[0].view()), 100},
                                                 {planar_bytes(frames[1].view()), 101}}));
      EXPECT_EQ(std::memcmp(&received_, &format, offsetof(WavebrookFormat, transfer) + sizeof(int)),
                0);
    });
  }
}

TEST_P(Library, FfmpegSkipsTheLabelOfHdrAndANoteSaysSo) {
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_DIRAC}) {
    WavebrookSettings settings = settings_for(profile);
    EXPECT_EQ(wavebrook_encoder_note(open_encoder(settings).get(), 0), nullptr);
    settings.format.transfer = static_cast<int>(Transfer::kPq);
    settings.wavelet = static_cast<int>(Wavelet::kFidelity);
    if (profile == WAVEBROOK_PROFILE_DIRAC) settings.depth = 4;
    const EncoderHandle encoder = open_encoder(settings);
    std::vector<std::string> notes;
    while (const char* note = wavebrook_encoder_note(encoder.get(), static_cast<int>(notes.size())))
      notes.emplace_back(note);
    EXPECT_THAT(notes.back(), HasSubstr("range or colour"));
    if (profile == WAVEBROOK_PROFILE_DIRAC) EXPECT_THAT(notes[0], HasSubstr("using depth 2"));
    settings.wavelet = WAVEBROOK_DEFAULT;
    Bytes bytes;
    for (const Timed& packet : encode(settings, frames_))
      bytes.insert(bytes.end(), packet.bytes.begin(), packet.bytes.end());
    const Shell shell;
    shell.write("hdr.vc2", bytes);
    EXPECT_TRUE(
        same_bytes(shell.ffmpeg_decode("hdr.vc2"), must(decode_stream(stream(), bytes)).joined()));
    EXPECT_THAT(breaches_in(bytes), testing::IsEmpty());
  }
}

TEST_P(Library, FieldsAndFragmentsMayComeInPacketsOfTheirOwn) {
  const Picture frames[] = {patchwork({{128, 32}}, random_), patchwork({{128, 32}}, random_)};
  std::vector<Bytes> streams = {encode_frames(
      stream(), must(vc2::make_plan({frames[0].view().format}, {.is_field_coded = true})), frames)};
  for (const TestVector& vector : vectors_of("vc2")) streams.push_back(read_file(vector.path));
  for (const Bytes& bytes : streams) {
    const DecoderHandle decoder = open_decoder();
    std::vector<Timed> decoded;
    UnitReader units(bytes);
    while (const std::optional<Unit> unit = units.next())
      checked(
          decode(decoder, {{&bytes[unit->offset], &bytes[unit->offset] + unit->size}}, decoded));
    DecodedStream actual;
    for (const Timed& frame : decoded) actual.frames.push_back(frame.bytes);
    ASSERT_TRUE(actual.frames == must(decode_stream(stream(), bytes)).frames)
        << &bytes - streams.data();
  }
}

TEST_P(Library, PacketsOfVc2MayComeInAnyOrder) {
  const std::vector<Timed> packets = encode(settings_for(WAVEBROOK_PROFILE_HQ), frames_);
  const DecoderHandle decoder = open_decoder();
  std::vector<Timed> decoded;
  for (const int i : {4, 1, 1}) EXPECT_EQ(decode(decoder, packets[i], decoded), WAVEBROOK_OK);
  Timed two = packets[3];
  two.bytes.insert(two.bytes.end(), packets[0].bytes.begin(), packets[0].bytes.end());
  EXPECT_EQ(decode(decoder, two, decoded), WAVEBROOK_OK);
  ASSERT_EQ(decoded.size(), 5);
  EXPECT_EQ(decoded[4].timestamp, 103);
}

// A new thread has no CUDA context, and any call of ours would give it one.
TEST_P(Library, LeavesTheThreadsGpuAsItWas) {
  if (!is_gpu() || gpu_toolchain() != "cuda") GTEST_SKIP() << "it asks CUDA's driver";
  const auto current = reinterpret_cast<int (*)(void**)>(
      dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuCtxGetCurrent"));
  const std::jthread thread([&] {
    const std::vector<Timed> packets = encode(settings_for(WAVEBROOK_PROFILE_DIRAC), frames_);
    const WavebrookPacket packet{packets[0].bytes.data(), packets[0].bytes.size()};
    checked(wavebrook_decoder_send(open_decoder().get(), &packet));
    void* context = nullptr;
    EXPECT_EQ(current(&context), 0);
    EXPECT_EQ(context, nullptr);
  });
}

TEST_P(Library, EachFrameGivesItsPacketUnderItsOwnCap) {
  for (const int profile : {WAVEBROOK_PROFILE_HQ, WAVEBROOK_PROFILE_LD}) {
    const EncoderHandle encoder = open_encoder(settings_for(profile));
    const DecoderHandle decoder = open_decoder();
    const WavebrookFrame frame = frame_over(frames_[0].view());
    std::vector<Timed> decoded;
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
           [](auto& wrong) { wrong.device.backend = 9; }, [](auto& wrong) { wrong.checksums = 2; },
           [](auto& wrong) { wrong.slice_cap = 1; }, [](auto& wrong) { wrong.ratio = -3; },
           [](auto& wrong) { wrong.max_rate = 1000; }, [](auto& wrong) { wrong.pix_fmt = 99; }}) {
    WavebrookSettings settings = settings_for(WAVEBROOK_PROFILE_HQ);
    change(settings);
    WavebrookEncoder* encoder = nullptr;
    EXPECT_EQ(wavebrook_encoder_open(&encoder, &settings), WAVEBROOK_ERROR_ARGUMENT)
        << wavebrook_last_error();
  }
  const EncoderHandle encoder = open_encoder(settings_for(WAVEBROOK_PROFILE_HQ));
  const DecoderHandle decoder = open_decoder();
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
    const std::vector<Timed> packets = encode(settings_for(profile), frames_);
    for (int seed = 0; seed < rounds(20); ++seed) {
      const DecoderHandle decoder = open_decoder();
      std::vector<Timed> decoded;
      Timed damaged = packets[0];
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
  std::vector<Timed> packets[6];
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
