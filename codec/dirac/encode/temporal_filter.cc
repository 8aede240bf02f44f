#include "codec/dirac/encode/temporal_filter.h"

#include "codec/dirac/encode/tuning.h"

namespace wavebrook::dirac {

Result<PictureView> TemporalFilter::filter(const PictureView& source,
                                           const std::array<PictureView, 2>& neighbours,
                                           double step, MotionJob motion) {
  motion.reference_count = 2;
  for (int i = 0; i < 2; ++i) {
    WB_TRY(neighbours_[i].assign(stream_, neighbours[i]));
    motion.references[i] = &neighbours_[i];
  }
  WB_TRY(predictor_.predict(source, step, motion));
  WB_TRY(filtered_.reshape(stream_, source.format, Memory::kDevice));
  const auto reach = static_cast<int>(std::min<double>(Tuning::kReachPerStep * step, kMaxReach));
  predictor_.obmc().pull(source, reach, filtered_.view());
  return filtered_.view();
}

}  // namespace wavebrook::dirac
