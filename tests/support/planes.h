// Seeded planes, and device planes with guard bytes all round.
#pragma once

#include "kernels/runtime/plane.h"
#include "tests/support/pictures.h"

namespace wavebrook::test {

Plane host_plane(const PlaneFormat& format);
// The luma of patchwork(). With 32 bits, it is all three planes as a pixel.
Plane patchwork_plane(const PlaneFormat& format, Random& random);

template <class ValueAt>
Plane plane_with(const PlaneFormat& format, ValueAt value_at) {
  Plane plane = host_plane(format);
  for_each_position(format.size,
                    [&](int x, int y) { plane.view().set_sample(x, y, value_at(x, y)); });
  return plane;
}

testing::AssertionResult same_planes(const AnyPlane& actual, const AnyPlane& expected);

// The guards start at each row's last sample. Any kernel that reads them gives a wrong result.
class GuardedPlane {
 public:
  GuardedPlane(Stream& stream, const PlaneFormat& format);
  GuardedPlane(Stream& stream, const AnyPlane& contents);

  operator const AnyPlane&() const { return view_; }
  // Waits for the stream. A guard byte that has changed fails the test.
  Plane read() const;

 private:
  Stream& stream_;
  Buffer storage_;
  AnyPlane view_;
};

// Every width up to a little over a vector, with small heights; sizes that have tripped other
// programs; and some beyond a thread block's tile.
std::vector<Size> awkward_sizes();

// run(stream) makes a plane on one backend, from inputs that it places there itself.
template <class Run>
testing::AssertionResult matches_reference(Stream& stream, Run run) {
  return same_planes(run(stream).view(), run(reference_stream()).view());
}

}  // namespace wavebrook::test
