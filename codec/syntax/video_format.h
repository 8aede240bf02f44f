// Describes what a sequence of pictures means, apart from its samples.
#pragma once

#include <numeric>

#include <cstdint>
#include <string_view>

#include "kernels/convert/convert.h"

namespace wavebrook {

struct Rational {
  uint32_t numerator = 1;
  uint32_t denominator = 1;

  bool is_positive() const { return numerator > 0 && denominator > 0; }
  double value() const { return static_cast<double>(numerator) / denominator; }
  Rational inverse() const { return {denominator, numerator}; }
  // Divides the denominator instead where that is exact, or the numerator would overflow.
  Rational times(uint32_t factor) const {
    if (denominator % factor != 0 && numerator <= UINT32_MAX / factor)
      return {factor * numerator, denominator};
    return {numerator, std::max(denominator / factor, 1U)};
  }
  bool operator==(const Rational&) const = default;
};

// Reduces a ratio to terms of at most `limit`, which by default fit every header.
inline Rational reduced_ratio(uint64_t numerator, uint64_t denominator, int limit = INT32_MAX) {
  const uint64_t common = std::gcd(numerator, denominator);
  const uint64_t divisor = common * divide_up(std::max(numerator, denominator) / common, limit);
  return {static_cast<uint32_t>(std::max<uint64_t>(numerator / divisor, 1)),
          static_cast<uint32_t>(std::max<uint64_t>(denominator / divisor, 1))};
}

enum class Scan { kProgressive, kTopFieldFirst, kBottomFieldFirst };

struct Colour {
  Primaries primaries = Primaries::kBt709;
  ColourMatrix matrix = ColourMatrix::kBt709;
  Transfer transfer = Transfer::kTvGamma;

  bool is_defined() const {
    return primaries <= Primaries::kP3 && matrix <= ColourMatrix::kSmpte240 &&
           transfer <= Transfer::kHlg;
  }
  bool operator==(const Colour&) const = default;
};

struct VideoFormat {
  PictureFormat picture;  // The picture is a whole frame, even where fields are coded.
  Rational frame_rate = {25, 1};
  Rational pixel_aspect;
  Scan scan = Scan::kProgressive;
  bool is_full_range = false;
  Colour colour;
  int peak_nits = 0;  // An HDR source may state its peak, which no stream of ours holds.

  Light light() const { return {colour.primaries, colour.transfer, peak_nits}; }
  bool is_rgb() const { return colour.matrix == kRgb.matrix; }
  Encoding encoding() const { return {colour.matrix, is_full_range}; }
  void set_encoding(Encoding encoding) {
    colour.matrix = encoding.matrix;
    is_full_range = encoding.is_full_range;
  }
  bool operator==(const VideoFormat&) const = default;
};

// Describes how the samples of a lossless stream lay in its source.
struct SourceLayout {
  std::string pixel_format;       // The name is FFmpeg's.
  bool sets_unused_bits = false;  // The fourth byte of bgr0 is such bits.

  bool operator==(const SourceLayout&) const = default;
};

constexpr std::string_view name_of(Scan scan) {
  constexpr std::string_view kNames[] = {"progressive", "top-field-first", "bottom-field-first"};
  return kNames[static_cast<int>(scan)];
}

constexpr std::string_view name_of(Primaries primaries) {
  constexpr std::string_view kNames[] = {"bt709", "bt601-525", "bt601-625", "xyz", "bt2020", "p3"};
  return kNames[static_cast<int>(primaries)];
}

constexpr std::string_view name_of(ColourMatrix matrix) {
  constexpr std::string_view kNames[] = {"bt709",  "bt601", "ycgco",    "identity",
                                         "bt2020", "fcc",   "smpte240m"};
  return kNames[static_cast<int>(matrix)];
}

constexpr std::string_view name_of(Transfer transfer) {
  constexpr std::string_view kNames[] = {"tv", "extended-gamut", "linear", "d-cinema", "pq", "hlg"};
  return kNames[static_cast<int>(transfer)];
}

}  // namespace wavebrook
