// Finds the pictures that Haar codes clearly better than a long wavelet: text and flat graphics.
#pragma once

#include "kernels/sparsity/sparsity.h"

namespace wavebrook::vc2 {

class HaarSurvey {
 public:
  explicit HaarSurvey(Stream& stream) : stream_(stream) {}

  Status prepare();
  // Queues the work on a picture in device memory. See count_coefficients for the kernel before.
  void start(const PictureView& picture);
  // Judges start()'s picture at a size of so many bytes, once the stream has been waited for.
  bool is_haar_better(uint32_t bytes) const;

 private:
  Stream& stream_;
  PictureFormat format_;
  Buffer scratch_, histograms_;
};

}  // namespace wavebrook::vc2
