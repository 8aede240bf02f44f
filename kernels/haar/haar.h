// VC-2's Haar transform (without a shift) of one plane of 16-bit values.
//
// The bands tile a plane, with the low band at the top left. Arithmetic is modulo 2^16, so the
// inverse is exact for any input. For up to 14 bits, the bands are those that the encoder codes.
#pragma once

#include <vector>

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// One level. The bands are half the size of the whole, or more: its edge then repeats.
struct HaarLevel {
  PlaneView<int16_t> whole;
  PlaneView<int16_t> bands[4];  // Low, high across, high down, and high in both.
};

class HaarTransform {
 public:
  static Result<HaarTransform> create(Stream& stream, Size size, int levels);

  // Of the plane of bands: the size, rounded up to a multiple of 2^levels.
  PlaneFormat band_format() const { return {padded_, 16}; }

  // Both queue the work, and leave their input as it is.
  void forward(const AnyPlane& values, const AnyPlane& bands) const;
  void inverse(const AnyPlane& bands, const AnyPlane& values) const;

 private:
  HaarTransform(Stream& stream, Size padded, int levels)
      : stream_(&stream), padded_(padded), levels_(levels) {}
  // Level 0 is the finest.
  Size band_size(int level) const;
  HaarLevel level(int level, const AnyPlane& values, const AnyPlane& bands) const;

  Stream* stream_;
  Size padded_;
  int levels_;
  std::vector<Plane> low_bands_;  // Of all levels but the coarsest.
};

WB_OPERATION(haar_split, void(Stream&, const HaarLevel&));
WB_OPERATION(haar_join, void(Stream&, const HaarLevel&));

}  // namespace wavebrook
