#include "codec/dirac/encode/size_model.h"

#include <cmath>

#include "codec/dirac/encode/tuning.h"
#include "kernels/runtime/portable_math.h"

namespace wavebrook::dirac {
namespace {

constexpr int kIntraKind = 0, kAnchorKind = 1;

int kind_of(const GopEntry& entry) {
  if (entry.is_intra()) return kIntraKind;
  if (entry.is_anchor()) return kAnchorKind;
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
  if (model.kind == kIntraKind || model.has_same_references) learn_slope(model, {step, bytes});
  model.last_coded = {step, bytes};
  model.has_same_references = true;
  const double predicted = uncorrected({model.kind, model.difficulty}, step);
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

void SizeModel::forget_slopes() {
  for (PictureModel& picture : pictures_) {
    picture.has_same_references = false;
    picture.of_step.reset();
  }
}

void SizeModel::learn_slope(PictureModel& picture, Point second) {
  if (!picture.last_coded) return;
  const Point first = *picture.last_coded;
  if (std::min(first.step, second.step) < Tuning::kMinStepForSize) return;
  const double run = portable_log2(second.step / first.step);
  if (std::abs(run) < Tuning::kMinRunForSlope) return;
  picture.of_step = std::clamp(portable_log2(second.bytes / first.bytes) / run,
                               Tuning::kSteepestSlope, Tuning::kFlattestSlope);
  if (picture.kind != kIntraKind) return;
  corrections_.intra_of_step = picture.of_step;
  sums_[kIntraKind] = {};
}

double SizeModel::uncorrected(const PictureModel& picture, double step) const {
  Tuning::SizeCurve curve = Tuning::kSizeCurves[picture.kind];
  if (picture.kind == kIntraKind)
    curve.of_step = corrections_.intra_of_step.value_or(curve.of_step);
  curve.of_step = picture.of_step.value_or(curve.of_step);
  const double bits = portable_exp2(
      curve.scale +
      curve.of_residual * portable_log2(picture.difficulty.residual + Tuning::kMinResidual) +
      curve.of_step * portable_log2(std::max(step, Tuning::kMinStepForSize)));
  return Tuning::kMinPictureBytes + bits * samples_ / 8;
}

}  // namespace wavebrook::dirac
