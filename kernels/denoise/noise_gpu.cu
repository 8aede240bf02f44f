// A warp measures a tile. Then one thread block adds up the chosen bins, and the verdict stays on
// the device.
#include "kernels/denoise/noise.h"
#include "kernels/runtime/gpu/collectives.cuh"
#include "kernels/runtime/gpu/gpu_stream.cuh"

namespace wavebrook::gpu {
namespace {

constexpr int kSurveyWarps = 4;
constexpr int kJudgeThreads = 1024;

// A lane takes a column's samples in two rows, half a tile apart.
__global__ void __launch_bounds__(kSurveyWarps* kWarp) measure_noise(const NoiseSurvey job) {
  constexpr int kSide = DctTile::kSide, kHalf = kSide / 2;
  if (grid_warp_index() >= job.tiles().width) return;
  const int left = job.start(grid_warp_index());
  const int top = job.start(static_cast<int>(blockIdx.y));
  const int i = lane_index() % kSide, j = lane_index() / kSide;
  const auto load = [&](std::ptrdiff_t offset) {
    return Pack<int, 2>{job.aligned[0].row(top + j)[left + i + offset],
                        job.aligned[0].row(top + j + kHalf)[left + i + offset]};
  };
  const auto distance = [](Pack<int, 2> one, Pack<int, 2> other) {
    return static_cast<int>(
        warp_sum(__sad(one.at[0], other.at[0], __sad(one.at[1], other.at[1], 0))));
  };
  const auto of_lane = [](int value, int lane) { return static_cast<int>(shuffle(value, lane)); };

  const Pack<int, 2> own = load(0);
  const int corner = of_lane(own.at[0], 0);
  if (distance(own, {corner, corner}) == 0) {
    if (lane_index() == 0) atomicAdd(&job.tally->tiles[NoiseSurvey::kFlatBin], 1);
    return;
  }
  const NoiseSurvey::Pair pair =
      job.pair([&](std::ptrdiff_t offset) { return distance(own, load(offset)) > 0; });
  const Pack<int, 2> a = load(pair.a), c = load(pair.c);
  const Pack<int, 2> residue = {2 * own.at[0] - a.at[0] - c.at[0],
                                2 * own.at[1] - a.at[1] - c.at[1]};
  const int apart = distance(a, c);
  const int bin = job.bin(left, top, apart, distance(residue, {}));
  if (lane_index() == 0) atomicAdd(&job.tally->tiles[bin], 1);

  const auto along_row = [&](int value) {
    int sum = 1 << (DctTile::kFirstShift - 1);
    for (int k = 0; k < kSide; ++k) sum += DctTile::basis(i, k) * of_lane(value, j * kSide + k);
    return sum >> DctTile::kFirstShift;
  };
  const int upper = along_row(residue.at[0]);
  const int lower = along_row(residue.at[1]);
  for (int v = j; v < kSide; v += kHalf) {
    int sum = 1 << (DctTile::kSecondShift - 1);
    for (int k = 0; k < kSide; ++k)
      sum += DctTile::basis(v, k) * of_lane(k < kHalf ? upper : lower, k % kHalf * kSide + i);
    atomicAdd(&job.tally->sums[bin][v * kSide + i], abs(sum >> DctTile::kSecondShift));
  }
}

// It leaves the tally at zero for the next survey.
__global__ void WB_LAUNCH_BOUNDS(kJudgeThreads, 1) judge_noise(const NoiseSurvey job) {
  constexpr int kBinsAtOnce = kJudgeThreads / DctTile::kArea;
  __shared__ int32_t tiles[NoiseSurvey::kFlatBin + 1], sums[DctTile::kArea];
  __shared__ int32_t sigmas[DctTile::kSide][DctTile::kSide];
  __shared__ int in_sets[NoiseSurvey::kSets], bins[NoiseSurvey::kSets], chosen;
  const int k = thread_index() % DctTile::kArea;
  const int first_bin = thread_index() / DctTile::kArea;
  if (thread_index() <= NoiseSurvey::kFlatBin) {
    tiles[thread_index()] = job.tally->tiles[thread_index()];
    job.tally->tiles[thread_index()] = 0;
  }
  if (first_bin == 0) sums[k] = 0;
  if (thread_index() == 0) {
    chosen = 0;
    job.level->usable = job.usable();
  }
  __syncthreads();

  const int set = thread_index();
  if (set < NoiseSurvey::kSets) in_sets[set] = NoiseSurvey::tiles_in_set(set, tiles);
  __syncthreads();
  if (set < NoiseSurvey::kSets) {
    const NoiseSurvey::Choice choice = job.choose(set, tiles, in_sets);
    bins[set] = choice.bins;
    atomicAdd(&chosen, choice.tiles);
  }
  __syncthreads();

  int sum = 0;
  for (int bin = first_bin; bin < NoiseSurvey::kFlatBin; bin += kBinsAtOnce) {
    if (tiles[bin] == 0) continue;
    const bool is_chosen = bin % NoiseSurvey::kBinsInSet < bins[bin / NoiseSurvey::kBinsInSet];
    if (is_chosen) sum += job.tally->sums[bin][k];
    job.tally->sums[bin][k] = 0;
  }
  atomicAdd(&sums[k], sum);
  __syncthreads();

  const int i = k % DctTile::kSide, j = k / DctTile::kSide;
  if (first_bin == 0) sigmas[j][i] = job.sigma(i, j, sums, chosen);
  __syncthreads();
  if (first_bin == 0) job.level->set(i, j, sigmas, job.neighbours(), job.has_second_pass);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_survey_noise(Stream& stream, const NoiseSurvey& job) {
  using namespace gpu;
  GpuStream& gpu = GpuStream::of(stream);
  if (const Size tiles = job.tiles(); tiles.area() > 0) {
    gpu.launch(measure_noise, dim3(divide_up(tiles.width, kSurveyWarps), tiles.height),
               kSurveyWarps * kWarp, job);
  }
  gpu.launch(judge_noise, 1, kJudgeThreads, job);
}
