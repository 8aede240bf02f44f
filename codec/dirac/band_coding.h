// Codes a picture's quantised coefficients as bytes, and reads them back. A band's contexts look
// only at the coarser band of its orientation, so such chains of bands run side by side.
#pragma once

#include "codec/dirac/picture_syntax.h"
#include "kernels/bands/bands.h"

namespace wavebrook::dirac {

// The DC band is a chain of its own.
inline constexpr int kChainsPerPlane = 4;
inline constexpr int kChains = kComponents * kChainsPerPlane;

// Returns a grid for each band of bands_of().
std::vector<CodeblockGrid> codeblock_grids(const ResidualSyntax& syntax);

std::vector<std::vector<uint8_t>> write_bands(const PictureFormat& format,
                                              const ResidualSyntax& syntax, Codeblocked levels);

// Reads a chain into the empty `levels`, and says whether the bytes seemed whole. The DC band of an
// intra picture comes out as its final values, at index 0.
bool read_chain(const PictureFormat& format, const PictureHeader& header,
                const ResidualSyntax& syntax, int chain, std::vector<CodedLevel>& levels);

}  // namespace wavebrook::dirac
