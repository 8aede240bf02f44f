// Several decoders, of software or of the card, must give what one plain decoder gives.
#include <gmock/gmock.h>

#include <set>

#include "codec/media/decode/kept_decoders.h"
#include "codec/media/decode/run_decoder.h"
#include "codec/media/decode/video_decoder.h"
#include "codec/media/labels.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using media::DecoderChoice;

struct Clip {
  std::string name, options;
  bool is_for_card = true;
};

constexpr int kFrames = 300;
const std::string kX264 =
    "-c:v libx264 -preset veryfast -x264-params keyint=30:scenecut=0:bframes=3:b-adapt=0";
const std::string kX265 = "-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=30";
const Clip kClips[] = {{"closed.h264", kX264},
                       {"closed.avi", kX264},
                       {"open.mp4", kX264 + ":open-gop=1"},
                       {"open-interlaced.ts", kX264 + ":open-gop=1:interlaced=1"},
                       {"closed.hevc", kX265 + ":open-gop=0:radl=2:min-keyint=30:scenecut=0"},
                       {"open.mkv", kX265 + " -pix_fmt yuv420p10"},
                       {"vp9.webm", "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 30"},
                       {"mpeg2.ts", "-c:v mpeg2video -g 15 -bf 2", false},
                       {"jpeg.avi", "-c:v mjpeg -pix_fmt yuvj422p", false}};

struct Reading {
  std::vector<std::string> frames;  // Each line has a frame's time, scan, size and samples.
  std::set<std::string> notes;
  int on_device = 0;
};

std::string summary_of(const media::VideoFrame& frame) {
  const Bytes samples = planar_bytes(frame.image.value().as_picture());
  return fmt::format("{} {} {} {:x}", media::pts_of(*frame.frame).value_or(-1),
                     wavebrook::name_of(media::scan_of(*frame.frame)), samples.size(),
                     std::hash<std::string>()({samples.begin(), samples.end()}));
}

class SeveralDecoders : public OnTarget, protected Shell {
 protected:
  void SetUp() override {
    OnTarget::SetUp();
    if (is_card() && gpu_toolchain() == "hip") GTEST_SKIP() << "only NVIDIA's cards decode";
  }

  bool is_card() const { return GetParam().backend == Backend::kGpu; }

  void make(const Clip& clip, const std::string& size = "192x144", int frames = kFrames) const {
    make_clip(clip.name, "-pix_fmt yuv420p " + clip.options, size, frames);
  }

  Reading decode(const std::string& name, bool is_plain) const {
    // This many cores make four software decoders.
    media::Decoding decoding{.cores = 64, .copies_to_host = true};
    if (!is_plain)
      decoding.device = [this](Wait /*wait*/) -> Result<const Stream*> { return &stream(); };
    if (!is_plain && is_card()) decoding.choice = DecoderChoice::kGpu;
    Reading reading;
    const Notify note = [&](const std::string& line) { reading.notes.insert(line); };
    const auto input = must(media::Input::open(path(name), note));
    const auto decoder = must(media::VideoDecoder::open(*input, decoding, note));
    while (const std::optional<media::VideoFrame> frame = must(decoder->next(INT64_MAX))) {
      reading.frames.push_back(summary_of(*frame));
      reading.on_device += frame->is_on_device() ? 1 : 0;
    }
    return reading;
  }

  // Gives the number of runs, or 0 if they fall back.
  int count_runs(const std::string& name) const {
    const auto input = must(media::Input::open(path(name), ignore_notice));
    media::PacketWindow window(*input);
    const media::RunSetup setup{
        .card = is_card() ? &stream() : nullptr, .decoders = 3, .reorder_delay = 2};
    const auto runs = must(media::RunDecoder::start(*input, window, setup, {window.at(0).packet}));
    std::set<int64_t> entries;
    while (must(runs->next())) entries.insert(runs->place().entry.first.number);
    return runs->fallback() ? 0 : static_cast<int>(entries.size());
  }
};

TEST_P(SeveralDecoders, GiveThePlainDecodersFramesWithoutFallingBack) {
  for (const Clip& clip : kClips) {
    if (is_card() && !clip.is_for_card) continue;
    SCOPED_TRACE(clip.name);
    make(clip);
    const Reading actual = decode(clip.name, false);
    EXPECT_EQ(actual.frames, decode(clip.name, true).frames);
    EXPECT_EQ(actual.frames.size(), kFrames);
    EXPECT_EQ(actual.on_device, is_card() ? kFrames : 0);
    EXPECT_THAT(actual.notes, testing::IsEmpty());
    EXPECT_GE(count_runs(clip.name), is_card() ? 2 : 10);
  }
}

TEST_P(SeveralDecoders, GoOnFromOneFileToTheNext) {
  for (const char* name : {"a.h264", "a.mp4", "a.mkv"}) {
    SCOPED_TRACE(name);
    make({name, name == std::string("a.mkv") ? kX265 : kX264}, "192x144", 60);
    media::KeptDecoders kept;
    for (int file = 0; file < 3; ++file) {
      const auto input = must(media::Input::open(path(name), ignore_notice));
      media::PacketWindow window(*input);
      const media::RunSetup setup{.card = is_card() ? &stream() : nullptr,
                                  .copies_to_host = true,
                                  .reorder_delay = 2,
                                  .kept = &kept};
      const auto runs =
          must(media::RunDecoder::start(*input, window, setup, window.at(0).entry.value()));
      std::vector<std::string> frames;
      while (const std::optional<media::VideoFrame> frame = must(runs->next()))
        frames.push_back(summary_of(*frame));
      EXPECT_FALSE(runs->fallback());
      EXPECT_EQ(frames, decode(name, true).frames);
    }
    // One decoder has served all three, and H.264's needs no flush.
    const auto input = must(media::Input::open(path(name), ignore_notice));
    const media::InputInfo& info = input->info();
    EXPECT_EQ(kept.take(*info.video, info.time_base).decoder.value().is_draining(),
              name == std::string("a.mkv"));
    EXPECT_FALSE(kept.take(*info.video, info.time_base).decoder);
  }
}

