// Narrows planes to the layout that they were widened from. `decode --pix-fmt source` and the proof
// of `--lossless` share it, so what is proved is what comes back.
#pragma once

#include "codec/core/frame.h"
#include "codec/media/reversible.h"

namespace wavebrook {

// The conversion serves both directions. Between like encodings, a change of depth is a plain
// shift.
constexpr Conversion reversible_conversion(bool has_fields) {
  return {.has_fields = has_fields, .resampling = Resampling::kRepeat};
}

class Restorer {
 public:
  explicit Restorer(Stream& stream) : stream_(stream), converter_(stream) {}

  // Waits for the result, which is in host memory without gaps.
  Result<std::shared_ptr<const AVFrame>> restore(const Frame& frame, const SourceLayout& layout,
                                                 bool has_fields);

 private:
  Stream& stream_;
  Converter converter_;
  Pool<Buffer> pool_;
  Picture on_host_;
};

}  // namespace wavebrook
