// Each rule is broken once, in a stream that is otherwise right.
#include <gmock/gmock.h>

#include "codec/vc2/ffmpeg_rules.h"
#include "codec/vc2/picture_header.h"
#include "tests/support/pictures.h"

namespace wavebrook::test {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

class Conformance : public testing::Test {
 protected:
  void add(ParseCode code, const Bytes& header, const Bytes& payload = {}) {
    Bytes unit;
    begin_unit(code, header, payload.size(), unit);
    unit.insert(unit.end(), payload.begin(), payload.end());
    linker_.link(unit);
    bytes_.insert(bytes_.end(), unit.begin(), unit.end());
  }
  void add_header() { add(ParseCode::kSequenceHeader, write_sequence_header(header_)); }
  void add_picture(uint32_t number) {
    add(code_,
        vc2::write_picture_header(code_, header_.major_version,
                                  {.number = number, .parameters = parameters_}),
        slices_);
  }
  void add_fragment(uint32_t number, vc2::FragmentPlace place) {
    add(ParseCode::kHqFragment,
        vc2::write_picture_header(ParseCode::kHqFragment, 3, {number, place, parameters_}),
        Bytes(size_t{4} * place.slice_count));
  }
  void add_end() {
    for (const uint8_t byte : linker_.end_of_sequence()) bytes_.push_back(byte);
  }
  // Checks the stream so far, or else a plain one with one picture. The next stream starts afresh.
  std::vector<std::string> breaches() {
    if (bytes_.empty()) add_plain_sequence();
    return breaches_in(std::exchange(bytes_, {}));
  }
  void add_plain_sequence() {
    add_header();
    add_picture(0);
    add_end();
  }
  void expect_breach(const std::string& text) {
    EXPECT_THAT(breaches(), Contains(HasSubstr(text)));
  }
  void expect_refusal(const std::string& text) {
    add_plain_sequence();
    const Status status = decode_stream(reference_stream(), bytes_).status();
    EXPECT_EQ(status.code(), Status::Code::kBeyondLimit);
    EXPECT_THAT(status.message(), HasSubstr(text));
  }

