// Codes frames as VC-2. A frame's bytes depend on its samples and its number alone, so any
// number of these can share a sequence.
#pragma once

#include "codec/vc2/encode/plan.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

// Pictures are in device memory. It allocates only if a plan needs other buffers than the last.
class FrameEncoder {
 public:
  explicit FrameEncoder(Stream& stream) : stream_(stream) {}

  // Gives the plan's preamble and the frame's pictures, in `packet`, which is host memory and grows
  // as needed. ParseOffsets joins such packets into a sequence.
  Result<std::span<uint8_t>> encode(const Plan& plan, const PictureView& frame,
                                    int64_t frame_number, Buffer& packet);
  // The device's part of that, for one picture.
  Result<PackedSlices> pack(const Plan& plan, const PictureView& picture);

 private:
  Status prepare(const Plan& plan);

  Stream& stream_;
  std::optional<Plan> prepared_;
  std::unique_ptr<Coefficients> coefficients_;
  std::unique_ptr<WaveletTransform> transform_;
  std::unique_ptr<SlicePacker> packer_;
};

}  // namespace wavebrook::vc2
