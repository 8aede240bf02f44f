#include "codec/dirac/encode/predictor.h"

#include "codec/dirac/encode/tuning.h"

namespace wavebrook::dirac {

Result<PlaneView<Motion>> Predictor::predict(const PictureView& source, double step,
                                             const MotionJob& job) {
  const Size size = job.rules.grid.blocks();
  WB_TRY(stream_.reserve(blocks_, 2 * size.area() * sizeof(Motion), Memory::kDevice));
  const PlaneView<Motion> blocks{blocks_.data<Motion>(), size, size.width};
  if (job.passes.empty()) return blocks;
  decide_motion(
      stream_,
      {.grid = job.rules.grid,
       .chroma = source.format.chroma,
       .precision = job.rules.precision,
       .source = {source.plane<uint8_t>(0), source.plane<uint8_t>(1), source.plane<uint8_t>(2)},
       .reference_count = job.reference_count,
       .references = {job.references[0]->plane(0), job.references[1]->plane(0)},
       .seeds = {job.seeds[0], job.seeds[1]},
       .lambda = std::clamp(static_cast<int>(Tuning::kLambdaPerStep * job.lambda_scale * step),
                            Tuning::kMinLambda, Tuning::kMaxLambda),
       .blocks = blocks,
       .flats = {blocks.row(size.height), size, size.width}},
      job.passes);
  WB_TRY(obmc_.predict(source.format, {job.rules, {blocks.data, size, size.width}},
                       *job.references[0], *job.references[1]));
  return blocks;
}

}  // namespace wavebrook::dirac
