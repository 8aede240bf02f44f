#include <gmock/gmock.h>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

struct Point {
  int x, y;
};
using Colour = std::array<int, 3>;

// The middle of the picture lies here in a window of 1280x720.
constexpr Point kMiddle{490, 316};

class Viewer : public testing::Test, protected Shell {
 protected:
  Outcome drive(const std::string& steps, const char* screen) const {
    const std::string script =
        fmt::format(". '{}/tests/ui/driver'\n{}", source_folder().string(), steps);
    write("steps", Bytes(script.begin(), script.end()));
    // Mesa keeps its own memory to the end.
    return run(
        fmt::format("XDG_STATE_HOME=$PWD/../state ASAN_OPTIONS=detect_leaks=0 xvfb-run -a -s "
                    "'-screen 0 {}x24' bash steps",
                    screen));
  }
  testing::AssertionResult works(const std::string& steps, const char* screen = "1280x720") const {
    const Outcome outcome = drive(steps, screen);
    return outcome.status == 0 ? testing::AssertionSuccess()
                               : testing::AssertionFailure() << outcome.err;
  }
  Bytes screenshot(const std::string& arguments) const {
    EXPECT_TRUE(works("wavebrook-viewer --overwrite --screenshot shot.png " + arguments));
    return ffmpeg_decode("shot.png");
  }

  static Colour colour_at(const Bytes& window, Point point) {
    const size_t at = 3 * (size_t{1280} * point.y + point.x);
    return {window.at(at), window.at(at + 1), window.at(at + 2)};
  }
  static bool is_near(Colour a, Colour b) {
    return std::abs(a[0] - b[0]) <= 3 && std::abs(a[1] - b[1]) <= 3 && std::abs(a[2] - b[2]) <= 3;
  }
  // Gives the mean difference over a part of the picture between two columns.
  static double difference(const Bytes& a, const Bytes& b, int left = 200, int right = 780) {
    double total = 0;
    for (int y = 200; y < 450; ++y) {
      for (int i = 3 * (1280 * y + left); i < 3 * (1280 * y + right); ++i)
        total += std::abs(a.at(i) - b.at(i));
    }
    return total / (250 * 3 * (right - left));
  }
};

