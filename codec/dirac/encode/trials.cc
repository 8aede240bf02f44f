#include "codec/dirac/encode/trials.h"

#include <cmath>
#include <limits>

#include "codec/dirac/encode/motion_choice.h"
#include "codec/dirac/encode/tuning.h"
#include "codec/dirac/ffmpeg_rules.h"

namespace wavebrook::dirac {

Result<PictureJob> Trials::find_best() {
  PictureJob job = given_;
  if (!job.is_intra()) {
    // A quick search ranks the choices much as the long one would.
    job.motion.passes = choose_passes(Settings().effort, 1);
    WB_TRY(restart_from(job));
    WB_TRY(vary_motion());
    job.motion = best_.value().motion;
    job.motion.passes = given_.motion.passes;
  }
  WB_TRY(restart_from(job));
  best_.value().motion.passes = {};
  best_.value().transform = best_transform_;
  WB_TRY(vary_transform());
  WB_TRY(vary_step());
  best_.value().measures_error = given_.measures_error;
  best_.value().reference = given_.reference;
  return best_.value();
}

Status Trials::vary_motion() {
  const Size luma = given_.plan.format().size;
  const PredictionRules& rules = given_.motion.rules;
  for (const BlockGrid& grid : usual_grids(luma)) {
    if (grid.across.length != rules.grid.across.length)
      WB_TRY(try_change([&](PictureJob& job) { job.motion.rules.grid = grid; }));
  }
  for (const int precision : {rules.precision - 1, rules.precision + 1}) {
    if (precision < 0 || precision > ffmpeg::finest_precision(luma)) continue;
    if (WB_TRY(try_change([&](PictureJob& job) { job.motion.rules.precision = precision; }))) break;
  }
  for (const double factor : {Tuning::kTrialLambdaFactor, 1 / Tuning::kTrialLambdaFactor}) {
    int gains = 0;
    for (; gains < Tuning::kMaxLambdaTrials; ++gains) {
      if (!WB_TRY(try_change([&](PictureJob& job) { job.motion.lambda_scale *= factor; }))) break;
    }
    if (gains > 0) break;
  }
  return {};
}

Status Trials::vary_transform() {
  const Plan& plan = given_.plan;
  const auto try_transform = [&](Wavelet wavelet, int depth) {
    return try_change([&](PictureJob& job) { job.transform = Transform{wavelet, wavelet, depth}; });
  };
  for (const int depth : {best_transform_.depth + 1, best_transform_.depth - 1}) {
    if (plan.settings.depth || depth < 1 || depth > plan.inter_transform.depth) continue;
    if (WB_TRY(try_transform(best_transform_.vertical, depth))) break;
  }
  const Wavelet other = best_transform_.vertical == Wavelet::kLeGall53
                            ? plan.inter_transform.vertical
                            : Wavelet::kLeGall53;
  if (!plan.settings.wavelet) WB_TRY(try_transform(other, best_transform_.depth));
  return {};
}

// The price of a bit stays that of the given step.
Status Trials::vary_step() {
  for (const double factor : {Tuning::kTrialStepFactor, 1 / Tuning::kTrialStepFactor}) {
    if (WB_TRY(try_change([&](PictureJob& job) { job.step *= factor; }))) break;
  }
  return {};
}

Status Trials::restart_from(PictureJob job) {
  job.measures_error = true;
  job.reference = nullptr;
  best_.emplace(job);
  min_cost_ = std::numeric_limits<double>::infinity();
  return try_change([](PictureJob& /*job*/) {}).status();
}

Result<bool> Trials::try_change(const Change& change) {
  PictureJob job = best_.value();
  change(job);
  const CodedPicture coded = WB_TRY(encoder_.encode(job))();

  const double step = std::ldexp(given_.step, job.source.format.bit_depth - 8);
  const double cost = coded.squared_error + Tuning::kErrorPerBit * step * step * 8 *
                                                static_cast<double>(coded.body.size());
  if (cost >= min_cost_) return false;
  min_cost_ = cost;
  best_.emplace(job);
  best_transform_ = coded.transform;
  return true;
}

}  // namespace wavebrook::dirac
