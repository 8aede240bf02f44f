// A mosaic holds one plane's wavelet bands side by side, with the coarsest at the top left.
#pragma once

#include "kernels/bands/bands.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

struct BandMosaic {
  struct Tile {
    std::string name;  // In a name such as "HL 2", level 1 is the coarsest.
    Area area;
    double rms = 0;
  };

  // `coefficients` are in host memory, and laid out as bands_of() says. Their padding is left out.
  static Result<BandMosaic> create(const int32_t* coefficients, const PictureFormat& format,
                                   const Transform& transform, int component);

  // Paints 32-bit pixels, in which grey is zero. `gain` amplifies all bands but the coarsest.
  void paint(int gain, const AnyPlane& to) const;

  Plane values;  // The values have 32 bits, and the plane's size.
  std::vector<Tile> tiles;
  Transform transform;
  std::vector<double> scales;  // Each factor brings a tile to the range of 8-bit samples.
};

}  // namespace wavebrook
