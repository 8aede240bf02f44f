// One plane's wavelet bands side by side, with the coarsest at the top left.
#pragma once

#include "kernels/bands/bands.h"
#include "kernels/runtime/plane.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook {

struct BandMosaic {
  struct Tile {
    std::string name;  // Such as "HL 2", where level 1 is the coarsest.
    Area area;
    double rms;
  };

  // `coefficients` are in host memory, and laid out as bands_of() says. Their padding is left out.
  static Result<BandMosaic> create(const int32_t* coefficients, const PictureFormat& format,
                                   const Transform& transform, int component);

  // To 32-bit pixels, in which grey is zero. `gain` amplifies all bands but the coarsest.
  void paint(int gain, const AnyPlane& to) const;

  Plane values;  // Of 32 bits, and of the plane's size.
  std::vector<Tile> tiles;
  Transform transform;
  int bit_depth;
};

}  // namespace wavebrook
