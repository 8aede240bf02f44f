#include <gmock/gmock.h>

#include "codec/core/decoder.h"
#include "tests/support/moving_scene.h"
#include "tests/support/shell.h"
#include "tests/support/vectors.h"

namespace wavebrook::test {
namespace {

const CodecSettings kEachProfile[] = {
    vc2::Settings{}, vc2::Settings{.profile = Profile::kLowDelay, .is_field_coded = true},
    dirac::Settings{.gop = 3, .effort = 1},
    dirac::Settings{.bitrate = 400'000, .gop = 2, .effort = 1}};

class Core : public OnTarget {
 protected:
  EncoderPlan plan_for(const CodecSettings& settings) const {
    return must(EncoderPlan::create({frames_[0].view().format}, settings));
  }

  Random random_{11};
  std::vector<Picture> frames_ = moving_scene({{112, 32}}, 14, random_);
};

TEST_P(Core, OneThreadKeepsSeveralGopsInFlightAndGetsTheSameBytes) {
  constexpr int kThreads = 3;
  for (const CodecSettings& settings : kEachProfile) {
    const EncoderPlan plan = plan_for(settings);
    Encoder encoder(stream(), plan, {kThreads});
    Bytes bytes;
    const auto collect = [&] {
      const std::optional<Gop> gop = must(encoder.collect(Wait::kYes));
      for (const Packet& packet : gop.value_or(Gop()))
        bytes.insert(bytes.end(), packet.bytes.begin(), packet.bytes.end());
      return gop.has_value();
    };
    for (int i = 0; i < std::ssize(frames_); ++i) {
      EXPECT_TRUE(i >= kThreads * plan.gop || !encoder.is_full());
      if (encoder.is_full()) collect();
      // The frame is only borrowed, and is gone at once.
      must(encoder.submit({copy_to(stream(), frames_[i].view(), Memory::kHost).view(), i}));
    }
    must(encoder.flush());
    while (collect()) continue;
    for (const uint8_t byte : encoder.end_of_sequence()) bytes.push_back(byte);
    EXPECT_TRUE(same_bytes(bytes, encode_stream(stream(), plan, frames_).bytes));
  }
}

TEST_P(Core, AFrameComesOutWithItsLastByte) {
  for (const CodecSettings& settings :
       {kEachProfile[0], kEachProfile[1], CodecSettings(dirac::Settings{.gop = 2})}) {
    const EncodedStream coded =
        encode_stream(stream(), plan_for(settings), std::span(frames_).first(4));
    Decoder decoder(stream());
    std::vector<size_t> arrivals;
    for (size_t i = 0; i < coded.bytes.size(); ++i) {
      decoder.submit({SharedBytes::lasting({&coded.bytes[i], 1})});
      while (must(decoder.collect())) arrivals.push_back(i + 1);
    }
    EXPECT_EQ(arrivals, coded.ends);
    EXPECT_TRUE(decoder.take_damage().empty());
  }
}

// Where a piece ends with a unit, the unit is taken at once, before what follows can cast doubt on
// it.
bool ends_with_a_unit(std::span<const uint8_t> bytes, int piece_bytes) {
  UnitReader units(bytes);
  while (const std::optional<Unit> unit = units.next()) {
    if ((unit->offset + unit->size + 2) % piece_bytes <= 2) return true;
  }
  return false;
}

TEST_P(Core, HowAStreamIsCutChangesNeitherFramesNorDamage) {
  std::vector<Bytes> streams;
  for (const CodecSettings& settings : kEachProfile)
    streams.push_back(encode_stream(stream(), plan_for(settings), frames_).bytes);
  for (const TestVector& vector : vectors_of("vc2")) {
    if (vector.path.string().find("fragments") != std::string::npos)
      streams.push_back(read_file(vector.path));
  }
  for (int seed = 0; seed < rounds(60); ++seed) {
    Random random(seed);
    Bytes bytes = streams[seed % streams.size()];
    const auto place = [&] {
      return bytes.begin() + random.between(100, static_cast<int>(bytes.size()) - 100);
    };
    if (seed % 3 == 1) bytes.insert(place(), random.between(1, 3000), 'B');
    if (seed % 3 == 2) bytes.resize(place() - bytes.begin());
    const DecodedStream whole = must(decode_stream(stream(), bytes));
    int piece_bytes = random.between(20, 900);
    while (seed % 3 == 1 && ends_with_a_unit(streams[seed % streams.size()], piece_bytes))
      ++piece_bytes;
    const DecodedStream cut = must(decode_stream(stream(), bytes, piece_bytes));
    ASSERT_EQ(cut.damage, whole.damage) << "seed " << seed;
    ASSERT_TRUE(same_bytes(cut.joined(), whole.joined())) << "seed " << seed;
  }
}

TEST_P(Core, OneDecoderFollowsAChangeOfCodec) {
  Bytes bytes;
  DecodedStream expected;
  for (const int profile : {0, 2, 1, 3}) {
    const Bytes one = encode_stream(stream(), plan_for(kEachProfile[profile]), frames_).bytes;
    bytes.insert(bytes.end(), one.begin(), one.end());
    expected.frames.push_back(must(decode_stream(stream(), one)).joined());
  }
  const DecodedStream actual = must(decode_stream(stream(), bytes));
  EXPECT_THAT(actual.damage, testing::IsEmpty());
  EXPECT_TRUE(same_bytes(actual.joined(), expected.joined()));
}

WB_TEST_ON(Core, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

TEST(FramePool, AFrameComesBackOnlyWhenItsLastUserLetsGo) {
  FramePool pool;
  const auto take = [&] { return must(pool.take(reference_stream(), {{16, 16}}, Memory::kHost)); };
  std::optional<Frame> frame = take();
  std::optional<Frame> copy = frame;
  const uint8_t* samples = frame->picture.planes[0];
  frame.reset();
  const Frame other = take();
  EXPECT_NE(other.picture.planes[0], samples);
  copy.reset();
  EXPECT_EQ(take().picture.planes[0], samples);
}

}  // namespace
}  // namespace wavebrook::test
