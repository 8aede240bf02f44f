// The host's cores. Only threads.cc knows oneTBB, whose headers are slow to compile.
#pragma once

#include <functional>

namespace wavebrook {

// How many threads may work at once.
int cpu_threads();
// For the rest of the process.
void limit_threads(int threads);

// Calls work(begin, end) on all threads, for runs of about `grain` or more that cover 0 to `count`.
void parallel_for(int count, int grain, const std::function<void(int, int)>& work);
// Calls work(0) to work(count - 1) on all threads.
inline void parallel_for(int count, const std::function<void(int)>& work) {
  parallel_for(count, 1, [&](int begin, int end) {
    for (int i = begin; i < end; ++i) work(i);
  });
}

// Gives `work` to another thread, and returns the function that waits for it. Call that once.
std::function<void()> run_in_background(std::function<void()> work);

// Queues work(0) to work(count - 1) for the other threads, roughly behind all that was queued so
// before. The result does those that have not started, and waits for the rest. Call it once.
std::function<void()> run_in_turn(int count, const std::function<void(int)>& work);

// For `threads` of the caller's own. Each passes its work to the result, and the remaining cores
// help them all. Threads that mostly sleep, as they wait for a GPU, take up no core.
std::function<void(const std::function<void()>&)> share_cores(int threads, bool mostly_sleep);

}  // namespace wavebrook
