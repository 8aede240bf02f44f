// A warp for each block, with a scan for the worth of each start.
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/slices/encode/trimmer.h"

namespace wavebrook::gpu {
namespace {

constexpr int kThreads = 256;

template <class Coefficient>
__global__ void __launch_bounds__(kThreads)
    trim_tails(Coefficient* all_values, LayoutTables tables, int blocks,
               WB_GRID_CONSTANT const TrimRules rules) {
  if (grid_warp_index() >= blocks) return;
  const Block block = tables.blocks[grid_warp_index()];
  Coefficient* values = all_values + block.start;
  uint32_t kept = block.dc_count;
  int most = 0;
  uint32_t before = 0;
  for (uint32_t first = block.dc_count; first < block.count; first += kWarp) {
    const uint32_t i = first + lane_index();
    const int own = i < block.count ? rules.worth(values[i], tables.bands[block.shape + i]) : 0;
    const Scan scan = warp_scan(own);
    if (const auto worth = static_cast<int>(before + scan.before + own); worth > most) {
      most = worth;
      kept = i + 1;
    }
    before += scan.total;
  }
  const bool is_best = static_cast<uint32_t>(most) == warp_max(most);
  for (uint32_t i = warp_min(is_best ? kept : UINT32_MAX) + lane_index(); i < block.count;
       i += kWarp)
    values[i] = 0;
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_trim_blocks(Stream& /*stream*/, const Coefficients& coefficients,
                                const TrimRules& rules) {
  const int blocks = kComponents * coefficients.geometry().slice_count();
  const auto launch = [&]<class Coefficient>(Coefficient* values) {
    gpu::GpuStream::of(coefficients.stream())
        .launch(gpu::trim_tails<Coefficient>, divide_up(blocks * gpu::kWarp, gpu::kThreads),
                gpu::kThreads, values, coefficients.tables(), blocks, rules);
  };
  coefficients.is_short() ? launch(coefficients.values<int16_t>()) : launch(coefficients.values());
}
