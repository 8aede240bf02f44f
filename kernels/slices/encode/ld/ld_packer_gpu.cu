// Low Delay slices on the GPU: choose indices, predict DC values, cut and write. See cut_search.h.
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/slices/encode/codes/writing.cuh"
#include "kernels/slices/encode/ld/dc_planes.h"
#include "kernels/slices/encode/ld/measure_groups.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kThreads = 256;

// In the host's memory.
struct Outcome {
  uint32_t largest_dc_sums[kComponents];
  uint32_t has_raised_index;
};

struct Job {
  ld::DcPlanes dc;
  QuantMatrix matrix;
  int slices;
  uint32_t total_bytes;
  const Dequantiser* dequantisers;
  int* guesses;  // Those of the last picture are the hints for the next.
  int* indices;
  uint8_t* output;
  Outcome* outcome;

  __device__ ld::Slot slot(int slice) const { return {slice, slices, total_bytes}; }
};

// A thread for each DC value, and a layer of the grid for each component.
template <bool kIsSaved>
__global__ void __launch_bounds__(kThreads)
    predict_from_originals(WB_GRID_CONSTANT const ld::DcPlanes planes) {
  follow_previous_kernel();
  const ld::DcPlane dc = planes.at[blockIdx.z];
  const int x = grid_thread_index();
  const int y = static_cast<int>(blockIdx.y);
  if (x >= dc.map.size.width || y >= dc.map.size.height) return;
  kIsSaved ? dc.predict_from_originals(x, y) : dc.save(x, y);
}

// The whole thread block takes part, and gets the result.
template <class Source>
__device__ WindowSizes uncut_bits(const Source& source, const Block* blocks, Window window) {
  __shared__ WindowReciprocals<typename Source::Real> reciprocals;
  __shared__ WindowSizes extra_bits, ends[ld::kStrings];
  __syncthreads();
  if (const int k = thread_index(); k < kWindow)
    extra_bits.at[k] = ends[ld::kLuma].at[k] = ends[ld::kChroma].at[k] = 0;
  reciprocals.load(source, window);
  for (int c = 0; c < kComponents; ++c) {
    const Block block = blocks[c];
    const uint32_t share = round_up(divide_up(block.count, kSliceThreads / kWarp), kCodesPerLane);
    const uint32_t begin = warp_index() * share;
    const BlockMeasure measure = measure_codes<kWarp>(
        source, block, begin, std::min(begin + share, block.count), reciprocals);
#pragma unroll
    for (int k = 0; k < kWindow; ++k) {
      if (lane_index() != 0) continue;
      atomicAdd(&extra_bits.at[k], measure.extra_bits.at[k]);
      atomicMax(&ends[ld::string_of(c)].at[k], ld::end_in_string(c, measure.end.at[k]));
    }
  }
  __syncthreads();
  WindowSizes bits;
#pragma unroll
  for (int k = 0; k < kWindow; ++k)
    bits.at[k] = extra_bits.at[k] + ends[ld::kLuma].at[k] + ends[ld::kChroma].at[k];
  return bits;
}

// A thread block for each slice.
template <class Source>
__global__ void __launch_bounds__(kSliceThreads)
    choose_indices(const Source source, WB_GRID_CONSTANT const Job job) {
  follow_previous_kernel();
  __shared__ GroupMeter<Source, kWindow> meter;
  __shared__ ld::GroupMeasures measures[ld::kCandidates];
  __shared__ int64_t errors[ld::kCandidates];
  const int slice = static_cast<int>(blockIdx.x);
  const Block* blocks = source.blocks + slice * kComponents;
  const uint32_t room = job.slot(slice).room();
  const int guess = ld::first_fitting_index(
      room, job.guesses[slice], [&](Window window) { return uncut_bits(source, blocks, window); });
#pragma unroll 1
  for (int i = 0; i < ld::kCandidates; i += kWindow)
    meter.measure(source, blocks, job.matrix, job.dequantisers, guess,
                  ld::first_candidate(guess) + i, measures + i);
  if (const int i = warp_index(); i < ld::kCandidates && lane_index() == 0)
    errors[i] = measures[i].best_cuts(meter.cut_errors, room).error;
  __syncthreads();
  if (thread_index() != 0) return;
  job.guesses[slice] = guess;
  job.indices[slice] = ld::best_index(guess, errors);
}

// A thread block for each component sweeps the anti-diagonals, whose values are independent.
__global__ void __launch_bounds__(kThreads) predict_from_decoded(WB_GRID_CONSTANT const Job job) {
  follow_previous_kernel();
  __shared__ uint32_t largest_of_all;
  if (thread_index() == 0) largest_of_all = 0;
  __syncthreads();
  const ld::DcPlane dc = job.dc.at[blockIdx.x];
  const auto [width, height] = dc.map.size;
  uint32_t largest = 0;
  for (int diagonal = 0; diagonal < width + height - 1; ++diagonal) {
    for (int y = std::max(diagonal - width + 1, 0) + thread_index();
         y <= std::min(diagonal, height - 1); y += kThreads) {
      const int x = diagonal - y;
      const int quantiser = band_index(job.indices[dc.slice_at(x, y)], job.matrix, 0);
      largest = std::max(largest, dc.code(x, y, job.dequantisers[quantiser]));
    }
    __syncthreads();
  }
  atomicMax(&largest_of_all, largest);
  __syncthreads();
  if (thread_index() == 0) job.outcome->largest_dc_sums[blockIdx.x] = largest_of_all;
}

