#include <gmock/gmock.h>

#include "codec/core/display_order.h"
#include "codec/dirac/arithmetic.h"
#include "codec/dirac/reconstruction.h"
#include "tests/support/moving_scene.h"
#include "tests/support/vectors.h"

namespace wavebrook::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(DiracArithmetic, ReadsWhatItWritesAndUsesEveryByte) {
  for (int seed = 0; seed < rounds(200); ++seed) {
    Random random(seed);
    std::vector<int> values(random.between(1, 400));
    const int rarity = random.pick({1, 3, 200});
    for (int& value : values)
      value = random.one_in(rarity) ? random.between(-70000, 70000) >> random.between(0, 16) : 0;
    Bytes bytes;
    dirac::ArithmeticWriter writer(bytes);
    dirac::NumberCode<5> code;
    for (const int value : values) code.with_sign(writer, value);
    writer.finish();
    dirac::ArithmeticReader reader(bytes);
    code = {};
    for (const int value : values) ASSERT_EQ(code.with_sign(reader, 0), value) << "seed " << seed;
    ASSERT_TRUE(reader.has_ended_well()) << "seed " << seed;
  }
}

TEST(DiracSubbands, KeepTheirValuesWhileTransformsTakeTurns) {
  const auto by = [](Wavelet wavelet) { return Transform{wavelet, wavelet, 2}; };
  dirac::Subbands bands;
  must(bands.reshape(reference_stream(), {{96, 32}}, by(Wavelet::kLeGall53)));
  bands.values()[5] = 7;
  must(bands.reshape(reference_stream(), {{96, 32}}, by(Wavelet::kDeslauriersDubuc137)));
  EXPECT_EQ(bands.values()[5], 0);
  must(bands.reshape(reference_stream(), {{96, 32}}, by(Wavelet::kLeGall53)));
  EXPECT_EQ(bands.values()[5], 7);
}

EncodedStream three_gops() {
  Random random(3);
  return encode_dirac(reference_stream(), {.gop = 5, .effort = 1},
                      moving_scene({{96, 32}}, 15, random));
}

using DiracDecoder = OnTarget;

TEST_P(DiracDecoder, ReproducesEveryVector) {
  if (vectors_of("dirac").empty()) WB_SKIP_WITHOUT("VECTORS", "there are no vectors");
  ASSERT_EQ(vectors_of("dirac").size(), 32);
  for (const TestVector& vector : vectors_of("dirac")) {
    const DecodedStream decoded = must(decode_stream(stream(), read_file(vector.path)));
    EXPECT_EQ(md5_of(decoded.joined()), vector.md5) << vector.path;
    EXPECT_THAT(decoded.damage, IsEmpty()) << vector.path;
  }
}

TEST_P(DiracDecoder, MutatedStreamsDecodeAsInTheReference) {
  const EncodedStream whole = three_gops();
  for (int seed = 0; seed < rounds(25); ++seed) {
    Random random(seed);
    Bytes bytes = whole.bytes;
    for (int i = 0; i < 6; ++i) {
      const size_t place =
          whole.offsets[random.between(0, 14)] + random.between(4, random.pick({30, 60, 300}));
      // A sequence header could ask for a picture that takes minutes.
      const auto is_in_header = [&](int frame) {
        return place < whole.offsets[frame] && place + 40 > whole.offsets[frame];
      };
      if (place < bytes.size() && !is_in_header(5) && !is_in_header(10))
        bytes[place] ^= 1 << random.between(0, 7);
    }
    Result<DecodedStream> actual = decode_stream(stream(), bytes);
    Result<DecodedStream> expected = decode_stream(reference_stream(), bytes);
    ASSERT_EQ(actual.status().message(), expected.status().message()) << "seed " << seed;
    if (actual.ok())
      ASSERT_TRUE(same_bytes(actual.value().joined(), expected.value().joined()))
          << "seed " << seed;
  }
}

WB_TEST_ON(DiracDecoder, fast_targets());

TEST(DiracReference, ReproducesEveryVector) {
  if (vectors_of("dirac").empty()) WB_SKIP_WITHOUT("VECTORS", "there are no vectors");
  for (const TestVector& vector : vectors_of("dirac")) {
    EXPECT_EQ(md5_of(must(decode_stream(reference_stream(), read_file(vector.path))).joined()),
              vector.md5)
        << vector.path;
  }
}

TEST(DiracLimits, WaitingPicturesAreBoundedByTheirBytes) {
  EXPECT_EQ(frames_to_hold({{1920, 1080}}), 40);
  EXPECT_EQ(frames_to_hold({{16384, 8192}}), 6);
}

class DiracDamage : public testing::Test {
 protected:
  DecodedStream decode_damaged() const {
    return must(decode_stream(reference_stream(), stream_.bytes));
  }
  void erase(size_t from, size_t to) {
    stream_.bytes.erase(stream_.bytes.begin() + from, stream_.bytes.begin() + to);
  }
  std::vector<Bytes> without(int first, int end) const {
    std::vector<Bytes> frames = whole_;
    frames.erase(frames.begin() + first, frames.begin() + end);
    return frames;
  }

  EncodedStream stream_ = three_gops();
  std::vector<Bytes> whole_ = decode_damaged().frames;
};

TEST_F(DiracDamage, AMissingReferenceLosesOnlyWhatIsPredictedFromIt) {
  erase(stream_.offsets[9], stream_.offsets[7]);  // The anchor, which is coded before the middle.
  const DecodedStream decoded = decode_damaged();
  EXPECT_THAT(decoded.damage, Contains(testing::MatchesRegex(
                                  "picture 7 .* is lost: its reference, picture 9, is missing")));
  EXPECT_EQ(decoded.frames, without(6, 10));
}

TEST_F(DiracDamage, AStreamThatStartsWithinAGopResumesAtTheNext) {
  erase(0, stream_.offsets[2] + 3);
  const DecodedStream decoded = decode_damaged();
  EXPECT_THAT(decoded.damage, Contains(HasSubstr("no sequence header precedes")));
  EXPECT_EQ(decoded.frames, without(0, 5));
}

TEST_F(DiracDamage, GarbledDataIsReportedAndEndsWithItsGop) {
  std::fill_n(&stream_.bytes[(stream_.offsets[5] + stream_.offsets[9]) / 2], 60, 0x55);
  const DecodedStream decoded = decode_damaged();
  EXPECT_THAT(decoded.damage, Contains(HasSubstr("picture 5 at byte")));
  EXPECT_TRUE(std::equal(whole_.end() - 5, whole_.end(), decoded.frames.end() - 5));
  EXPECT_TRUE(std::equal(whole_.begin(), whole_.begin() + 5, decoded.frames.begin()));
}

TEST_F(DiracDamage, ACutAnywhereIsReportedAndKeepsEarlierGops) {
  for (size_t size = stream_.offsets[10]; size > stream_.offsets[5]; size -= 211) {
    stream_.bytes.resize(size);
    const DecodedStream decoded = decode_damaged();
    ASSERT_FALSE(decoded.damage.empty()) << size;
    ASSERT_GE(decoded.frames.size(), 5) << size;
    ASSERT_TRUE(std::equal(whole_.begin(), whole_.begin() + 5, decoded.frames.begin())) << size;
  }
}

}  // namespace
}  // namespace wavebrook::test
