#include "kernels/convert/convert.h"
#include "kernels/runtime/plane.h"

extern "C" {
#include <libavutil/pixfmt.h>
}

#include "codec/media/pixel_format.h"
#include "tests/support/shell.h"

namespace wavebrook::test {
namespace {

constexpr std::array kLayoutNames = {
    "yuv420p",     "yuv422p",   "yuv444p", "yuv420p10", "yuv422p10", "yuv444p12", "yuv422p16",
    "yuv422p10be", "nv12",      "nv21",    "nv16",      "nv24",      "p010",      "p016",
    "p210",        "p410",      "uyvy422", "yuyv422",   "yvyu422",   "y210",      "v210",
    "ayuv64le",    "rgb24",     "bgr24",   "bgra",      "argb",      "rgb0",      "rgb48le",
    "rgb48be",     "rgba64be",  "gbrp",    "gbrp10",    "gbrp12",    "gbrp16",    "yuva420p",
    "yuva422p10",  "gbrap16be", "yuv411p"};

PixelLayout layout_named(const std::string& name) {
  if (name == "yuv411p") return media::layout_of(AV_PIX_FMT_YUV411P).value();
  return must(media::PixelFormat::parse(name)).layout;
}

struct Samples {
  Samples(const std::string& name, Size pixels) : layout(layout_named(name)), size(pixels) {
    bytes.resize(image().bytes());
  }
  Image image() { return Image::packed_at(bytes.data(), layout, size, Memory::kHost); }

  PixelLayout layout;
  Size size;
  Bytes bytes;
};

Samples converted(Stream& stream, const Image& from, const std::string& name,
                  const Conversion& how) {
  Samples to(name, from.size);
  Converter converter(stream);
  must(converter.convert(from, to.image(), how));
  must(stream.wait());
  return to;
}

Samples patchwork_as(const std::string& name, Size size, Random& random) {
  const PixelLayout layout = layout_named(name);
  const Picture picture = patchwork({size, layout.chroma, layout.bit_depth}, random);
  return converted(reference_stream(), Image::of(picture.view()), name, {});
}

Image upside_down(Image image) {
  for (int plane = 0; plane < kMaxPlanes; ++plane) {
    image.planes[plane] += image.strides[plane] * std::max(image.plane_bytes(plane).height - 1, 0);
    image.strides[plane] = -image.strides[plane];
  }
  return image;
}

using FastConvert = OnTarget;

TEST_P(FastConvert, MatchesTheReferenceBetweenAnyTwoLayouts) {
  for (int seed = 0; seed < rounds(400); ++seed) {
    Random random(seed);
    const char* from_name = kLayoutNames.at(seed % kLayoutNames.size());
    const char* to_name = kLayoutNames.at(random.between(0, kLayoutNames.size() - 1));
    const Size size{random.between(1, seed % 7 == 0 ? 400 : 70),
                    random.between(1, seed % 5 == 0 ? 80 : 12)};
    Samples from = patchwork_as(from_name, size, random);
    if (random.one_in(from.layout.has_alpha() ? 2 : 4))
      from.bytes = random.bytes(from.bytes.size());
    const auto encoding = [&](const char* name) {
      return layout_named(name).is_rgb
                 ? kRgb
                 : Encoding{static_cast<ColourMatrix>(random.between(0, 6)), random.one_in(2)};
    };
    Conversion how{encoding(from_name),
                   encoding(to_name),
                   {random.between(0, 1), random.between(0, 2)},
                   random.one_in(2),
                   random.one_in(4) ? Resampling::kRepeat : Resampling::kSmooth};
    if (random.one_in(3)) how.to = how.from;
    how.is_from_premultiplied = random.one_in(3);
    how.is_to_premultiplied = random.one_in(3);
    if (random.one_in(3))
      how.light = {random.pick({Primaries::kBt709, Primaries::kBt2020, Primaries::kP3}),
                   random.pick({Transfer::kPq, Transfer::kHlg, Transfer::kTvGamma}),
                   random.pick({0, 100, 4000})};
    const Image image = random.one_in(5) ? upside_down(from.image()) : from.image();
    ASSERT_TRUE(same_bytes(converted(stream(), image, to_name, how).bytes,
                           converted(reference_stream(), image, to_name, how).bytes))
        << "seed " << seed << ": " << from_name << " to " << to_name;
  }
}

WB_TEST_ON(FastConvert, fast_targets());

class ConvertBesideFfmpeg : public testing::Test, protected Shell {
 protected:
  static constexpr Size kSize = {96, 40};

