// Motion-compensated deinterlacing: improves the missing rows of a deinterlaced picture.
//
// The fields just before and after have those rows. Their own deinterlaced pictures are aligned
// with this one, and give it their finest vertical detail, as far as they match it on the rows that
// it really has. compensate_reference.cc has the formula.
#pragma once

#include "kernels/align/align.h"

namespace wavebrook {

// The weights were chosen for PSNR over nine clips, on which they matter little.
struct Compensation {
  // In 16ths: the high-pass filter down the column that takes the detail.
  static constexpr int kOwnRow = 16, kOneRowOff = -5, kTwoRowsOff = -3;
  static constexpr int kShareBits = 6;
  // Misses and activity are sums of a few differences, in steps of an 8-bit sample.
  static constexpr int kMaxMiss = 490;
  static constexpr int kMinMiss = 16;
  // The aligned rows count for half where the miss equals this much plus the activity times that.
  static constexpr int kTolerance = 16;
  static constexpr int kTolerancePerActivity = 4;
  // A change is at most this many times the difference from the neighbours where they lie, so a
  // still area stays exact whatever moves near it.
  static constexpr int kReachPerDifference = 4;

  Layers<int16_t> aligned;  // Of these three.
  AnyPlane picture, before, after;
  int kept_parity;
};

// Changes `picture` in place.
WB_OPERATION(compensate_missing_rows, void(Stream&, const Compensation&));

}  // namespace wavebrook