TEST_F(Viewer, OpensScrubsRecodesOverlaysAndExports) {
  make_clip("'it'\\''s.y4m'", "-pix_fmt yuv420p", "256x128", 20);
  ASSERT_TRUE(works(R"sh(
      launch; await '^Wavebrook$'
      choose ctrl+o "it's.y4m"; await 'frame 0 - Wavebrook$'
      drag_on timeline 20 50 52 50; await 'frame 10 - Wavebrook$'
      xdotool key Right Right Left; await 'frame 11 - Wavebrook$'
      grab fine; xdotool key 1; await 'Wavebrook$'; grab source
      press Decoded; press ratio 50 50; await 'Wavebrook$'; grab coarse
      xdotool key w; await 'Wavebrook$'; drag_on picture 50 50 72 50; grab wiped
      choose ctrl+s wipe.png; await 'Wavebrook$'; xdotool key w y; await 'Wavebrook$'; grab shaded
      rests || fail "it is busy while paused"
      choose ctrl+s shaded.png; await 'Wavebrook$'; xdotool key y; await 'Wavebrook$'
      choose ctrl+s frame.png; await 'Wavebrook$'
      choose ctrl+e out.mkv; await 'frame 11 - Wavebrook$'
      choose ctrl+p plots.csv; await 'Wavebrook$'
      xdotool key ctrl+c sleep 0.5; xclip -o -selection clipboard >command
      xdotool key End; await 'frame 19 - Wavebrook$'
      xdotool key l Home space; await 'frame 19 - Wavebrook$'
      quit)sh"));
  EXPECT_GT(difference(read("coarse"), read("source")),
            1.5 * difference(read("fine"), read("source")));
  EXPECT_EQ(difference(read("wiped"), read("source"), 200, 680), 0);
  EXPECT_EQ(difference(read("wiped"), read("coarse"), 720, 780), 0);
  EXPECT_GT(difference(read("shaded"), read("coarse")), 20);
  for (const char* name : {"frame.png", "wipe.png", "shaded.png"})
    EXPECT_EQ(ffprobe(name, "stream=width,height"), "256,128\n");
  const auto part_of = [&](const char* name, int left) {
    return output_of(
        fmt::format("ffmpeg -v error -i {} -vf crop=30:60:{}:40 -f md5 -", name, left));
  };
  EXPECT_NE(part_of("wipe.png", 20), part_of("frame.png", 20));
  EXPECT_EQ(part_of("wipe.png", 220), part_of("frame.png", 220));
  EXPECT_NE(part_of("shaded.png", 220), part_of("frame.png", 220));
  EXPECT_EQ(output_of("head -1 plots.csv; wc -l <plots.csv"), "frame,type,bytes,psnr,ssim\n21\n");
  EXPECT_THAT(output_of("cat command"), HasSubstr("--ratio"));
  output_of("mv out.mkv exported.mkv; bash command");
  EXPECT_TRUE(same_bytes(read("exported.mkv"), read("out.mkv")));
}

TEST_F(Viewer, ShowsTheRightColoursShapeAndRotation) {
  const std::string rgb =
      "ffmpeg -v error -y -f lavfi -i "
      "'color=0xC04020:s=64x64:d=0.2,format=rgb24[a];color=0x2060C0:s=64x64:d=0.2,format=rgb24[b];["
      "a][b]hstack' ";
  constexpr Colour kLeft{0xC0, 0x40, 0x20};
  constexpr Colour kRight{0x20, 0x60, 0xC0};
  for (const char* form : {"scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p",
                           "scale=out_color_matrix=bt601:out_range=pc -colorspace bt470bg "
                           "-color_range pc -pix_fmt yuv422p10le"}) {
    output_of(fmt::format("{} -vf setsar=1/2,{} -c:v ffv1 in.mkv", rgb, form));
    const Bytes window = screenshot("in.mkv");
    EXPECT_PRED2(is_near, colour_at(window, {kMiddle.x - 215, kMiddle.y}), kLeft) << form;
    EXPECT_PRED2(is_near, colour_at(window, {kMiddle.x + 215, kMiddle.y}), kRight) << form;
    EXPECT_LT(colour_at(window, {kMiddle.x - 250, kMiddle.y})[0], 32)
        << "it is square, and so ends before this";
  }
  output_of(rgb + "-pix_fmt yuv420p plain.mp4");
  turn("plain.mp4", "in.mp4");
  const Bytes upright = screenshot("in.mp4");
  EXPECT_PRED2(is_near, colour_at(upright, {kMiddle.x, kMiddle.y + 150}), kLeft);
  EXPECT_PRED2(is_near, colour_at(screenshot("in.mp4 --lossless --view difference"), kMiddle),
               (Colour{128, 128, 128}));
}

TEST_F(Viewer, LooksInsideFilesThatAreAlreadyCoded) {
  make_clip("theirs.mkv", "-pix_fmt yuv422p10le -c:v vc2 -b:v 5M", "256x128");
  EXPECT_GT(difference(screenshot("theirs.mkv --overlay quantiser"), screenshot("theirs.mkv")), 20);
  ASSERT_TRUE(works("wavebrook-viewer theirs.mkv -o ours.drc --screenshot exported.png"));
  output_of("wavebrook encode theirs.mkv -o same.drc");
  EXPECT_TRUE(same_bytes(read("ours.drc"), read("same.drc")));
  EXPECT_GT(difference(screenshot("ours.drc --at 2 --overlay blocks --motion"),
                       screenshot("ours.drc --at 2")),
            10);
}

TEST_F(Viewer, StaysUsableAfterFailuresAndDuringSlowWork) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "192x96", 400);
  ASSERT_TRUE(works(R"sh(
      echo nonsense >bad.mp4
      launch bad.mp4; await 'error'
      choose ctrl+o in.y4m; await 'frame 0 - Wavebrook$'
      choose ctrl+e missing/out.mkv; await 'error'
      xdotool key Escape Right; await 'frame 1 - Wavebrook$'
      choose ctrl+r bad.mp4; await error; xdotool key Right; await 'frame 2 - Wavebrook .error'
      choose ctrl+o in.y4m; await 'frame 0 - Wavebrook$'
      xdotool key space; choose ctrl+o bad.mp4; await '^Wavebrook .error'
      quit
      launch in.y4m --profile dirac --effort 4 --backend reference -o slow.mkv; await exporting
      xdotool key Escape; await working; press 'VC-2 HQ'; await 'frame 0 - Wavebrook$'
      quit)sh"));
  EXPECT_THAT(files(), testing::ElementsAre("bad.mp4", "in.y4m", "steps"));
}

