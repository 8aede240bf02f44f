// The kernels on a caller's arrays, which may lie in the device's memory in any way. One whose rows
// suit a kernel is used where it is, and any other goes through a copy.
#pragma once

#include "kernels/convert/strided.h"
#include "kernels/haar/haar.h"
#include "kernels/motion/block_search.h"
#include "kernels/stereo/stereo.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::library {

enum class WindowFilter { kMedian, kDilate, kErode };

// The bands of each level lie side by side in one array, with the coarsest at the top left.
struct BandSettings {
  // The picture's size, rounded up to a multiple of 2^levels.
  Result<Size> size_for(Size picture) const;

  std::optional<Wavelet> wavelet;  // Without one, it is kernels/haar, in 16 bits.
  int levels = 1;
  bool is_inverse = false;
};

// Each call checks its arrays, and queues the work. It allocates only for new sizes or settings.
class ArrayKernels : Immovable {
 public:
  explicit ArrayKernels(Stream& stream) : stream_(stream) {}

  // Each channel by itself.
  Status filter(WindowFilter kind, int side, const StridedArray& from, const StridedArray& to);
  // One of the two is written, as the settings say.
  Status transform(const BandSettings& settings, const StridedArray& picture,
                   const StridedArray& bands);
  // `matches` has dx, dy and the cost as channels of 32 bits.
  Status find_motion(const SearchSettings& settings, const StridedArray& previous,
                     const StridedArray& current, const StridedArray& matches);
  // The pictures are grey or RGB.
  Status find_disparity(const StereoSettings& settings, const StridedArray& left,
                        const StridedArray& right, const StridedArray& disparity);

 private:
  // The array itself if a kernel can take it as a plane of this depth, and otherwise the scratch
  // one.
  Result<AnyPlane> plane_for(const StridedArray& array, int bit_depth, Plane& scratch);
  Result<AnyPlane> load(const StridedArray& array, int bit_depth, Plane& scratch);
  void store(const AnyPlane& plane, const StridedArray& array);
  Status transform_by_haar(const BandSettings& settings, const StridedArray& picture,
                           const StridedArray& bands);
  Status transform_by_lifting(const BandSettings& settings, const StridedArray& picture,
                              const StridedArray& bands);

  Stream& stream_;
  Plane inputs_[2], output_, pixels_[2], unused_chroma_;
  std::optional<std::tuple<Size, int>> haar_shape_;
  std::optional<HaarTransform> haar_;
  std::unique_ptr<Coefficients> coefficients_;
  std::unique_ptr<WaveletTransform> wavelet_;
  SearchSettings search_settings_;
  std::optional<BlockSearch> search_;
  StereoSettings stereo_settings_;
  std::optional<StereoMatcher> stereo_;
};

}  // namespace wavebrook::library
