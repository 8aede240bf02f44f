// What sample values stand for: the matrix, range, primaries and transfer of ITU-T H.273.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/runtime/picture.h"

namespace wavebrook {

// These three are numbered as in a sequence header, which lacks kFcc, kSmpte240 and kP3.
enum class ColourMatrix : uint32_t { kBt709, kBt601, kYCgCo, kIdentity, kBt2020, kFcc, kSmpte240 };
enum class Primaries : uint32_t {
  kBt709,
  kBt601With525Lines,
  kBt601With625Lines,
  kXyz,
  kBt2020,
  kP3
};
enum class Transfer : uint32_t { kTvGamma, kExtendedGamut, kLinear, kDCinema, kPq, kHlg };

// An encoding says how samples give R'G'B'. RGB itself has the identity matrix.
struct Encoding {
  ColourMatrix matrix = ColourMatrix::kBt709;
  bool is_full_range = false;

  bool operator==(const Encoding&) const = default;
};
inline constexpr Encoding kRgb = {ColourMatrix::kIdentity, true};

// A light says what R'G'B' looks like.
struct Light {
  Primaries primaries = Primaries::kBt709;
  Transfer transfer = Transfer::kTvGamma;
  int peak_nits = 0;  // A peak of 0 is not known.

  bool is_hdr() const { return transfer == Transfer::kPq || transfer == Transfer::kHlg; }
  bool exceeds_bt709() const {
    return is_hdr() || primaries == Primaries::kBt2020 || primaries == Primaries::kP3;
  }
  bool operator==(const Light&) const = default;
};

using Matrix = std::array<std::array<double, kComponents>, kComponents>;

// Luma and RGB run from 0 to 1, and chroma lies around 0. RGB is in the order green, blue, red.
struct MatrixPair {
  Matrix from_rgb, to_rgb;
};
MatrixPair matrices_of(ColourMatrix matrix);

// A sample is zero + span * its value.
struct Levels {
  Levels(Encoding encoding, int bit_depth, int component);

  int zero, span;
};

}  // namespace wavebrook
