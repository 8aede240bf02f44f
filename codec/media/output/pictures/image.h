// Writes planes from host memory to files.
#pragma once

#include "codec/media/files/raw_output.h"
#include "kernels/runtime/plane.h"

namespace wavebrook::media {

// Takes 16-bit grey, or 32-bit pixels of red, green, blue and an unused byte.
Status write_png(RawOutput& output, const AnyPlane& plane);

// Returns what precedes the values of a NumPy array. Its length does not depend on the shape.
// `type` is in Python, such as '<u4' with its quotes.
std::string npy_header(std::string_view type, std::span<const int64_t> shape);

// Writes a plane's rows without the gaps between them.
Status write_rows(RawOutput& output, const AnyPlane& plane);

}  // namespace wavebrook::media
