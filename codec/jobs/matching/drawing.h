// Results as pictures for people, drawn by OpenCV. Everything is in host memory.
#pragma once

#include "kernels/motion/block_search.h"
#include "kernels/stereo/stereo.h"

namespace wavebrook {

// On an 8-bit picture: an arrow from where each block was to where it is, unless it stood still.
void draw_arrows(const PictureView& picture, PlaneView<BlockMatch> matches, int block);

// To 32-bit pixels: far is blue, near is red, and no match is black.
void colour_disparities(const AnyPlane& disparity, const StereoSettings& settings,
                        const AnyPlane& to);

}  // namespace wavebrook
