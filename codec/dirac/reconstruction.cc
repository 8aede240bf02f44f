#include "codec/dirac/reconstruction.h"

namespace wavebrook::dirac {

Status Subbands::reshape(Stream& stream, const PictureFormat& format, const Transform& transform) {
  const SliceGeometry geometry{format, transform, {1, 1}};
  for (const Shape& shape : shapes_) {
    shape_ = &shape;
    if (shape.coefficients->geometry() == geometry) return {};
  }
  WB_TRY(stream.wait());
  constexpr size_t kMaxKept = 16;  // None of our encoder's plans needs this many.
  if (shapes_.size() == kMaxKept) shapes_.clear();
  Shape shape{WB_TRY(Coefficients::create(stream, geometry, Magnitude::kLong))};
  shape.transform = WB_TRY(WaveletTransform::create(*shape.coefficients));
  shape_ = &shapes_.emplace_back(std::move(shape));
  return {};
}

Status Obmc::predict(const PictureFormat& format, const MotionField& field,
                     const ReferencePicture& first, const ReferencePicture& second) {
  const PictureFormat wide{format.size, format.chroma, 16};
  WB_TRY(prediction_.reshape(stream_, wide, Memory::kDevice));
  WB_TRY(residual_.reshape(stream_, wide, Memory::kDevice));
  for (int c = 0; c < kComponents; ++c) {
    PredictionJob job{field.rules,       c,
                      field.blocks,      {first.plane(c), second.plane(c)},
                      field.has_wide_dc, prediction_.view().plane<int16_t>(c)};
    job.rules.grid = field.rules.grid.for_plane(format.chroma, c);
    predict_obmc(stream_, job);
  }
  return {};
}

void Obmc::subtract_from(const PictureView& source) const {
  for (int c = 0; c < kComponents; ++c) subtract_obmc(stream_, job_for(source, c));
}

void Obmc::pull(const PictureView& source, int reach, const PictureView& filtered) const {
  for (int c = 0; c < kComponents; ++c)
    pull_towards_obmc(stream_, {source.plane<uint8_t>(c), prediction_.view().plane<int16_t>(c),
                                reach, filtered.plane<uint8_t>(c)});
}

void Obmc::reconstruct(const PictureView& picture, bool has_residual) const {
  for (int c = 0; c < kComponents; ++c) {
    ResidualJob job = job_for(picture, c);
    if (!has_residual) job.residual = {};
    add_obmc(stream_, job);
  }
}

ResidualJob Obmc::job_for(const PictureView& picture, int component) const {
  return {picture.plane<uint8_t>(component), prediction_.view().plane<int16_t>(component),
          residual().plane<uint16_t>(component)};
}

}  // namespace wavebrook::dirac
