// High Quality slices on the GPU: survey, trim and measure, cap, total, place, write. See
// rate_search.h. The kernels hand their findings on in device memory; the host reads only the final
// Outcome.
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/slices/encode/codes/writing.cuh"
#include "kernels/slices/encode/hq/rate_search.h"
#include "kernels/slices/encode/hq/trimming.h"

namespace wavebrook::gpu {
namespace {

constexpr int kThreads = 256;
// The lanes that share a block. A whole warp would spend most of its time on starting and ending.
constexpr int kTeam = 8;
static_assert(trimming::kGroup == kCodesPerLane);

// What a round starts from.
struct Start {
  static constexpr int kUnknown = -1;

  int crossing = kUnknown;  // The survey's.
  int first_qp = 0;
  int slope = 0;
};

struct Outcome {
  Start start;
  Verdict verdict;
  uint32_t size;
  uint32_t highest_floor;
};

// Each round leaves it zeroed for the next.
struct Search {
  SliceSurvey survey;
  WindowSizes longest;  // Of the blocks that a scaler of 1 cannot hold.
  PictureSizes picture;
  uint32_t highest_floor;
};

// For each thread block of place_slices: the bytes of its slices at each QP.
using RunSizes = PictureSizes;

struct alignas(16) BlockPlace {
  uint32_t
      offset;  // Of its header, which is the length and, for luma, the slice's index before it.
  uint32_t header;
  uint32_t end;  // Of its values.
  uint16_t k;    // Its position in the window.
  uint16_t qp;
};

struct Job {
  SliceRules rules;
  int slices;
  uint32_t max_bytes;
  SlopeRule slope_rule;
  uint32_t survey_budget;
  int survey_error;
  Search* search;
  Outcome* outcome;
  Outcome* outcome_on_host;
  SliceSizes* sizes;
  int* floors;  // Null without a cap, and 0 where the cap does not matter.
  RunSizes* runs;
  BlockPlace* places;
  uint8_t* output;
  uint32_t capacity;
};

// In these two, a team takes a block, and the grid has a row for each component.
__device__ int team_slice() { return grid_thread_index() / kTeam; }
__device__ int team_block() { return team_slice() * kComponents + static_cast<int>(blockIdx.y); }

// A warp for each sampled block. The grid has a layer for each of the survey's windows.
template <class Source>
__global__ void __launch_bounds__(kThreads) survey_slices(const Source source, const Job job) {
  __shared__ WindowReciprocals<typename Source::Real> window;
  __shared__ WindowSizes total;
  const int number = static_cast<int>(blockIdx.z);
  if (thread_index() < kWindow) total.at[thread_index()] = 0;
  window.load(source, SliceSurvey::window(number));
  Block block{};
  if (grid_warp_index() < SliceSurvey::samples(job.slices))
    block = source.blocks[SliceSurvey::slice_of(grid_warp_index(), job.slices) * kComponents +
                          blockIdx.y];
  follow_previous_kernel();
  const BlockMeasure measure = measure_codes<kWarp>(source, block, 0, block.count, window);
#pragma unroll
  for (int k = 0; k < kWindow; ++k) {
    if (lane_index() == 0) atomicAdd(&total.at[k], measure.bytes(k));
  }
  __syncthreads();
  if (const int k = thread_index(); k < kWindow)
    atomicAdd(&job.search->survey.bytes[number * kWindow + k], total.at[k]);
}

// A lane for each point of the survey.
__device__ Start start_from_survey(const Job& job) {
  static_assert(SliceSurvey::kPoints == kWarp);
  const SliceSurvey& survey = job.search->survey;
  const int point = __ffs(ballot(survey.bytes[lane_index()] <= job.survey_budget)) - 1;
  const int crossing = survey.crossing(point, job.survey_budget);
  return {crossing,
          std::clamp((crossing + job.survey_error) / kQpParts - 1, 0, job.rules.qps.count - 1),
          job.slope_rule.slope(job.rules.qps, crossing)};
}

// How many of its values a block keeps. A lane takes a group at a time.
template <class Source>
__device__ uint32_t trim(const Source& source, Block block, const float* band_weights) {
  const uint32_t least = trimming::min_kept(block);
  uint32_t kept = least;
  uint32_t before = 0;
  int most = 0;
  for (uint32_t i = lane_in_team<kTeam>() * kCodesPerLane; ballot(i < block.count) != 0;
       i += kTeam * kCodesPerLane) {
    int own = 0;
    if (i >= least && i < block.count) {
      const auto values = load_pack<kCodesPerLane>(source.values + block.start + i);
      const Bands<kCodesPerLane> bands(source.bands + block.shape + i);
#pragma unroll
      for (int j = 0; j < kCodesPerLane; ++j)
        own += trimming::worth_of_value(values.at[j], band_weights[bands[j]]);
      own = trimming::worth_of_group(own);
    }
    const Scan scan = team_scan<kTeam>(own);
    if (const auto worth = static_cast<int>(before + scan.before + own); worth > most) {
      most = worth;
      kept = i + kCodesPerLane;
    }
    before += scan.total;
  }
  const bool is_best = static_cast<uint32_t>(most) == team_max<kTeam>(most);
  return ~team_max<kTeam>(is_best ? ~kept : 0);
}

__device__ void fill_output_with_ones(const Job& job) {
  using Words = Pack<uint32_t, 4>;
  const uint32_t count = divide_up(std::min(job.capacity, job.max_bytes), sizeof(Words));
  const uint32_t row = gridDim.x * kThreads;
  for (uint32_t i = blockIdx.y * row + grid_thread_index(); i < count; i += gridDim.y * row)
    reinterpret_cast<Words*>(job.output)[i] = {{~0U, ~0U, ~0U, ~0U}};
}

template <class Source>
__global__ void __launch_bounds__(kThreads)
    measure_slices(const Source source, WB_GRID_CONSTANT const Job job, const Start given) {
  __shared__ WindowReciprocals<typename Source::Real> window;
  __shared__ float band_weights[kMaxBands];
  __shared__ WindowSizes longest;
  __shared__ int first_qp, slope;
  const bool has_block = team_slice() < job.slices;
  const Block block = has_block ? source.blocks[team_block()] : Block{};
  follow_previous_kernel();
  if (warp_index() == 0) {
    const Start start = given.crossing == Start::kUnknown ? start_from_survey(job) : given;
    if (lane_index() < kMaxBands)
      band_weights[lane_index()] = trimming::weight(start.slope, job.rules.matrix[lane_index()]);
    if (lane_index() < kWindow) longest.at[lane_index()] = 0;
    if (lane_index() == 0) {
      first_qp = start.first_qp;
      slope = start.slope;
    }
    if (grid_thread_index() == 0 && blockIdx.y == 0) job.outcome->start = start;
  }
  fill_output_with_ones(job);
  __syncthreads();
  window.load(source, {first_qp});

  const uint32_t kept = slope > 0 ? trim(source, block, band_weights) : block.count;
  const BlockMeasure measure = measure_codes<kTeam>(source, block, 0, kept, window);
  if (has_block && lane_in_team<kTeam>() == 0) {
    job.sizes[team_slice()].blocks[blockIdx.y] = measure;
#pragma unroll
    for (int k = 0; k < kWindow; ++k) {
      if (job.floors == nullptr && scaler_shift(measure.bytes(k)) > 0)
        atomicMax(&longest.at[k], measure.bytes(k));
    }
  }
  __syncthreads();
  if (const int k = thread_index(); k < kWindow && longest.at[k] > 0)
    atomicMax(&job.search->longest.at[k], longest.at[k]);
}

// Measures the slices that are over their cap at coarser and coarser QPs. The whole thread block
// goes on for as long as any of its teams does, as they share the window.
template <class Source>
__device__ int find_floor(const Source& source, const Job& job, bool is_over) {
  __shared__ WindowReciprocals<typename Source::Real> window;
  __shared__ int wanted_distance;
  const int first_qp = job.outcome->start.first_qp;
  if (thread_index() == 0) wanted_distance = 0;
  int floor = 0;
  for (int distance = 1;; distance += kWindow) {
    __syncthreads();
    if (is_over) wanted_distance = distance;
    __syncthreads();
    if (wanted_distance != distance) return floor;
    window.load(source, {first_qp + distance});
    __shared__ SliceSizes coarser[kThreads / kTeam];
    const bool leads = is_over && lane_in_team<kTeam>() == 0;
    for (int c = 0; c < kComponents; ++c) {
      // What was trimmed or is zero already lies past this end.
      const Block block = is_over ? source.blocks[team_slice() * kComponents + c] : Block{};
      const uint32_t end =
          is_over ? round_up(job.sizes[team_slice()].blocks[c].end.at[0], kCodesPerLane) : 0;
      const BlockMeasure measure = measure_codes<kTeam>(source, block, 0, end, window);
      if (leads) coarser[thread_index() / kTeam].blocks[c] = measure;
    }
    const int k = static_cast<int>(
        team_max<kTeam>(leads ? job.sizes[team_slice()].raise_to_floor(
                                    job.rules, coarser[thread_index() / kTeam], distance)
                              : 0));
    if (is_over && k < kWindow) floor = first_qp + distance + k;
    is_over = is_over && k == kWindow;
  }
}

// A team for each slice. Only now is it known which blocks are the longest.
template <class Source>
__global__ void __launch_bounds__(kThreads)
    cap_slices(const Source source, WB_GRID_CONSTANT const Job job) {
  follow_previous_kernel();
  const int slice = team_slice();
  const bool has_slice = slice < job.slices;
  const int floor = find_floor(source, job, has_slice && !job.sizes[slice].keeps_cap(job.rules, 0));
  if (!has_slice || lane_in_team<kTeam>() != 0) return;
  job.floors[slice] = floor;
  if (floor > 0) atomicMax(&job.search->highest_floor, static_cast<uint32_t>(floor));
  for (const BlockMeasure& block : job.sizes[slice].blocks) {
    for (int k = 0; k < kWindow; ++k) {
      if (scaler_shift(block.bytes(k)) > 0) atomicMax(&job.search->longest.at[k], block.bytes(k));
    }
  }
}

// A thread for each slice. A thread block's slices are a run.
__global__ void __launch_bounds__(kThreads) total_slices(WB_GRID_CONSTANT const Job job) {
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

__device__ void place_blocks(const Job& job, const Verdict& verdict, int slice, int k,
                             uint32_t offset) {
  const int qp = std::max(verdict.first_qp + k, job.floors != nullptr ? job.floors[slice] : 0);
  for (int c = 0; c < kComponents; ++c) {
    const BlockMeasure& measure = job.sizes[slice].blocks[c];
    const uint32_t length = length_byte(job.rules, measure.bytes(k), c, verdict.shift);
    const uint32_t index = c == 0 ? job.rules.qps.index(qp) : 0;
    job.places[slice * kComponents + c] = {offset, index << 8 | length, measure.end.at[k],
                                           static_cast<uint16_t>(k), static_cast<uint16_t>(qp)};
    offset += (c == 0 ? job.rules.prefix_bytes + 2 : 1) + (length << verdict.shift);
  }
}

// A thread for each slice. Coarse slices get offsets that leave out the growth of the fine ones,
// which is known only to the thread at the boundary; write_slices adds it.
__global__ void __launch_bounds__(kThreads) place_slices(WB_GRID_CONSTANT const Job job) {
  follow_previous_kernel();
  const Search& search = *job.search;
  const Verdict verdict = judge(job.rules, job.outcome->start.first_qp, search.picture,
                                WindowShifts(search.longest), job.max_bytes);
  const int slice = grid_thread_index();
  if (slice == 0) {
    job.outcome->verdict = verdict;
    job.outcome->highest_floor = search.highest_floor;
  }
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
  place_blocks(job, verdict, slice, is_fine ? verdict.fine : verdict.coarse,
               is_fine ? starts.fine : starts.coarse);
  if (is_fine ? slice == job.slices - 1 : growth_before <= verdict.spare_bytes) {
    job.outcome->size = job.max_bytes - verdict.spare_bytes + (is_fine ? growth : growth_before);
  }
}

template <class Source>
__global__ void __launch_bounds__(kThreads) write_slices(const Source source, const Job job) {
  const bool has_block = team_slice() < job.slices;
  const Block block = has_block ? source.blocks[team_block()] : Block{};
  follow_previous_kernel();
  const BlockPlace place = has_block ? job.places[team_block()] : BlockPlace{};
  const auto [start, verdict, size, highest_floor] = *job.outcome;
  if (blockIdx.x == 0 && blockIdx.y == 0) {
    if (thread_index() == 0) *job.outcome_on_host = {start, verdict, size, highest_floor};
    if (thread_index() < static_cast<int>(sizeof(Search) / sizeof(int)))
      reinterpret_cast<int*>(job.search)[thread_index()] = 0;
  }
  if (verdict.kind != Verdict::Kind::kSettled || size > job.capacity) return;

  const uint32_t growth = size - (job.max_bytes - verdict.spare_bytes);
  BitPlace bits(job.output, place.offset + (place.k == verdict.fine ? 0 : growth));
  bits.put(place.header, 8 * (blockIdx.y == 0 ? job.rules.prefix_bytes + 2 : 1),
           has_block && lane_in_team<kTeam>() == 0);
  write_codes<kTeam, 1>(source, &block, 0, place.end, source.reciprocals_at(place.qp), bits);
}

class GpuHqPacker final : public SlicePacker {
 public:
  using SlicePacker::SlicePacker;

  void start(uint32_t max_bytes, Trimming trimming) override {
    queue_round(job_for(max_bytes, trimming), {rules().qps.count > 1 ? Start::kUnknown : 0});
    has_started_ = true;
  }

  Result<PackedSlices> pack(uint32_t max_bytes, Trimming trimming) override {
    if (!has_started_) start(max_bytes, trimming);
    has_started_ = false;
    // One round nearly always does it. Another follows a wrong guess or a larger picture than yet.
    while (true) {
      WB_TRY(stream().wait());
      const auto [started, verdict, size, highest_floor] = *outcome_on_host_.data<Outcome>();
      if (verdict.kind == Verdict::Kind::kDoesNotFit) return does_not_fit(max_bytes);
      if (verdict.kind == Verdict::Kind::kSettled) {
        survey_error_.learn(trimming, started.crossing, verdict);
        const int qp = verdict.first_qp + verdict.coarse;
        if (size <= capacity())
          return PackedSlices{output_.data(),      size,
                              1U << verdict.shift, rules().qps.index(qp),
                              started.slope > 0,   static_cast<int>(highest_floor) > qp};
        WB_TRY(stream().reserve(output_, size_t{size} + kOutputMargin, Memory::kDevice));
      }
      queue_round(job_for(max_bytes, trimming),
                  {started.crossing, verdict.first_qp, started.slope});
    }
  }

 private:
  GpuStream& stream() const { return GpuStream::of(coefficients().stream()); }
  uint32_t capacity() const { return output_.size() - kOutputMargin; }
  int runs() const { return divide_up(slice_count(), kThreads); }

  Status prepare() override {
    search_ = WB_TRY(stream().allocate(sizeof(Search), Memory::kDevice));
    sizes_ = WB_TRY(stream().allocate(sizeof(SliceSizes) * slice_count(), Memory::kDevice));
    if (rules().max_block_bytes != kUncapped)
      floors_ = WB_TRY(stream().allocate(sizeof(int) * slice_count(), Memory::kDevice));
    runs_ = WB_TRY(stream().allocate(sizeof(RunSizes) * runs(), Memory::kDevice));
    places_ = WB_TRY(
        stream().allocate(sizeof(BlockPlace) * kComponents * slice_count(), Memory::kDevice));
    outcome_ = WB_TRY(stream().allocate(sizeof(Outcome), Memory::kDevice));
    outcome_on_host_ = WB_TRY(stream().allocate(sizeof(Outcome), Memory::kHost));
    output_ = WB_TRY(stream().allocate(kOutputMargin, Memory::kDevice));
    return sources_.prepare(coefficients(), rules());
  }

  Job job_for(uint32_t max_bytes, Trimming trimming) const {
    return {.rules = rules(),
            .slices = slice_count(),
            .max_bytes = max_bytes,
            .slope_rule = SlopeRule(coefficients().geometry(), max_bytes, trimming),
            .survey_budget = SliceSurvey::budget(slice_count(), max_bytes),
            .survey_error = survey_error_.expected(trimming),
            .search = search_.data<Search>(),
            .outcome = outcome_.data<Outcome>(),
            .outcome_on_host = outcome_on_host_.data<Outcome>(),
            .sizes = sizes_.data<SliceSizes>(),
            .floors = floors_.data<int>(),
            .runs = runs_.data<RunSizes>(),
            .places = places_.data<BlockPlace>(),
            .output = output_.data(),
            .capacity = capacity()};
  }

  void queue_round(const Job& job, Start start) {
    sources_.visit([&](auto source) { queue_kernels(source, job, start); });
  }

  template <class Source>
  void queue_kernels(const Source& source, const Job& job, Start start) {
    if (start.crossing == Start::kUnknown) {
      const dim3 grid(divide_up(SliceSurvey::samples(job.slices) * kWarp, kThreads), kComponents,
                      SliceSurvey::kWindows);
      stream().chain(survey_slices<Source>, grid, kThreads, source, job);
    }
    const dim3 teams(divide_up(job.slices * kTeam, kThreads), kComponents);
    stream().chain(measure_slices<Source>, teams, kThreads, source, job, start);
    if (job.floors != nullptr) stream().chain(cap_slices<Source>, teams.x, kThreads, source, job);
    stream().chain(total_slices, runs(), kThreads, job);
    stream().chain(place_slices, runs(), kThreads, job);
    stream().chain(write_slices<Source>, teams, kThreads, source, job);
  }

  CodeSources sources_;
  SurveyError survey_error_;
  bool has_started_ = false;
  Buffer search_, sizes_, floors_, runs_, places_, outcome_, outcome_on_host_, output_;
};

}  // namespace
}  // namespace wavebrook::gpu

std::unique_ptr<wavebrook::SlicePacker> wavebrook::gpu_hq_packer(Stream& /*stream*/,
                                                                 const Coefficients& coefficients,
                                                                 const SliceRules& rules) {
  return std::make_unique<gpu::GpuHqPacker>(coefficients, rules);
}
