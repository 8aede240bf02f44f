#include "tests/support/filter_cycles.h"

#include <cmath>

#include "codec/filters/chain.h"

namespace wavebrook::test {

std::vector<Plane> cycle_of(Stream& stream, const std::string& name, std::span<const Picture> clip,
                            int first, Scan scan, Siting siting) {
  const FilterPointer filter = must(Filters::parse(name)).list[0];
  VideoFormat video{.picture = clip[0].view().format, .scan = scan};
  std::deque<GuardedPicture> inputs, outputs;
  for (const Picture& picture : clip)
    copy_picture(stream, picture.view(), inputs.emplace_back(stream, video.picture).view());
  std::vector<PictureView> window;
  for (int i = first - filter->reach(); i < first + filter->cycle().batch + filter->reach(); ++i)
    window.push_back(inputs[std::clamp<size_t>(std::max(i, 0), 0, clip.size() - 1)].view());
  const FilterWork work = must(filter->start({stream, video, siting, ignore_notice}));
  filter->change_format(video, ignore_notice);
  must(work({window, filter->reach(), scan}, [&] {
    return Result<PictureView>(outputs.emplace_back(stream, video.picture).view());
  }));
  std::vector<Plane> planes;
  for (const GuardedPicture& output : outputs) output.read_into(planes);
  return planes;
}

testing::AssertionResult same_cycles(std::span<const Plane> actual,
                                     std::span<const Plane> expected) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << "the number of frames differs";
  for (size_t i = 0; i < actual.size(); ++i) {
    if (auto same = same_planes(actual[i].view(), expected[i].view()); !same)
      return same << " in plane " << i;
  }
  return testing::AssertionSuccess();
}

// Twelve even throws are nearly normal.
void add_noise(std::span<const Picture> clip, int sigma, Random& random) {
  const int scale = sigma << (clip[0].view().format.bit_depth - 8);
  change_samples(clip, [&](int sample, int /*x*/, int /*y*/) {
    int sum = 0;
    for (int i = 0; i < 12; ++i) sum += random.between(-500, 500);
    return sample + static_cast<int>(std::lround(sum * scale / 1000.0));
  });
}

PictureFormat any_format(Size size, Random& random) {
  return {size, random.pick({Chroma::k420, Chroma::k420, Chroma::k422, Chroma::k444}),
          random.pick({8, 8, 10, 16})};
}

Scan any_scan(Random& random) { return static_cast<Scan>(random.between(0, 2)); }

Plane waves(Size size, Shift by) {
  return plane_with({size}, [&](int x, int y) {
    const double u = x - by.dx / 8.0, v = y - by.dy / 8.0;
    return std::lround(128 + 50 * std::sin(u / 19) * std::cos(v / 14) +
                       15 * std::sin(u / 3.1 + v / 17) + 15 * std::sin(v / 2.7 - u / 23) +
                       30 * std::sin(u * v / 700));
  });
}

}  // namespace wavebrook::test
