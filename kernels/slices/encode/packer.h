// Rate control, quantisation and bit packing: from coefficients to the slices of a picture.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>

#include "kernels/quantiser/quantiser.h"
#include "kernels/runtime/dispatch.h"
#include "kernels/wavelet/coefficients.h"

namespace wavebrook {

inline constexpr uint32_t kUncapped = std::numeric_limits<uint32_t>::max();

// The quantiser indices that slices may use, finest first. A position in it is a QP.
struct QpTable {
  static constexpr int kCapacity = kMaxQuantIndex + 1;

  std::array<uint8_t, kCapacity> indices{};
  int count = 0;

  constexpr void add(int index) { indices[count++] = index; }
  // QPs past the top repeat it.
  constexpr int index(int qp) const { return indices[std::min(qp, count - 1)]; }
};

inline constexpr int kQpParts = 16;  // For places between two QPs, or two indices.

class ByteSet {
 public:
  constexpr void add(uint32_t value) { words_[value / 32] |= 1U << value % 32; }
  constexpr bool contains(uint32_t value) const {
    return value < 256 && (words_[value / 32] >> value % 32 & 1) != 0;
  }

 private:
  std::array<uint32_t, 8> words_{};
};

struct SliceRules {
  QuantMatrix matrix{};
  QpTable qps;
  int prefix_bytes = 0;
  // Odd length bytes that must not follow a block. Such a length becomes one greater.
  ByteSet avoided_lengths;
  // For the three blocks of a High Quality slice together, before they are filled. With a cap, the
  // QPs must go on to the coarsest index, at which all values are zero.
  uint32_t max_block_bytes = kUncapped;
};

// log2 of the size scaler.
constexpr int scaler_shift(uint32_t longest_block_bytes) {
  int shift = 0;
  while (longest_block_bytes > 255U << shift) ++shift;
  return shift;
}

// The most block bytes with which no slice is larger than this. Filling adds up to a unit of the
// scaler to each block, and an avoided length another to the last two.
constexpr uint32_t block_bytes_within(uint32_t slice_bytes, int prefix_bytes) {
  constexpr uint32_t kMaxFilling = 2 * kComponents - 1;
  return slice_bytes - (prefix_bytes + 1 + kComponents) -
         (kMaxFilling << scaler_shift(slice_bytes));
}

struct PackedSlices {
  const uint8_t* data;  // In device memory, until the next call.
  uint32_t size;
  uint32_t size_scaler;
  // For High Quality: the index at which all slices fit, and whether their blocks were trimmed.
  int index = 0;
  bool is_trimmed = false;
  bool is_capped = false;  // Whether some slice is coarser than that index, to keep to its cap.
  // For Low Delay: the largest magnitude among the sums that predict DC values.
  uint32_t largest_dc_sum = 0;
};

// Whether High Quality blocks may lose their tails. Low Delay blocks always may.
enum class Trimming { kOff, kOn };

class SlicePacker : Immovable {
 public:
  SlicePacker(const Coefficients& coefficients, const SliceRules& rules)
      : coefficients_(coefficients), rules_(rules) {}
  virtual ~SlicePacker() = default;

  // Packs what the coefficients hold once queued work is done, and waits for the result.
  virtual Result<PackedSlices> pack(uint32_t max_bytes, Trimming trimming) = 0;
  // May queue the first part of the next pack(), which gets the same arguments. Other work can then
  // be queued behind it.
  virtual void start(uint32_t /*max_bytes*/, Trimming /*trimming*/) {}

  // Allocates whatever does not depend on the picture.
  virtual Status prepare() { return {}; }

 protected:
  const Coefficients& coefficients() const { return coefficients_; }
  const SliceRules& rules() const { return rules_; }
  int slice_count() const { return coefficients_.geometry().slice_count(); }
  static Status does_not_fit(uint32_t max_bytes) {
    return failure("the picture's slices do not fit {} bytes at any quantiser", max_bytes);
  }

 private:
  const Coefficients& coefficients_;
  SliceRules rules_;
};

// The result is yet to be prepared().
using MakePacker = std::unique_ptr<SlicePacker>(Stream&, const Coefficients&, const SliceRules&);
// High Quality slices. The result is defined without reference to any search, so that each
// backend may find it in its own way:
//  - With trimming, each block first loses the tail that is not worth its bits (hq/trimming.h).
//    Bits have one price for the picture, which follows from a survey (hq/slice_survey.h). A table
//    of a single QP rules trimming out.
//  - A block ends with its last nonzero value, and is filled with 1 bits to a length of at
//    least 1. The size scaler is the least power of two under which every length fits a byte.
//  - A slice's floor is the first QP at which its blocks have at most max_block_bytes. In place of
//    any finer QP below, it takes its floor.
//  - All slices take the first QP at which the picture fits. (Its size never grows with the
//    QP.) Then, in order and for as long as the picture still fits, slices move one QP
//    finer, if the picture fits under the finer QP's scaler at all.
WB_OPERATION(hq_packer, MakePacker);
// Low Delay slices, which share exactly the bytes that pack() is given. The table of QPs must
// hold every index, and the coefficients must allow for DC prediction; their DC bands are used
// up.
//  - Both blocks are cut after one of their groups (ld/cuts.h), and end with their last nonzero
//    value before that. Each index has a best pair of cuts that fits. 1 bits fill the slice.
//  - A slice's guess is the first index at which it fits uncut. Of the indices around the guess, it
//    takes the first whose best cuts leave the least error. So far, DC values count as predicted
//    from unquantised neighbours.
//  - Then they are predicted from decoded ones, and the cuts are chosen again. All slices that now
//    have none that fit go up by an octave, and this step is repeated.
WB_OPERATION(ld_packer, MakePacker);

}  // namespace wavebrook
