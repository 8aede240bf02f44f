// Turns one step size for a picture into a quantiser for each band, which rounds by rate and
// distortion (RDO), such that a bit buys the same fall in squared error wherever it is spent.
#pragma once

#include "codec/dirac/picture_syntax.h"
#include "kernels/bands/bands.h"

namespace wavebrook::dirac {

// Returns the step, in sample values, that an index on the command line stands for.
double step_at(double index);

struct PictureQuantisers {
  std::vector<BandQuantiser> bands;  // The bands are in the order of bands_of().
  std::vector<int> indices;
};

// A step of 0 is lossless.
PictureQuantisers choose_quantisers(const PictureFormat& format, const ResidualSyntax& syntax,
                                    bool is_intra, double step);

// Leaves out a band whose few levels do not pay for its header and flags, and says so.
bool drop_if_worthless(const BandQuantiser& how, Codeblocked from);

// Quantises an intra picture's DC band, as one codeblock, and replaces `values` with what they
// decode to. Each is coded as a difference from what its neighbours decode to, which is serial.
void quantise_predicted(const BandQuantiser& how, std::span<int32_t> values, Codeblocked to);

}  // namespace wavebrook::dirac
