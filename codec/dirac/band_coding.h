// A picture's quantised coefficients, to and from their blocks of coded bytes. A band's contexts
// look at the coarser one of the same orientation, so such chains of bands run side by side.
#pragma once

#include "codec/dirac/picture_syntax.h"
#include "kernels/bands/bands.h"

namespace wavebrook::dirac {

// `syntax` gives the transform and the codeblocks, and `levels` lie as bands_of() says.
std::vector<std::vector<uint8_t>> write_bands(const PictureFormat& format,
                                              const ResidualSyntax& syntax, const int16_t* levels);

// The DC band of an intra picture comes out as its final values, at index 0. Says whether the bytes
// seemed whole.
bool read_bands(const PictureFormat& format, const PictureHeader& header,
                const ResidualSyntax& syntax, std::vector<CodedLevel>& levels);

}  // namespace wavebrook::dirac
