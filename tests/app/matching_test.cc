// The subcommands motion and stereo.
#include <gmock/gmock.h>

#include <cstring>
#include <opencv2/calib3d.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;

class Matching : public testing::Test, protected Shell {
 protected:
  // Three frames of noise that moves 5 to the left and 2 up in each.
  Matching() {
    output_of(
        "ffmpeg -v error -f lavfi -i 'color=gray:200x100,format=yuv444p,noise=alls=90,loop=3:1,"
        "crop=100:40:5*n:2*n' -frames:v 3 pan.y4m && ffmpeg -v error -i pan.y4m -frames:v 1 "
        "left.png && "
        "ffmpeg -v error -i left.png -vf crop=93:40:7:0,pad=100:40 right.png");
  }

  cv::Mat image(const std::string& name, Size size, int type) const {
    Bytes samples = ffmpeg_decode(name);
    if (type == CV_16U) {
      for (size_t i = 0; i < samples.size(); i += 2) std::swap(samples[i], samples[i + 1]);
    }
    EXPECT_EQ(samples.size(), size.area() * CV_ELEM_SIZE(type));
    return cv::Mat(size.height, size.width, type, samples.data()).clone();
  }
};

TEST_F(Matching, MotionListsEveryBlockOfEveryFrameButTheFirst) {
  for (const std::string search : {"exhaustive", "hierarchical"}) {
    const std::string table = output_of("wavebrook motion pan.y4m -o - -e -p --search " + search);
    EXPECT_THAT(table,
                testing::StartsWith("frame,x,y,width,height,dx,dy,cost\n1,0,0,16,16,5,2,0\n"));
    EXPECT_THAT(table, HasSubstr("\n2,96,32,4,8,"));
    EXPECT_EQ(std::count(table.begin(), table.end(), '\n'), 1 + 2 * 7 * 3);
  }
  output_of("wavebrook motion pan.y4m -o table.csv --block 4 --range 5");
  EXPECT_EQ(output_of("grep -c ',5,2,0$' table.csv"), fmt::format("{}\n", 2 * 23 * 9));
}

TEST_F(Matching, MotionDrawsArrowsOnlyWhereSomethingMoved) {
  output_of("wavebrook motion pan.y4m -o arrows.y4m");
  const Bytes source = ffmpeg_decode("pan.y4m");
  const Bytes drawn = ffmpeg_decode("arrows.y4m");
  ASSERT_EQ(drawn.size(), source.size());
  const size_t frame = source.size() / 3;
  EXPECT_TRUE(same_bytes({drawn.data(), frame}, {source.data(), frame}));
  EXPECT_GT(drawn[frame + 8 * 100 + 8], 190);
  EXPECT_EQ(drawn[frame], source[frame]);
}

TEST_F(Matching, StereoWritesAMapColoursAndAVolume) {
  output_of(
      "wavebrook stereo left.png right.png -o map.png --min-disparity 2 --disparities 10 --volume "
      "costs.npy -e -p");
  const cv::Mat map = image("map.png", {100, 40}, CV_16U);
  EXPECT_NEAR(map.at<uint16_t>(20, 50), 7 * 256, 32);
  EXPECT_EQ(map.at<uint16_t>(20, 1), 0);

  const Bytes volume = read("costs.npy");
  ASSERT_EQ(volume.size(), 128 + 4 * 100 * 40 * 10);
  EXPECT_THAT(std::string(volume.begin() + 10, volume.begin() + 128),
              HasSubstr("'shape': (40, 100, 10)"));
  uint32_t costs[10];
  std::memcpy(costs, &volume[128 + sizeof costs * (20 * 100 + 50)], sizeof costs);
  EXPECT_EQ(std::find(costs, costs + 10, 0) - costs, 7 - 2);

  output_of(
      "wavebrook stereo left.png right.png -o colour.png --min-disparity 2 --disparities 7 "
      "--colour");
  const cv::Mat colours = image("colour.png", {100, 40}, CV_8UC3);
  EXPECT_GT(colours.at<cv::Vec3b>(20, 50)[0], 4 * colours.at<cv::Vec3b>(20, 50)[2]);
  EXPECT_EQ(colours.at<cv::Vec3b>(20, 1), cv::Vec3b());
}

TEST_F(Matching, StereoBeatsOpenCvOnTheMotorcycle) {
  const std::string stem = source_folder() / "../shared/footage/stereo-motorcycle-";
  if (!std::filesystem::exists(stem + "left.png"))
    GTEST_SKIP() << "the pair is not in the repository";
  output_of(
      fmt::format("cp '{}'*.png . && wavebrook stereo *-left.png *-right.png -o map.png", stem));
  constexpr Size kSize{741, 500};
  const cv::Mat truth = image("stereo-motorcycle-disparity-x256.png", kSize, CV_16U);
  const auto bad_share = [&](const cv::Mat& map) {
    cv::Mat error;
    cv::absdiff(map, truth, error);
    return 1.0 * cv::countNonZero((truth != 0) & ((map == 0) | (error > 2 * 256))) /
           cv::countNonZero(truth);
  };
  cv::Mat left, right, theirs;
  cv::cvtColor(image("stereo-motorcycle-left.png", kSize, CV_8UC3), left, cv::COLOR_RGB2GRAY);
  cv::cvtColor(image("stereo-motorcycle-right.png", kSize, CV_8UC3), right, cv::COLOR_RGB2GRAY);
  // Without padding, it would leave a blank margin as wide as its range.
  for (cv::Mat* picture : {&left, &right})
    cv::copyMakeBorder(*picture, *picture, 4, 4, 68, 4, cv::BORDER_REPLICATE);
  cv::StereoBM::create(64, 9)->compute(left, right, theirs);
  theirs = theirs(cv::Rect(68, 4, kSize.width, kSize.height)).clone();
  theirs.convertTo(theirs, CV_16U, 16);
  const double ours = bad_share(image("map.png", kSize, CV_16U));
  fmt::print("Unmatched or off by more than 2: {:.1f} %, and with StereoBM {:.1f} %\n", 100 * ours,
             100 * bad_share(theirs));
  EXPECT_LT(ours, bad_share(theirs));
  for (const auto& [options, most] : {std::pair("--fill", 0.10), std::pair("--method sgm", 0.13),
                                      std::pair("--method sgm --fill", 0.065)}) {
    output_of(
        fmt::format("rm map.png; wavebrook stereo *-left.png *-right.png {} -o map.png", options));
    const double share = bad_share(image("map.png", kSize, CV_16U));
    fmt::print("With {}: {:.1f} %\n", options, 100 * share);
    EXPECT_LT(share, most) << options;
  }
}

}  // namespace
}  // namespace wavebrook::test
