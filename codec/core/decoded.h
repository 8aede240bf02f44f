// What a decoder gives: frames, and word of damage.
#pragma once

#include "codec/core/frame.h"
#include "codec/dirac/decode/picture_decoder.h"
#include "codec/vc2/framer.h"

namespace wavebrook {

struct Decoded {
  Frame frame;  // In device memory. Its number and time are left to the caller.
  Sequence sequence;
  std::optional<int64_t> pts;  // Of the piece in which it began, unless another frame took that.
  // How it was coded, where the decoder knows.
  std::shared_ptr<const CodedFrame> slices;
  std::shared_ptr<const dirac::Coding> motion;
};

}  // namespace wavebrook
