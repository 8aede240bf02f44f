// Takes the place of kernels/runtime/threads.cc under ThreadSanitizer, which cannot see how the
// system's oneTBB orders its threads. Runs go to threads of their own, so races within a kernel
// show too.
#include "kernels/runtime/threads.h"

#include <atomic>
#include <future>
#include <vector>

namespace wavebrook {

static std::atomic<int> limit = 3;

int cpu_threads() { return limit; }
void limit_threads(int threads) { limit = threads; }

void parallel_for(int count, int grain, const std::function<void(int, int)>& work) {
  thread_local bool is_nested = false;
  if (is_nested || count <= grain || limit == 1) return count > 0 ? work(0, count) : void();
  const auto first_half = std::async(std::launch::async, [&] {
    is_nested = true;
    work(0, count / 2);
  });
  work(count / 2, count);
}

std::function<void()> run_in_background(std::function<void()> work) {
  return [done = std::async(std::launch::async, std::move(work)).share()] { done.get(); };
}

std::function<void()> run_in_turn(int count, const std::function<void(int)>& work) {
  return run_in_background([=] { parallel_for(count, work); });
}

std::function<void(const std::function<void()>&)> share_cores(int /*threads*/,
                                                              bool /*mostly_sleep*/) {
  return [](const std::function<void()>& work) { work(); };
}

}  // namespace wavebrook
