#include <gmock/gmock.h>

#include <thread>

#include "codec/pipeline/encode.h"
#include "codec/pipeline/render.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Pipeline : public OnTarget {
 protected:
  Pipeline() { shell_.make_clip("in.y4m", "-pix_fmt yuv420p", "128x64", 8); }

  // Flips a bit of frames 3 and 5, as a faulty kernel would.
  static Observer planting_at(int byte) {
    return {.notify = [](const std::string&) {},
            .on_result =
                [byte](int64_t frame, std::span<uint8_t> bytes) {
                  if (frame == 3 || frame == 5) bytes[byte] ^= 0x10;
                }};
  }
  static PendingDevice device() { return {GetParam().backend, 0}; }

  Shell shell_;
  EncodeRequest request_{{shell_.path("in.y4m"), {shell_.path("out.vc2")}}};
};

TEST_P(Pipeline, VerifyingCatchesAPlantedByte) {
  request_.verifies = true;
  const Status status = encode(request_, device(), planting_at(100)).status();
  EXPECT_EQ(status.code(), Status::Code::kMismatch);
  EXPECT_THAT(status.message(),
              testing::MatchesRegex("frame 3: .* differs from the reference at byte 100 .*"));
  EXPECT_THAT(shell_.files(), ElementsAre("in.y4m"));
}

TEST_P(Pipeline, VerifyingCatchesAPlantedSample) {
  ASSERT_OK(encode(request_, device(), {.notify = [](const std::string&) {}}));
  const TranscodeRequest request{
      .input = shell_.path("out.vc2"), .output = {shell_.path("out.yuv")}, .verifies = true};
  const Status status = decode(request, device(), planting_at(17)).status();
  EXPECT_EQ(status.code(), Status::Code::kMismatch);
  EXPECT_THAT(status.message(), testing::MatchesRegex("frame 3: .* at plane Y, x 17, y 0.*"));
}

TEST_P(Pipeline, TheLosslessProofCatchesAPlantedByte) {
  request_.settings = vc2::Settings{.rate = vc2::FixedIndex{0}};
  request_.is_lossless = request_.proves = true;
  const Status status = encode(request_, device(), planting_at(100)).status();
  EXPECT_EQ(status.code(), Status::Code::kMismatch);
  EXPECT_THAT(status.message(), HasSubstr("frame 3: it does not decode to the source at plane Y"));
  EXPECT_THAT(shell_.files(), ElementsAre("in.y4m"));
}

TEST_P(Pipeline, VerifyingAndTheProofCatchAPlantedByteOfDirac) {
  request_.settings = dirac::Settings{.index = 0};
  request_.verifies = true;
  EXPECT_THAT(encode(request_, device(), planting_at(100)).status().message(),
              testing::MatchesRegex("frame 3: .* differs from the reference at byte 100 .*"));
  request_.verifies = false;
  request_.is_lossless = request_.proves = true;
  const Status status = encode(request_, device(), planting_at(1000)).status();
  EXPECT_EQ(status.code(), Status::Code::kMismatch);
  EXPECT_THAT(status.message(), HasSubstr("frame 3: it does not decode to the source"));
}

WB_TEST_ON(Pipeline, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

TEST(Lanes, DeliverInTheOrderOfTakingAndStopAtTheEarliestError) {
  struct Shared {
    int next = 0;
    std::vector<int> delivered;
  } shared;
  class SlowLane final : public Lane {
   public:
    explicit SlowLane(Shared& shared) : shared_(shared) {}
    Result<bool> take() override { return (number_ = shared_.next++) < 100; }
    Status process() override {
      if (number_ % 2 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(3));
      return number_ >= 6 ? failure("frame {}", number_) : Status();
    }
    Status deliver() override {
      shared_.delivered.push_back(number_);
      return {};
    }

   private:
    Shared& shared_;
    int number_ = 0;
  };
  const Status status =
      run_lanes({}, 3, [&](Stream&) { return std::make_unique<SlowLane>(shared); });
  EXPECT_EQ(status.message(), "frame 6");
  EXPECT_THAT(shared.delivered, ElementsAre(0, 1, 2, 3, 4, 5));
}

}  // namespace
}  // namespace wavebrook::test
