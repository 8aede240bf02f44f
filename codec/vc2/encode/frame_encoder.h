// Codes frames as VC-2. A frame's bytes depend on its samples and its number alone, so any
// number of FrameEncoders can share a sequence.
#pragma once

#include "codec/vc2/decode/frame_decoder.h"
#include "codec/vc2/encode/haar_survey.h"
#include "codec/vc2/encode/plan.h"
#include "codec/vc2/encode/transform_survey.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

struct EncodedFrame {
  std::span<uint8_t> bytes;
  Transform transform;     // The transform is that of the first picture.
  bool is_capped = false;  // The slice cap has made some slice coarser.
};

struct PackedPicture {
  SliceGeometry geometry;
  PackedSlices slices;
};

// Takes pictures in device memory, and allocates only if a plan needs other buffers than the last.
class FrameEncoder {
 public:
  explicit FrameEncoder(Stream& stream)
      : stream_(stream), survey_(stream), haar_survey_(stream), decoder_(stream) {}

  // Gives the plan's preamble and the frame's pictures, in `packet`, which is host memory and grows
  // as needed. ParseOffsets joins such packets into a sequence.
  Result<EncodedFrame> encode(const Plan& plan, const PictureView& frame, int64_t frame_number,
                              Buffer& packet);
  // Does the device's part of encode(), for one picture.
  Result<PackedPicture> pack(const Plan& plan, const PictureView& picture);

 private:
  struct Kernels {
    SliceGeometry geometry;
    std::unique_ptr<Coefficients> coefficients;
    std::unique_ptr<WaveletTransform> transform;
    std::unique_ptr<SlicePacker> packer;
  };

  // Writes a picture's unit at `start`, and gives it.
  Result<std::span<uint8_t>> write_picture(const Plan& plan, const PackedPicture& packed,
                                           uint32_t number, Buffer& packet, size_t start);
  Result<PackedPicture> pack_recentred(const Plan& plan, const PictureView& picture,
                                       const PackedPicture& first, std::span<const uint8_t> unit);
  Result<PackedPicture> keep_dc_safe(const Plan& plan, const PictureView& picture,
                                     const PackedPicture& packed);
  Result<PackedPicture> pack_smallest(const Plan& plan, const PictureView& picture);
  Result<PackedPicture> pack_graphics_or_not(const Plan& plan, const PictureView& picture);
  Result<int> nearest_haar_index(const Plan& plan, const PictureView& picture);
  Result<PackedPicture> pack_as(const Plan& plan, const PictureView& picture,
                                const SliceGeometry& geometry);
  static Result<PackedPicture> pack_analysed(const Plan& plan, const Kernels& kernels);
  Result<Kernels*> kernels_for(const Plan& plan, const SliceGeometry& geometry);

  Stream& stream_;
  TransformSurvey survey_;
  HaarSurvey haar_survey_;
  FrameDecoder decoder_;
  Picture decoded_, recentred_;
  bool was_graphics_ = false;  // The last picture was graphics.
  std::optional<Plan> prepared_;
  std::vector<Kernels> kernels_;  // The kernels suit the prepared plan.
};

}  // namespace wavebrook::vc2
