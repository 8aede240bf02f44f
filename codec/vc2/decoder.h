// Decodes VC-2 frames on a stream's device.
#pragma once

#include <memory>

#include "codec/vc2/frame_reader.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

class Decoder {
 public:
  explicit Decoder(Stream& stream) : stream_(stream) {}

  // Queues the work; `frame` must outlast it. The result is in device memory until the next call.
  Result<PictureView> decode(const CodedFrame& frame);

  // One picture, whose bytes and slices are on the host, into `target` on the device.
  Status decode(const PictureCoding& coding, std::span<const uint8_t> bytes,
                std::span<const SliceSpan> slices, const CodedDepths& depths,
                const PictureView& target);

 private:
  Status prepare(const SliceGeometry& geometry);
  template <class T>
  Result<const T*> place_on_device(std::span<const T> values, Buffer& buffer);

  Stream& stream_;
  std::unique_ptr<Coefficients> coefficients_;
  std::unique_ptr<SliceUnpacker> unpacker_;
  std::unique_ptr<WaveletTransform> transform_;
  Buffer bytes_;
  Buffer slices_;
  Picture frame_;
};

// Decodes a packet from an Encoder, as Decoder::decode does, and waits for the result.
Result<PictureView> decode_packet(Stream& stream, Decoder& decoder,
                                  std::span<const uint8_t> packet);

}  // namespace wavebrook::vc2
