// What a kernel gave: as a picture to look at, or as its exact values.
#pragma once

#include "codec/jobs/study/kernels.h"
#include "codec/media/files/raw_output.h"

namespace wavebrook {

// The planes are in host memory.
struct KernelResult {
  // Pixels of red, green, blue and an unused byte.
  Result<Plane> picture() const;
  Status write_npy(media::RawOutput& file) const;

  const bench::Kernel& kernel;
  const bench::KernelSettings& settings;
  std::span<const AnyPlane> inputs, outputs;
  Encoding encoding;  // Of the frames that the inputs came from.
};

}  // namespace wavebrook