TEST_F(Viewer, ProfilesKeepTheirSettingsAndWhatIsStaleGoes) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "256x128");
  ASSERT_TRUE(works(R"sh(
      launch in.y4m --ratio 19; await 'frame 0 - Wavebrook$'; grab first
      press Dirac; await 'Wavebrook$'; grab dirac
      press 'VC-2 HQ'; await 'Wavebrook$'; grab back
      press Dirac; await 'Wavebrook$'; grab again; press 'VC-2 HQ'; await 'Wavebrook$'
      press Wavelet; place_of Haar; xdotool key Escape sleep 0.5; place_of Wavelet
      press Verify; await 'Wavebrook$'; grab verified
      xdotool key bracketright; await 'Wavebrook$'; grab changed
      quit)sh"));
  const auto changed = [&](const char* a, const char* b) { return difference(read(a), read(b)); };
  EXPECT_GT(changed("first", "dirac"), 0);
  EXPECT_EQ(changed("first", "back"), 0);
  EXPECT_EQ(changed("dirac", "again"), 0);
  const auto shows_at = [&](const char* name, Point point) {
    return colour_at(read(name), point) != colour_at(read("back"), point);
  };
  constexpr Point kInMessage{800, 560};
  EXPECT_TRUE(shows_at("verified", kInMessage));
  EXPECT_FALSE(shows_at("changed", kInMessage));
}

TEST_F(Viewer, PinnedSettingsAndOtherFilesAreShownAsA) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "256x128");
  output_of("wavebrook encode in.y4m -o coarse.mkv --ratio 24");
  ASSERT_TRUE(works(R"sh(
      launch in.y4m --ratio 24; await 'frame 0 - Wavebrook$'; grab coarse
      xdotool key a bracketright bracketright bracketright bracketright; await 'Wavebrook$'; grab wiped
      choose ctrl+p plots.csv; await 'Wavebrook$'
      xdotool key k; await 'Wavebrook$'; for i in $(seq 8); do grab turn$i; done
      quit)sh"));
  const Bytes fine = screenshot("in.y4m"), coarse = read("coarse");
  ASSERT_GT(difference(fine, coarse), 1);
  for (const Bytes& wiped : {read("wiped"), screenshot("coarse.mkv in.y4m --ratio 6")}) {
    EXPECT_EQ(difference(wiped, coarse, 200, 470), 0);
    EXPECT_EQ(difference(wiped, fine, 510, 780), 0);
  }
  EXPECT_EQ(difference(screenshot("coarse.mkv --original in.y4m"),
                       screenshot("in.y4m --view source"), 200, 470),
            0);
  for (int i = 1; i <= 8; ++i) {
    const Bytes turn = read(fmt::format("turn{}", i));
    EXPECT_EQ(difference(turn, fine) * difference(turn, coarse), 0);
  }
  EXPECT_EQ(
      output_of(
          "awk -F, 'NR == 1 { print $7 } NR == 2 { print ($3 > 3 * $7 && $4 > $8) }' plots.csv"),
      "a_bytes\n1\n");
}

