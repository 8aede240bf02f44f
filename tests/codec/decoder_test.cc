#include <fmt/format.h>
#include <gmock/gmock.h>

#include "codec/vc2/unit_reader.h"
#include "tests/support/vectors.h"

namespace wavebrook::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Bytes small_stream(const vc2::Settings& settings, int frame_count = 4) {
  Random random(7);
  const VideoFormat video{.picture = {{128, 32}, Chroma::k422, 10}};
  std::vector<Picture> frames(frame_count);
  for (Picture& frame : frames) frame = patchwork(video.picture, random);
  return encode_frames(reference_stream(), must(vc2::make_plan(video, settings)), frames);
}

std::vector<int> picture_offsets(const Bytes& bytes) {
  std::vector<int> offsets;
  UnitReader reader(bytes);
  while (const auto unit = reader.next()) {
    if (unit->picture_header) offsets.push_back(static_cast<int>(unit->offset));
  }
  return offsets;
}

using DecoderOnBackend = OnTarget;

TEST_P(DecoderOnBackend, DecodesAStreamThatWasWorkedOutByHand) {
  const Bytes bytes = {0x42, 0x42, 0x43, 0x44, 0x00, 0x00, 0x00, 0x00, 0x14, 0x00, 0x00, 0x00, 0x00,
                       0x70, 0xf0, 0x6e, 0xf8, 0x50, 0x6f, 0xb4, 0x42, 0x42, 0x43, 0x44, 0xe8, 0x00,
                       0x00, 0x00, 0x2c, 0x00, 0x00, 0x00, 0x14, 0x00, 0x00, 0x00, 0x00, 0x24, 0x99,
                       0x00, 0x00, 0x0f, 0x1c, 0x56, 0x10, 0x58, 0x00, 0x34, 0xd8, 0x01, 0x20, 0x43,
                       0x3e, 0x90, 0xc2, 0xea, 0xbf, 0x01, 0xff, 0x04, 0x01, 0xd0, 0xed, 0xff, 0x42,
                       0x42, 0x43, 0x44, 0x10, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x2c};
  EXPECT_THAT(must(decode_stream(stream(), bytes)).joined(),
              ElementsAre(128, 130, 140, 150, 160, 160, 90, 80, 126, 131, 139, 152, 161, 158, 95,
                          70, 128, 128, 128, 128, 120, 121, 122, 123));
  EXPECT_THAT(breaches_in(bytes), IsEmpty());
}

TEST_P(DecoderOnBackend, ReproducesEveryVector) {
  if (vectors_of("vc2").empty()) WB_SKIP_WITHOUT("VECTORS", "there are no vectors");
  ASSERT_EQ(vectors_of("vc2").size(), 75);
  for (const TestVector& vector : vectors_of("vc2")) {
    const DecodedStream decoded = must(decode_stream(stream(), read_file(vector.path)));
    EXPECT_EQ(md5_of(decoded.joined()), vector.md5) << vector.path;
    EXPECT_THAT(decoded.damage, IsEmpty()) << vector.path;
  }
}

