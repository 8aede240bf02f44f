// The network that gives Compensation its weights: one layer of rectified units, and a linear one.
//
// It was fitted with Adam to the squared error of some two million missing samples, each relative
// to its clip's error, and then rounded. The clips were crops of street, cactus, bikes and cockatoo
// at several scales and speeds, still images that moved in two layers, scrolling text, fades and
// cuts. They were flipped and reversed at random, 30 % were low-pass filtered before interlacing,
// and 12 % got noise. None had a frame on which the docs' 20-frame scores are measured, and none
// came from mobile.
#pragma once

#include <array>

#include "kernels/deinterlace/compensate.h"

namespace wavebrook {

template <int kFrom, int kTo>
struct DenseLayer {
  // No sum on the way to an output is larger than the result, if no input is larger than `input`.
  constexpr int bound(int input) const {
    int most = 0;
    for (int j = 0; j < kTo; ++j) {
      int sum = std::max(biases[j], -biases[j]);
      for (const int factor : factors[j]) sum += std::max(factor, -factor) * input;
      most = std::max(most, sum);
    }
    return most;
  }

  int factors[kTo][kFrom];
  int biases[kTo];
};

// The inputs are the levels of the terms, and then the cosines of the fields before and after.
inline constexpr DenseLayer<Compensation::kInputs, Compensation::kUnits> kCompensationUnits = {
    {{10, -3, -23, 19, -3, -2, 14, 12, -20, -3, -14, 18, 0, -2, -3},
     {-1, -2, -5, -2, -1, 0, -3, 0, -7, 3, 6, 12, 1, 0, -1},
     {-19, 13, -7, -17, 7, 8, 8, -4, 13, -1, 10, -1, 4, 4, -6},
     {-11, 13, 7, -11, -8, 13, 3, -13, 19, 2, 19, -2, 3, 5, 9},
     {-1, 2, 6, 13, -2, 3, 10, 10, 24, 23, -14, -15, 3, -19, -21},
     {9, 4, 3, 12, -3, -5, -12, -11, -4, -2, 7, 0, -9, -13, 6},
     {13, -9, -4, 4, 16, -11, -3, 5, -6, -11, 5, 7, -2, -3, -2},
     {7, -3, -3, 2, 5, -2, -5, 1, -8, -3, 11, -2, 16, 0, -2},
     {-6, 4, 7, 2, -21, 8, -8, -12, 4, 7, 5, -3, 13, -14, -47},
     {3, -5, -3, 4, 1, -6, -3, 0, -3, 0, -3, -2, 16, 1, 2},
     {3, -8, -4, -6, 8, -2, 1, 8, -4, 1, -3, -2, -10, 0, -12},
     {-1, -5, 0, -2, 3, -4, 5, 4, -12, -1, 23, -2, -8, -10, -11},
     {-6, -4, 9, 10, 13, -4, -20, 21, -21, -3, -11, 16, 0, -2, -2},
     {-2, 10, 6, -7, -23, 18, 0, -22, 20, -1, 11, -2, 6, -6, 3},
     {-19, 13, -4, -10, 2, 0, 5, 1, 5, 6, 2, -2, 3, -46, -11},
     {1, 1, 2, 3, 2, -1, 2, 2, -2, -2, -2, -16, 0, -2, -2}},
    {-2090, -332, 434, -2420, -6348, 733, -1456, -1346, -561, 32, 1312, -846, -1450, 641, -696,
     1095}};

inline constexpr DenseLayer<Compensation::kUnits, Compensation::kWeights> kCompensationWeights = {
    {{-18, -11, 4, 2, 1, -4, -11, -4, 3, -14, -11, 6, 21, -5, -1, 2},
     {4, -6, -14, 6, 7, 2, 10, -8, -5, 6, -5, -9, -9, 4, 13, 3},
     {-2, 1, -19, 18, 12, 0, 5, 3, -3, 4, 2, -4, -10, -3, -47, 3},
     {2, 6, 2, -6, -4, 0, -4, 3, 1, -2, 3, 1, 3, 0, 6, -2},
     {18, -11, -7, 3, 1, -7, -11, -1, -1, -14, -6, 7, -9, 3, 1, -1},
     {-11, -6, 6, 2, 10, -14, 15, -11, 9, 1, 7, -5, 6, -6, -7, 4},
     {-7, -2, 6, 20, 8, 9, 12, -5, -45, 5, -6, -6, 3, -22, -2, 5},
     {4, 9, -3, -3, -4, -1, -7, 6, 6, -2, 3, 3, -2, 2, 2, 0},
     {-24, -1, -1, 0, 23, -1, -15, -15, 1, 17, 12, -24, -7, 0, 4, 1},
     {0, 0, 0, 0, -1, 0, 1, -1, 0, 1, 0, 0, 0, 0, 0, 15}},
    {14503, -11839, -6335, 132, 18144, -19367, -13560, 862, 2262, -483}};

// No input reaches 256, as a level spans fewer than 16 octaves.
static_assert(kCompensationWeights.bound(kCompensationUnits.bound(256)) <= 1 << 24,
              "the cpu backend needs sums that a float holds exactly");

}  // namespace wavebrook
