// Chooses a Dirac picture's superblock splits, modes and vectors.
//
// A choice is judged by the error that the overlapped prediction of luma would have with it, while
// all blocks around stay as they are, and by the bits that it would take. A wavelet codes a smooth
// error cheaply, so the differences between neighbouring errors count beside the errors themselves.
// Superblocks take turns in four classes whose members do not touch, so the order within a class
// does not matter. superblock.h and unit_search.h have the search itself.
#pragma once

#include "kernels/motion/block_search.h"
#include "kernels/prediction/prediction.h"

namespace wavebrook {

// Blocks are square, with a separation of 8, 12 or this, and a length of up to this more.
inline constexpr int kMaxSearchedSeparation = 16;
inline constexpr int kMaxSearchedOverlap = 12;
static_assert(kSuperblock * 12 + kMaxSearchedOverlap <= HalfSamples::kMaxSpan);

// Errors are compared within square tiles of this side, which divides all lengths and separations.
inline constexpr int kErrorTile = 4;

// Rough vectors come from a search at half the size, with blocks of this side.
inline constexpr int kSeedBlock = 8;

struct DecisionPass {
  enum Kind {
    kFirst,
    kAgain,  // Whole superblocks have been searched before, so they get only a brief search.
    // It keeps the splits. As the field has then settled, a choice also counts the bits that it
    // costs the units whose motion is predicted from it.
    kRefining
  };

  constexpr bool refines() const { return kind == kRefining; }

  Kind kind;
  int max_steps;          // A search takes up to this many of each size.
  int deepest_split = 0;  // It is 0 to 2.
  // A thorough pass tries every split, measures every tile, and also moves two vectors at once.
  bool is_thorough = false;
};

struct DecisionJob {
  BlockGrid grid;
  Chroma chroma;
  int precision;  // Up to 2.
  PlaneView<uint8_t> source[kComponents];
  int reference_count;
  HalfSamples references[2];  // Luma.
  PlaneView<BlockMatch> seeds[2];
  int lambda;  // What a bit is worth, in 32nds of an absolute difference.
  PlaneView<Motion> blocks;
  PlaneView<Motion> flats;  // These say what each block would be as an intra block.
};

// Gives each block its rough vectors, and its entry in `flats`.
WB_OPERATION(seed_motion, void(Stream&, const DecisionJob&));
// Improves the superblocks of one class: bit 0 is their column's parity, and bit 1 their row's.
WB_OPERATION(improve_motion, void(Stream&, const DecisionJob&, DecisionPass, int parities));

// Queues the work.
inline void decide_motion(Stream& stream, const DecisionJob& job,
                          std::span<const DecisionPass> passes) {
  seed_motion(stream, job);
  for (const DecisionPass& pass : passes) {
    for (const int parities : {0, 1, 2, 3}) improve_motion(stream, job, pass, parities);
  }
}

// How many superblocks of a class there are, across and down.
constexpr Size class_size(const BlockGrid& grid, int parities) {
  return {(grid.across.blocks / kSuperblock + 1 - parities % 2) / 2,
          (grid.down.blocks / kSuperblock + 1 - parities / 2) / 2};
}

}  // namespace wavebrook
