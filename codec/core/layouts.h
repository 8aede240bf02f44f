// Names the layouts of kernels/convert as FFmpeg does, for code that does not link FFmpeg.
#pragma once

#include <span>
#include <string>

#include "codec/syntax/video_format.h"

namespace wavebrook {

struct NamedLayout {
  std::string name;
  PixelLayout layout;
};

std::span<const NamedLayout> named_layouts();
// Gives the position among named_layouts(). "le" at the end may be left out.
Result<int> find_layout(std::string_view name);

}  // namespace wavebrook
