// A thread for each coefficient. Only those above the least threshold look at their neighbours.
#include "kernels/bands/bands.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kThreads = 256;

// They follow one another without a gap.
struct PlaneBands {
  explicit PlaneBands(std::span<const BandQuantiser> bands)
      : count(static_cast<int>(bands.size())) {
    std::ranges::copy(bands, at);
  }

  BandQuantiser at[kMaxQuantisedBands];
  int count;
};

__device__ int company_of(const int32_t* coefficients, const BandQuantiser& how,
                          uint32_t position) {
  const Size size = how.band.size;
  const int x = static_cast<int>((position - how.band.start) % size.width);
  const int y = static_cast<int>((position - how.band.start) / size.width);
  int points = 0;
#pragma unroll
  for (int i = 0; i < 9; ++i) {
    const int dx = i % 3 - 1;
    const int dy = i / 3 - 1;
    if (i == 4 || x + dx < 0 || x + dx >= size.width || y + dy < 0 || y + dy >= size.height)
      continue;
    if (abs(coefficients[position + dy * size.width + dx]) >= how.notable) points += 1 + i % 2;
  }
  if (how.band.level < 2) return points;
  return points + (abs(coefficients[how.parent_start + y / 2 * (size.width / 2) + x / 2]) >=
                           how.parent_notable
                       ? 2
                       : 0);
}

__global__ void __launch_bounds__(kThreads)
    quantise_plane(WB_GRID_CONSTANT const PlaneBands bands, uint32_t end,
                   const int32_t* coefficients, int16_t* levels, int32_t* decoded) {
  const uint32_t position = bands.at[0].band.start + grid_thread_index();
  if (position >= end) return;
  const int32_t value = coefficients[position];
  int index = bands.count - 1;
  while (position < bands.at[index].band.start) --index;
  const BandQuantiser how = bands.at[index];

  const int magnitude = min(abs(value), kMaxMagnitude);
  const int scaled = BandQuantiser::kUnit * magnitude;
  int level = 0;
  if (scaled >= how.min_threshold &&
      scaled >=
          how.lone_threshold - how.threshold_per_point * company_of(coefficients, how, position)) {
    level = how.level_of(magnitude);
  }
  if (value < 0) level = -level;
  levels[position] = static_cast<int16_t>(level);
  decoded[position] = how.dequantiser(level);
}

// A warp for each codeblock. It writes straight to the host, so only what is kept crosses the bus.
__global__ void __launch_bounds__(kThreads)
    collect_plane(WB_GRID_CONSTANT const PlaneBands bands, uint32_t end,
                  const int32_t* coefficients, const int16_t* levels, int32_t* decoded,
                  Codeblocked to) {
  const uint32_t codeblock = bands.at[0].codeblocks.first + grid_warp_index();
  if (codeblock >= end) return;
  int index = bands.count - 1;
  while (codeblock < bands.at[index].codeblocks.first) --index;
  const BandQuantiser how = bands.at[index];
  const Area area =
      how.codeblocks.area(how.band.size, static_cast<int>(codeblock - how.codeblocks.first));
  const int width = area.right - area.left;
  const int count = width * (area.bottom - area.top);
  const auto place_of = [&](int i) {
    return how.band.start + (area.top + i / width) * how.band.size.width + area.left + i % width;
  };

  int worth = 0;
  bool has_any = false;
#pragma unroll 4
  for (int i = lane_index(); i < count; i += kWarp) {
    if (levels[place_of(i)] == 0) continue;
    worth +=
        BandQuantiser::kUnit * min(abs(coefficients[place_of(i)]), kMaxMagnitude) - how.worthless;
    has_any = true;
  }
  has_any = ballot(has_any) != 0;
  const bool is_kept =
      static_cast<int>(warp_sum(static_cast<uint32_t>(worth))) >= how.min_worth && has_any;
  if (lane_index() == 0) to.is_kept[codeblock] = is_kept;
  for (int i = lane_index(); i < count && has_any; i += kWarp) {
    if (is_kept) to.levels[CodeblockGrid::start_of(how.band, area) + i] = levels[place_of(i)];
    if (!is_kept) decoded[place_of(i)] = 0;
  }
}

__global__ void __launch_bounds__(kThreads)
    scatter_levels(const CodedLevel* levels, int count, bool is_intra, int32_t* coefficients) {
  if (grid_thread_index() >= count) return;
  const CodedLevel coded = levels[grid_thread_index()];
  coefficients[coded.position] = band_dequantiser(coded.index, is_intra)(coded.level);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_quantise_bands(Stream& stream, const QuantiseJob& job) {
  using namespace gpu;
  const PlaneBands bands(job.bands);
  const Band& last = job.bands.back().band;
  const auto end = static_cast<uint32_t>(last.start + last.size.area());
  GpuStream::of(stream).launch(quantise_plane, divide_up(end - bands.at[0].band.start, kThreads),
                               kThreads, bands, end, job.coefficients, job.levels, job.decoded);
}

void wavebrook::gpu_collect_codeblocks(Stream& stream, const QuantiseJob& job, Codeblocked to) {
  using namespace gpu;
  const CodeblockGrid& last = job.bands.back().codeblocks;
  const auto end = static_cast<uint32_t>(last.first + last.counts.area());
  GpuStream::of(stream).launch(
      collect_plane, divide_up((end - job.bands[0].codeblocks.first) * kWarp, kThreads), kThreads,
      PlaneBands(job.bands), end, job.coefficients, job.levels, job.decoded, to);
}

void wavebrook::gpu_dequantise_levels(Stream& stream, std::span<const CodedLevel> levels,
                                      bool is_intra, std::span<int32_t> coefficients) {
  using namespace gpu;
  GpuStream::of(stream).zero(coefficients.data(), coefficients.size_bytes());
  const auto count = static_cast<int>(levels.size());
  if (count == 0) return;
  GpuStream::of(stream).launch(scatter_levels, divide_up(count, kThreads), kThreads, levels.data(),
                               count, is_intra, coefficients.data());
}
