#include "codec/dirac/encode/temporal_filter.h"

#include "codec/dirac/encode/tuning.h"

namespace wavebrook::dirac {

Result<PictureView> TemporalFilter::filter(const SourceFrame& source,
                                           const std::array<SourceFrame, 2>& neighbours,
                                           double step, MotionJob motion) {
  motion.reference_count = 2;
  motion.lambda_scale = Tuning::kFilterLambdaScale;
  const Size blocks = source.pyramid.blocks(kHalf);
  for (int i = 0; i < 2; ++i) {
    WB_TRY(stream_.reserve(seeds_[i], blocks.area() * sizeof(BlockMatch), Memory::kDevice));
    motion.seeds[i] = {seeds_[i].data<BlockMatch>(), blocks, blocks.width};
    WB_TRY(search_.search(source.pyramid, neighbours[i].pyramid, kHalf, motion.seeds[i]));
    WB_TRY(neighbours_[i].assign(stream_, neighbours[i].picture));
    motion.references[i] = &neighbours_[i];
  }
  WB_TRY(predictor_.predict(source.picture, step, motion));
  WB_TRY(filtered_.reshape(stream_, source.picture.format, Memory::kDevice));
  const auto reach = static_cast<int>(std::min<double>(Tuning::kReachPerStep * step, kMaxReach));
  predictor_.obmc().pull(source.picture, reach, filtered_.view());
  return filtered_.view();
}

}  // namespace wavebrook::dirac