// Writes a warp's groups of the string of kBlocks blocks.
template <int kBlocks, class Source>
__device__ void write_groups(const Source& source, const Block* blocks, int index,
                             const ld::GroupMeasures& measures, int last_group, BitPlace start) {
  constexpr int kString = kBlocks == 1 ? ld::kLuma : ld::kChroma;
  for_each_own_group([&](int group) {
    if (group > last_group) return;
    const uint32_t begin = ld::group_edge(blocks[0], group);
    BitPlace place = start;
    if (group > 0)
      place.position += measures.up_to(kString, group - 1).extra_bits + kBlocks * begin;
    write_codes<kWarp, kBlocks>(source, blocks, begin,
                                divide_up(measures.up_to(kString, group).end, kBlocks),
                                source.reciprocals_at(index), place);
  });
}

// A thread block for each slice.
template <class Source>
__global__ void __launch_bounds__(kSliceThreads)
    write_slices(const Source source, WB_GRID_CONSTANT const Job job) {
  follow_previous_kernel();
  __shared__ GroupMeter<Source, 1> meter;
  __shared__ ld::GroupMeasures measures;
  __shared__ ld::Cuts cuts;
  const int slice = static_cast<int>(blockIdx.x);
  const Block* blocks = source.blocks + slice * kComponents;
  const ld::Slot slot = job.slot(slice);
  const int index = job.indices[slice];
  meter.measure(source, blocks, job.matrix, job.dequantisers, job.guesses[slice], index, &measures);
  if (thread_index() == 0) cuts = measures.best_cuts(meter.cut_errors, slot.room());
  __syncthreads();
  if (cuts.error == ld::Cuts::kNoneFit) {
    if (thread_index() != 0) return;
    job.indices[slice] = ld::raised(index);
    job.outcome->has_raised_index = 1;
    return;
  }

  const uint32_t luma_bits = measures.up_to(ld::kLuma, cuts.last_group[ld::kLuma]).bits();
  BitPlace place(job.output, slot.offset);
  place.put(index, 7, thread_index() == 0);
  place.put(luma_bits, slot.length_bits, thread_index() == 0);
  write_groups<1>(source, blocks, index, measures, cuts.last_group[ld::kLuma], place);
  place.position += luma_bits;
  write_groups<2>(source, blocks + 1, index, measures, cuts.last_group[ld::kChroma], place);
}

class GpuLdPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes, Trimming /*trimming*/) override {
    WB_TRY(stream().reserve(output_, size_t{max_bytes} + kOutputMargin, Memory::kDevice));
    Outcome& outcome = *outcome_.data<Outcome>();
    const Job job{.dc = dc_,
                  .matrix = rules().matrix,
                  .slices = slice_count(),
                  .total_bytes = max_bytes,
                  .dequantisers = dequantisers_.data<Dequantiser>(),
                  .guesses = guesses_.data<int>(),
                  .indices = indices_.data<int>(),
                  .output = output_.data(),
                  .outcome = &outcome};
    const Size band = dc_.at[0].map.size;
    const dim3 dc_grid(divide_up(band.width, kThreads), band.height, kComponents);
    stream().chain(predict_from_originals<false>, dc_grid, kThreads, dc_);
    stream().chain(predict_from_originals<true>, dc_grid, kThreads, dc_);
    sources_.visit_long([&]<class Source>(const Source& source) {
      stream().chain(choose_indices<Source>, job.slices, kSliceThreads, source, job);
    });
    do {
      stream().fill(job.output, UINT8_MAX, max_bytes);
      stream().chain(predict_from_decoded, kComponents, kThreads, job);
      sources_.visit_long([&]<class Source>(const Source& source) {
        stream().chain(write_slices<Source>, job.slices, kSliceThreads, source, job);
      });
      WB_TRY(stream().wait());
    } while (std::exchange(outcome.has_raised_index, 0) != 0);
    return PackedSlices{.data = job.output,
                        .size = max_bytes,
                        .size_scaler = 1,
                        .largest_dc_sum = std::ranges::max(outcome.largest_dc_sums)};
  }

 private:
  GpuStream& stream() const { return GpuStream::of(coefficients().stream()); }

  Status prepare() override {
    dc_ = WB_TRY(ld::DcPlanes::create(coefficients(), dc_storage_));
    guesses_ = WB_TRY(stream().allocate(sizeof(int) * slice_count(), Memory::kDevice));
    indices_ = WB_TRY(stream().allocate(sizeof(int) * slice_count(), Memory::kDevice));
    outcome_ = WB_TRY(stream().allocate(sizeof(Outcome), Memory::kHost));
    dequantisers_ = WB_TRY(stream().upload(std::span<const Dequantiser>(kDequantisers)));
    return sources_.prepare(coefficients(), rules());
  }

  CodeSources sources_;
  ld::DcPlanes dc_{};
  Buffer dc_storage_, guesses_, indices_, outcome_, dequantisers_, output_;
};

}  // namespace
}  // namespace wavebrook::gpu

std::unique_ptr<wavebrook::SlicePacker> wavebrook::gpu_ld_packer(Stream& /*stream*/,
                                                                 const Coefficients& coefficients,
                                                                 const SliceRules& rules) {
  return std::make_unique<gpu::GpuLdPacker>(coefficients, rules);
}