TEST_P(DecoderOnBackend, MutatedStreamsDecodeAsInTheReference) {
  std::vector<Bytes> seeds = {
      small_stream({}, 2),
      small_stream({.profile = Profile::kLowDelay, .is_field_coded = true}, 2)};
  for (const TestVector& vector : vectors_of("vc2")) {
    if (vector.path.string().find("fragments") != std::string::npos)
      seeds.push_back(read_file(vector.path));
  }
  for (int seed = 0; seed < rounds(300); ++seed) {
    Random random(seed);
    Bytes bytes = seeds[seed % seeds.size()];
    const std::vector<int> offsets = picture_offsets(bytes);
    for (int i = random.between(1, 4); i > 0; --i) {
      const int last = static_cast<int>(bytes.size()) - 1;
      const int near_header = offsets[random.between(0, static_cast<int>(offsets.size()) - 1)] +
                              random.between(-25, 25);
      bytes[std::clamp(random.one_in(2) ? near_header : random.between(0, last), 0, last)] ^=
          1 << random.between(0, 7);
    }
    if (random.one_in(4)) bytes.resize(random.between(0, static_cast<int>(bytes.size())));
    if (has_frame_above(100'000, bytes)) continue;
    Result<DecodedStream> actual = decode_stream(stream(), bytes);
    Result<DecodedStream> expected = decode_stream(reference_stream(), bytes);
    ASSERT_EQ(actual.status().message(), expected.status().message()) << "seed " << seed;
    if (!actual.ok()) continue;
    ASSERT_TRUE(same_bytes(actual.value().joined(), expected.value().joined())) << "seed " << seed;
    // Whatever the decoder calls damage, the checker must too.
    ASSERT_TRUE(actual.value().damage.empty() || !breaches_in(bytes).empty()) << "seed " << seed;
  }
}

WB_TEST_ON(DecoderOnBackend, backends());

TEST(Vectors, TheCheckerAgreesWithTheValidatorOnEach) {
  if (vectors_of("vc2").empty()) WB_SKIP_WITHOUT("VECTORS", "there are no vectors");
  for (const TestVector& vector : vectors_of("vc2")) {
    const std::vector<std::string> breaches = breaches_in(read_file(vector.path));
    EXPECT_EQ(breaches.empty(), vector.is_conformant)
        << vector.path << testing::PrintToString(breaches);
  }
}

class Vc2Damage : public testing::TestWithParam<Profile> {
 protected:
  DecodedStream decode_damaged() const { return must(decode_stream(reference_stream(), bytes_)); }

  Bytes bytes_ = small_stream({.profile = GetParam()});
  std::vector<int> pictures_ = picture_offsets(bytes_);
  std::vector<Bytes> whole_ = must(decode_stream(reference_stream(), bytes_)).frames;
};

TEST_P(Vc2Damage, ACutAnywhereIsReportedAndKeepsEveryWholePicture) {
  const Bytes all = bytes_;
  const int picture_size = static_cast<int>(all.size()) - 13 - pictures_[3];
  for (int size = pictures_[2] - 40; size < std::ssize(all);
       size += size < pictures_[2] + 40 ? 1 : 41) {
    bytes_.assign(all.begin(), all.begin() + size);
    const DecodedStream decoded = decode_damaged();
    ASSERT_FALSE(decoded.damage.empty()) << size;
    for (int i = 0; i < 4 && pictures_[i] + picture_size + 40 < size; ++i)
      ASSERT_EQ(decoded.frames.at(i), whole_[i]) << size;
  }
}

TEST_P(Vc2Damage, LostBytesHurtOnlyTheirOwnPicture) {
  bytes_.erase(bytes_.begin() + pictures_[1] + 100, bytes_.begin() + pictures_[1] + 600);
  const DecodedStream decoded = decode_damaged();
  EXPECT_THAT(decoded.damage,
              ElementsAre(HasSubstr(fmt::format("picture 1 at byte {} is hurt", pictures_[1]))));
  EXPECT_THAT(decoded.frames, ElementsAre(whole_[0], testing::Ne(whole_[1]), whole_[2], whole_[3]));
}

TEST_P(Vc2Damage, ALostParseInfoLosesOnlyItsOwnPicture) {
  bytes_[pictures_[1]] = 0;
  const DecodedStream decoded = decode_damaged();
  EXPECT_THAT(decoded.damage, Contains(HasSubstr("picture 1 is lost")));
  EXPECT_THAT(decoded.frames, ElementsAre(whole_[0], whole_[2], whole_[3]));
}

TEST_P(Vc2Damage, AWrongNextOffsetLosesNothing) {
  bytes_[pictures_[1] + 5] = 0x7F;
  EXPECT_EQ(decode_damaged().frames, whole_);
}

TEST_P(Vc2Damage, StrayBytesBetweenUnitsLoseNothing) {
  bytes_.insert(bytes_.begin() + pictures_[2] - pictures_[0], 70'000, 'B');
  const DecodedStream decoded = decode_damaged();
  EXPECT_THAT(decoded.damage, ElementsAre(HasSubstr("70000 bytes belong to no unit")));
  EXPECT_EQ(decoded.frames, whole_);
}

INSTANTIATE_TEST_SUITE_P(, Vc2Damage, testing::Values(Profile::kHighQuality, Profile::kLowDelay),
                         [](const auto& test) { return test.index == 0 ? "hq" : "ld"; });

}  // namespace
}  // namespace wavebrook::test
