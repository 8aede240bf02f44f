// The two-dimensional wavelet transform of a whole picture, in both directions.
#pragma once

#include <array>
#include <memory>

#include "kernels/runtime/dispatch.h"
#include "kernels/runtime/picture.h"
#include "kernels/wavelet/coefficients.h"

namespace wavebrook {

// The bits that each component was coded with. A picture with more gets zeros below them.
using CodedDepths = std::array<int, kComponents>;

// See bias_correction. Synthesis gives the picture back exactly with either.
enum class Bias { kLeft, kCancelled };

// Both calls queue work on the coefficients' stream, and take a picture on its device.
class WaveletTransform : Immovable {
 public:
  static Result<std::unique_ptr<WaveletTransform>> create(Coefficients& coefficients);

  explicit WaveletTransform(Coefficients& coefficients) : coefficients_(coefficients) {}
  virtual ~WaveletTransform() = default;

  // Needs one filter for both directions, no horizontal-only level and a depth of at least 1.
  // Samples above the format's range count as its maximum.
  void analyse(const PictureView& picture, Bias bias = Bias::kLeft) {
    bias_ = bias;
    analyse_levels(picture);
  }
  // Needs coefficients of Magnitude::kLong.
  virtual void synthesise(const PictureView& picture, const CodedDepths& depths) = 0;

 protected:
  virtual void analyse_levels(const PictureView& picture) = 0;
  // What to subtract from the input of a level, after its shift.
  int lowering(int level) const {
    return bias_ == Bias::kLeft ? 0
                                : bias_correction(transform().horizontal, transform().depth, level);
  }

  Coefficients& coefficients() const { return coefficients_; }
  const Transform& transform() const { return coefficients_.geometry().transform; }

  // Scratch space between two levels: the low band that `level` (2 or more) is built on.
  template <class T>
  PlaneView<T> low_band(int component, int level) const {
    const Size size = band_size(component, level);
    return {low_bands_[component][level % 2].data<T>(), size, low_band_stride(size)};
  }

 private:
  static int low_band_stride(Size size) { return round_up(size.width, kBlockAlignment); }
  Size band_size(int component, int level) const {
    return transform().band_size(coefficients_.geometry().format.plane_size(component), level);
  }

  Coefficients& coefficients_;
  Bias bias_ = Bias::kLeft;
  Buffer low_bands_[kComponents][2];  // Levels alternate between the two.
};

WB_OPERATION(wavelet_transform, std::unique_ptr<WaveletTransform>(Stream&, Coefficients&));

}  // namespace wavebrook
