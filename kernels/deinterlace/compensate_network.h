// The network that gives Compensation its weights: one layer of rectified units, and a linear one.
//
// It was fitted with Adam to the squared error of two million missing samples, each relative to its
// clip's error, and then rounded. The clips were crops of street, cactus, bikes and cockatoo at
// several scales and speeds, and seven still images that moved in two layers. They were flipped and
// reversed at random, 30 % were low-pass filtered before interlacing, and 12 % got noise. None had
// a frame on which the docs' 20-frame scores are measured, and mobile was held out altogether.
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
    {{-9, 12, 7, -1, -12, 10, 8, -6, 4, 5, -1, -3, -16, -2, 4},
     {-5, 4, 10, -3, -14, 4, 2, -5, 17, 5, 4, -7, -1, 3, 6},
     {17, -11, -4, 13, 9, -9, -3, 7, -10, -15, 8, 13, -2, -2, -1},
     {-9, -1, 11, -2, -27, 12, -3, -17, -2, 7, 17, -4, 18, -22, -56},
     {0, 5, 0, 1, -17, 11, 11, -4, -2, 5, -5, -2, -1, -2, 1},
     {-5, 3, -3, -3, 2, 6, 4, 3, -6, 3, 15, -8, 10, 1, -7},
     {-3, 6, -1, -6, -19, 11, 7, -8, 11, 2, 1, -1, -2, 1, -9},
     {-20, 12, 23, 3, 4, 3, -16, 10, -8, -11, -14, 28, -1, -4, -4},
     {-20, 15, -7, -12, -5, 3, 11, -5, 0, 6, 8, -3, 9, -53, -12},
     {1, -2, 2, 4, 1, 0, 3, 2, -6, 5, -2, -16, -2, -1, 0},
     {-11, 12, 3, -3, -22, 13, 5, -1, 2, 8, -4, -4, 10, 9, 8},
     {1, 6, 14, 0, -17, 6, -12, -16, 14, 5, 11, -8, 7, -9, 5},
     {-5, 14, 1, -1, -14, 12, 3, 1, -3, 0, -8, 4, 0, 8, 11},
     {-20, 11, 9, -5, -3, 7, 10, -2, 8, 7, -2, -7, -7, 4, -1},
     {-1, 2, -3, -2, 3, -3, -2, 5, -11, -5, 24, 2, -2, -12, -7},
     {-1, 7, 6, 4, -1, 10, -4, 5, 3, 12, -16, -9, -2, -8, -27}},
    {536, -217, -2232, -1488, 745, -1389, 990, -1940, -856, 837, 77, 659, -92, 813, -1266, -1590}};

inline constexpr DenseLayer<Compensation::kUnits, Compensation::kWeights> kCompensationWeights = {
    {{-13, 2, 0, 0, 0, -1, -2, 16, 1, 0, -5, 0, 5, 14, 0, 1},
     {-3, 1, 15, -7, 8, -15, -16, -1, 15, 12, -1, 10, 3, 4, -10, 8},
     {13, 16, 9, 0, 5, 6, -15, -7, -48, 8, 5, -2, 2, -20, -22, 3},
     {2, -4, -5, 3, -2, -3, 1, 4, 7, -3, 6, 0, -8, -1, 12, -3},
     {-10, 14, 0, 2, 16, 0, -4, -1, 0, 0, -14, -1, 11, 1, 0, 0},
     {-6, 16, 2, 7, -4, 5, 12, -10, -5, 9, 2, -17, -1, -2, -11, 19},
     {17, 9, 3, -49, -14, 11, -19, 8, 1, 6, 22, -12, -14, -3, -11, -13},
     {-3, -9, -2, 12, -1, -7, 0, 5, -1, -1, 4, 5, -4, 2, 8, 0},
     {-1, -1, -12, -1, 1, -9, 0, -29, 7, 8, 2, -2, -1, 2, -23, 27},
     {2, -1, 0, 0, -3, -1, 1, 1, 0, 16, 1, 0, 0, -1, 1, 0}},
    {33, -35464, -11331, 6817, -210, -14932, -4390, 2499, 1482, 51}};

// The size of four terms has at most 17 bits.
static_assert(kCompensationWeights.bound(kCompensationUnits.bound((17 - Compensation::kFloorBits)
                                                                  << Compensation::kLevelBits)) <=
                  1 << 24,
              "the cpu backend needs sums that a float holds exactly");

}  // namespace wavebrook
