#include "kernels/runtime/strips_cpu.h"

#include <tbb/parallel_for.h>

namespace wavebrook::cpu {

void for_each_strip(int rows, int grain, const std::function<void(int, int)>& work) {
  // Each strip reads some rows of its neighbours again, so there are only a few for each thread.
  constexpr int kStripsPerThread = 3;
  const int threads = cpu_threads();
  if (threads == 1 || rows <= grain) return work(0, rows);
  const int height = round_up(divide_up(rows, kStripsPerThread * threads), grain);
  tbb::parallel_for(0, rows, height, [&](int top) { work(top, std::min(top + height, rows)); });
}

}  // namespace wavebrook::cpu
