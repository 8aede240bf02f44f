// Pictures and results as pixels for people. All but the first work in host memory.
#pragma once

#include "kernels/convert/convert.h"
#include "kernels/motion/block_search.h"
#include "kernels/stereo/stereo.h"

namespace wavebrook {

// Queues the work, to 32-bit pixels in device memory. Chroma is repeated and not filtered, so that
// each sample can be seen.
Status paint_picture(Converter& converter, const PictureView& picture, Encoding encoding,
                     const AnyPlane& to);
// The same on the CPU.
Status paint_on_host(const PictureView& picture, Encoding encoding, const AnyPlane& to);

// To 32-bit pixels of grey.
void paint_plane(const AnyPlane& samples, const AnyPlane& to);

// On an 8-bit picture: an arrow from where each block was to where it is, unless it stood still.
void draw_arrows(const PictureView& picture, PlaneView<BlockMatch> matches, int block);

// To 32-bit pixels: far is blue, near is red, and no match is black.
void colour_disparities(const AnyPlane& disparity, const StereoSettings& settings,
                        const AnyPlane& to);

}  // namespace wavebrook
