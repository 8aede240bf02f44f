// Launches one kernel for each level, over all three components.
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/wavelet/analysis.cuh"
#include "kernels/wavelet/synthesis.cuh"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::gpu {
namespace {

template <class T>
bool rows_are_aligned(PlaneView<T> plane, size_t bytes) {
  return (reinterpret_cast<uintptr_t>(plane.data) | plane.stride * sizeof(T)) % bytes == 0;
}

dim3 tiles_over(Size band, int tile_width, int tile_height) {
  return {static_cast<uint32_t>(divide_up(band.width, tile_width)),
          static_cast<uint32_t>(divide_up(band.height, tile_height)), kComponents};
}

class GpuTransform final : public WaveletTransform {
 public:
  using WaveletTransform::WaveletTransform;

  void analyse_levels(const PictureView& picture) override {
    if (coefficients().is_short()) return analyse_as<uint8_t, int16_t>(picture);
    with_sample_type(picture.format,
                     [&](auto sample) { analyse_as<decltype(sample), int32_t>(picture); });
  }

  void synthesise(const PictureView& picture, const CodedDepths& depths) override {
    const int finest = transform().levels();
    for (int level = 1; level < finest; ++level) {
      SynthesisLevel<int32_t> job{};
      for (int c = 0; c < kComponents; ++c) job.planes[c].target = low_band<int32_t>(c, level + 1);
      launch_synthesis(job, level);
    }
    with_sample_type(picture.format, [&](auto sample) {
      SynthesisLevel<decltype(sample)> job{};
      for (int c = 0; c < kComponents; ++c) {
        job.planes[c].target = picture.plane<decltype(sample)>(c);
        job.planes[c].half_range = 1 << (depths[c] - 1);
        job.planes[c].widening = picture.format.bit_depth - depths[c];
      }
      launch_synthesis(job, finest);
    });
  }

 private:
  GpuStream& stream() const { return GpuStream::of(coefficients().stream()); }

  template <class Sample, class Coefficient>
  void analyse_as(const PictureView& picture) {
    const int scale = 1 << filter_of(transform().horizontal).shift;
    const int half = 1 << (picture.format.bit_depth - 1);
    AnalysisLevel<Sample, Coefficient> finest{
        .scale = scale, .offset = -half * scale, .max_sample = 2 * half - 1};
    for (int c = 0; c < kComponents; ++c) finest.planes[c].source = picture.plane<Sample>(c);
    launch_analysis(finest, transform().levels());
    for (int level = transform().levels() - 1; level >= 1; --level) {
      AnalysisLevel<Coefficient, Coefficient> job{.scale = scale};
      for (int c = 0; c < kComponents; ++c)
        job.planes[c].source = low_band<Coefficient>(c, level + 1);
      launch_analysis(job, level);
    }
  }

  template <class Sample, class Coefficient>
  void launch_analysis(AnalysisLevel<Sample, Coefficient> job, int level) {
    job.values = coefficients().template values<Coefficient>();
    job.offset -= lowering(level);
    for (int c = 0; c < kComponents; ++c) {
      auto& plane = job.planes[c];
      if (level > 1) plane.low_band = low_band<Coefficient>(c, level);
      plane.map = coefficients().level_map(c, level);
      plane.is_aligned = rows_are_aligned(plane.source, 4 * sizeof(Sample));
    }
    with_lifting_of(transform().horizontal, [&](auto wavelet) {
      using Tile = AnalysisTile<decltype(wavelet)::value, Sample, Coefficient>;
      stream().chain(analyse_level<decltype(wavelet)::value, Sample, Coefficient>,
                     tiles_over(job.planes[0].map.size, Tile::kPairsAcross, Tile::kPairsDown),
                     Tile::kThreads, job);
    });
  }

  template <class Sample>
  void launch_synthesis(SynthesisLevel<Sample> job, int level) {
    using Tile = SynthesisTile<Sample>;
    job.values = coefficients().values();
    job.vertical = transform().vertical;
    job.horizontal = transform().horizontal;
    job.is_horizontal_only = transform().is_horizontal_only(level);
    job.shift = filter_of(job.horizontal).shift;
    job.margin = Tile::margin_for(job.horizontal);
    for (int c = 0; c < kComponents; ++c) {
      auto& plane = job.planes[c];
      if (level > 1) plane.low_band = low_band<int32_t>(c, level);
      plane.map = coefficients().level_map(c, level);
      plane.is_aligned = rows_are_aligned(plane.target, 16);
    }
    const Size band = job.planes[0].map.size;
    if (level == 0) {
      stream().chain(output_dc_band<Sample>, tiles_over(band, Tile::kThreads, 1), Tile::kThreads,
                     job);
    } else {
      stream().chain(synthesise_level<Sample>,
                     tiles_over(band, Tile::kPairsAcross - 2 * job.margin, Tile::kPairsDown),
                     Tile::kThreads, job);
    }
  }
};

}  // namespace
}  // namespace wavebrook::gpu

std::unique_ptr<wavebrook::WaveletTransform> wavebrook::gpu_wavelet_transform(
    Stream& /*stream*/, Coefficients& coefficients) {
  return std::make_unique<gpu::GpuTransform>(coefficients);
}