TEST_F(Viewer, ACurveGivesItsSettingAndMarksBoundTheExport) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "256x128", 12);
  const Bytes chart = screenshot("in.y4m --view curve");
  constexpr Colour kDiracsGreen{0x4C, 0xD0, 0xA0};
  Point on_curve{400, 200};
  while (on_curve.y < 500 && !is_near(colour_at(chart, on_curve), kDiracsGreen)) ++on_curve.y;
  ASSERT_LT(on_curve.y, 500);
  ASSERT_TRUE(works(fmt::format(R"sh(
      launch in.y4m --view curve; await 'frame 0 - Wavebrook$'
      click {} {}; choose ctrl+s curve.png; await 'Wavebrook$'
      xdotool key 3 Right Right i Right Right Right o; await 'frame 5 - Wavebrook$'
      choose ctrl+e out.mkv; await 'frame 5 - Wavebrook$'
      xdotool key ctrl+c sleep 0.5; xclip -o -selection clipboard >command
      xdotool key l Home space; await 'frame 5 - Wavebrook$'; sleep 1; await 'frame 5 - Wavebrook$'
      quit)sh",
                                on_curve.x, on_curve.y)));
  EXPECT_THAT(output_of("cat command"),
              testing::ContainsRegex("--profile dirac --qindex [0-9]+ --start 2 --frames 4"));
  EXPECT_EQ(ffmpeg_decode("out.mkv").size(), 4 * 256 * 128 * 3 / 2);
  EXPECT_EQ(ffprobe("curve.png", "stream=width,height"), "1280,720\n");
}

TEST_F(Viewer, AKernelIsVerifiedAndTimed) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "256x128");
  ASSERT_TRUE(works(R"sh(
      launch in.y4m --kernel dilate; await 'frame 0 - Wavebrook$'; grab plain
      choose ctrl+s shown.png; await 'Wavebrook$'; xdotool key Escape
      press Verify; await 'Wavebrook$'; grab verified
      press Speedup; await 'Wavebrook$'; grab timed
      quit)sh"));
  output_of("wavebrook kernel dilate --input in.y4m -o saved.png");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("shown.png"), ffmpeg_decode("saved.png")));
  constexpr Point kInMessage{800, 560};
  EXPECT_NE(colour_at(read("verified"), kInMessage), colour_at(read("plain"), kInMessage));
  const auto has_bar = [&](const Bytes& window) {
    int y = 250;
    while (y < 680 && !is_near(colour_at(window, {1250, y}), {0x5A, 0xA9, 0xFF})) ++y;
    return y < 680;
  };
  EXPECT_TRUE(has_bar(read("timed")));
  EXPECT_FALSE(has_bar(read("verified")));
}

TEST_F(Viewer, FillsALargeScreenAndRemembersItsFiles) {
  make_clip("in.y4m");
  ASSERT_TRUE(works(R"sh(
      launch in.y4m; await 'frame 0 - Wavebrook$'; xdotool getwindowgeometry "$window" >sizes
      xdotool key F11 sleep 2 getwindowgeometry "$window" >>sizes
      xdotool windowfocus "$window" key Escape sleep 2 getwindowgeometry "$window" >>sizes
      xdotool windowfocus "$window"; quit)sh",
                    "2560x1440"));
  EXPECT_EQ(output_of("grep -o '[0-9]*x[0-9]*' sizes"), "2176x1224\n2560x1440\n2176x1224\n");
  EXPECT_TRUE(works(R"sh(
      launch; await '^Wavebrook$'; press recent; press recent/in.y4m; await 'in.y4m, frame 0'; quit)sh"));
}

