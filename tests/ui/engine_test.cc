// These tests run the viewer's engine without a window.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "tests/support/shell.h"
#include "ui/engine/engine.h"
#include "ui/engine/estimator.h"

namespace wavebrook::test {
namespace {

using preview::kA;
using preview::kB;
using preview::kOriginal;
using preview::Treatment;
using preview::View;

class Preview : public OnTarget, protected Shell {
 protected:
  struct Answer {
    std::shared_ptr<const preview::Painted> painted;
    std::array<std::map<int64_t, preview::FramePoint>, 2> points;
  };

  preview::Side side(const std::string& name, Treatment treatment,
                     const CodecSettings& settings = {}) {
    return {.request = {{.input = path(name)}, settings},
            .opening = ++openings_,
            .treatment = treatment};
  }
  preview::Query query_of(const preview::Side& b, int64_t frame = 0) const {
    return {.sides = {b}, .backend = GetParam().backend, .frame = frame};
  }

  // Waits until the engine has answered the query and indexed its files.
  Answer ask(const preview::Query& query) {
    engine_.ask(query);
    while (true) {
      const preview::Update update = engine_.take_update();
      if (update.outcome) must(*update.outcome);
      if (update.painted) answer_.painted = update.painted;
      for (const int role : {kB, kA}) {
        if (update.plots[role].starts_anew) answer_.points[role].clear();
        for (const preview::FramePoint& point : update.plots[role].points)
          answer_.points[role].insert_or_assign(point.number, point);
      }
      if (!update.state.is_busy && !update.state.is_indexing) return answer_;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }

  static Bytes pixels_of(const preview::Painted& painted, int pane = 0) {
    const std::vector<Plane> copy = must(
        copy_planes(*painted.stream, {&painted.panes.at(pane).image->view(), 1}, Memory::kHost));
    Bytes bytes;
    const AnyPlane& plane = copy[0].view();
    for_each_position(plane.size, [&](int x, int y) {
      bytes.insert(bytes.end(), plane.data + y * plane.stride + 4 * x,
                   plane.data + y * plane.stride + 4 * x + 3);
    });
    return bytes;
  }

 private:
  int openings_ = 0;
  Answer answer_;
  preview::Engine engine_{[] {}};
};

TEST_P(Preview, TwoFilesAreMeasuredAgainstTheOriginalAsCompareDoes) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 12);
  output_of(
      "wavebrook encode in.y4m -o a.mkv --ratio 8; wavebrook encode in.y4m -o b.mkv --profile "
      "dirac");
  preview::Query query = query_of(side("b.mkv", Treatment::kInspect), 7);
  query.sides[kA] = side("a.mkv", Treatment::kInspect);
  const auto psnr_of = [&](const char* pair) {
    return nlohmann::json::parse(output_of(
        fmt::format("wavebrook compare {} --json", pair)))["quality"]["frames"][7]["psnr"]
        .get<double>();
  };
  EXPECT_NEAR(ask(query).points[kB].at(7).quality.value().psnr(), psnr_of("a.mkv b.mkv"), 0.001);
  query.sides[kOriginal] = side("in.y4m", Treatment::kInspect);
  const Answer answer = ask(query);
  EXPECT_NEAR(answer.points[kA].at(7).quality.value().psnr(), psnr_of("in.y4m a.mkv"), 0.001);
  EXPECT_NEAR(answer.points[kB].at(7).quality.value().psnr(), psnr_of("in.y4m b.mkv"), 0.001);
}

TEST_P(Preview, FilesOfOtherFormatsOrOrientationsAreMeasuredAsCompareDoes) {
  make_clip("fine.mkv", "-pix_fmt yuv444p10 -c:v ffv1");
  make_clip("rgb.mkv", "-pix_fmt bgr0 -c:v ffv1");
  make_clip("plain.mp4");
  turn("plain.mp4", "turned.mp4");
  output_of(
      "for name in fine.mkv rgb.mkv turned.mp4; do wavebrook encode $name -o coded-$name.ts "
      "--pix-fmt yuv420p; done");
  for (const std::string name : {"fine.mkv", "rgb.mkv", "turned.mp4"}) {
    const auto report = nlohmann::json::parse(
        output_of(fmt::format("wavebrook compare {0} coded-{0}.ts --json", name)));
    for (const auto& [b, a] :
         {std::pair(name, "coded-" + name + ".ts"), std::pair("coded-" + name + ".ts", name)}) {
      preview::Query query = query_of(side(b, Treatment::kInspect), 2);
      query.sides[kA] = side(a, Treatment::kInspect);
      query.style.view = View::kDifference;
      const Answer answer = ask(query);
      EXPECT_NEAR(answer.painted->frame->quality.value().psnr(),
                  report["quality"]["frames"][2]["psnr"].get<double>(), 0.01)
          << b;
      EXPECT_EQ(answer.painted->panes[0].style.view, View::kDifference);
    }
  }
}

TEST_P(Preview, HdrIsShownToneMapped) {
  output_of(
      "ffmpeg -v error -f lavfi -i color=s=32x32:d=0.04,format=yuv420p10,lutyuv=573:512:512 "
      "-vf setparams=color_trc=smpte2084 -c:v ffv1 in.mkv");
  // The samples are PQ's diffuse white, which would be a grey of 148 if they were shown as they
  // are.
  for (const Treatment treatment : {Treatment::kInspect, Treatment::kCode})
    EXPECT_NEAR(pixels_of(*ask(query_of(side("in.mkv", treatment))).painted)[0], 233, 1);
}

TEST_P(Preview, FramesAfterALostOneStayInStepWithTheOriginal) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 12);
  output_of("wavebrook encode in.y4m -o out.mov --qindex 0");
  Bytes bytes = read("out.mov");
  constexpr uint8_t kPicture[] = {'B', 'B', 'C', 'D', 0xE8};
  auto fifth = bytes.begin();
  for (int i = 0; i < 5; ++i)
    fifth = std::search(fifth + 1, bytes.end(), std::begin(kPicture), std::end(kPicture));
  std::fill_n(fifth, 40, 0);
  write("out.mov", bytes);
  preview::Query query = query_of(side("out.mov", Treatment::kInspect));
  query.sides[kOriginal] = side("in.y4m", Treatment::kInspect);
  for (query.frame = 0; query.frame < 12; ++query.frame) {
    const preview::SharedFrame frame = ask(query).painted->frame;
    EXPECT_EQ(frame->number, query.frame);
    EXPECT_EQ(frame->quality.value().is_exact(), query.frame != 4) << query.frame;
  }
}

