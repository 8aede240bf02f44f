// High Quality slices on the GPU: survey, measure, place, write. See rate_search.h.
// The kernels hand their findings on in device memory; the host reads only the final Outcome.
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/slices/encode/codes/codes.cuh"
#include "kernels/slices/encode/rate_search.h"

namespace wavebrook::gpu {
namespace {

// A warp for each slice.
constexpr int kWarpsPerBlock = 8;
constexpr int kThreads = kWarpsPerBlock * kWarp;

struct Outcome {
  Verdict verdict;
  uint32_t size;
};

// Each round leaves it zeroed for the next.
struct Search {
  Survey survey;
  WindowSizes longest;
  PictureSizes picture;
  int first_qp;
};

// For each thread block of place_slices: the bytes of its slices at each QP.
using RunSizes = PictureSizes;

struct Job {
  SliceRules rules;
  int slices;
  uint32_t max_bytes;
  Search* search;
  Outcome* outcome;
  Outcome* outcome_on_host;
  SliceSizes* sizes;
  RunSizes* runs;
  SlicePlace* places;
  uint8_t* output;
  size_t capacity;
};

template <class Source>
__device__ SliceSizes measure_slice(const Source& source, int slice,
                                    const WindowReciprocals<typename Source::Real>& window) {
  SliceSizes sizes;
#pragma unroll
  for (int c = 0; c < kComponents; ++c) {
    sizes.blocks[c] = measure_codes(source, source.blocks[slice * kComponents + c], window).bytes();
  }
  return sizes;
}

// Sums and maxima over the slices of a thread block, so that few atomics reach device memory.
struct BlockTally {
  WindowSizes total;
  WindowSizes longest;

