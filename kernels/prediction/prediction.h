// Dirac's overlapped block motion compensation (OBMC), of 8-bit pictures. Each function queues its
// work on one plane in device memory.
#pragma once

#include "kernels/prediction/field.h"
#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

// A reference plane at twice the resolution, as four planes: whole samples, those half a sample to
// the right, half a sample down, and both. A margin repeats the edge as the standard does.
struct HalfSamples {
  static constexpr int kMargin = 80;
  static constexpr int kMaxSpan = kMargin - 2;  // That one fetch may cover.

  constexpr PlaneView<uint8_t> phase(int index) const {
    return {origin + index * phase_step, size, stride};
  }

  uint8_t* origin = nullptr;
  Size size;
  int stride = 0;
  int phase_step = 0;
};

// The half-sample filter, from the middle outwards, in 32nds.
inline constexpr int kHalfSampleTaps = 4;
constexpr int half_sample_tap(int i) { return i == 0 ? 21 : i == 1 ? -7 : i == 2 ? 3 : -1; }

// A residual is a 16-bit picture with this for zero, so that the wavelet takes it as any other.
inline constexpr int kResidualZero = 1 << 15;

struct PredictionJob {
  PredictionRules rules;  // With the grid of this plane.
  int component;
  PlaneView<const Motion> blocks;
  HalfSamples references[2];
  bool has_wide_dc;               // Whether some DC value is no 8-bit sample.
  PlaneView<int16_t> prediction;  // As unsigned samples, not yet clipped.
};

struct ResidualJob {
  PlaneView<uint8_t> samples;
  PlaneView<int16_t> prediction;
  PlaneView<uint16_t> residual;  // When adding, one without data is zero.
};

// Temporal filtering: a sample moves halfway to its prediction if that is near, and less and less
// from a ninth of `reach` on. Halves round down, as those of a prediction round up.
struct PullJob {
  PlaneView<uint8_t> source;
  PlaneView<int16_t> prediction;  // Within the range of samples.
  int reach;                      // Up to kMaxReach.
  PlaneView<uint8_t> filtered;    // It may be the source.
};
inline constexpr int kMaxReach = 4096;

WB_OPERATION(upsample, void(Stream&, PlaneView<uint8_t> from, const HalfSamples& to));
WB_OPERATION(predict_obmc, void(Stream&, const PredictionJob&));
WB_OPERATION(subtract_obmc, void(Stream&, const ResidualJob&));  // Gives the residual.
WB_OPERATION(add_obmc, void(Stream&, const ResidualJob&));       // Gives the samples.
WB_OPERATION(pull_towards_obmc, void(Stream&, const PullJob&));

// A picture that others are predicted from.
class ReferencePicture {
 public:
  // It allocates only for a new format.
  Status assign(Stream& stream, const PictureView& picture) {
    for (int c = 0; c < kComponents; ++c) {
      constexpr int kMargin = HalfSamples::kMargin;
      const Size size = picture.format.plane_size(c);
      const int rows = size.height + 2 * kMargin;
      // One row more, for vectors that read past the last.
      WB_TRY(storage_[c].reshape(stream, {{size.width + 2 * kMargin, 4 * rows + 1}}));
      const auto stride = static_cast<int>(storage_[c].view().stride);
      planes_[c] = {storage_[c].view().data + kMargin * stride + kMargin, size, stride,
                    rows * stride};
      upsample(stream, picture.plane<uint8_t>(c), planes_[c]);
    }
    return {};
  }

  const HalfSamples& plane(int component) const { return planes_[component]; }
  PictureView whole_samples(const PictureFormat& format) const {
    PictureView picture{format, Memory::kDevice};
    for (int c = 0; c < kComponents; ++c) {
      picture.planes[c] = planes_[c].origin;
      picture.strides[c] = planes_[c].stride;
    }
    return picture;
  }

 private:
  Plane storage_[kComponents];
  HalfSamples planes_[kComponents];
};

}  // namespace wavebrook