TEST_P(Preview, FilesAreAlignedByTimeAndWhatCannotBeMeasuredIsSaid) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 20);
  output_of(
      "ffmpeg -v error -i in.y4m -vf fps=50 -c:v ffv1 double.mkv; ffmpeg -v error -i in.y4m -vf "
      "'select=not(between(n\\,3\\,8))' "
      "-fps_mode passthrough -c:v ffv1 gap.mkv; ffmpeg -v error -i in.y4m -s 48x32 -frames:v 4 "
      "small.y4m");
  preview::Query query = query_of(side("gap.mkv", Treatment::kInspect));
  query.sides[kA] = side("double.mkv", Treatment::kInspect);
  for (const auto& [of_b, of_a] : {std::pair(2, 4), std::pair(3, 18), std::pair(13, 38)}) {
    query.frame = of_b;
    const Answer answer = ask(query);
    EXPECT_EQ(answer.painted->of_a->number, of_a);
    EXPECT_TRUE(answer.painted->frame->quality.value().is_exact());
  }
  query.sides[kA] = side("small.y4m", Treatment::kInspect);
  EXPECT_EQ(ask(query).painted->remark, "A has no frame at this time");
  query.frame = 1;
  EXPECT_THAT(ask(query).painted->remark, testing::HasSubstr("A is 48×32"));
  EXPECT_FALSE(ask(query).painted->frame->quality);
  query.style.view = View::kDifference;
  EXPECT_EQ(ask(query).painted->panes[0].style.view, View::kDecoded);
}

TEST_P(Preview, AFilesBytesArePlottedWithoutPlayingIt) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 20);
  const Answer coded = ask(query_of(
      side("in.y4m", Treatment::kCode, dirac::Settings{.auxiliary = {.has_checksums = true}})));
  for (const std::string name : {"out.drc", "out.mkv", "out.ts"}) {
    output_of("wavebrook encode in.y4m -o " + name + " --profile dirac");
    const Answer stored = ask(query_of(side(name, Treatment::kInspectIfCoded)));
    ASSERT_EQ(stored.points[kB].size(), 20) << name;
    size_t total = 0;
    for (const auto& [number, point] : stored.points[kB]) {
      EXPECT_EQ(point.type, coded.points[kB].at(number).type) << name << " " << number;
      // The end of the sequence comes with some frame.
      EXPECT_NEAR(point.bytes, coded.points[kB].at(number).bytes, 64) << name << " " << number;
      total += point.bytes;
    }
    if (name == "out.drc") EXPECT_EQ(total, read(name).size());
  }
}

TEST_P(Preview, TheSourceViewCodesNothing) {
  make_clip("in.y4m");
  preview::Query query = query_of(side("in.y4m", Treatment::kCode, dirac::Settings{}), 3);
  query.reach = preview::Reach::kSource;
  query.style.view = View::kSource;
  const Answer source = ask(query);
  EXPECT_THAT(source.points[kB], testing::IsEmpty());
  query.reach = preview::Reach::kCoded;
  const Answer coded = ask(query);
  EXPECT_EQ(coded.points[kB].size(), 5);
  EXPECT_TRUE(same_bytes(pixels_of(*source.painted), pixels_of(*coded.painted)));
}

