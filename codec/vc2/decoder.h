// Decodes VC-2 frames on a stream's device.
#pragma once

#include <memory>

#include "codec/vc2/frame_reader.h"
#include "kernels/slices/finder.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

// A decoded frame is in device memory until the next call.
class Decoder {
 public:
  explicit Decoder(Stream& stream) : stream_(stream), finder_(stream) {}

  // Queues the work; `frame` must outlast it.
  Result<PictureView> decode(const CodedFrame& frame);
  // A packet as an Encoder gives it, read where it lies. Waits, and fails on any damage.
  Result<PictureView> decode(std::span<const uint8_t> packet);

 private:
  Status decode_unit(std::span<const uint8_t> unit, ParseCode code, const Sequence& sequence,
                     int picture);
  Status reconstruct(const PictureCoding& coding, const uint8_t* device_bytes,
                     const SliceSpan* device_slices, const Sequence& sequence, int picture);
  Status prepare(const SliceGeometry& geometry);

  Stream& stream_;
  SliceFinder finder_;
  std::unique_ptr<Coefficients> coefficients_;
  std::unique_ptr<SliceUnpacker> unpacker_;
  std::unique_ptr<WaveletTransform> transform_;
  Buffer bytes_;
  Buffer slices_;
  Picture frame_;
};

}  // namespace wavebrook::vc2
