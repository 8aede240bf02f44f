// Runs one cycle of a filter in guarded memory, and makes clips for it.
#pragma once

#include "codec/filters/filter.h"
#include "kernels/align/align.h"
#include "tests/support/moving_scene.h"
#include "tests/support/planes.h"

namespace wavebrook::test {

class GuardedPicture {
 public:
  GuardedPicture(Stream& stream, const PictureFormat& format) : view_{format, Memory::kDevice} {
    for (int c = 0; c < kComponents; ++c) {
      const AnyPlane& plane =
          planes_.emplace_back(stream, PlaneFormat{format.plane_size(c), format.bit_depth});
      view_.planes[c] = plane.data;
      view_.strides[c] = plane.stride;
    }
  }

  const PictureView& view() const { return view_; }
  void read_into(std::vector<Plane>& planes) const {
    for (const GuardedPlane& plane : planes_) planes.push_back(plane.read());
  }

 private:
  std::deque<GuardedPlane> planes_;
  PictureView view_;
};

// The planes that a filter makes of the cycle that starts at one frame of a clip.
std::vector<Plane> cycle_of(Stream& stream, const std::string& name, std::span<const Picture> clip,
                            int first, Scan scan = Scan::kProgressive, Siting siting = {});
testing::AssertionResult same_cycles(std::span<const Plane> actual,
                                     std::span<const Plane> expected);

template <class Change>
void change_samples(std::span<const Picture> clip, Change change) {
  for (const Picture& picture : clip) {
    for (int c = 0; c < kComponents; ++c) {
      const AnyPlane plane = plane_of(picture.view(), c);
      for_each_position(plane.size, [&](int x, int y) {
        plane.set_sample(
            x, y, std::clamp(change(plane.clamped(x, y), x, y), 0, (1 << plane.bit_depth) - 1));
      });
    }
  }
}

void add_noise(std::span<const Picture> clip, int sigma, Random& random);

PictureFormat any_format(Size size, Random& random);
Scan any_scan(Random& random);

// A smooth pattern that has moved by these many eighths of a sample.
Plane waves(Size size, Shift by);

}  // namespace wavebrook::test
