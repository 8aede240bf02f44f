// The encoder and the decoder share these steps from coefficients and motion to samples.
#pragma once

#include <deque>

#include "kernels/prediction/prediction.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::dirac {

// Holds a picture's coefficients as whole bands, with their transform.
class Subbands {
 public:
  // Pictures take turns among a few transforms, so it keeps the memory of those that it has had.
  Status reshape(Stream& stream, const PictureFormat& format, const Transform& transform);

  std::span<int32_t> values() const {
    return {shape_->coefficients->values(), shape_->coefficients->layout().size()};
  }
  WaveletTransform& transform() const { return *shape_->transform; }

 private:
  struct Shape {
    std::unique_ptr<Coefficients> coefficients;
    std::unique_ptr<WaveletTransform> transform;
  };

  std::deque<Shape> shapes_;
  const Shape* shape_ = nullptr;
};

inline constexpr CodedDepths kResidualDepths = {16, 16, 16};

struct MotionField {
  PredictionRules rules;
  PlaneView<const Motion> blocks;  // The blocks are in device memory.
  bool has_wide_dc = false;        // See PredictionJob.
};

// Queues overlapped block motion compensation, on 8-bit pictures in device memory.
class Obmc {
 public:
  explicit Obmc(Stream& stream) : stream_(stream) {}

  // A single reference is given twice.
  Status predict(const PictureFormat& format, const MotionField& field,
                 const ReferencePicture& first, const ReferencePicture& second);
  // Leaves the difference from the prediction in residual().
  void subtract_from(const PictureView& source) const;
  // Pulls the source towards the prediction, as PullJob describes.
  void pull(const PictureView& source, int reach, const PictureView& filtered) const;
  void reconstruct(const PictureView& picture, bool has_residual) const;

  const PictureView& residual() const { return residual_.view(); }

 private:
  ResidualJob job_for(const PictureView& picture, int component) const;

  Stream& stream_;
  Picture prediction_, residual_;
};

}  // namespace wavebrook::dirac
