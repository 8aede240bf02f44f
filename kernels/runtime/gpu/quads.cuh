// Four neighbouring samples of up to 16 bits, held as two pairs so that one instruction compares
// two. Edges cost nothing: a thread clamps its address once, and the permutation that unpacks its
// samples also repeats the last one.
#pragma once

#include "kernels/runtime/gpu/patches.cuh"

namespace wavebrook::gpu {

inline constexpr int kQuad = 4;

struct Quad {
  uint32_t even;  // Samples 0 and 2.
  uint32_t odd;   // Samples 1 and 3.
};

__device__ inline uint32_t low_halves(uint32_t a, uint32_t b) {
  return permute_bytes(a, b, 0x5410);
}
__device__ inline uint32_t high_halves(uint32_t a, uint32_t b) {
  return permute_bytes(a, b, 0x7632);
}
// The high half of `a`, then the low half of `b`.
__device__ inline uint32_t inner_halves(uint32_t a, uint32_t b) {
  return permute_bytes(a, b, 0x5432);
}

template <bool kIsMax>
__device__ uint32_t extreme_of_pairs(uint32_t a, uint32_t b) {
  return kIsMax ? max_of_pairs(a, b) : min_of_pairs(a, b);
}

// The four columns from `x`, a multiple of 4 that may lie outside the plane.
template <class Sample>
class QuadColumn {
 public:
  __device__ QuadColumn(int x, int width) : start_(min(max(x, 0), (width - 1) & -kQuad)) {
    const auto selector = [&](int i) {
      const int sample = inside(x + i, width) - start_;
      return sizeof(Sample) == 1 ? 0x40 + sample : 0x10 + 0x22 * sample;
    };
    even_ = selector(0) | selector(2) << 8;
    odd_ = selector(1) | selector(3) << 8;
  }

  __device__ Quad load(const Sample* row) const {
    const auto words = load_pack<sizeof(Sample)>(reinterpret_cast<const uint32_t*>(row + start_));
    const uint32_t second = sizeof(Sample) == 1 ? 0 : words.at[sizeof(Sample) - 1];
    return {permute_bytes(words.at[0], second, even_), permute_bytes(words.at[0], second, odd_)};
  }

 private:
  int start_;
  uint32_t even_, odd_;
};

template <class Sample>
__device__ Pack<uint32_t, sizeof(Sample)> interleave(Quad quad) {
  if constexpr (sizeof(Sample) == 1) {
    return {{permute_bytes(quad.even, quad.odd, 0x6240)}};
  } else {
    return {{low_halves(quad.even, quad.odd), high_halves(quad.even, quad.odd)}};
  }
}

// Stores what lies inside the plane. Needs x and y of at least 0.
template <class Sample>
__device__ void store_quad(PlaneView<Sample> plane, int x, int y, Quad quad) {
  if (y >= plane.size.height) return;
  Sample* to = plane.row(y) + x;
  const int room = plane.size.width - x;
  if (room >= kQuad) return store_pack(reinterpret_cast<uint32_t*>(to), interleave<Sample>(quad));
  if (room > 0) to[0] = static_cast<Sample>(quad.even);
  if (room > 1) to[1] = static_cast<Sample>(quad.odd);
  if (room > 2) to[2] = static_cast<Sample>(quad.even >> 16);
}

// A quad's columns with three more to either side.
template <class Sample>
class QuadSurroundings {
 public:
  struct Row {
    // The samples that lie `dx` from those of the quad's even pair; dx is -3 to 4.
    __device__ uint32_t pair(int dx) const { return pairs[dx + 3]; }

    uint32_t pairs[8];
  };

  __device__ QuadSurroundings(PlaneView<Sample> plane, int x)
      : plane_(plane),
        left_(x - kQuad, plane.size.width),
        own_(x, plane.size.width),
        right_(x + kQuad, plane.size.width) {}

  __device__ Row row(int y) const {
    const Sample* samples = clamped_row(plane_, y);
    const Quad left = left_.load(samples);
    const Quad own = own_.load(samples);
    const Quad right = right_.load(samples);
    return {{left.odd, inner_halves(left.even, own.even), inner_halves(left.odd, own.odd), own.even,
             own.odd, inner_halves(own.even, right.even), inner_halves(own.odd, right.odd),
             right.even}};
  }

 private:
  PlaneView<Sample> plane_;
  QuadColumn<Sample> left_, own_, right_;
};

}  // namespace wavebrook::gpu
