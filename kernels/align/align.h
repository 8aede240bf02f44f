// Moves a picture's neighbours in time onto it, by overlapped block motion.
//
// Motion is searched on 8-bit luma: coarsely at half the size, and then over a window of twice a
// block's side, which noise does not easily mislead. Each sample of the result blends what the
// vectors of the four nearest blocks give. align_reference.cc has the definitions.
#pragma once

#include "kernels/motion/block_search.h"

namespace wavebrook {

inline constexpr int kMaxAligned = 7;  // The picture and its neighbours.
inline constexpr int kAlignedBits = 14;
inline constexpr int kAlignBlock = 16;
inline constexpr int kAlignWindow = 2 * kAlignBlock;
inline constexpr int kCoarseRange = 48;
inline constexpr int kSearchMargin = 128;  // Beyond any window at any vector.
inline constexpr int kShiftBits = 3;

// In eighths of a sample, from the picture to its neighbour.
struct alignas(4) Shift {
  int16_t dx, dy;

  constexpr bool operator==(const Shift& other) const { return dx == other.dx && dy == other.dy; }
};

// The same plane of a picture, and then of its neighbours.
struct PlaneSet {
  AnyPlane at[kMaxAligned];
  int count = 0;
};

// Takes any number of pictures.
template <class Pictures>
PlaneSet planes_of(const Pictures& pictures, int component) {
  PlaneSet planes;
  for (const PictureView& picture : pictures)
    planes.at[planes.count++] = plane_of(picture, component);
  return planes;
}

// Layer 0 of each is the picture's own, and is not searched.
struct FineSearch {
  static constexpr int kStarts = 6;
  // A block counts as unlike its match if it is more like itself, moved by this much each way.
  static constexpr int kSelfShift = 4;

  // In whole samples: no motion, and the coarse vectors of the block and the four beside it.
  constexpr Shift start(int layer, int column, int row, int i) const {
    if (i == 0) return {0, 0};
    const int x = held_within(column + (i == 2) - (i == 3), 0, coarse.size().width - 1);
    const int y = held_within(row + (i == 4) - (i == 5), 0, coarse.size().height - 1);
    const BlockMatch match = coarse[layer].row(y)[x];
    return {static_cast<int16_t>(2 * match.dx), static_cast<int16_t>(2 * match.dy)};
  }
  // The least key wins. No motion gets a little help against noise.
  static constexpr int start_key(int cost, int i) {
    return 8 * (i == 0 ? cost - cost / 32 : cost) + i;
  }
  // For the nine vectors around the best start, by rows. The middle wins a tie.
  static constexpr int step_key(int cost, int i) { return 32 * cost + (i == 4 ? 0 : 16) + i; }
  // Returns the vector, given the nine costs around its whole samples. Their squares lie near a
  // paraboloid. It is fitted in both directions at once, since along a slanted edge two separate
  // fits would each make the whole correction.
  static constexpr Shift refined(int dx, int dy, const int (&costs)[9]) {
    int highest = 0;
    for (const int cost : costs) highest = std::max(highest, cost);
    const int excess = std::max(ceil_log2(highest) - 13, 0);
    const auto at = [&](int i) { return (costs[i] >> excess) * (costs[i] >> excess); };
    const int bend_x = 4 * std::max(at(3) + at(5) - 2 * at(4), 0);
    const int bend_y = 4 * std::max(at(1) + at(7) - 2 * at(4), 0);
    // Some stiffness keeps noise from sliding the vector along an edge.
    const int stiffness = (bend_x + bend_y) / 64;
    const int64_t xx = bend_x + stiffness, yy = bend_y + stiffness;
    const int64_t xy = at(0) + at(8) - at(2) - at(6);
    const int fall_x = 2 * (at(3) - at(5)), fall_y = 2 * (at(1) - at(7));
    const int64_t determinant = xx * yy - xy * xy;
    const auto in_eighths = [&](int whole, int64_t lean) {
      if (costs[4] == 0 || determinant <= 0) return static_cast<int16_t>(8 * whole);
      // A GPU divides 32 bits much faster than 64.
      const int shift = std::max(ceil_log2(determinant) - 24, 0);
      const int one = static_cast<int>(determinant >> shift);
      const int part = static_cast<int>(std::clamp<int64_t>(lean >> shift, -one, one));
      const int eighths = (16 * part + 17 * one) / (2 * one) - 8;
      return static_cast<int16_t>(8 * whole + held_within(eighths, -6, 6));
    };
    return {in_eighths(dx, yy * fall_x - xy * fall_y), in_eighths(dy, xx * fall_y - xy * fall_x)};
  }
  // Flat blocks, whose costs are both those of the noise, abstain.
  static constexpr int vote(int cost, int self_cost) {
    return (16 * cost > 17 * self_cost ? 1 : 0) - (16 * cost < 13 * self_cost ? 1 : 0);
  }

