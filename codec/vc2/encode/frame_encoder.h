// Codes frames as VC-2. A frame's bytes depend on its samples and its number alone, so any
// number of these can share a sequence.
#pragma once

#include "codec/vc2/encode/haar_survey.h"
#include "codec/vc2/encode/plan.h"
#include "codec/vc2/encode/transform_survey.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

struct EncodedFrame {
  std::span<uint8_t> bytes;
  Transform transform;     // Of its first picture.
  bool is_capped = false;  // Whether the slice cap has made some slice coarser.
};

struct PackedPicture {
  SliceGeometry geometry;
  PackedSlices slices;
};

// Pictures are in device memory. It allocates only if a plan needs other buffers than the last.
class FrameEncoder {
 public:
  explicit FrameEncoder(Stream& stream) : stream_(stream), survey_(stream), haar_survey_(stream) {}

  // Gives the plan's preamble and the frame's pictures, in `packet`, which is host memory and grows
  // as needed. ParseOffsets joins such packets into a sequence.
  Result<EncodedFrame> encode(const Plan& plan, const PictureView& frame, int64_t frame_number,
                              Buffer& packet);
  // The device's part of that, for one picture.
  Result<PackedPicture> pack(const Plan& plan, const PictureView& picture);

 private:
  // The buffers and kernels for one geometry.
  struct Kernels {
    SliceGeometry geometry;
    std::unique_ptr<Coefficients> coefficients;
    std::unique_ptr<WaveletTransform> transform;
    std::unique_ptr<SlicePacker> packer;
  };

  Result<PackedPicture> pack_smallest(const Plan& plan, const PictureView& picture);
  Result<PackedPicture> pack_graphics_or_not(const Plan& plan, const PictureView& picture);
  Result<PackedPicture> pack_as(const Plan& plan, const PictureView& picture,
                                const SliceGeometry& geometry);
  Result<Kernels*> analyse(const Plan& plan, const PictureView& picture,
                           const SliceGeometry& geometry);
  static Result<PackedPicture> pack_analysed(const Plan& plan, const Kernels& kernels);
  Result<Kernels*> kernels_for(const Plan& plan, const SliceGeometry& geometry);

  Stream& stream_;
  TransformSurvey survey_;
  HaarSurvey haar_survey_;
  bool was_graphics_ = false;  // The last picture.
  std::optional<Plan> prepared_;
  std::vector<Kernels> kernels_;  // For that plan.
};

}  // namespace wavebrook::vc2
