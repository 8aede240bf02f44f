#include <gmock/gmock.h>

#include "codec/jobs/encode.h"
#include "codec/jobs/matching/motion.h"
#include "codec/jobs/render.h"
#include "tests/support/discrete_device.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::MatchesRegex;

class Pipeline : public testing::Test, protected Shell {
 protected:
  static constexpr int kFrames = 8;
  static constexpr int kFrameBytes = 128 * 128 * 3 / 2;

  Pipeline() { make_clip("in.y4m", "-pix_fmt yuv420p", "128x128", kFrames); }

  static PendingDevice card_of(int64_t bytes) {
    return PendingDevice([bytes] {
      return DeviceChoice{{Backend::kCpu},
                          open_discrete_stream([](Crossing, std::span<uint8_t>) {}, bytes),
                          "it is ready"};
    });
  }
  static PendingDevice card(const Bus& bus) {
    return PendingDevice([bus] {
      return DeviceChoice{{Backend::kCpu}, open_discrete_stream(bus)};
    });
  }
  // Flips a bit of frames 3 and 5 of the clip as they cross.
  PendingDevice spoiling_two_frames(Crossing direction, int byte) const {
    return card([=, clip = ffmpeg_decode("in.y4m")](Crossing transfer, std::span<uint8_t> bytes) {
      for (const int frame : {3, 5}) {
        if (transfer == direction && bytes.size() == kFrameBytes &&
            std::equal(bytes.begin(), bytes.end(), &clip[frame * kFrameBytes]))
          bytes[byte] ^= 0x10;
      }
    });
  }
  static PendingDevice spoiling_coded_data() {
    return card([](Crossing transfer, std::span<uint8_t> bytes) {
      if (transfer == Crossing::kDown && bytes.size() > kFrameBytes / 4)
        bytes[bytes.size() / 2] ^= 0x10;
    });
  }

  EncodeRequest request_{{path("in.y4m"), {path("out.vc2")}}};
};

TEST_F(Pipeline, VerifyingNamesTheFirstFrameThatDiffers) {
  request_.settings = vc2::Settings{.rate = vc2::FixedIndex{0}};
  for (const Backend checker : {Backend::kReference, Backend::kCpu}) {
    request_.checker = checker;
    const Status status = encode(request_, spoiling_two_frames(Crossing::kUp, 100), {}).status();
    EXPECT_EQ(status.code(), Status::Code::kMismatch);
    EXPECT_THAT(status.message(),
                MatchesRegex(fmt::format("frame 3: .* differs from the {} at byte .*",
                                         wavebrook::name_of(checker))));
    EXPECT_THAT(files(), ElementsAre("in.y4m"));
  }
}

TEST_F(Pipeline, DiracFitsItselfToASmallCard) {
  make_clip("long.y4m", "-pix_fmt yuv420p", "256x128", 32);
  request_.input = path("long.y4m");
  request_.settings = dirac::Settings{.gop = 4};
  must(encode(request_, card_of(1 << 30), {}));
  request_.output.path = path("small.vc2");
  must(encode(request_, card_of(220 * 2 * kFrameBytes), {}));
  EXPECT_TRUE(same_bytes(read("small.vc2"), read("out.vc2")));
}

TEST_F(Pipeline, AJobThatNoWayFitsTheCardRunsOnTheCpu) {
  make_clip("large.y4m", "-pix_fmt yuv444p", "2560x1440", 1);
  request_.input = path("large.y4m");
  EXPECT_EQ(must(encode(request_, card_of(20 << 20), {})).choice.reason,
            "the GPU has too little free memory");
}

TEST_F(Pipeline, OnlyALongJobStartsAGpu) {
  constexpr const char* kShort = "the job is done before a GPU could start";
  EXPECT_EQ(must(encode(request_, PendingDevice::by_need(), {})).choice.reason, kShort);
  const PendingDevice device = PendingDevice::by_need();
  device.expect(60);
  EXPECT_NE(must(device.get()).reason, kShort);
}

TEST(Workers, ALedgerHoldsBackAJobUntilItsLeastIsFree) {
  const auto card = open_discrete_stream([](Crossing, std::span<uint8_t>) {}, 1500);
  MemoryLedger ledger;
  auto first = ledger.claim(*card, 100, 700);
  const auto second = ledger.claim(*card, 200, 700);
  EXPECT_EQ(*first, 700);
  EXPECT_EQ(*second, 300);
  std::atomic<int64_t> third = 0;
  std::jthread waiting([&] { third = *ledger.claim(*card, 400, 900); });
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  EXPECT_EQ(third, 0);
  first.reset();
  waiting.join();
  EXPECT_EQ(third, 700);
}