  Layers<uint8_t> luma;
  Layers<BlockMatch> coarse;
  Layers<Shift> motion;
  int32_t* votes;  // Their sum for each layer. Above zero, a cut lies between.
};

// A cell is the area between the centres of four blocks, so the cells reach beyond the plane.
struct Warp {
  static constexpr int kTaps = 4;

  // Of Keys' cubic with a = -3/4, in 32768ths, for the sample `i` - 1 from the vector's whole part.
  static constexpr int tap(int i, int eighths) {
    const int k = i < 2 ? 8 - eighths : eighths;
    return i % 3 == 0 ? -48 * k * k * (8 - k) : std::min(16 * k * (192 + k * (48 - 5 * k)), 32767);
  }
  // How much the later of two blocks counts at a position in a cell, in 32768ths.
  static constexpr int overlap(int position, int side) { return (2 * position + 1) * 16384 / side; }

  constexpr Size cells() const { return {motion.size().width + 1, motion.size().height + 1}; }
  // Of a corner of a cell, in eighths of this plane's samples.
  constexpr Shift shift(int layer, int column, int row, int corner) const {
    const Size blocks = motion.size();
    const int x = held_within(column - 1 + corner % 2, 0, blocks.width - 1);
    const Shift luma =
        motion[layer].row(held_within(row - 1 + corner / 2, 0, blocks.height - 1))[x];
    return {static_cast<int16_t>(cell.width == kAlignBlock ? luma.dx : luma.dx / 2),
            static_cast<int16_t>(cell.height == kAlignBlock ? luma.dy : luma.dy / 2)};
  }

  PlaneSet from;
  Layers<Shift> motion;
  Size cell;  // Each side is 16, or 8 for subsampled chroma.
  Layers<int16_t> to;
};

// It allocates only for a new size.
class Aligner {
 public:
  // For up to `most` planes in a set.
  Aligner(Stream& stream, int most)
      : stream_(stream), max_(most), search_(stream, {kAlignBlock / 2, kCoarseRange, true}) {}

  // Both queue the work.
  Status find_motion(const PlaneSet& luma);
  // The result has kAlignedBits, may overshoot, and lasts until the next call. That for luma
  // outlasts calls for chroma. It can be read four samples beyond the plane's size, once that is
  // rounded up to eight.
  Result<Layers<int16_t>> align(const PlaneSet& planes, int component, Chroma chroma);

  // Both are in device memory.
  const Layers<Shift>& motion() const { return motion_; }
  const int32_t* votes() const { return votes_.data<int32_t>(); }

 private:
  Stream& stream_;
  int max_;
  BlockSearch search_;
  Plane padded_, halves_, coarse_, shifts_, aligned_[2];
  Buffer votes_;
  Layers<Shift> motion_;
};

// Takes the highest 8 bits, and repeats the edge for kSearchMargin. With a `blur` of 1 rather than
// 0, each result is the mean of 2x2 samples, from its own to the right and down.
WB_OPERATION(blur_and_pad_luma,
             void(Stream&, const PlaneSet& from, const Layers<uint8_t>& to, int blur));
inline void pad_luma(Stream& stream, const PlaneSet& from, const Layers<uint8_t>& to) {
  blur_and_pad_luma(stream, from, to, 0);
}
WB_OPERATION(match_finely, void(Stream&, const FineSearch&));
WB_OPERATION(warp_planes, void(Stream&, const Warp&));

}  // namespace wavebrook