  Bytes through_ffmpeg(const Samples& samples, const std::string& name,
                       const std::string& options) const {
    write("in.raw", samples.bytes);
    output_of(fmt::format(
        "ffmpeg -v error -f rawvideo -s {}x{} -pix_fmt {} -i in.raw {} -f rawvideo -y out.raw",
        kSize.width, kSize.height, name, options));
    return read("out.raw");
  }

  // zimg's bicubic with these two parameters is Catmull-Rom.
  int furthest_from_zimg(const std::string& from_name, const std::string& to_name,
                         const Conversion& how, const std::string& zscale) {
    Samples from = patchwork_as(from_name, kSize, random_);
    Samples ours = converted(reference_stream(), from.image(), to_name, how);
    Samples theirs = ours;
    const std::string scale =
        fmt::format("zscale=f=bicubic:param_a=0:param_b=0.5:d=none:{},format={}", zscale, to_name);
    theirs.bytes = through_ffmpeg(from, from_name, "-vf " + scale);
    EXPECT_EQ(theirs.bytes.size(), ours.bytes.size());
    theirs.bytes.resize(ours.bytes.size());
    const PictureView a = ours.image().as_picture();
    const PictureView b = theirs.image().as_picture();
    int furthest = 0;
    for (int c = 0; c < kComponents; ++c) {
      for_each_position(a.format.plane_size(c), [&](int x, int y) {
        furthest = std::max(furthest, std::abs(a.sample(c, x, y) - b.sample(c, x, y)));
      });
    }
    return furthest;
  }

