// Finds the transform that makes a lossless picture smallest, by coding a sample of it with each.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernels/wavelet/layout.h"

namespace wavebrook {

class TransformSurvey {
 public:
  // Codes the sample with that candidate, and gives its size.
  using Measure = std::function<Result<size_t>(const PictureView& sample, size_t candidate)>;

  explicit TransformSurvey(Stream& stream) : stream_(stream) {}

  // Takes a picture in device memory. Of equal candidates, the first wins.
  Result<size_t> choose(const PictureView& picture, size_t candidates, const Measure& measure);

 private:
  Result<PictureView> sample_of(const PictureView& picture);

  Stream& stream_;
  Picture sample_;
};

// Returns each of `usual`, with whatever the user has fixed, and no deeper than `deepest` allows.
std::vector<Transform> candidates_among(std::span<const std::pair<Wavelet, int>> usual,
                                        std::optional<Wavelet> wavelet, std::optional<int> depth,
                                        const std::function<int(Wavelet)>& deepest);

}  // namespace wavebrook
