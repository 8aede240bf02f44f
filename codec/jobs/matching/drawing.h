// Paints pictures and results for people. All but paint_picture() work in host memory.
#pragma once

#include "kernels/convert/convert.h"
#include "kernels/motion/block_search.h"
#include "kernels/stereo/stereo.h"

namespace wavebrook {

// Queues the painting of 32-bit pixels in device memory. Chroma is repeated and not filtered, so
// that each sample can be seen.
Status paint_picture(Converter& converter, const PictureView& picture, Encoding encoding,
                     const AnyPlane& to, const std::optional<Light>& light = std::nullopt);
// Does the work of paint_picture() on the CPU.
Status paint_on_host(const PictureView& picture, Encoding encoding, const AnyPlane& to);
// Gives pixels of red, green, blue and zero, as the stereo kernels take them.
Result<Plane> stereo_pixels(const PictureView& picture, Encoding encoding);

// Paints 32-bit pixels of grey.
void paint_plane(const AnyPlane& samples, const AnyPlane& to);

// Draws an arrow on an 8-bit picture for each block that moved, from where it was to where it is.
void draw_arrows(const PictureView& picture, PlaneView<BlockMatch> matches, int block);

// Paints 32-bit pixels in which far is blue, near is red, and no match is black.
void colour_disparities(const AnyPlane& disparity, const StereoSettings& settings,
                        const AnyPlane& to);

}  // namespace wavebrook
