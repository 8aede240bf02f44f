// A picture's quantised coefficients, to and from their blocks of coded bytes. A band's contexts
// look at the coarser one of the same orientation, so such chains of bands run side by side.
#pragma once

#include "codec/dirac/picture_syntax.h"
#include "kernels/bands/bands.h"

namespace wavebrook::dirac {

// The DC band is a chain of its own.
inline constexpr int kChainsPerPlane = 4;
inline constexpr int kChains = kComponents * kChainsPerPlane;

// For each band of bands_of().
std::vector<CodeblockGrid> codeblock_grids(const ResidualSyntax& syntax);

// `syntax` gives the transform and the codeblocks.
std::vector<std::vector<uint8_t>> write_bands(const PictureFormat& format,
                                              const ResidualSyntax& syntax, Codeblocked levels);

// `levels` starts empty. The DC band of an intra picture comes out as its final values, at index 0.
// Says whether the bytes seemed whole.
bool read_chain(const PictureFormat& format, const PictureHeader& header,
                const ResidualSyntax& syntax, int chain, std::vector<CodedLevel>& levels);

}  // namespace wavebrook::dirac
