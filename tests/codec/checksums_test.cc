#include "codec/syntax/checksums.h"

#include <gmock/gmock.h>

#include "tests/support/moving_scene.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

class Checksums : public testing::Test {
 protected:
  static constexpr PictureFormat kFormat{{64, 32}};
  static constexpr int kFrames = 7;

  static std::vector<CodecSettings> profiles() {
    return {vc2::Settings{.rate = vc2::Ratio{4}},
            vc2::Settings{.profile = Profile::kLowDelay, .rate = vc2::Ratio{4}},
            vc2::Settings{.rate = vc2::Ratio{4}, .is_field_coded = true},
            dirac::Settings{.gop = 3}};
  }
  EncodedStream encode(CodecSettings settings, bool has_checksums = true) {
    auxiliary_of(settings).has_checksums = has_checksums;
    EncodedStream stream =
        encode_stream(*cpu_, must(EncoderPlan::create({kFormat}, settings)), frames_);
    std::ranges::sort(stream.ends);  // The packets are wanted in coding order.
    return stream;
  }
  std::vector<std::string> damage_in(std::span<const uint8_t> bytes) {
    Result<DecodedStream> decoded = decode_stream(*cpu_, bytes);
    return decoded.ok() ? decoded.value().damage : std::vector{decoded.status().message()};
  }
  // Returns the stream with only these packets, in this order.
  static Bytes rearranged(const EncodedStream& stream, std::initializer_list<int> packets) {
    Bytes bytes;
    const auto append = [&](size_t from, size_t to) {
      std::ranges::copy(std::span(stream.bytes).first(to).subspan(from), std::back_inserter(bytes));
    };
    for (const int i : packets) append(i > 0 ? stream.ends[i - 1] : 0, stream.ends[i]);
    append(stream.ends.back(), stream.bytes.size());
    return bytes;
  }

  std::unique_ptr<Stream> cpu_ = must(Stream::open({Backend::kCpu}));
  Random random_{14};
  std::vector<Picture> frames_ = moving_scene(kFormat, kFrames, random_);
};

TEST_F(Checksums, BreakNoRuleAndCountTowardTheCap) {
  for (const CodecSettings& settings : profiles()) {
    const EncodedStream stream = encode(settings);
    EXPECT_THAT(breaches_in(stream.bytes), IsEmpty());
    EXPECT_THAT(damage_in(stream.bytes), IsEmpty());
    if (std::holds_alternative<dirac::Settings>(settings)) continue;
    for (size_t i = 0; i < stream.ends.size(); ++i) {
      const size_t end = i + 1 < stream.ends.size() ? stream.ends[i] : stream.bytes.size();
      EXPECT_LE(end - (i > 0 ? stream.ends[i - 1] : 0), kFormat.samples() / 4);
    }
  }
}

TEST_F(Checksums, ChangeNoPictureAtAFixedQuality) {
  for (const CodecSettings& settings :
       {CodecSettings(vc2::Settings{.rate = vc2::FixedIndex{9}}), profiles().back()}) {
    EXPECT_EQ(must(decode_stream(*cpu_, encode(settings).bytes)).frames,
              must(decode_stream(*cpu_, encode(settings, false).bytes)).frames);
  }
}

TEST_F(Checksums, ShowAnyChangedBit) {
  for (const CodecSettings& settings : profiles()) {
    const EncodedStream stream = encode(settings);
    const int size = static_cast<int>(stream.bytes.size());
    for (int round = 0; round < rounds(120); ++round) {
      // Few bytes are headers, but most of what can go wrong is there.
      const int packet = static_cast<int>(stream.ends[random_.between(0, kFrames - 2)]);
      const int at = random_.pick({random_.between(0, size - 1), random_.between(0, 80),
                                   packet + random_.between(0, 80), size - random_.between(1, 40)});
      Bytes bytes = stream.bytes;
      bytes[at] ^= 1 << random_.between(0, 7);
      if (has_frame_above(1 << 20, bytes)) continue;
      EXPECT_THAT(damage_in(bytes), testing::Not(IsEmpty())) << "byte " << at << " of " << size;
    }
  }
}

TEST_F(Checksums, NameTheFrameAndItsTime) {
  EncodedStream stream = encode(profiles()[0]);
  stream.bytes[stream.ends[3] - 3] ^= 1;
  EXPECT_THAT(damage_in(stream.bytes),
              Contains("frame 3 at 0:00:00.120 does not match its checksum"));
}

TEST_F(Checksums, ShowPicturesThatAreLostRepeatedOrOutOfOrder) {
  for (const CodecSettings& settings : profiles()) {
    const EncodedStream stream = encode(settings);
    EXPECT_THAT(damage_in(rearranged(stream, {0, 1, 2, 3, 4, 5, 6})), IsEmpty());
    EXPECT_THAT(damage_in(rearranged(stream, {0, 1, 3, 4, 5, 6})), Contains(HasSubstr("lost")));
    EXPECT_THAT(damage_in(rearranged(stream, {0, 1, 2, 6})), Contains(HasSubstr("lost")));
    EXPECT_THAT(damage_in(rearranged(stream, {3, 4, 5, 6})), Contains(HasSubstr("start is lost")));
    EXPECT_THAT(damage_in(rearranged(stream, {0, 1, 2, 2, 3, 4, 5, 6})),
                Contains(HasSubstr("repeated")));
    EXPECT_THAT(damage_in(rearranged(stream, {0, 1, 2, 3, 5, 4, 6})),
                Contains(HasSubstr("out of order")));
    EXPECT_THAT(damage_in(rearranged(stream, {0, 1, 2, 3, 4, 5})), Contains(HasSubstr("cut off")));
  }
}

}  // namespace
}  // namespace wavebrook::test
