// Pictures in the layouts that cameras, cards and screens use.
#pragma once

#include "kernels/runtime/plane.h"

namespace wavebrook {

inline constexpr int kAlphaPlane = 3, kMaxPlanes = 4;

// Where the samples of one component lie, in bytes.
struct ComponentPlace {
  int plane = 0;
  int offset = 0;  // Of the first in a row.
  int step = 0;    // From one to the next.

  bool operator==(const ComponentPlace&) const = default;
};

// Any layout whose samples are whole bytes or pairs of bytes, and v210. Bytes of a pixel that
// belong to no component are ignored in reading and written as 255.
struct PixelLayout {
  static constexpr PixelLayout planar(Chroma chroma, int bit_depth, bool is_rgb = false) {
    const int step = bit_depth > 8 ? 2 : 1;
    return {chroma, bit_depth, is_rgb, {{0, 0, step}, {1, 0, step}, {2, 0, step}}};
  }
  // 4:2:2 as Cb Y Cr, Y Cb Y, Cr Y Cb, Y Cr Y: three 10-bit samples in each little-endian word.
  static constexpr PixelLayout v210() {
    return {.chroma = Chroma::k422, .bit_depth = 10, .is_v210 = true};
  }
  // Red, green, blue and an unused byte.
  static constexpr PixelLayout rgbx() {
    return {Chroma::k444, 8, true, {{0, 1, 4}, {0, 2, 4}, {0, 0, 4}}};
  }

  constexpr bool is_planar() const { return *this == planar(chroma, bit_depth, is_rgb); }
  constexpr bool has_alpha() const { return alpha.step != 0; }
  constexpr int sample_bytes() const { return bit_depth > 8 ? 2 : 1; }
  bool operator==(const PixelLayout&) const = default;

  Chroma chroma = Chroma::k420;
  int bit_depth = 8;
  bool is_rgb = false;  // The components then are green, blue and red.
  ComponentPlace places[kComponents] = {};
  int shift = 0;  // Of a sample within its 16 bits.
  bool is_big_endian = false;
  bool is_v210 = false;
  ComponentPlace alpha = {};
  bool is_411 =
      false;  // If so, it stands for 4:2:2, but has only every other column of its chroma.
};

inline constexpr int kV210Pixels = 6;  // In a group of four words.
inline constexpr int kV210GroupBytes = 16;

// Borrowed samples. Rows need no alignment but that of their samples, and strides may be negative.
struct Image {
  // With `is_rgb`, the picture's planes are green, blue and red.
  static Image of(const PictureView& picture, bool is_rgb = false);
  // With one plane after another from `data`, and no gaps but the padding that v210 gives its rows.
  static Image packed_at(uint8_t* data, const PixelLayout& layout, Size size, Memory memory);

  constexpr PictureFormat format() const { return {size, layout.chroma, layout.bit_depth}; }
  // The bytes of a row, and the rows. It is empty for a plane that the layout lacks.
  Size plane_bytes(int plane) const;
  // Of an image from packed_at().
  int64_t bytes() const;
  // Whether it is planes with their rows in order, which as_picture() needs.
  bool is_picture() const {
    return layout.is_planar() && strides[0] > 0 && strides[1] > 0 && strides[2] > 0;
  }
  PictureView as_picture() const;
  // Says whether kernels may read and write its rows as they do those of a Picture.
  bool has_aligned_rows() const;
  // The plane has the image's size and bit depth.
  Image with_alpha(const AnyPlane& alpha) const;
  Image without_alpha() const;

  PixelLayout layout;
  Size size;
  Memory memory = Memory::kHost;
  uint8_t* planes[kMaxPlanes] = {};
  std::ptrdiff_t strides[kMaxPlanes] = {};
};

// Queues a copy between two images of one layout and size, whose strides are positive.
void copy_image(Stream& stream, const Image& from, const Image& to);

// Names the first place at which two host images of one layout and size differ.
std::optional<std::string> first_difference(const Image& actual, const Image& expected);

}  // namespace wavebrook
