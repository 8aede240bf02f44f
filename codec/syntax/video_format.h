// Describes what a sequence of pictures means, apart from its samples.
#pragma once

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

enum class Scan { kProgressive, kTopFieldFirst, kBottomFieldFirst };

// Primaries and transfers are numbered as in a sequence header.
enum class Primaries : uint32_t { kBt709, kBt601With525Lines, kBt601With625Lines, kXyz, kBt2020 };

enum class Transfer : uint32_t { kTvGamma, kExtendedGamut, kLinear, kDCinema, kPq, kHlg };

struct Colour {
  Primaries primaries = Primaries::kBt709;
  ColourMatrix matrix = ColourMatrix::kBt709;
  Transfer transfer = Transfer::kTvGamma;

  bool is_defined() const {
    return primaries <= Primaries::kBt2020 && matrix <= ColourMatrix::kBt2020 &&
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
  constexpr std::string_view kNames[] = {"bt709", "bt601-525", "bt601-625", "xyz", "bt2020"};
  return kNames[static_cast<int>(primaries)];
}

constexpr std::string_view name_of(ColourMatrix matrix) {
  constexpr std::string_view kNames[] = {"bt709", "bt601", "ycgco", "identity", "bt2020"};
  return kNames[static_cast<int>(matrix)];
}

constexpr std::string_view name_of(Transfer transfer) {
  constexpr std::string_view kNames[] = {"tv", "extended-gamut", "linear", "d-cinema", "pq", "hlg"};
  return kNames[static_cast<int>(transfer)];
}

}  // namespace wavebrook
