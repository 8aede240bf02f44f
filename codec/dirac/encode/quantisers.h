// From one step size for a picture to a quantiser for each band, such that a bit buys the same fall
// in squared error wherever it is spent.
#pragma once

#include "codec/dirac/picture_syntax.h"
#include "kernels/bands/bands.h"

namespace wavebrook::dirac {

// The step, in sample values, that an index on the command line stands for.
double step_at(double index);

struct PictureQuantisers {
  std::vector<BandQuantiser> bands;  // As bands_of() gives them.
  std::vector<int> indices;
};

// A step of 0 is lossless.
PictureQuantisers choose_quantisers(const PictureFormat& format, const ResidualSyntax& syntax,
                                    bool is_intra, double step);

// An intra picture's DC band is coded as differences from what its neighbours decode to, which is
// serial. It is one codeblock. Replaces the coefficients with what they decode to.
void quantise_predicted(const BandQuantiser& how, std::span<int32_t> values, Codeblocked to);

}  // namespace wavebrook::dirac
