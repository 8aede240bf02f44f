// Decodes VC-2 frames on a stream's device.
#pragma once

#include <memory>

#include "codec/vc2/framer.h"
#include "kernels/slices/decode/finder.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

// `to` is in device memory, and has the sequence's format.
class FrameDecoder {
 public:
  explicit FrameDecoder(Stream& stream) : stream_(stream), finder_(stream) {}

  // Queues the work; `frame` must outlast it.
  Status decode(const CodedFrame& frame, const PictureView& to);
  // Decodes a picture's unit, whose slices the device finds. It waits, and fails on any damage.
  Status decode_in_place(std::span<const uint8_t> unit, const Sequence& sequence,
                         const PictureView& to);

 private:
  Status reconstruct(const PictureCoding& coding, const uint8_t* device_bytes,
                     const SliceSpan* device_slices, const Sequence& sequence,
                     const PictureView& to);
  Status prepare(const SliceGeometry& geometry);

  Stream& stream_;
  SliceFinder finder_;
  std::unique_ptr<Coefficients> coefficients_;
  std::unique_ptr<SliceUnpacker> unpacker_;
  std::unique_ptr<WaveletTransform> transform_;
  Buffer bytes_;
  Buffer slices_;
};

}  // namespace wavebrook::vc2
