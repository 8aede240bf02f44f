// The steps from coefficients and motion to samples, which the encoder and the decoder share.
#pragma once

#include "kernels/prediction/prediction.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::dirac {

// A picture's coefficients as whole bands, with their transform.
class Subbands {
 public:
  // Allocates only for a new format or transform.
  Status reshape(Stream& stream, const PictureFormat& format, const Transform& transform);

  std::span<int32_t> values() const {
    return {coefficients_->values(), coefficients_->layout().size()};
  }
  WaveletTransform& transform() const { return *transform_; }

 private:
  std::unique_ptr<Coefficients> coefficients_;
  std::unique_ptr<WaveletTransform> transform_;
};

inline constexpr CodedDepths kResidualDepths = {16, 16, 16};
constexpr PictureFormat residual_format(const PictureFormat& format) {
  return {format.size, format.chroma, 16};
}

struct MotionField {
  PredictionRules rules;
  PlaneView<const Motion> blocks;  // In device memory.
  bool has_wide_dc = false;        // As in PredictionJob.
};

// Overlapped block motion compensation. Each call queues its work, on 8-bit pictures in device
// memory.
class Obmc {
 public:
  explicit Obmc(Stream& stream) : stream_(stream) {}

  // With one reference, give it twice.
  Status predict(const PictureFormat& format, const MotionField& field,
                 const ReferencePicture& first, const ReferencePicture& second);
  // Leaves the difference from the prediction in residual().
  void subtract_from(const PictureView& source) const;
  // See PullJob.
  void pull(const PictureView& source, int reach, const PictureView& filtered) const;
  // Gives the prediction, with or without residual().
  void reconstruct(const PictureView& picture, bool has_residual) const;

  const PictureView& residual() const { return residual_.view(); }

 private:
  ResidualJob job_for(const PictureView& picture, int component) const;

  Stream& stream_;
  Picture prediction_, residual_;
};

}  // namespace wavebrook::dirac
