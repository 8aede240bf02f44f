// Turns what a kernel gave into a picture to look at, or a file of its exact values.
#pragma once

#include "codec/media/files/raw_output.h"
#include "codec/operations/kernel_table.h"

namespace wavebrook {

// The planes are in host memory.
struct KernelResult {
  // Paints pixels of red, green, blue and an unused byte.
  Result<Plane> picture() const;
  Status write_png(media::RawOutput& file) const;
  Status write_npy(media::RawOutput& file) const;

  const Kernel& kernel;
  const KernelSettings& settings;
  PlaneSpan inputs, outputs;
  Encoding encoding;  // The inputs came from frames with this encoding.
};

}  // namespace wavebrook
