#include "codec/dirac/picture_encoder.h"

#include <functional>

#include "codec/dirac/band_coding.h"
#include "codec/dirac/ffmpeg_rules.h"
#include "codec/dirac/motion_coding.h"

namespace wavebrook::dirac {
namespace {

// An empty codeblock costs one flag, but each flag costs something.
std::optional<Codeblocks> codeblocks_for(const PictureFormat& format, const Transform& transform,
                                         bool is_intra) {
  if (!ffmpeg::takes_codeblocks(format.size, transform.depth)) return std::nullopt;
  constexpr int kSide = 20;
  Codeblocks codeblocks;
  for (int level = 0; level <= transform.depth; ++level) {
    const Size band = transform.band_size(format.size, level);
    const auto count = [&](int extent) {
      return is_intra && level == 0 ? 1U : std::max(extent / kSide, 1);
    };
    codeblocks.counts[level] = {count(band.width), count(band.height)};
  }
  return codeblocks;
}

}  // namespace

Status PictureEncoder::encode(const PictureJob& job, std::vector<uint8_t>& body) {
  const bool is_intra = job.reference_count == 0;
  Transform transform = is_intra ? plan_.intra_transform : plan_.inter_transform;
  Handover& handover = handovers_[pictures_++ % handovers_.size()];
  handover.coding.wait();
  if (!is_intra) {
    if (!job.keeps_motion) decide(job);
    const size_t bytes = job.motion.size.area() * sizeof(Motion);
    WB_TRY(stream_.reserve(handover.motion, bytes, Memory::kHost));
    stream_.copy(handover.motion.data(), job.motion.data, bytes);
    WB_TRY(compensator_.predict(
        plan_.format(), {plan_.rules, {job.motion.data, job.motion.size, job.motion.stride}},
        *job.references[0], *job.references[1]));
    compensator_.subtract_from(job.source);
    if (!plan_.settings.depth)
      transform.depth = WB_TRY(depth_chooser_.choose(
          stream_, compensator_.residual().plane<uint16_t>(0), job.step, transform.depth));
  }
  Bands& bands = is_intra ? intra_ : inter_[transform.depth - 1];
  const PictureFormat format = is_intra ? plan_.format() : residual_format(plan_.format());
  WB_TRY(bands.analysed.reshape(stream_, format, transform));
  WB_TRY(bands.decoded.reshape(stream_, format, transform));
  bands.analysed.transform().analyse(is_intra ? job.source : compensator_.residual());
  const PictureQuantisers quantisers =
      choose_quantisers(plan_.format(), transform, is_intra, job.step);
  WB_TRY(quantise(quantisers, bands, handover));
  if (is_intra) WB_TRY(quantise_dc(quantisers, bands, handover));
  handover.coding.run(
      [this, &body, &handover, count = job.reference_count, transform,
       indices = quantisers.indices] { body = write(count, transform, indices, handover); });
  return job.reconstructs ? reconstruct(job, bands) : Status();
}

void PictureEncoder::finish() {
  for (Handover& handover : handovers_) handover.coding.wait();
}

void PictureEncoder::decide(const PictureJob& job) {
  constexpr double kLambdaPerStep = 16;
  constexpr int kLeastLambda = 16;
  constexpr int kMostLambda = 1 << 15;
  const PictureView& source = job.source;
  decide_motion(
      stream_,
      {.grid = plan_.rules.grid,
       .chroma = source.format.chroma,
       .precision = plan_.rules.precision,
       .source = {source.plane<uint8_t>(0), source.plane<uint8_t>(1), source.plane<uint8_t>(2)},
       .reference_count = job.reference_count,
       .references = {job.references[0]->plane(0), job.references[1]->plane(0)},
       .seeds = {job.seeds[0], job.seeds[1]},
       .lambda = std::clamp(static_cast<int>(kLambdaPerStep * job.step), kLeastLambda, kMostLambda),
       .blocks = job.motion},
      plan_.passes);
}

// Waits until the levels are on the host.
Status PictureEncoder::quantise(const PictureQuantisers& quantisers, Bands& bands,
                                Handover& handover) {
  const size_t bytes = bands.analysed.values().size() * sizeof(int16_t);
  const bool is_remote = stream_.is_remote(Memory::kDevice, Memory::kHost);
  WB_TRY(stream_.reserve(handover.levels, bytes, Memory::kHost));
  if (is_remote) WB_TRY(stream_.reserve(levels_, bytes, Memory::kDevice));
  const size_t per_plane = quantisers.bands.size() / kComponents;
  for (int c = 0; c < kComponents; ++c) {
    band_kernels(stream_).quantise(
        stream_,
        {std::span(quantisers.bands).subspan(c * per_plane, per_plane),
         bands.analysed.values().data(), (is_remote ? levels_ : handover.levels).data<int16_t>(),
         bands.decoded.values().data()});
  }
  if (is_remote) stream_.copy(handover.levels.data(), levels_.data(), bytes);
  return stream_.wait();
}

Status PictureEncoder::quantise_dc(const PictureQuantisers& quantisers, Bands& bands,
                                   Handover& handover) {
  for (const BandQuantiser& how : quantisers.bands) {
    if (how.band.level > 0) continue;
    WB_TRY(stream_.reserve(dc_values_, how.band.size.area() * sizeof(int32_t), Memory::kHost));
    const std::span values(dc_values_.data<int32_t>(), how.band.size.area());
    stream_.copy(values.data(), &bands.analysed.values()[how.band.start], values.size_bytes());
    WB_TRY(stream_.wait());
    quantise_predicted(how, values, handover.levels.data<int16_t>() + how.band.start);
    stream_.copy(&bands.decoded.values()[how.band.start], values.data(), values.size_bytes());
  }
  return {};
}

Status PictureEncoder::reconstruct(const PictureJob& job, Bands& bands) {
  WB_TRY(reconstruction_.reshape(stream_, plan_.format(), Memory::kDevice));
  if (job.reference_count == 0) {
    const int depth = plan_.format().bit_depth;
    bands.decoded.transform().synthesise(reconstruction(), {depth, depth, depth});
  } else {
    bands.decoded.transform().synthesise(compensator_.residual(), kResidualDepths);
    compensator_.reconstruct(reconstruction(), true);
  }
  return {};
}

std::vector<uint8_t> PictureEncoder::write(int reference_count, const Transform& transform,
                                           std::span<const int> indices,
                                           const Handover& handover) const {
  const bool is_intra = reference_count == 0;
  PictureBody body;
  MotionBytes motion;
  if (!is_intra) {
    const Size size = plan_.rules.grid.blocks();
    motion = write_motion({handover.motion.data<Motion>(), size, size.width}, reference_count);
    body.prediction = syntax_of(plan_.rules);
    std::copy(motion.begin(), motion.end(), body.prediction.motion.begin());
  }
  ResidualSyntax& residual = body.residual;
  residual = {static_cast<uint32_t>(transform.vertical), static_cast<uint32_t>(transform.depth),
              codeblocks_for(plan_.format(), transform, is_intra)};
  const std::vector<std::vector<uint8_t>> bands =
      write_bands(plan_.format(), residual, handover.levels.data<int16_t>());
  for (size_t i = 0; i < bands.size(); ++i)
    residual.bands.push_back({static_cast<uint32_t>(indices[i]), bands[i]});
  // Even an empty band takes a byte, so a picture without any residual has as few as it can.
  if (std::all_of(bands.begin(), bands.end(), std::mem_fn(&std::vector<uint8_t>::empty)))
    residual = {.depth = 1};
  return write_body(reference_count, body);
}

}  // namespace wavebrook::dirac
