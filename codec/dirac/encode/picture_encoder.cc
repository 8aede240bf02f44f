#include "codec/dirac/encode/picture_encoder.h"

#include "codec/dirac/band_coding.h"
#include "codec/dirac/encode/tuning.h"
#include "codec/dirac/ffmpeg_rules.h"
#include "codec/dirac/motion_coding.h"

namespace wavebrook::dirac {
namespace {

// An empty codeblock costs one flag, but each flag costs something.
ResidualSyntax residual_syntax(const PictureFormat& format, const Transform& transform,
                               bool is_intra) {
  ResidualSyntax syntax{static_cast<uint32_t>(transform.vertical),
                        static_cast<uint32_t>(transform.depth)};
  if (!ffmpeg::takes_codeblocks(format.size, transform.depth)) return syntax;

  Codeblocks& codeblocks = syntax.codeblocks.emplace();
  for (int level = 0; level <= transform.depth; ++level) {
    const Size band = transform.band_size(format.size, level);
    const auto count = [&](int extent) {
      return is_intra && level == 0 ? 1U : std::max(extent / Tuning::kCodeblockSide, 1);
    };
    codeblocks.counts[level] = {count(band.width), count(band.height)};
  }
  return syntax;
}

}  // namespace

Result<PictureWriter> PictureEncoder::encode(const PictureJob& job) {
  decisions_.reset();
  decisions_ = pool_.take();
  const bool is_intra = job.is_intra();
  if (!is_intra) WB_TRY(predict(job));

  const PictureView& picture = is_intra ? job.source : predictor_.obmc().residual();
  const Transform transform = WB_TRY(choose_transform(job, picture));
  const PictureQuantisers quantisers = WB_TRY(find_levels(job, picture, transform));
  if (job.reference != nullptr || job.measures_error || job.original != nullptr)
    WB_TRY(reconstruct(job));
  if (job.reference != nullptr) WB_TRY(job.reference->assign(stream_, reconstruction()));
  double error = 0;
  if (job.measures_error) {
    for (const PlaneSums& plane : WB_TRY(meter_.sum(job.source, reconstruction())))
      error += static_cast<double>(plane.squared_error);
  }
  Quality quality;
  if (job.original != nullptr) quality = WB_TRY(meter_.measure(*job.original, reconstruction()));
  return PictureWriter(
      [job, transform, error, quality, indices = quantisers.indices, decisions = decisions_] {
        return CodedPicture{write(job, transform, indices, *decisions), transform, error, quality};
      });
}

Status PictureEncoder::predict(const PictureJob& job) {
  const PlaneView<Motion> blocks = WB_TRY(predictor_.predict(job.source, job.step, job.motion));
  const size_t bytes = blocks.size.area() * sizeof(Motion);
  WB_TRY(stream_.reserve(decisions_->motion, bytes, Memory::kHost));
  stream_.copy(decisions_->motion.data(), blocks.data, bytes);
  predictor_.obmc().subtract_from(job.source);
  return {};
}

Result<Transform> PictureEncoder::choose_transform(const PictureJob& job,
                                                   const PictureView& picture) {
  if (job.transform) return *job.transform;
  const Plan& plan = job.plan;
  const bool is_intra = job.is_intra();
  const auto measure = [&](const PictureView& sample, size_t candidate) -> Result<size_t> {
    const Transform& transform = plan.candidates[candidate];
    WB_TRY(find_levels(job, sample, transform));
    size_t bytes = 0;
    for (const std::vector<uint8_t>& band : write_bands(
             sample.format, residual_syntax(sample.format, transform, is_intra), codeblocks()))
      bytes += band.size();
    return bytes;
  };
  if (!plan.candidates.empty())
    return plan.candidates[WB_TRY(survey_.choose(picture, plan.candidates.size(), measure))];

  if (is_intra) return plan.intra_transform;

  Transform transform = plan.inter_transform;
  // What is left in a picture that nothing refers to is sparse, and a short filter spreads it less.
  if (!job.is_reference && !plan.settings.wavelet)
    transform.vertical = transform.horizontal = Wavelet::kLeGall53;
  if (!plan.settings.depth)
    transform.depth = WB_TRY(
        depth_chooser_.choose(stream_, picture.plane<uint16_t>(0), job.step, transform.depth));
  return transform;
}

Result<PictureQuantisers> PictureEncoder::find_levels(const PictureJob& job,
                                                      const PictureView& picture,
                                                      const Transform& transform) {
  const bool is_intra = job.is_intra();
  WB_TRY(analysed_.reshape(stream_, picture.format, transform));
  WB_TRY(decoded_.reshape(stream_, picture.format, transform));
  analysed_.transform().analyse(picture, job.step > 0 ? Bias::kCancelled : Bias::kLeft);
  PictureFormat format = job.plan.format();
  format.size = picture.format.size;
  PictureQuantisers quantisers =
      choose_quantisers(format, residual_syntax(format, transform, is_intra), is_intra, job.step);
  WB_TRY(quantise(quantisers, is_intra));

  if (is_intra) WB_TRY(quantise_dc(quantisers));
  return quantisers;
}

Status PictureEncoder::quantise(const PictureQuantisers& quantisers, bool is_intra) {
  const size_t bytes = (analysed_.values().size() + kBlockAlignment) * sizeof(int16_t);
  const CodeblockGrid& last = quantisers.bands.back().codeblocks;
  WB_TRY(stream_.reserve(levels_, bytes, Memory::kDevice));
  WB_TRY(stream_.reserve(decisions_->kept_levels, bytes, Memory::kHost));
  WB_TRY(stream_.reserve(decisions_->is_kept, last.first + last.counts.area(), Memory::kHost));
  const size_t per_plane = quantisers.bands.size() / kComponents;
  for (int c = 0; c < kComponents; ++c) {
    const std::span of_plane = std::span(quantisers.bands).subspan(c * per_plane, per_plane);
    const QuantiseJob job{of_plane.subspan(is_intra ? 1 : 0), analysed_.values().data(),
                          levels_.data<int16_t>(), decoded_.values().data()};
    quantise_bands(stream_, job);
    collect_codeblocks(stream_, job, codeblocks());
  }
  WB_TRY(stream_.wait());
  for (const BandQuantiser& how : quantisers.bands) {
    const bool is_predicted = is_intra && how.band.level == 0;
    if (is_predicted || !drop_if_worthless(how, codeblocks())) continue;
    dequantise_levels(stream_, {}, is_intra,
                      decoded_.values().subspan(how.band.start, how.band.size.area()));
  }
  return {};
}

Status PictureEncoder::quantise_dc(const PictureQuantisers& quantisers) {
  for (const BandQuantiser& how : quantisers.bands) {
    if (how.band.level > 0) continue;
    WB_TRY(stream_.reserve(dc_values_, how.band.size.area() * sizeof(int32_t), Memory::kHost));
    const std::span values(dc_values_.data<int32_t>(), how.band.size.area());
    stream_.copy(values.data(), &analysed_.values()[how.band.start], values.size_bytes());
    WB_TRY(stream_.wait());
    quantise_predicted(how, values, codeblocks());
    stream_.copy(&decoded_.values()[how.band.start], values.data(), values.size_bytes());
  }
  return {};
}

Status PictureEncoder::reconstruct(const PictureJob& job) {
  WB_TRY(reconstruction_.reshape(stream_, job.plan.format(), Memory::kDevice));
  if (job.is_intra()) {
    const int depth = job.plan.format().bit_depth;
    decoded_.transform().synthesise(reconstruction(), {depth, depth, depth});
  } else {
    decoded_.transform().synthesise(predictor_.obmc().residual(), kResidualDepths);
    predictor_.obmc().reconstruct(reconstruction(), true);
  }
  return {};
}

std::vector<uint8_t> PictureEncoder::write(const PictureJob& job, const Transform& transform,
                                           std::span<const int> indices,
                                           const Decisions& decisions) {
  const Plan& plan = job.plan;
  const int reference_count = job.motion.reference_count;
  const bool is_intra = job.is_intra();
  PictureBody body;
  MotionBytes motion;
  if (!is_intra) {
    const Size size = job.motion.rules.grid.blocks();
    motion = write_motion({decisions.motion.data<Motion>(), size, size.width}, reference_count);
    body.prediction = syntax_of(job.motion.rules);
    std::copy(motion.begin(), motion.end(), body.prediction.motion.begin());
  }
  ResidualSyntax& residual = body.residual;
  residual = residual_syntax(plan.format(), transform, is_intra);
  const std::vector<std::vector<uint8_t>> bands =
      write_bands(plan.format(), residual, decisions.codeblocks());
  for (size_t i = 0; i < bands.size(); ++i)
    residual.bands.push_back({static_cast<uint32_t>(indices[i]), bands[i]});
  // Even an empty band takes a byte, so a picture without any residual has as few as it can.
  if (std::ranges::all_of(bands, std::ranges::empty)) residual = {.depth = 1};
  return write_body(reference_count, body);
}

}  // namespace wavebrook::dirac