TEST_F(Viewer, ATapeIsRestoredByEyeAndExportedAsItsCommandWould) {
  output_of(
      fmt::format("mkdir box; ffmpeg -v error -i '{}/assets/cockatoo-720p.mp4' -an -frames:v 6 -vf "
                  "scale=256:128,format=yuv420p,interlace=bff:lowpass=0,setfield=prog box/a.y4m; "
                  "cp box/a.y4m box/b.y4m",
                  source_folder().string()));
  ASSERT_TRUE(works(R"sh(
      copy() { xdotool key ctrl+c sleep 0.5; xclip -o -selection clipboard >"$1"; }
      launch box/a.y4m; await 'frame 0 - Wavebrook$'
      press Filters; press Restore; await 'Wavebrook$'
      press '1 despot/despot'; press '3 denoise/Setting'; press '3 denoise/By hand'; press '3 denoise/Luma' 25
      press '3 denoise/up'; press 'Add a filter'; press median; press '4 crop/Drag on the picture'; await 'Wavebrook$'
      drag_on picture 25 50 75 99; press Labels; press Range; press full; await 'frame 0 - Wavebrook$'
      choose ctrl+e ../out.mp4; await 'frame 0 - Wavebrook$'; copy one
      xdotool key ctrl+e; press 'FFV1 master'; press 'Its whole folder'; xdotool key Escape
      choose ctrl+e masters; await 'frame 0 - Wavebrook$'; copy all
      quit)sh"));
  EXPECT_THAT(output_of("cat one"),
              testing::ContainsRegex(
                  "filter .* denoise=[0-9.]+:5,progressive,crop=136x64\\+60\\+64,median[=0-9]* "
                  "--input-range full"));
  EXPECT_THAT(output_of("cat all"), HasSubstr("--profile ffv1"));
  output_of("mv out.mp4 exported.mp4; mv masters exported; bash one; bash all");
  EXPECT_TRUE(same_bytes(read("exported.mp4"), read("out.mp4")));
  EXPECT_TRUE(same_bytes(read("exported/b.mkv"), read("masters/b.mkv")));
}

TEST_F(Viewer, RestoringAFolderJudgesEachFileAndMarksKeepTheirTimes) {
  output_of(
      fmt::format("mkdir box; ff() {{ ffmpeg -v error -i '{}/assets/cockatoo-720p.mp4' -an "
                  "-frames:v 12 -pix_fmt yuv420p \"$@\"; }}; "
                  "ff -vf scale=256:96,format=yuv420p,pad=256:128:0:16,interlace=bff:lowpass=0 "
                  "box/a.y4m; ff -s 256x128 box/b.y4m",
                  source_folder().string()));
  ASSERT_TRUE(works(R"sh(
      launch box/a.y4m --at 2; await 'frame 2 - Wavebrook$'
      xdotool key i Right Right Right; await 'frame 5 - Wavebrook$'; xdotool key o
      press Filters; press Restore; await 'frame 10 - Wavebrook$'
      xdotool key ctrl+c sleep 0.5; xclip -o -selection clipboard >marked
      xdotool key ctrl+e; press 'Copy or pictures'; press 'Its whole folder'; xdotool key Return
      await 'frame 10 - Wavebrook$'; quit)sh"));
  EXPECT_THAT(output_of("cat marked"), HasSubstr("--start 4 --frames 8"));
  const auto shape_of = [&](const std::string& name) {
    return ffprobe("box/a-wavebrook/" + name, "stream=height,nb_read_packets", "-count_packets");
  };
  EXPECT_EQ(shape_of("a.mkv"), "96,24\n");
  EXPECT_EQ(shape_of("b.mkv"), "128,12\n");
}

TEST_F(Viewer, AnOffsetPutsTwoFilesInStep) {
  make_clip("in.y4m", "-pix_fmt yuv420p", "256x128", 12);
  output_of("wavebrook filter in.y4m --start 7 -o late.y4m");
  const std::string pair = "late.y4m --original in.y4m --compare none --view difference";
  const Bytes in_step = screenshot(pair + " --offset 7");
  EXPECT_EQ(difference(in_step,
                       screenshot("late.y4m --original late.y4m --compare none --view difference")),
            0);
  EXPECT_GT(difference(in_step, screenshot(pair)), 1);
}

TEST_F(Viewer, NeverOpensLargerThanTheScreen) {
  ASSERT_TRUE(works(
      R"sh(launch --scale 2; await '^Wavebrook$'; xdotool getwindowgeometry "$window" >size; quit)sh",
      "2256x1504"));
  EXPECT_THAT(output_of("cat size"), HasSubstr("2256x1352"));
}

TEST_F(Viewer, FitsTheScreenIsAsSharpAndRestsUnderWaylandsScaling) {
  if (run("command -v weston && pkg-config --atleast-version 3.4 glfw3").status != 0)
    GTEST_SKIP() << "This needs Weston, and GLFW 3.4.";
  output_of("ffmpeg -v error -f lavfi -i color=d=0.2 in.y4m");
  ASSERT_TRUE(works(R"sh(
      wavebrook-viewer in.y4m --scale 2 --screenshot x11.png
      export XDG_RUNTIME_DIR=$PWD
      timeout 60 weston --backend x11 --renderer pixman --width 1440 --height 900 --scale 2 --socket display &
      compositor=$!
      trap 'kill $compositor' EXIT
      until [[ -S display ]]; do kill -0 $compositor; sleep 0.1; done
      export DISPLAY= WAYLAND_DISPLAY=display
      wavebrook-viewer in.y4m --screenshot wayland.png
      WAVEBROOK_VIEWER_CONTROLS=$controls wavebrook-viewer in.y4m &
      viewer=$!
      trap 'kill $viewer $compositor' EXIT
      place_of picture
      deadline=$((SECONDS + 20))
      until rests; do ((SECONDS < deadline)) || fail "it is busy while paused"; done)sh",
                    "2880x1800"));
  const Bytes x11 = ffmpeg_decode("x11.png"), wayland = ffmpeg_decode("wayland.png");
  EXPECT_NEAR(wayland.size(), x11.size(), x11.size() / 100.0);
  // Text that has been enlarged has few pixels of its full brightness.
  const auto bright = [](const Bytes& window) {
    return std::ranges::count_if(window, [](uint8_t sample) { return sample >= 0xE0; });
  };
  EXPECT_GT(bright(wayland), 0.8 * bright(x11));
}

TEST_F(Viewer, VerifyingWithoutATemporaryFolderIsAnErrorAndNoCrash) {
  make_clip("in.y4m");
  ASSERT_TRUE(works(R"sh(
      TMPDIR=/missing launch in.y4m; await 'frame 0 - Wavebrook$'
      press Verify; await error
      quit)sh"));
}

TEST_F(Viewer, MonitorsAPipeAndALink) {
  output_of(
      "ffmpeg -v error -f lavfi -i 'color=0x2060C0:s=256x128,noise=alls=20:allf=t' -frames:v 50 "
      "in.y4m");
  ASSERT_TRUE(works(fmt::format(R"sh(
      mkfifo pipe; exec 3<>pipe
      launch pipe; await waiting
      wavebrook encode in.y4m -o - >&3; await 'frame 49 - Wavebrook$'
      quit
      wavebrook-viewer - --at 999 --screenshot ended.png <in.y4m
      (. '{}/tests/app/link-steps'; echo $A $B >ports; relay $A $B --loss 0.5 --between 200 9999; touch ready; wait) &
      until [[ -e ready ]]; do sleep 0.1; done; read -r from to <ports
      launch --listen 127.0.0.1:$to; await waiting
      wavebrook send in.y4m --to 127.0.0.1:$from; await 'frame [0-9]+ - Wavebrook$'; sleep 1.5
      grab marked; xdotool key c sleep 0.5; grab plain
      quit)sh",
                                source_folder().string())));
  EXPECT_GT(difference(read("marked"), read("plain")), 10);
  EXPECT_GT(colour_at(read("plain"), kMiddle)[2], 150);
  EXPECT_GT(colour_at(ffmpeg_decode("ended.png"), kMiddle)[2], 150);
}

TEST_F(Viewer, TheMonitorMetersALinksSound) {
  ASSERT_TRUE(works(fmt::format(R"sh((. '{}/tests/app/link-steps'
      ffmpeg -v quiet -re -f lavfi -i color=gray:s=96x64 -re -f lavfi -i 'aevalsrc=0.9*sin(999*t)|0' -t 60 \
        -c:v rawvideo -c:a pcm_s16le -f nut - | wavebrook send - --to 127.0.0.1:$A & sender=$!
      timeout 60 wavebrook-viewer --listen 127.0.0.1:$A --at 25 --screenshot meters.png; kill $sender; wait))sh",
                                source_folder().string())));
  const Bytes window = ffmpeg_decode("meters.png");
  EXPECT_GT(colour_at(window, {1254, kMiddle.y + 100})[1], 120);
  EXPECT_LT(colour_at(window, {1264, kMiddle.y + 100})[1], 32);
}

TEST_F(Viewer, WithoutADisplayItSaysSoInOneLine) {
  const Outcome outcome =
      run("env -u DISPLAY -u WAYLAND_DISPLAY XDG_RUNTIME_DIR=$PWD wavebrook-viewer");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::MatchesRegex("[^\n]*cannot open a window[^\n]*\n"));
  EXPECT_EQ(run("wavebrook-viewer --view nothing").status, 2);
}

}  // namespace
}  // namespace wavebrook::test
