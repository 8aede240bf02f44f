// How sparse a picture is under a long wavelet and under Haar: histograms of the coefficients of a
// few tiles.
#pragma once

#include <bit>

#include "kernels/quantiser/quantiser.h"
#include "kernels/runtime/dispatch.h"

namespace wavebrook::sparsity {

inline constexpr Wavelet kCompared[] = {Wavelet::kDeslauriersDubuc137, Wavelet::kHaar};
inline constexpr int kCount = 2;
// Each tile is transformed as a picture of its own.
inline constexpr int kTileSide = 32;
inline constexpr int kDepth = 3;
inline constexpr int kBins = 128;

// The nonzero coefficients outside the DC band, by about the last slice index at which they stay
// so.
struct Histograms {
  uint32_t counts[kCount][kBins];
};

// Four to an octave: a float's exponent and its first two digits. That of zero is negative.
constexpr int bin_of(int32_t value, int matrix_entry) {
  const auto bits = std::bit_cast<uint32_t>(static_cast<float>(value));
  return static_cast<int>(bits << 1 >> 22) - 4 * 127 + matrix_entry;
}

struct Tile {
  int component, left, top;
};

// Tiles lie on the grid of the picture's own transform. Those of a small plane repeat its edges.
class Sampling {
 public:
  constexpr explicit Sampling(const PictureFormat& format)
      : luma_(grid_of(format, 0)), chroma_(grid_of(format, 1)) {}

  constexpr int count() const { return luma_.samples + 2 * chroma_.samples; }
  constexpr Tile operator[](int number) const {
    const int past_luma = number - luma_.samples;
    const Grid grid = past_luma < 0 ? luma_ : chroma_;
    const int place =
        scattered_sample(past_luma < 0 ? number : past_luma / 2, grid.samples, grid.tiles);
    return {past_luma < 0 ? 0 : 1 + past_luma % 2, place % grid.across * kTileSide,
            place / grid.across * kTileSide};
  }

 private:
  struct Grid {
    int across, tiles, samples;
  };

  static constexpr Grid grid_of(const PictureFormat& format, int component) {
    constexpr int64_t kMaxLumaSamples = 64;
    const auto across = [](int side) { return std::max(side / kTileSide, 1); };
    const auto tiles = [&](Size size) { return across(size.width) * across(size.height); };
    const Size plane = format.plane_size(component);
    const int64_t share = divide_up(kMaxLumaSamples * tiles(plane), tiles(format.size));
    return {across(plane.width), tiles(plane),
            static_cast<int>(std::min<int64_t>(share, tiles(plane)))};
  }

  Grid luma_, chroma_;
};

// In device memory. It starts as zeros, and is left so.
struct Scratch {
  Histograms sums;
  uint32_t finished_blocks;
};

struct Job {
  PictureView picture;
  QuantMatrix matrices[kCount];
  Scratch* scratch;
  Histograms* result;  // In host memory.
};

}  // namespace wavebrook::sparsity

namespace wavebrook {

// Queues the work. A GPU may do it beside the kernel before, which must not write the picture.
WB_OPERATION(count_coefficients, void(Stream&, const sparsity::Job&));

}  // namespace wavebrook