TEST_F(Pipeline, VerifyingCatchesAPlantedSample) {
  output_of("wavebrook encode in.y4m -o in.vc2 --lossless");
  const TranscodeRequest request{
      .input = path("in.vc2"), .output = {path("out.yuv")}, .checker = Backend::kReference};
  const Status status =
      render(request, spoiling_two_frames(Crossing::kDown, 17), {}, true).status();
  EXPECT_EQ(status.code(), Status::Code::kMismatch);
  EXPECT_THAT(status.message(), MatchesRegex("frame 3: .* at plane Y, x 17, y 0.*"));
}

TEST_F(Pipeline, VerifyingCatchesAPlantedMatch) {
  const TranscodeRequest request{
      .input = path("in.y4m"), .output = {path("out.csv")}, .checker = Backend::kReference};
  EXPECT_THAT(
      find_motion(request, {}, spoiling_two_frames(Crossing::kUp, 17), {}).status().message(),
      MatchesRegex("frame 3: .* at x 1, y 0.*"));
}

// Of Dirac's coefficients only the DC band is copied down, and at depth 1 that is large.
TEST_F(Pipeline, VerifyingAndTheProofCatchAPlantedByteInEitherCodec) {
  for (const CodecSettings& settings : {CodecSettings(vc2::Settings{.rate = vc2::FixedIndex{0}}),
                                        CodecSettings(dirac::Settings{.index = 0, .depth = 1})}) {
    EncodeRequest request = request_;
    request.settings = settings;
    request.checker = Backend::kReference;
    EXPECT_THAT(encode(request, spoiling_coded_data(), {}).status().message(),
                MatchesRegex("frame 0: .* differs from the reference at byte .*"));
    request.checker.reset();
    request.is_lossless = request.proves = true;
    const Status status = encode(request, spoiling_coded_data(), {}).status();
    EXPECT_EQ(status.code(), Status::Code::kMismatch);
    EXPECT_THAT(status.message(), HasSubstr("frame 0: it does not decode to the source at plane"));
    EXPECT_THAT(files(), ElementsAre("in.y4m"));
  }
}

// The clip is flat, so its samples keep their value through every filter, and no coded data has a
// long run of that value.
TEST_F(Pipeline, PixelsGoUpOnceIfTheyMustAndNeverComeDown) {
  constexpr uint8_t kValue = 0x5A;
  output_of(
      R"(set -e; ffmpeg -v error -f lavfi -i color=s=128x128,format=yuv420p,geq=90:90:90 -frames:v 8 flat.y4m
      for profile in hq dirac; do
        wavebrook encode flat.y4m -o $profile.mov --profile $profile --lossless
        ffmpeg -v error -display_rotation 90 -i $profile.mov -c copy rotated-$profile.mov ||
          ffmpeg -v error -i $profile.mov -c copy -metadata:s:v rotate=90 rotated-$profile.mov
      done)");
  for (const std::string input : {"flat.y4m", "rotated-hq.mov", "rotated-dirac.mov"}) {
    for (const CodecSettings& settings :
         {CodecSettings(), CodecSettings(dirac::Settings{.gop = 6})}) {
      SCOPED_TRACE(fmt::format("{} to codec {}", input, settings.index()));
      int64_t pixels[2] = {};
      std::vector<std::string> notices;
      const EncodeRequest request{
          {.input = path(input),
           .output = {path("out.mkv"), true},
           .filters = must(Filters::parse("median=3,deinterlace=field,dilate=3"))},
          settings};
      const auto count = [&](Crossing transfer, std::span<uint8_t> bytes) {
        if (std::search_n(bytes.begin(), bytes.end(), 16, kValue) != bytes.end())
          pixels[static_cast<int>(transfer)] += std::count(bytes.begin(), bytes.end(), kValue);
      };
      EXPECT_EQ(must(encode(request, card(count),
                            {[&](const std::string& line) { notices.push_back(line); }}))
                    .frames,
                2 * kFrames);
      const bool is_y4m = input.ends_with("y4m");
      EXPECT_THAT(pixels, ElementsAre(is_y4m ? kFrames * kFrameBytes : 0, 0));
      EXPECT_THAT(notices, testing::Contains(HasSubstr("turned upright")).Times(is_y4m ? 0 : 1));
    }
  }
}