  __device__ void clear() {
    if (thread_index() < kWindow) total.at[thread_index()] = longest.at[thread_index()] = 0;
  }
  __device__ void add(const SliceSizes& slice) {
    if (lane_index() != 0) return;
    const auto& [y, cb, cr] = slice.blocks;
#pragma unroll
    for (int k = 0; k < kWindow; ++k) {
      atomicAdd(&total.at[k], y.at[k] + cb.at[k] + cr.at[k]);
      atomicMax(&longest.at[k], std::max(y.at[k], std::max(cb.at[k], cr.at[k])));
    }
  }
};

// The grid has a row for each of the survey's windows.
template <class Source>
__global__ void __launch_bounds__(kThreads) survey_slices(const Source source, const Job job) {
  follow_previous_kernel();
  __shared__ WindowReciprocals<typename Source::Real> window;
  __shared__ BlockTally tally;
  const int number = static_cast<int>(blockIdx.y);
  tally.clear();
  window.load(source, Survey::window(number));
  if (grid_warp_index() < Survey::samples(job.slices)) {
    tally.add(measure_slice(source, Survey::slice_of(grid_warp_index(), job.slices), window));
  }
  __syncthreads();
  if (const int k = thread_index(); k < kWindow) {
    atomicAdd(&job.search->survey.total[number].at[k], tally.total.at[k]);
    atomicMax(&job.search->survey.longest[number].at[k], tally.longest.at[k]);
  }
}

// A lane for each point of the survey.
__device__ int guess_first_qp(const Job& job) {
  static_assert(Survey::kWindows * kWindow == kWarp);
  const Survey& survey = job.search->survey;
  const uint32_t fitting =
      ballot(survey.estimate(lane_index(), job.slices) <= static_cast<float>(job.max_bytes));
  if (fitting == 0) return job.rules.qps.count - 1;
  const float crossing = survey.crossing(__ffs(fitting) - 1, job.slices, job.max_bytes);
  return std::max(static_cast<int>(crossing) - 1, 0);
}

constexpr int kFromSurvey = -1;

template <class Source>
__global__ void __launch_bounds__(kThreads)
    measure_slices(const Source source, const Job job, int first_qp) {
  follow_previous_kernel();
  __shared__ WindowReciprocals<typename Source::Real> window;
  __shared__ BlockTally tally;
  if (first_qp == kFromSurvey) first_qp = guess_first_qp(job);
  if (grid_thread_index() == 0) job.search->first_qp = first_qp;
  tally.clear();
  window.load(source, {first_qp});
  if (const int slice = grid_warp_index(); slice < job.slices) {
    const SliceSizes sizes = measure_slice(source, slice, window);
    if (lane_index() == 0) job.sizes[slice] = sizes;
    tally.add(sizes);
  }
  __syncthreads();
  if (const int k = thread_index(); k < kWindow) {
    atomicMax(&job.search->longest.at[k], tally.longest.at[k]);
  }
}

// A thread for each slice. A thread block's slices are a run.
__global__ void __launch_bounds__(kThreads) total_slices(const Job job) {
  follow_previous_kernel();
  __shared__ RunSizes run;
  if (thread_index() == 0) run = {};
  __syncthreads();
  PictureSizes mine{};
  if (const int slice = grid_thread_index(); slice < job.slices) {
    mine.add(job.rules, SliceSizes(job.sizes[slice]), WindowShifts(job.search->longest));
  }
#pragma unroll
  for (int k = 0; k < kWindow; ++k) {
    const uint32_t own = warp_sum(mine.own.at[k]);
    const uint32_t under_finer = warp_sum(mine.under_finer.at[k]);
    if (lane_index() != 0) continue;
    atomicAdd(&run.own.at[k], own);
    atomicAdd(&run.under_finer.at[k], under_finer);
  }
  __syncthreads();
  if (const int k = thread_index(); k < kWindow) {
    if (k == 0) job.runs[blockIdx.x] = run;
    atomicAdd(&job.search->picture.own.at[k], run.own.at[k]);
    atomicAdd(&job.search->picture.under_finer.at[k], run.under_finer.at[k]);
  }
}

// Where a slice would start if all before it were coarse, and if all were fine.
struct Starts {
  uint32_t coarse;
  uint32_t fine;
};

__device__ Starts start_of_run(const Job& job, const Verdict& verdict) {
  Starts starts{};
  for (int run = lane_index(); run < static_cast<int>(blockIdx.x); run += kWarp) {
    const RunSizes& sizes = job.runs[run];
    starts.coarse +=
        (verdict.fine < verdict.coarse ? sizes.under_finer : sizes.own).at[verdict.coarse];
    starts.fine += sizes.own.at[verdict.fine];
  }
  return {warp_sum(starts.coarse), warp_sum(starts.fine)};
}

// A thread for each slice. Coarse slices get offsets that leave out the growth of the fine ones,
// which is known only to the thread at the boundary; write_slices adds it.
__global__ void __launch_bounds__(kThreads) place_slices(const Job job) {
  follow_previous_kernel();
  const Search& search = *job.search;
  const Verdict verdict = judge(job.rules, search.first_qp, search.picture,
                                WindowShifts(search.longest), job.max_bytes);
  const int slice = grid_thread_index();
  if (slice == 0) job.outcome->verdict = verdict;
  if (verdict.kind != Verdict::Kind::kSettled) return;

  const auto bytes_at = [&](int k) {
    return slice < job.slices ? job.sizes[slice].bytes(job.rules, k, verdict.shift) : 0;
  };
  const uint32_t coarse = bytes_at(verdict.coarse);
  const uint32_t fine = bytes_at(verdict.fine);
  Starts starts = start_of_run(job, verdict);
  starts.coarse += block_scan(coarse).before;
  starts.fine += block_scan(fine).before;
  if (slice >= job.slices) return;

  const uint32_t growth_before = starts.fine - starts.coarse;
  const uint32_t growth = growth_before + fine - coarse;
  const bool is_fine = growth <= verdict.spare_bytes;
  job.places[slice] =
      is_fine ? SlicePlace{starts.fine, verdict.fine} : SlicePlace{starts.coarse, verdict.coarse};
  if (is_fine ? slice == job.slices - 1 : growth_before <= verdict.spare_bytes) {
    job.outcome->size = job.max_bytes - verdict.spare_bytes + (is_fine ? growth : growth_before);
  }
}

template <class Source>
__global__ void __launch_bounds__(kThreads) write_slices(const Source source, const Job job) {
  follow_previous_kernel();
  __shared__ WarpWriter::Ring rings[kWarpsPerBlock];
  const int slice = grid_warp_index();
  const auto [verdict, size] = *job.outcome;
  if (grid_thread_index() == 0) *job.outcome_on_host = {verdict, size};
  if (grid_thread_index() < static_cast<int>(sizeof(Search) / sizeof(int)))
    reinterpret_cast<int*>(job.search)[grid_thread_index()] = 0;
  if (slice >= job.slices || verdict.kind != Verdict::Kind::kSettled || size > job.capacity) return;

  const SlicePlace place = job.places[slice];
  const uint32_t growth = size - (job.max_bytes - verdict.spare_bytes);
  const int qp = verdict.first_qp + place.k;
  const SliceSizes& sizes = job.sizes[slice];
  WarpWriter writer(rings[warp_index()],
                    job.output + place.offset + (place.k == verdict.fine ? 0 : growth),
                    sizes.bytes(job.rules, place.k, verdict.shift));
  writer.put(job.rules.qps.index(qp), 8 * (job.rules.prefix_bytes + 1));
  for (int c = 0; c < kComponents; ++c) {
    const uint32_t length = length_byte(job.rules, sizes.blocks[c].at[place.k], c, verdict.shift);
    writer.put(length, 8);
    write_codes<1>(source, &source.blocks[slice * kComponents + c], source.reciprocals_at(qp),
                   writer.position() + (8 * length << verdict.shift), writer);
  }
  writer.finish();
}

class GpuHqPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  Result<PackedSlices> pack(uint32_t max_bytes) override {
    int first_qp = rules().qps.count > kWindow ? kFromSurvey : 0;
    // One round nearly always does it. Another follows a wrong guess or a larger picture than yet.
    while (true) {
      sources_.visit([&](auto source) { queue_round(source, max_bytes, first_qp); });
      WB_TRY(stream().wait());
      const auto [verdict, size] = *outcome_on_host_.data<Outcome>();
      if (verdict.kind == Verdict::Kind::kDoesNotFit) return does_not_fit(max_bytes);
      first_qp = verdict.first_qp;
      if (verdict.kind == Verdict::Kind::kMoveWindow) continue;
      if (size <= output_.size())
        return PackedSlices{output_.data(), size, 1U << verdict.shift,
                            rules().qps.index(verdict.first_qp + verdict.coarse)};
      WB_TRY(stream().reserve(output_, size, Memory::kDevice));
    }
  }