TEST_P(Preview, ThePicturesThatComeBeforeTheirGopIsDoneAreTheFinalOnes) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 12);
  const auto reader = must(Reader::open({path("in.y4m")}, ignore_notice));
  preview::RoundTrip trip(stream(), *reader);
  ASSERT_OK(trip.configure({{}, dirac::Settings{}}, "", false, ignore_notice));
  std::vector<preview::PreviewFrame> early;
  const preview::Frames gop = must(trip.run(0, {[](double /*share*/) { return Status(); },
                                                [&](const preview::PreviewFrame& frame) {
                                                  if (frame.reach == preview::Reach::kCoded)
                                                    early.push_back(frame);
                                                }}));
  ASSERT_GT(early.size(), 2);
  EXPECT_EQ(early[0].number, 0);
  for (const preview::PreviewFrame& frame : early)
    EXPECT_TRUE(must(QualityMeter(stream()).measure(frame.decoded.on(stream()),
                                                    gop.at(frame.number)->decoded.on(stream())))
                    .is_exact());
}

TEST_P(Preview, TheNextGopIsCodedBeforeItIsAskedFor) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 12);
  preview::GopCache cache;
  preview::Lane lane(must(Reader::open({path("in.y4m")}, ignore_notice)), 0,
                     must(stream().open_sibling()), cache, ignore_notice, [] {});
  ASSERT_OK(
      lane.configure(side("in.y4m", Treatment::kCode, dirac::Settings{.gop = 4}), ignore_notice));
  // Only a GOP that is coded within the call has early pictures.
  const auto is_coded_on_demand = [&](int64_t number) {
    bool has_early = false;
    const preview::GopListener listener{
        [](double /*share*/) { return Status(); },
        [&](const preview::PreviewFrame& /*frame*/) { has_early = true; }};
    EXPECT_EQ(must(lane.frame(number, preview::Reach::kCoded, listener))->number, number);
    return has_early;
  };
  EXPECT_TRUE(is_coded_on_demand(1));
  lane.code_ahead();
  EXPECT_FALSE(is_coded_on_demand(5));
  lane.code_ahead();
  EXPECT_TRUE(is_coded_on_demand(2));
}

TEST_P(Preview, CodingAheadChangesNoPictureWhateverIsAskedNext) {
  constexpr int kClipFrames = 14, kQueries = 40;
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", kClipFrames);
  std::vector<preview::Side> sides(2, side("in.y4m", Treatment::kCode, dirac::Settings{.gop = 4}));
  sides[1].request.settings = vc2::Settings{};
  sides[1].request.recipe = "hq";
  for (preview::Side& one : sides) one.request.filters = must(Filters::parse("denoise=4"));
  std::map<std::pair<int, int64_t>, Bytes> pixels;
  for (const int setting : {0, 1}) {
    for (int64_t frame = 0; frame < kClipFrames; ++frame)
      pixels[{setting, frame}] = pixels_of(*ask(query_of(sides[setting], frame)).painted);
  }
  std::mt19937 random(1);
  int setting = 0;
  int64_t frame = 0;
  for (int step = 0; step < kQueries; ++step) {
    if (random() % 8 == 0) setting = 1 - setting;
    frame = (frame + (random() % 4 == 0 ? random() : 1)) % kClipFrames;
    preview::Query query = query_of(sides[setting], frame);
    query.codes_ahead = true;
    query.wants_motion = random() % 4 == 0;
    EXPECT_TRUE(same_bytes(pixels_of(*ask(query).painted), pixels.at({setting, frame}))) << step;
  }
}

TEST_P(Preview, DiracsBitsLieWhereTheDetailIsAndAddUpToThePicture) {
  output_of(
      "ffmpeg -v error -f lavfi -i 'color=gray:64x64,noise=alls=60:allf=t,pad=256:128:192:64:gray' "
      "-frames:v 3 -pix_fmt yuv420p in.y4m");
  preview::Query query = query_of(side("in.y4m", Treatment::kCode, dirac::Settings{}));
  query.style.wants_areas = true;
  for (query.frame = 0; query.frame < 3; ++query.frame) {
    const preview::Pane pane = ask(query).painted->panes[0];
    const std::vector<int>& bits = pane.areas.bits;
    ASSERT_EQ(pane.areas.grid, (Size{8, 4}));
    const int total = std::accumulate(bits.begin(), bits.end(), 0);
    constexpr int kMaxHeaderBytes = 200;
    EXPECT_NEAR(total / 8.0, pane.frame->stats.motion->body.size(), kMaxHeaderBytes);
    EXPECT_GT(bits[22] + bits[23] + bits[30] + bits[31], 0.85 * total);
    EXPECT_GT(pane.areas.indices[31], 0);
  }
}

