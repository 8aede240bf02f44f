// Finds the pictures that Haar codes clearly better than a long wavelet: text, flat graphics, and
// any picture that it can code almost without loss.
#pragma once

#include "kernels/sparsity/sparsity.h"

namespace wavebrook::vc2 {

struct HaarVerdict {
  bool is_better = false;
  // Near to lossless the survey is too rough. Haar is then better if it reaches this index.
  std::optional<int> max_index;
};

class HaarSurvey {
 public:
  explicit HaarSurvey(Stream& stream) : stream_(stream) {}

  Status prepare();
  // Queues the work on a picture in device memory. See count_coefficients for the kernel before.
  void start(const PictureView& picture);
  // Judges start()'s picture at a size of so many bytes, once the stream has been waited for.
  HaarVerdict judge(uint32_t bytes) const;

 private:
  Stream& stream_;
  PictureFormat format_;
  Buffer scratch_, histograms_;
};

}  // namespace wavebrook::vc2
