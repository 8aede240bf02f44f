// Motion-compensated deinterlacing: improves the missing rows of a deinterlaced picture.
//
// The fields just before and after have those rows, so their own deinterlaced pictures are aligned
// with this one. A missing sample then changes by a weighted sum of terms, which are small filters
// over the three. The right weights depend on how well the neighbours match, and on whether their
// real rows land on the missing ones, so a small network chooses them for each pair of samples.
// compensate_reference.cc has the formula, and compensate_network.h the network.
#pragma once

#include "kernels/align/align.h"

namespace wavebrook {

struct Compensation {
  // Terms come from samples of so few bits that they fit in 16.
  static constexpr int kTermBits = 12;
  // Each neighbour gives four terms, of which the last two are slopes. The size of every term
  // informs the network, but only the first kWeights go into the sum.
  static constexpr int kTermsPerSide = 4, kFirstSlope = 2, kTerms = 13, kWeights = 10;
  static constexpr int kInputs = kTerms + 2, kUnits = 16;
  // A level is a logarithm, in 16ths of an octave above one step of an 8-bit sample.
  static constexpr int kLevelBits = 4, kFloorBits = kTermBits - 8;
  // These count the bits after the point.
  static constexpr int kPhaseBits = 6, kOutputBits = 17, kWeightBits = 10;
  static constexpr int kMaxWeight = 1 << kWeightBits;
  // A neighbour's first term holds any difference in brightness, so across a cut even a small
  // weight would leave a comb. With a floor of zero the network can turn the term off exactly.
  static constexpr int min_weight(int term) {
    return term == 0 || term == kTermsPerSide ? 0 : -kMaxWeight;
  }
  // A change is at most this many times the difference from the neighbours where they lie, so a
  // still area stays exact whatever moves near it.
  static constexpr int kReachPerDifference = 4;

  // Phases are triangle waves over the vertical motion, and are blended between blocks as the
  // samples are. The cosine is greatest where a neighbour's real rows land on the missing ones.
  // The sine says to which side they miss.
  enum Wave { kCosine, kSine };
  static constexpr int kWaveBits = kShiftBits - 1, kAcrossBits = 4, kDownBits = 5;
  static constexpr int kBlendShift = kWaveBits + kAcrossBits + kDownBits - kPhaseBits;
  static constexpr int wave_of(Shift shift, int wave) {
    constexpr int kRow = 1 << kShiftBits;
    const int from_odd = ((shift.dy - wave * kRow / 2) & (2 * kRow - 1)) - kRow;
    return std::max(from_odd, -from_odd) - kRow / 2;
  }

  Warp warp;  // It has aligned the picture, the one before and the one after.
  int kept_parity;
};

// Changes the first plane of the warp in place.
WB_OPERATION(compensate_missing_rows, void(Stream&, const Compensation&));

}  // namespace wavebrook