 private:
  GpuStream& stream() const { return GpuStream::of(coefficients().stream()); }
  int runs() const { return divide_up(slice_count(), kThreads); }

  Status prepare() override {
    search_ = WB_TRY(stream().allocate(sizeof(Search), Memory::kDevice));
    sizes_ = WB_TRY(stream().allocate(sizeof(SliceSizes) * slice_count(), Memory::kDevice));
    runs_ = WB_TRY(stream().allocate(sizeof(RunSizes) * runs(), Memory::kDevice));
    places_ = WB_TRY(stream().allocate(sizeof(SlicePlace) * slice_count(), Memory::kDevice));
    outcome_ = WB_TRY(stream().allocate(sizeof(Outcome), Memory::kDevice));
    outcome_on_host_ = WB_TRY(stream().allocate(sizeof(Outcome), Memory::kHost));
    return sources_.prepare(coefficients(), rules());
  }

  template <class Source>
  void queue_round(const Source& source, uint32_t max_bytes, int first_qp) {
    const Job job{.rules = rules(),
                  .slices = slice_count(),
                  .max_bytes = max_bytes,
                  .search = search_.data<Search>(),
                  .outcome = outcome_.data<Outcome>(),
                  .outcome_on_host = outcome_on_host_.data<Outcome>(),
                  .sizes = sizes_.data<SliceSizes>(),
                  .runs = runs_.data<RunSizes>(),
                  .places = places_.data<SlicePlace>(),
                  .output = output_.data(),
                  .capacity = output_.size()};
    const int slice_blocks = divide_up(job.slices, kWarpsPerBlock);
    if (first_qp == kFromSurvey) {
      const dim3 grid(divide_up(Survey::samples(job.slices), kWarpsPerBlock), Survey::kWindows);
      stream().chain(survey_slices<Source>, grid, kThreads, source, job);
    }
    stream().chain(measure_slices<Source>, slice_blocks, kThreads, source, job, first_qp);
    stream().chain(total_slices, runs(), kThreads, job);
    stream().chain(place_slices, runs(), kThreads, job);
    stream().chain(write_slices<Source>, slice_blocks, kThreads, source, job);
  }

  CodeSources sources_;
  Buffer search_, sizes_, runs_, places_, outcome_, outcome_on_host_, output_;
};

}  // namespace
}  // namespace wavebrook::gpu

std::unique_ptr<wavebrook::SlicePacker> wavebrook::gpu_hq_packer(Stream& /*stream*/,
                                                                 const Coefficients& coefficients,
                                                                 const SliceRules& rules) {
  return std::make_unique<gpu::GpuHqPacker>(coefficients, rules);
}