  SequenceHeader header_ =
      vc2::ffmpeg::sequence_header({.picture = {{16, 8}}}, Profile::kHighQuality, false);
  vc2::TransformParameters parameters_{
      .wavelet = 1, .depth = 1, .slices_across = 2, .slices_down = 1};
  ParseCode code_ = ParseCode::kHqPicture;
  Bytes slices_ = Bytes(8);
  Bytes bytes_;
  ParseOffsets linker_;
};

TEST_F(Conformance, ThePlainStreamPasses) { EXPECT_THAT(breaches(), IsEmpty()); }

TEST_F(Conformance, SequenceStructure) {
  add(ParseCode::kPadding, {});
  add_plain_sequence();
  expect_breach("unit 0: a sequence must start with a sequence header");
  add_plain_sequence();
  bytes_.push_back(0);
  expect_breach("unit 3: 1 bytes belong to no unit");
  add_header();
  expect_breach("without an end of sequence");
}

TEST_F(Conformance, ParseCodesAndProfiles) {
  add_header();
  add(static_cast<ParseCode>(0x07), {});
  add_end();

  expect_breach("unit 1: parse code 0x07");
  add_header();
  add(static_cast<ParseCode>(0x08), {});
  expect_breach("unit 1: profile 3 has no such pictures");
  header_.profile = 0;
  expect_breach("unit 1: profile 0 has no such pictures");
}

TEST_F(Conformance, Offsets) {
  add_plain_sequence();
  bytes_[bytes_.size() - 5] = 13;
  expect_breach("unit 2: the next offset is 13, not 0");
  add_plain_sequence();
  bytes_[12] = 1;
  expect_breach("unit 0: the previous offset is 1, not 0");
}

TEST_F(Conformance, Versions) {
  header_.major_version = 3;
  expect_breach("unit 0: the major version is 3, but the sequence needs 2");
  parameters_.horizontal_only_depth = 1;
  EXPECT_THAT(breaches(), IsEmpty());
  header_.major_version = 2;
  header_.frame_rate = {16};
  expect_breach("needs 3");
  header_.minor_version = 1;
  expect_breach("minor version");
}

TEST_F(Conformance, UndefinedIndices) {
  parameters_.wavelet = 7;
  expect_breach("wavelet 7 is not defined");
  header_.pixel_aspect = {7};
  expect_breach("pixel aspect ratio 7 is not defined");
  header_.colour = {0, {.transfer = 6}};
  expect_breach("transfer function 6 is not defined");
  header_.level = 8;
  expect_breach("level 8 is not defined");
  header_.base_format = 23;
  expect_breach("base format 23 is not defined");
}

TEST_F(Conformance, Levels) {
  header_.level = 1;
  expect_breach("level 1 does not allow this video format");
  header_ = {.major_version = 2, .profile = 3, .level = 1, .base_format = 1};
  EXPECT_THAT(breaches(), IsEmpty());
  parameters_.wavelet = 5;
  expect_breach("does not allow wavelet 5");
  parameters_.depth = 4;
  expect_breach("needs slices of equal size");
  header_ = {.major_version = 2, .profile = 3, .level = 66, .base_format = 17};
  expect_breach("prescribes other transform and slice parameters");
}

TEST_F(Conformance, RepeatedHeaders) {
  add_header();
  header_.frame_rate = {2};
  add_plain_sequence();
  expect_breach("unit 1: the sequence header differs");
}

TEST_F(Conformance, SizesAndCleanArea) {
  header_.clean_area.reset();
  expect_breach("the clean area of 1920x1080 at 0,0 does not lie inside the 16x8 frame");
  header_.frame_size = {{15, 8}};
  expect_breach("15x8 frame does not divide");
  header_.frame_size = {{0, 8}};
  expect_breach("is empty");
}

TEST_F(Conformance, Zeros) {
  parameters_.size_scaler = 0;
  expect_breach("size scaler is 0");
  parameters_.slices_down = 0;
  expect_breach("slice count is 0");
  header_.pixel_aspect = {0, {0, 1}};
  expect_breach("pixel aspect ratio has a zero");
  header_.signal_range = {0, {}};
  expect_breach("excursion of 0");
}

TEST_F(Conformance, LowDelaySlices) {
  header_.profile = 0;
  header_.major_version = 1;
  code_ = ParseCode::kLdPicture;
  parameters_.slice_bytes = {4, 1};
  EXPECT_THAT(breaches(), IsEmpty());
  slices_[4] = slices_[5] = 0xFF;
  expect_breach("luma length of slice 1");
  parameters_.slice_bytes = {1, 2};
  expect_breach("less than a byte each");
}

TEST_F(Conformance, PictureNumbers) {
  header_.coding_mode = 1;
  expect_breach("odd number of fields");
  add_header();
  add_picture(1);
  add_picture(3);
  add_end();
  const std::vector<std::string> found = breaches();
  EXPECT_THAT(found, Contains("unit 1: the first field has the odd number 1"));
  EXPECT_THAT(found, Contains("unit 2: picture 3 follows picture 1"));
}

TEST_F(Conformance, MissingMatrix) {
  parameters_.depth = 5;
  expect_breach("no default matrix");
}

TEST_F(Conformance, Fragments) {
  header_.major_version = 3;
  const auto add_sequence =
      [&](const std::vector<std::pair<uint32_t, uint32_t>>& numbers_and_columns) {
        add_header();
        add_fragment(0, {});
        for (const auto& [number, column] : numbers_and_columns)
          add_fragment(number, {.slice_count = 1, .x = column});
        add_end();
      };
  add_sequence({{0, 0}, {0, 1}});
  EXPECT_THAT(breaches(), IsEmpty());
  add_sequence({{0, 0}});
  expect_breach("picture 0 stops after 1 of its 2 slices");
  add_sequence({{0, 1}, {0, 0}});
  expect_breach("unit 2: the fragment starts at slice 1, not 0");
  add_sequence({{0, 0}, {1, 1}});
  expect_breach("a fragment of picture 1 lies within picture 0");
  add_sequence({{0, 0}, {0, 2}});
  expect_breach("outside the picture");
}

TEST_F(Conformance, ASizeBeyondTheLimitIsRefused) {
  header_.frame_size = {{16384, 16384}};
  expect_refusal("2^27 pixels");
}

TEST_F(Conformance, ABitDepthBeyondTheLimitIsRefused) {
  header_.signal_range = {0, {0, 1 << 16, 0, 255}};
  expect_refusal("17-bit");
}

TEST_F(Conformance, ATransformBeyondTheLimitIsRefused) {
  parameters_.depth = 4'000'000'000;
  expect_refusal("4000000000 levels");
}

TEST_F(Conformance, ASliceCountBeyondTheLimitIsRefused) {
  parameters_.slices_across = parameters_.slices_down = 30'000;
  expect_refusal("30000x30000 slices");
}

}  // namespace
}  // namespace wavebrook::test