TEST_P(SeveralDecoders, FollowAChangeOfSizeAndParameterSetsThatAreSentOnce) {
  for (const auto& [extension, options] : {std::pair{"h264", kX264}, std::pair{"hevc", kX265}}) {
    make({fmt::format("a.{}", extension), options}, "192x144", 100);
    make({fmt::format("b.{}", extension), options}, "256x160", 100);
    // The parameter sets are taken out, and put once in front as a container would keep them.
    output_of(fmt::format(
        R"(set -e; sets='{1}'; cp a.{0} in.{0}
        ffmpeg -v error -i b.{0} -c copy -frames:v 1 -bsf:v "filter_units=pass_types=$sets" -f {0} - >> in.{0}
        ffmpeg -v error -i b.{0} -c copy -bsf:v "filter_units=remove_types=$sets" -f data -map 0 - >> in.{0}
        cat a.{0} >> in.{0})",
        extension, extension == std::string("h264") ? "7-8" : "32-34"));
    const std::string name = fmt::format("in.{}", extension);
    const Reading actual = decode(name, false);
    EXPECT_EQ(actual.frames, decode(name, true).frames) << name;
    EXPECT_EQ(actual.frames.size(), 300) << name;
    EXPECT_GE(count_runs(name), 9) << name;
  }
}

TEST_P(SeveralDecoders, DoNotStartWhereOnlyTheContainerSeesAKeyFrame) {
  make({"refresh.mp4", "-c:v libx264 -preset veryfast -x264-params keyint=30:intra-refresh=1"});
  EXPECT_EQ(decode("refresh.mp4", false).frames, decode("refresh.mp4", true).frames);
  EXPECT_EQ(count_runs("refresh.mp4"), 1);
}

TEST_P(SeveralDecoders, GoOnWhenOtherJobsEndAndLeaveThemTheirMemory) {
  make(kClips[0], "192x144", 60);
  const auto input = must(media::Input::open(path(kClips[0].name), ignore_notice));
  media::PacketWindow window(*input);
  const media::RunSetup setup{.card = is_card() ? &stream() : nullptr, .reorder_delay = 2};
  const auto runs = must(media::RunDecoder::start(*input, window, setup, {window.at(0).packet}));
  std::deque<media::RunDecoder> others;
  for (int i = 0; i < 3000; ++i) others.emplace_back(window, setup);
  int frames = 0;
  for (; must(runs->next()); ++frames) {
    // By then the decoder has all packets, and waits for memory.
    if (frames != 40) continue;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    others.clear();
  }
  EXPECT_EQ(frames, 60);
}

TEST_P(SeveralDecoders, AnOpenGopIsNoDamageToAStartMidway) {
  for (const Clip& clip : {kClips[2], kClips[5], kClips[7]}) {
    make(clip, "192x144", 80);
    for (const int start : {30, 31, 61})
      output_of(fmt::format("wavebrook encode {} --start {} --strict -o - --backend {} >/dev/null",
                            clip.name, start, wavebrook::name_of(GetParam().backend)));
  }
}

// How damage is concealed depends on the timing of FFmpeg's threads, so only the frames before it
// and those from the next key frame on are compared.
TEST_P(SeveralDecoders, LeaveDamageToThePlainDecoderAndComeBack) {
  make(kClips[0]);
  const Reading whole = decode(kClips[0].name, true);
  const Bytes bytes = read(kClips[0].name);
  int noticed = 0;
  for (int seed = 0; seed < rounds(12); ++seed) {
    Random random(seed);
    Bytes damaged = bytes;
    const auto place =
        damaged.begin() + random.between(std::ssize(bytes) / 5, std::ssize(bytes) / 3);
    const bool is_cut_off = seed % 3 == 0;
    damaged.erase(place, is_cut_off ? damaged.end() : place + random.between(300, 3000));
    write("damaged.h264", damaged);
    const Reading expected = decode("damaged.h264", true);
    const Reading actual = decode("damaged.h264", false);
    ASSERT_EQ(actual.frames.size(), expected.frames.size()) << "seed " << seed;
    EXPECT_TRUE(std::equal(actual.frames.begin(), actual.frames.begin() + 30, whole.frames.begin()))
        << "seed " << seed;
    EXPECT_TRUE(is_cut_off || std::equal(actual.frames.end() - 120, actual.frames.end(),
                                         whole.frames.end() - 120))
        << "seed " << seed;
    if (!is_card()) EXPECT_EQ(actual.notes, expected.notes) << "seed " << seed;
    if (is_card() && !is_cut_off) EXPECT_GT(actual.on_device, 100) << "seed " << seed;
    noticed += actual.notes.empty() ? 0 : 1;
  }
  EXPECT_GT(noticed, 0);
}

WB_TEST_ON(SeveralDecoders, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

}  // namespace
}  // namespace wavebrook::test
