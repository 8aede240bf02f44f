// Converts between a source's own layout and planes that hold all of its samples: chroma is
// repeated, bits are added below, and grey gets neutral chroma. kernels/convert does so for common
// layouts, and this file for the rare ones, on the host.
#pragma once

#include "codec/media/pixel_format.h"

namespace wavebrook::media {

bool holds_all_of(const PictureFormat& planes, const SampleTraits& source);
// `image` is where the samples are, if the frame has only labels.
SourceLayout source_layout_of(const AVFrame& frame, const std::optional<Image>& image);

// With `has_fields`, no row of chroma goes to the other field.
void widen(const AVFrame& from, const PictureView& to, bool has_fields);
void narrow(const PictureView& from, AVFrame& to, bool has_fields);

// Says whether the second of FFmpeg's pixel formats holds the very samples of the first, in another
// order or with more bits.
bool can_repack(const std::string& from, const std::string& to);
// Gives a gapless copy in a layout that can_repack() allows, in either direction.
std::shared_ptr<const AVFrame> repack(const AVFrame& from, const SourceLayout& layout);

// Lays a frame of the layout over these bytes, with no gap between its rows.
AvFrame gapless_frame(const SourceLayout& layout, Size size, std::span<uint8_t> bytes,
                      std::shared_ptr<const void> owner);
size_t gapless_bytes(const SourceLayout& layout, Size size);
// Sets or clears the unused bits of packed RGB, in a gapless frame.
void set_unused_bits(AVFrame& frame, bool value);

// Names the first sample at which two frames of one size and depth differ.
std::optional<std::string> first_difference(const AVFrame& actual, const AVFrame& expected);

}  // namespace wavebrook::media
