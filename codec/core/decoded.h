// A decoder gives each frame with its sequence, and with how it was coded.
#pragma once

#include "codec/core/frame.h"
#include "codec/dirac/decode/picture_decoder.h"
#include "codec/vc2/framer.h"

namespace wavebrook {

struct Decoded {
  Frame frame;  // The frame is in device memory. The caller gives it its number and time.
  Sequence sequence;
  // The PTS is that of the piece in which the frame began, unless another frame took that.
  std::optional<int64_t> pts;
  // VC-2 has slices and Dirac has motion, where the decoder knows them.
  std::shared_ptr<const CodedFrame> slices;
  std::shared_ptr<const dirac::Coding> motion;
};

}  // namespace wavebrook
