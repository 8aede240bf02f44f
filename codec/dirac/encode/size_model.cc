#include "codec/dirac/encode/size_model.h"

#include <cmath>

#include "codec/dirac/encode/tuning.h"
#include "kernels/runtime/portable_math.h"

namespace wavebrook::dirac {
namespace {

constexpr int kIntraKind = 0, kAnchorKind = 1;

int kind_of(const GopEntry& entry) {
  if (entry.is_intra()) return kIntraKind;
  if (entry.references[1] < entry.frame) return kAnchorKind;
  return std::max(kPictureKinds - ceil_log2(entry.references[1] - entry.references[0]),
                  kAnchorKind + 1);
}

}  // namespace

SizeModel::SizeModel(const PictureFormat& format, std::span<const GopEntry> entries,
                     std::span<const Difficulty> difficulties, const Corrections& earlier)
    : samples_(static_cast<double>(format.samples())), earlier_(earlier), corrections_(earlier) {
  for (size_t i = 0; i < entries.size(); ++i)
    pictures_.push_back({kind_of(entries[i]), difficulties[i]});
}

double SizeModel::bytes(int picture, double step) const {
  const PictureModel& model = pictures_[picture];
  return uncorrected(model, step) *
         (model.last_coded ? model.last_coded->bytes / uncorrected(model, model.last_coded->step)
                           : corrections_.of_kind[model.kind]);
}

void SizeModel::learn(int picture, double step, double bytes) {
  PictureModel& model = pictures_[picture];
  if (model.kind == kIntraKind && model.last_coded)
    learn_intra_slope(*model.last_coded, {step, bytes});
  model.last_coded = {step, bytes};
  const double predicted = uncorrected(model, step);
  // Later pictures are more like the latest.
  Sums& sums = sums_[model.kind];
  sums = {Tuning::kSizeMemory * sums.predicted + predicted,
          Tuning::kSizeMemory * sums.actual + bytes};
  corrections_.of_kind[model.kind] = sums.actual / sums.predicted;
  if (model.kind == kIntraKind) return;
  // The later kinds of inter picture err much as this one does, until they have been seen.
  const double change = corrections_.of_kind[model.kind] / earlier_.of_kind[model.kind];
  for (int kind = model.kind + 1; kind < kPictureKinds && sums_[kind].actual == 0; ++kind)
    corrections_.of_kind[kind] = earlier_.of_kind[kind] * change;
}

void SizeModel::learn_intra_slope(Point first, Point second) {
  if (std::min(first.step, second.step) < Tuning::kMinStepForSize) return;
  const double run = portable_log2(second.step / first.step);
  if (std::abs(run) < Tuning::kMinRunForSlope) return;
  corrections_.intra_of_step = std::clamp(portable_log2(second.bytes / first.bytes) / run,
                                          Tuning::kSteepestSlope, Tuning::kFlattestSlope);
  sums_[kIntraKind] = {};
}

double SizeModel::uncorrected(const PictureModel& picture, double step) const {
  Tuning::SizeCurve curve = Tuning::kSizeCurves[picture.kind];
  if (picture.kind == kIntraKind)
    curve.of_step = corrections_.intra_of_step.value_or(curve.of_step);
  const double bits = portable_exp2(
      curve.scale +
      curve.of_residual * portable_log2(picture.difficulty.residual + Tuning::kMinResidual) +
      curve.of_step * portable_log2(std::max(step, Tuning::kMinStepForSize)));
  return Tuning::kMinPictureBytes + bits * samples_ / 8;
}

}  // namespace wavebrook::dirac