TEST_F(Pipeline, ACardGivesTheBytesOfOneThread) {
  request_.filters = must(Filters::parse("deinterlace=field"));
  request_.settings = dirac::Settings{.bitrate = 900'000, .gop = 2};
  request_.on_quality = [](const FrameReport&) {};
  request_.output.path = path("out.drc");
  request_.start = 3;
  ASSERT_OK(encode(request_, card([](Crossing, std::span<uint8_t>) {}), {}));
  output_of(
      "wavebrook encode in.y4m -o one.drc -f deinterlace=field --bitrate 900k --gop 2 --start 3 "
      "--threads 1 --backend cpu --no-checksums");
  EXPECT_TRUE(same_bytes(read("out.drc"), read("one.drc")));
}

TEST_F(Pipeline, AReaderThatJumpsNamesDamageButNoSeek) {
  for (const std::string profile : {"hq", "dirac --gop 2"}) {
    for (const std::string name : {"in.vc2", "in.mkv"}) {
      output_of(fmt::format("wavebrook encode in.y4m --lossless --overwrite --profile {} -o {}",
                            profile, name));
      const auto notes_of = [&](std::initializer_list<int> frames) {
        std::vector<std::string> notes;
        const auto reader =
            must(Reader::open({path(name), {}, PendingDevice(Backend::kCpu, 0)},
                              [&](const std::string& line) { notes.push_back(line); }));
        must(reader->make_index({}));
        EXPECT_TRUE(reader->start(must(LoadPlan::as_it_is(reader->source())), {}).ok());
        for (const int frame : frames) EXPECT_TRUE(must(reader->at(frame)));
        return notes;
      };
      EXPECT_THAT(notes_of({7, 2, 5, 0, 6, 3}), testing::IsEmpty()) << profile << " " << name;
      Bytes bytes = read(name);
      bytes[bytes.size() * 9 / 16] ^= 1;
      write(name, bytes);
      EXPECT_THAT(notes_of({7, 4, 5}), testing::Contains(HasSubstr("frame 4 at 0:00:00.160")))
          << profile << " " << name;
    }
  }
}

TEST_F(Pipeline, DamageIsReportedAgainAfterASeekHasFailed) {
  output_of("wavebrook encode in.y4m -o in.vc2 && truncate -s -2000 in.vc2");
  const auto source = must(Source::open({path("in.vc2")}, ignore_notice));
  must(source->read());
  output_of("mv in.vc2 gone.vc2");
  ASSERT_FALSE(source->seek({}, 0, {}).ok());
  while (must(source->read())) continue;
  EXPECT_TRUE(source->is_damaged());
}

TEST_F(Pipeline, AnIndexThatCannotBeMadeGivesItsError) {
  output_of("wavebrook encode in.y4m -o in.vc2");
  const auto reader = must(Reader::open({path("in.vc2")}, ignore_notice));
  output_of("rm in.vc2");
  EXPECT_THAT(reader->make_index({}).status().message(), HasSubstr("No such file"));
  EXPECT_EQ(reader->index(), nullptr);
}

// The thread sanitizer fails this test if the index uses what going back to the start replaces.
TEST_F(Pipeline, AnIndexIsMadeWhileTheInputIsOpenedAnew) {
  const auto source = must(Source::open({path("in.y4m")}, ignore_notice));
  std::jthread indexer([&] {
    for (int i = 0; i < 20; ++i)
      EXPECT_EQ(must(source->index({}, FrameRange::kEndless)).frames, kFrames);
  });
  for (int i = 0; i < 20; ++i) {
    EXPECT_EQ(must(source->read()).value().number, 0);
    EXPECT_TRUE(must(source->seek({}, 0, {})));
  }
}

TEST(Workers, AThreadThatCannotStartLeavesNoJobToWaitFor) {
  struct FullDevice final : Stream {
    FullDevice() : Stream({Backend::kCpu}) {}
    Result<std::unique_ptr<Stream>> open_sibling() const override { return failure("full"); }
    Result<Buffer> allocate(size_t /*bytes*/, Memory /*memory*/) override {
      return failure("full");
    }
    void copy(const RowCopy& /*rows*/) override {}
    Status wait() override { return {}; }
  } device;
  Workers<int> workers(device, 2);
  EXPECT_EQ(workers.submit([](Worker& /*worker*/) { return 1; }).message(), "full");
  workers.flush();
  EXPECT_EQ(must(workers.collect(Wait::kYes)), std::nullopt);
}

TEST(Workers, GiveResultsInTheOrderOfSubmittingWithTheirErrors) {
  Workers<int> workers(reference_stream(), 3);
  const std::jthread feeder([&] {
    for (int i = 0; i < 100; ++i) {
      const auto job = [i](Worker& /*worker*/) -> Result<int> {
        if (i % 2 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(3));
        return i >= 6 ? Result<int>(failure("frame {}", i)) : i;
      };
      if (!workers.submit(job).ok()) return;
    }
  });
  for (int i = 0; i < 6; ++i) EXPECT_EQ(must(workers.collect(Wait::kYes)), i);
  EXPECT_EQ(workers.collect(Wait::kYes).status().message(), "frame 6");
  workers.cancel();
}

}  // namespace
}  // namespace wavebrook::test