  Random random_{1};
};

TEST_F(ConvertBesideFfmpeg, LayoutsAreFfmpegsExactly) {
  const std::pair<std::string, std::string> pairs[] = {{"yuv420p", "nv12"},
                                                       {"yuv420p", "nv21"},
                                                       {"yuv420p10", "p010"},
                                                       {"yuv422p10", "p210"},
                                                       {"yuv422p", "uyvy422"},
                                                       {"yuv422p", "yuyv422"},
                                                       {"yuv422p10", "yuv422p10be"},
                                                       {"gbrp", "rgb24"},
                                                       {"gbrp", "bgra"},
                                                       {"gbrp", "argb"},
                                                       {"gbrp16", "rgb48be"}};
  for (const auto& [planar, packed] : pairs) {
    Samples planes = patchwork_as(planar, kSize, random_);
    Samples ours = converted(reference_stream(), planes.image(), packed, {});
    EXPECT_TRUE(same_bytes(ours.bytes, through_ffmpeg(planes, planar, "-pix_fmt " + packed)))
        << packed;
    EXPECT_TRUE(
        same_bytes(converted(reference_stream(), ours.image(), planar, {}).bytes, planes.bytes))
        << packed;
  }
}

TEST_F(ConvertBesideFfmpeg, FourOneOneWidensAsZimgDoes) {
  Samples from = patchwork_as("yuv411p", kSize, random_);
  const Bytes ours = converted(reference_stream(), from.image(), "yuv422p", {}).bytes;
  const Bytes theirs = through_ffmpeg(
      from, "yuv411p",
      "-vf zscale=f=bicubic:param_a=0:param_b=0.5:d=none:cin=left:c=left,format=yuv422p");
  EXPECT_TRUE(std::ranges::equal(ours, theirs, [](int a, int b) { return std::abs(a - b) <= 1; }));
}

TEST_F(ConvertBesideFfmpeg, FfmpegReadsOurV210AtAnyEvenWidth) {
  for (const int width : {2, 46, 48, 50, 100}) {
    Samples planes = patchwork_as("yuv422p10", {width, 6}, random_);
    Samples packed = converted(reference_stream(), planes.image(), "v210", {});
    write("in.v210", packed.bytes);
    output_of(
        fmt::format("ffmpeg -v error -f v210 -s {}x6 -i in.v210 -f rawvideo -y out.raw", width));
    EXPECT_TRUE(same_bytes(read("out.raw"), planes.bytes)) << width;
    EXPECT_TRUE(same_bytes(converted(reference_stream(), packed.image(), "yuv422p10", {}).bytes,
                           planes.bytes))
        << width;
  }
}

TEST_F(ConvertBesideFfmpeg, MatricesRangesAndDepthsAreWithinOneOfZimg) {
  const std::pair<ColourMatrix, std::string> matrices[] = {{ColourMatrix::kBt709, "709"},
                                                           {ColourMatrix::kBt601, "470bg"},
                                                           {ColourMatrix::kBt2020, "2020_ncl"},
                                                           {ColourMatrix::kYCgCo, "ycgco"}};
  for (const auto& [matrix, name] : matrices) {
    for (const bool is_full : {false, true}) {
      SCOPED_TRACE(name + (is_full ? " full" : " limited"));
      const Encoding video{matrix, is_full};
      const std::string range = is_full ? "full" : "limited";
      const std::string to_rgb = fmt::format("min={}:rin={}:m=gbr:r=full:cin=left", name, range);
      const std::string from_rgb = fmt::format("min=gbr:rin=full:m={}:r={}:c=left", name, range);
      EXPECT_LE(furthest_from_zimg("yuv420p", "gbrp", {video, kRgb}, to_rgb), 1);
      EXPECT_LE(furthest_from_zimg("yuv422p10", "gbrp16", {video, kRgb}, to_rgb), 1);
      EXPECT_LE(furthest_from_zimg("gbrp", "yuv444p10", {kRgb, video}, from_rgb), 1);
      EXPECT_LE(furthest_from_zimg("gbrp16", "yuv420p12", {kRgb, video}, from_rgb), 1);
    }
  }
  EXPECT_EQ(furthest_from_zimg("yuv422p", "yuv422p10", {}, "rin=limited:r=limited"), 0);
  EXPECT_LE(furthest_from_zimg("yuv444p16", "yuv444p", {}, "rin=limited:r=limited"), 1);
  EXPECT_LE(furthest_from_zimg("yuv420p", "yuv420p10", {.from = {.is_full_range = true}},
                               "rin=full:r=limited"),
            1);
}

TEST_F(ConvertBesideFfmpeg, ChromaIsSitedWithinOneOfZimg) {
  const std::pair<Siting, std::string> sitings[] = {
      {{0, 1}, "left"}, {{1, 1}, "center"}, {{0, 0}, "topleft"}, {{1, 2}, "bottom"}};
  for (const auto& [siting, name] : sitings) {
    const std::string to_rgb = "min=709:rin=limited:m=gbr:r=full:cin=" + name;
    const std::string from_rgb = "min=gbr:rin=full:m=709:r=limited:c=" + name;
    EXPECT_LE(furthest_from_zimg("yuv420p10", "gbrp10", {{}, kRgb, siting}, to_rgb), 1) << name;
    EXPECT_LE(furthest_from_zimg("gbrp10", "yuv420p10", {kRgb, {}, siting}, from_rgb), 1) << name;
  }
}

// Each field of chroma is a ramp of its own over the frame's rows, which any right filter follows.
TEST(Convert, FieldsKeepTheirOwnChromaAtItsOwnHeight) {
  Samples from("yuv420p10", {2, 32});
  const auto ramp = [](int field, double row) {
    return static_cast<int>(100 + 500 * field + 8 * row);
  };
  for (int y = 0; y < 16; ++y)
    from.image().as_picture().set_sample(1, 0, y, ramp(y % 2, 2 * y + 0.5));
  Samples to = converted(reference_stream(), from.image(), "yuv422p10", {.has_fields = true});
  for (int y = 8; y < 24; ++y)
    EXPECT_EQ(to.image().as_picture().sample(1, 0, y), ramp(y % 2, y)) << y;
}

}  // namespace
}  // namespace wavebrook::test