TEST_P(Preview, MotionIsFoundInAnyVideoAndPlanesAreShownAlone) {
  output_of(
      "ffmpeg -v error -f lavfi -i "
      "'color=gray:200x100,format=yuv420p,noise=alls=90,loop=3:1,crop=128:64:4*n:8*n' -frames:v 3 "
      "pan.y4m");
  preview::Query query = query_of(side("pan.y4m", Treatment::kInspect), 2);
  query.wants_motion = true;
  query.style.plane = 2;
  const Answer answer = ask(query);
  const BlockMatch match = answer.painted->panes[0].matches->view().as<BlockMatch>().row(1)[2];
  EXPECT_EQ(std::pair(match.dx, match.dy), (std::pair<int16_t, int16_t>(4, 8)));
  const Bytes samples = ffmpeg_decode("pan.y4m"), shown = pixels_of(*answer.painted);
  ASSERT_EQ(shown.size(), 3 * 64 * 32);
  const size_t last_plane = samples.size() - 64 * 32;
  for (size_t i = 0; i < shown.size(); ++i) ASSERT_EQ(shown[i], samples[last_plane + i / 3]);
  EXPECT_EQ(
      must(preview::samples_at(*answer.painted->stream, answer.painted->frame->source, 3, 5))[2],
      samples[last_plane + 2 * 64 + 1]);
}

TEST_P(Preview, TheStereoViewGivesThePictureOfTheSubcommand) {
  output_of(
      "ffmpeg -v error -f lavfi -i 'color=gray:100x40,format=yuv444p,noise=alls=90' -frames:v 1 "
      "left.png; "
      "ffmpeg -v error -i left.png -vf crop=93:40:7:0,pad=100:40 right.png; ffmpeg -v error -i "
      "left.png -i right.png -lavfi hstack both.png; "
      "wavebrook stereo left.png right.png --colour --disparities 16 -o map.png");
  preview::Query query = query_of(side("both.png", Treatment::kInspect));
  query.style.view = View::kStereo;
  query.study.stereo.disparities = 16;
  EXPECT_TRUE(same_bytes(pixels_of(*ask(query).painted), ffmpeg_decode("map.png")));
  query.sides = {side("right.png", Treatment::kInspect), side("left.png", Treatment::kInspect)};
  EXPECT_TRUE(same_bytes(pixels_of(*ask(query).painted), ffmpeg_decode("map.png")));
}

TEST_P(Preview, EveryViewAndKernelGivesThePixelsOfTheReference) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "48x32");
  preview::Query query = query_of(side("in.y4m", Treatment::kCode), 4);
  std::vector<preview::Query> queries;
  for (const View view :
       {View::kSource, View::kDecoded, View::kDifference, View::kSubbands, View::kKernel}) {
    query.style.view = view;
    const auto count = view == View::kKernel ? std::ssize(kernels()) : 1;
    for (query.study.kernel_number = 0; query.study.kernel_number < count;
         ++query.study.kernel_number)
      queries.push_back(query);
  }
  std::vector<Bytes> ours;
  ours.reserve(queries.size());
  for (const preview::Query& one : queries) ours.push_back(pixels_of(*ask(one).painted));
  for (size_t i = 0; i < queries.size(); ++i) {
    queries[i].backend = Backend::kReference;
    EXPECT_TRUE(same_bytes(ours[i], pixels_of(*ask(queries[i]).painted))) << i;
    EXPECT_NE(std::ranges::min(ours[i]), std::ranges::max(ours[i])) << i;
  }
}

TEST_P(Preview, AnExportBetweenMarksIsEstimated) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "96x64", 60);
  output_of("wavebrook encode in.y4m -o out.vc2 --start 10 --frames 30");
  preview::Estimator estimator([] {});
  estimator.want({{"export",
                   {{{.input = path("in.y4m"), .frame_limit = 30, .start = 10}}},
                   GetParam().backend,
                   0,
                   true}});
  while (estimator.is_busy()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  const preview::Estimator::Answer answer = estimator.answer("export");
  ASSERT_OK(answer.outcome.value());
  EXPECT_EQ(answer.sweep.frames, 30);
  EXPECT_NEAR(static_cast<double>(answer.sweep.estimates.at(0).bytes) / read("out.vc2").size(), 1,
              0.02);
  EXPECT_GT(answer.seconds, 0);
}

WB_TEST_ON(Preview, (std::vector<Target>{{Backend::kCpu}, {Backend::kGpu}}));

}  // namespace
}  // namespace wavebrook::test
