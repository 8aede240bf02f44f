// A 3x3 window stays in registers. A larger one goes down the columns into a shared tile, and then
// along its rows.
#include "kernels/morphology/morphology.h"
#include "kernels/runtime/gpu/gpu_stream.cuh"
#include "kernels/runtime/gpu/quads.cuh"

namespace wavebrook::gpu {
namespace {

template <bool kDilates>
struct Extreme {
  __device__ static uint32_t of(uint32_t a, uint32_t b) { return extreme_of_pairs<kDilates>(a, b); }
  __device__ static Quad of(Quad a, Quad b) { return {of(a.even, b.even), of(a.odd, b.odd)}; }

  // For four windows that start at 0, 1, 2 and 3. With a side of 5 or more, all share a core.
  template <class Load>
  __device__ static auto of_four_windows(int side, Load load) {
    auto core = load(3);
    for (int i = 4; i < side; ++i) core = of(core, load(i));
    const auto first_two = of(core, of(load(1), load(2)));
    const auto last_two = of(core, of(load(side), load(side + 1)));
    return Pack<decltype(core), 4>{{of(first_two, load(0)), of(first_two, load(side)),
                                    of(last_two, load(2)), of(last_two, load(side + 2))}};
  }
};

constexpr int kPatchRows = 8;
using Patch = Patches<kQuad, kPatchRows>;

template <bool kDilates, class Sample>
__global__ void __launch_bounds__(Patch::kThreads)
    morph_3x3(PlaneView<Sample> from, PlaneView<Sample> to) {
  using Best = Extreme<kDilates>;
  if (Patch::is_outside(to.size)) return;
  const QuadSurroundings<Sample> surroundings(from, Patch::left());
  Quad across[kPatchRows + 2];
#pragma unroll
  for (int i = 0; i < kPatchRows + 2; ++i) {
    const auto row = surroundings.row(Patch::top() + i - 1);
    const uint32_t common = Best::of(row.pair(0), row.pair(1));
    across[i] = {Best::of(common, row.pair(-1)), Best::of(common, row.pair(2))};
  }
#pragma unroll
  for (int i = 0; i < kPatchRows; ++i) {
    store_quad(to, Patch::left(), Patch::top() + i,
               Best::of(Best::of(across[i], across[i + 1]), across[i + 2]));
  }
}

constexpr int kTileWidth = 256;  // With its margins.
constexpr int kTileRows = 16;
constexpr int kTileThreads = kTileWidth / kQuad * kTileRows / 4;

constexpr int margin_for(int side) { return round_up(side / 2, kQuad); }

// Each word pairs a sample with the one below, so a step along the row is a step of one word.
class Tile {
 public:
  // Lanes are four words apart. The skew keeps them in different banks.
  __device__ uint32_t& at(int row_pair, int x) { return words_[row_pair][x + x / kWarp]; }

  __device__ void store(int row_pair, int x, Quad upper, Quad lower) {
    at(row_pair, x) = low_halves(upper.even, lower.even);
    at(row_pair, x + 1) = low_halves(upper.odd, lower.odd);
    at(row_pair, x + 2) = high_halves(upper.even, lower.even);
    at(row_pair, x + 3) = high_halves(upper.odd, lower.odd);
  }

 private:
  uint32_t words_[kTileRows / 2][kTileWidth + kTileWidth / kWarp];
};

template <bool kDilates, class Sample>
__global__ void __launch_bounds__(kTileThreads)
    morph_tile(PlaneView<Sample> from, PlaneView<Sample> to, int side) {
  using Best = Extreme<kDilates>;
  __shared__ Tile tile;
  const int margin = margin_for(side);
  const int column = thread_index() * kQuad % kTileWidth;
  const int row = thread_index() * kQuad / kTileWidth * 4;
  const int x = static_cast<int>(blockIdx.x) * (kTileWidth - 2 * margin) - margin + column;
  const int y = static_cast<int>(blockIdx.y) * kTileRows + row;

  const QuadColumn<Sample> columns(x, from.size.width);
  const auto down = Best::of_four_windows(
      side, [&](int i) { return columns.load(clamped_row(from, y + i - side / 2)); });
  tile.store(row / 2, column, down.at[0], down.at[1]);
  tile.store(row / 2 + 1, column, down.at[2], down.at[3]);
  __syncthreads();

  if (column < margin || column >= kTileWidth - margin) return;
#pragma unroll
  for (int dy = 0; dy < 4; dy += 2) {
    const auto across = Best::of_four_windows(
        side, [&](int i) { return tile.at((row + dy) / 2, column + i - side / 2); });
    const uint32_t* at = across.at;
    store_quad(to, x, y + dy, {low_halves(at[0], at[2]), low_halves(at[1], at[3])});
    store_quad(to, x, y + dy + 1, {high_halves(at[0], at[2]), high_halves(at[1], at[3])});
  }
}

template <bool kDilates, class Sample>
void launch_morph(GpuStream& stream, PlaneView<Sample> from, PlaneView<Sample> to, int side) {
  if (side == 3) {
    stream.launch(morph_3x3<kDilates, Sample>, Patch::grid(to.size), Patch::kThreads, from, to);
    return;
  }
  const dim3 grid(divide_up(to.size.width, kTileWidth - 2 * margin_for(side)),
                  divide_up(to.size.height, kTileRows));
  stream.launch(morph_tile<kDilates, Sample>, grid, kTileThreads, from, to, side);
}

}  // namespace
}  // namespace wavebrook::gpu

void wavebrook::gpu_morph_window(Stream& stream, const AnyPlane& from, const AnyPlane& to,
                                 Morphology how) {
  with_sample_type(from, [&]<class Sample>(Sample /*zero*/) {
    (how.dilates ? gpu::launch_morph<true, Sample>
                 : gpu::launch_morph<false, Sample>)(gpu::GpuStream::of(stream), from.as<Sample>(),
                                                     to.as<Sample>(), how.side);
  });
}
