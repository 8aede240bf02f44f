// Codes frames as VC-2. A frame's bytes depend on its samples and its number alone, so any
// number of encoders can share a sequence.
#pragma once

#include <memory>
#include <span>

#include "codec/vc2/plan.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

class Encoder {
 public:
  static Result<std::unique_ptr<Encoder>> create(Stream& stream, const Plan& plan);
  Encoder(Stream& stream, Plan plan) : stream_(stream), plan_(std::move(plan)) {}

  // Takes a frame in host or device memory. Gives a sequence header and the frame's pictures, in
  // host memory until the next call. A UnitLinker joins such packets into a sequence.
  Result<std::span<uint8_t>> encode(const PictureView& frame, int64_t frame_number);

  // For the frames from now on.
  Status set_frame_bytes(int64_t bytes) { return vc2::set_frame_bytes(plan_, bytes); }

  // Takes the plan if its buffers will do for that, as when only the cap differs, and says so.
  bool adopt(const Plan& plan);

  // The device's part of that: from one picture in its memory to slices in its memory.
  Result<PackedSlices> pack(const PictureView& picture);

 private:
  std::vector<uint8_t> picture_header(uint32_t number, const PackedSlices& slices) const;
  Status append(std::span<const uint8_t> headers, const PackedSlices& slices);

  Stream& stream_;
  Plan plan_;
  std::unique_ptr<Coefficients> coefficients_;
  std::unique_ptr<WaveletTransform> transform_;
  std::unique_ptr<SlicePacker> packer_;
  Picture upload_;
  Buffer packet_;
  size_t packet_size_ = 0;
};

}  // namespace wavebrook::vc2
