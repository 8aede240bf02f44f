#include "kernels/runtime/threads.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <optional>

namespace wavebrook {

int cpu_threads() {
  return static_cast<int>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

void limit_threads(int threads) {
  static std::optional<tbb::global_control> limit;
  limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
}

void parallel_for(int count, int grain, const std::function<void(int, int)>& work) {
  tbb::parallel_for(tbb::blocked_range(0, count, grain),
                    [&](const tbb::blocked_range<int>& run) { work(run.begin(), run.end()); });
}

std::function<void()> run_in_background(std::function<void()> work) {
  const auto group = std::make_shared<tbb::task_group>();
  group->run(std::move(work));
  return [group] { group->wait(); };
}

std::function<void(const std::function<void()>&)> share_cores(int threads, bool mostly_sleep) {
  const int places = std::max(cpu_threads() + (mostly_sleep ? threads - 1 : 0), threads);
  const auto arena = std::make_shared<tbb::task_arena>(places, threads);
  return [arena](const std::function<void()>& work) { arena->execute(work); };
}

}  // namespace wavebrook
