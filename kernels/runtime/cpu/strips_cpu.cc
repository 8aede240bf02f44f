#include "kernels/runtime/cpu/strips_cpu.h"

#include "kernels/runtime/threads.h"

namespace wavebrook::cpu {

void for_each_strip(int rows, int grain, const std::function<void(int, int)>& work) {
  // Each strip reads some rows of its neighbours again, so there are only a few for each thread.
  constexpr int kStripsPerThread = 3;
  const int threads = cpu_threads();
  if (threads == 1 || rows <= grain) return work(0, rows);
  const int height = round_up(divide_up(rows, kStripsPerThread * threads), grain);
  parallel_for(divide_up(rows, height),
               [&](int i) { work(i * height, std::min((i + 1) * height, rows)); });
}

}  // namespace wavebrook::cpu
