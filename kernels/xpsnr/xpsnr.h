// XPSNR (Helmrich and others, 2020): PSNR in which a block's error counts for less the busier the
// source is there, in space and in time. It is defined as FFmpeg's filter defines it.
#pragma once

#include <array>
#include <vector>

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook {

// How a picture is divided. Activity is measured on cells: samples, or above HD squares of four.
struct XpsnrGrid {
  explicit XpsnrGrid(const PictureFormat& picture_format);

  constexpr Area area(int component, int block) const {
    const Size plane = format.plane_size(component);
    const Size step = PictureFormat{{side, side}, format.chroma}.plane_size(component);
    const int left = block % blocks.width * step.width, top = block / blocks.width * step.height;
    return {left, top, std::min(left + step.width, plane.width),
            std::min(top + step.height, plane.height)};
  }
  // Where the high-pass filter stays inside the picture.
  constexpr Area interior(int block) const {
    const Area whole = area(0, block);
    return {std::max(whole.left, cell), std::max(whole.top, cell),
            whole.right - (whole.right == format.size.width ? cell : 0),
            whole.bottom - (whole.bottom == format.size.height ? cell : 0)};
  }

  PictureFormat format;
  int cell;
  bool is_weighted;  // A tiny picture is one block, and gets its plain PSNR.
  int side;
  Size blocks;
};

// The filter's tap at (x, y) from a cell's first sample. It reaches a cell to either side.
constexpr int high_pass_tap(int cell, int x, int y) {
  // By the distances from the cell.
  constexpr int kTaps[2][3][3] = {{{12, -2}, {-2, -1}}, {{12, -3, -1}, {-3, -2, -1}, {-1, -1, 0}}};
  const auto distance = [=](int i) { return i < 0 ? -i : std::max(i - cell + 1, 0); };
  return kTaps[cell - 1][distance(y)][distance(x)];
}

// Samples outside the picture repeat its edge.
struct XpsnrSums {
  uint64_t squared_errors[kComponents];
  uint64_t spatial;   // Of the high-pass filter's magnitudes, over the cells of the interior.
  uint64_t temporal;  // Of the magnitudes of the difference in time of each cell's sum.

  bool operator==(const XpsnrSums&) const = default;
};

struct XpsnrJob {
  XpsnrGrid grid;
  AnyPlane source[kComponents], decoded[kComponents];
  AnyPlane earlier[2];  // The source's luma, one and two frames before.
  int earlier_taps[2];  // Of the difference in time, whose first tap is 1.
  XpsnrSums* sums;      // For each block, in device memory.
};

// Queues the work.
WB_OPERATION(sum_xpsnr_blocks, void(Stream&, const XpsnrJob&));

// Of one frame, or of all that have been added up.
class Xpsnr {
 public:
  Xpsnr() = default;
  Xpsnr(const XpsnrGrid& grid, std::span<const XpsnrSums> blocks);
  Xpsnr& operator+=(const Xpsnr& other);

  // In dB, and infinite where exact.
  double of(int component) const;

 private:
  std::array<double, kComponents>
      roots_{};  // Of each frame's mean weighted error, in units of the peak.
  int64_t frames_ = 0;
};

// Takes the frames of one video in order. Those before the first count as zeros.
class XpsnrMeter {
 public:
  XpsnrMeter(Stream& stream, double frame_rate) : stream_(stream), frame_rate_(frame_rate) {}

  // Takes two pictures of one format on the stream's device, and waits for the result.
  Result<std::span<const XpsnrSums>> sum(const PictureView& source, const PictureView& decoded);
  Result<Xpsnr> measure(const PictureView& source, const PictureView& decoded) {
    return Xpsnr(XpsnrGrid(source.format), WB_TRY(sum(source, decoded)));
  }

 private:
  Stream& stream_;
  double frame_rate_;
  Plane earlier_[2];
  Buffer on_device_, on_host_;
};

}  // namespace wavebrook
