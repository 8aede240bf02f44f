// Decodes an encoder's packets again, and measures each frame against its source.
#pragma once

#include "codec/core/decoder.h"
#include "codec/core/encoder.h"
#include "kernels/quality/quality.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook {

class ReadBack {
 public:
  struct Measured {
    const Packet* packet;
    Decoded decoded;
    Quality quality;
    double decoding_ms = 0, measuring_ms = 0;
  };

  // With `keeps_slices`, each VC-2 frame says how it was coded, which takes longer.
  explicit ReadBack(Stream& stream, bool keeps_slices = false)
      : stream_(stream), keeps_slices_(keeps_slices), decoder_(stream), meter_(stream) {}

  // The packets must have their sources. The result is in display order.
  Result<std::vector<Measured>> measure(const Gop& gop);

 private:
  Status measure_next(Measured& frame);

  Stream& stream_;
  bool keeps_slices_;
  Decoder decoder_;
  QualityMeter meter_;
};

}  // namespace wavebrook
