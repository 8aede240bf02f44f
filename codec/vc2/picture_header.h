// Reads, writes and interprets the headers of VC-2 pictures and fragments.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "codec/syntax/parse_unit.h"
#include "codec/syntax/sequence_header.h"
#include "kernels/slices/decode/unpacker.h"

namespace wavebrook::vc2 {

struct TransformParameters {
  uint32_t wavelet = 0;
  uint32_t depth = 0;
  std::optional<uint32_t> horizontal_wavelet;  // Only major version 3 has horizontal_*.
  std::optional<uint32_t> horizontal_only_depth;
  uint32_t slices_across = 0;
  uint32_t slices_down = 0;
  Rational slice_bytes;       // Only Low Delay has slice_bytes.
  uint32_t prefix_bytes = 0;  // Only High Quality has the prefix and the scaler.
  uint32_t size_scaler = 1;
  std::optional<std::array<uint32_t, kMaxBands>> custom_matrix;
};

// Says which slices a fragment holds. A fragment that holds none opens its picture.
struct FragmentPlace {
  uint32_t data_length = 0;
  uint32_t slice_count = 0;
  uint32_t x = 0;
  uint32_t y = 0;
};

struct PictureHeader {
  uint32_t number = 0;
  std::optional<FragmentPlace> fragment;
  std::optional<TransformParameters> parameters;  // A fragment that holds slices has none.
};

std::vector<uint8_t> write_picture_header(ParseCode code, uint32_t major_version,
                                          PictureHeader header);
Result<Parsed<PictureHeader>> read_picture_header(ParseCode code, uint32_t major_version,
                                                  std::span<const uint8_t> bytes);

// Holds all that a decoder must know to read a picture's slices.
struct PictureCoding {
  SliceGeometry geometry;
  SliceSyntax syntax;
};

// Fails if the picture cannot be decoded, or is beyond our limits.
Result<PictureCoding> interpret(const TransformParameters& parameters, bool is_low_delay,
                                const Sequence& sequence);

}  // namespace wavebrook::vc2
