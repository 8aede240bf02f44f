// Low Delay slices on the GPU: guess, settle, write. See ld_search.h.
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/slices/encode/codes/codes.cuh"
#include "kernels/slices/encode/ld_search.h"

namespace wavebrook::gpu {
namespace {

constexpr int kWarpsPerBlock = 8;
constexpr int kThreads = kWarpsPerBlock * kWarp;

struct Job {
  DcPlanes dc;
  int slices;
  uint32_t total_bytes;
  int dc_matrix_entry;
  const Dequantiser* dequantisers;
  LdGuess* guesses;
  int* indices;
  uint8_t* output;

  __device__ LdSlot slot(int slice) const { return {slice, slices, total_bytes}; }
};

// A thread for each DC value, and a layer of the grid for each component.
template <bool kIsSaved>
__global__ void __launch_bounds__(kThreads)
    predict_from_originals(WB_GRID_CONSTANT const DcPlanes dc) {
  const int c = static_cast<int>(blockIdx.z);
  const int x = grid_thread_index();
  const int y = static_cast<int>(blockIdx.y);
  if (x >= dc.maps[c].size.width || y >= dc.maps[c].size.height) return;
  kIsSaved ? dc.predict_from_originals(c, x, y) : dc.save(c, x, y);
}

// A warp for each slice.
template <class Source>
__global__ void __launch_bounds__(kThreads) guess_slices(const Source source, const Job job) {
  __shared__ WindowReciprocals<typename Source::Real> windows[kWarpsPerBlock];
  const int slice = grid_warp_index();
  if (slice >= job.slices) return;
  const Block* blocks = source.blocks + slice * kComponents;
  const auto measure = [&](Window window) {
    windows[warp_index()].load_in_warp(source, window);
    LdSizes sizes;
    for (int c = 0; c < kComponents; ++c)
      sizes.add(c, measure_codes(source, blocks[c], windows[warp_index()]));
    return sizes;
  };
  const int index = first_fitting_index(job.slot(slice).room(), job.indices[slice], measure);
  for (int c = 0; c < kComponents; ++c) {
    for (uint32_t i = lane_index(); i < blocks[c].dc_count; i += kWarp)
      job.dc.values[blocks[c].start + i] = 0;
  }
  const LdSizes without_dc = measure({index});
  if (lane_index() == 0) job.guesses[slice] = {index, without_dc};
}

// One thread block sweeps the anti-diagonals, whose slices are independent.
__global__ void __launch_bounds__(kThreads) settle_slices(WB_GRID_CONSTANT const Job job) {
  const Size slices = job.dc.slices;
  for (int diagonal = 0; diagonal < slices.width + slices.height - 1; ++diagonal) {
    const int first = std::max(diagonal - slices.width + 1, 0);
    const int last = std::min(diagonal, slices.height - 1);
    for (int y = first + thread_index(); y <= last; y += kThreads) {
      const int slice = y * slices.width + diagonal - y;
      job.indices[slice] = settle_slice(job.dc, slice, job.guesses[slice], job.slot(slice).room(),
                                        job.dequantisers, job.dc_matrix_entry);
    }
    __syncthreads();
  }
}

// A warp for each slice.
template <class Source>
__global__ void __launch_bounds__(kThreads) write_slices(const Source source, const Job job) {
  __shared__ WindowReciprocals<typename Source::Real> windows[kWarpsPerBlock];
  __shared__ WarpWriter::Ring rings[kWarpsPerBlock];
  const int slice = grid_warp_index();
  if (slice >= job.slices) return;
  const Block* blocks = source.blocks + slice * kComponents;
  const int index = job.indices[slice];
  windows[warp_index()].load_in_warp(source, {index, 0});
  const BlockMeasure luma = measure_codes(source, blocks[0], windows[warp_index()]);
  const uint32_t luma_bits = luma.extra_bits.at[0] + luma.end.at[0];

  const LdSlot slot = job.slot(slice);
  WarpWriter writer(rings[warp_index()], job.output + slot.offset, slot.bytes);
  writer.put(index, 7);
  writer.put(luma_bits, slot.length_bits);
  write_codes<1>(source, blocks, source.reciprocals_at(index), writer.position() + luma_bits,
                 writer);
  write_codes<2>(source, blocks + 1, source.reciprocals_at(index), 8 * slot.bytes, writer);
  writer.finish();
}

class GpuLdPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes) override {
    WB_TRY(stream().reserve(output_, max_bytes, Memory::kDevice));
    const Job job{.dc = DcPlanes::over(coefficients(), dc_storage_.data<int32_t>()),
                  .slices = slice_count(),
                  .total_bytes = max_bytes,
                  .dc_matrix_entry = rules().matrix[0],
                  .dequantisers = dequantisers_.data<Dequantiser>(),
                  .guesses = guesses_.data<LdGuess>(),
                  .indices = indices_.data<int>(),
                  .output = output_.data()};
    const Size band = job.dc.maps[0].size;
    const dim3 dc_grid(divide_up(band.width, kThreads), band.height, kComponents);
    stream().launch(predict_from_originals<false>, dc_grid, kThreads, job.dc);
    stream().launch(predict_from_originals<true>, dc_grid, kThreads, job.dc);
    sources_.visit_long([&]<class Source>(const Source& source) {
      const int slice_blocks = divide_up(job.slices, kWarpsPerBlock);
      stream().launch(guess_slices<Source>, slice_blocks, kThreads, source, job);
      stream().launch(settle_slices, 1, kThreads, job);
      stream().launch(write_slices<Source>, slice_blocks, kThreads, source, job);
    });
    WB_TRY(stream().wait());
    return PackedSlices{output_.data(), max_bytes, 1};
  }

 private:
  GpuStream& stream() const { return GpuStream::of(coefficients().stream()); }

  Status prepare() override {
    dc_storage_ = WB_TRY(stream().allocate(DcPlanes::bytes_for(coefficients()), Memory::kDevice));
    guesses_ = WB_TRY(stream().allocate(sizeof(LdGuess) * slice_count(), Memory::kDevice));
    indices_ = WB_TRY(stream().allocate(sizeof(int) * slice_count(), Memory::kDevice));
    dequantisers_ = WB_TRY(stream().upload(std::span<const Dequantiser>(kDequantisers)));
    return sources_.prepare(coefficients(), rules());
  }

  CodeSources sources_;
  Buffer dc_storage_, guesses_, dequantisers_, output_;
  Buffer indices_;  // Those of the last picture are the hints for the next.
};

}  // namespace
}  // namespace wavebrook::gpu

std::unique_ptr<wavebrook::SlicePacker> wavebrook::gpu_ld_packer(Stream& /*stream*/,
                                                                 const Coefficients& coefficients,
                                                                 const SliceRules& rules) {
  return std::make_unique<gpu::GpuLdPacker>(coefficients, rules);
}
