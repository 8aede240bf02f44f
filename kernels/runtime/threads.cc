#include "kernels/runtime/threads.h"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <optional>
#include <vector>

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

// oneTBB's threads steal at random, and one that waits for a task_group may take any long task. So
// this uses its queue, and futures. A helper may never get its turn on a busy machine, so what
// oneTBB queues owns nothing, and the work waits in a list of our own.
std::function<void()> run_in_turn(int count, const std::function<void(int)>& work) {
  struct Parts {
    void run_unclaimed() {
      for (size_t i = next++; i < tasks.size(); i = next++) tasks[i]();
    }

    std::vector<std::packaged_task<void()>> tasks;
    std::vector<std::future<void>> ends;
    std::atomic<size_t> next = 0;
  };
  struct Turns {
    std::mutex mutex;
    std::deque<std::weak_ptr<Parts>> waiting;  // Once for each helper that it can use.
  };
  static auto& turns = *new Turns;  // Helpers may outlast static objects.
  const auto help = [] {
    std::unique_lock lock(turns.mutex);
    std::shared_ptr<Parts> first;
    for (; !first && !turns.waiting.empty(); turns.waiting.pop_front())
      first = turns.waiting.front().lock();
    lock.unlock();
    if (first) first->run_unclaimed();
  };

  const auto parts = std::make_shared<Parts>();
  for (int i = 0; i < count; ++i)
    parts->ends.push_back(parts->tasks.emplace_back([work, i] { work(i); }).get_future());
  for (int i = 0; i < std::min(count, cpu_threads() - 1); ++i) {
    std::unique_lock lock(turns.mutex);
    turns.waiting.push_back(parts);
    lock.unlock();
    tbb::this_task_arena::enqueue(help);
  }
  return [parts] {
    parts->run_unclaimed();
    // All must end before any may throw.
    for (const std::future<void>& end : parts->ends) end.wait();
    for (std::future<void>& end : parts->ends) end.get();
  };
}

std::function<void(const std::function<void()>&)> share_cores(int threads, bool mostly_sleep) {
  const int places = std::max(cpu_threads() + (mostly_sleep ? threads - 1 : 0), threads);
  const auto arena = std::make_shared<tbb::task_arena>(places, threads);
  return [arena](const std::function<void()>& work) { arena->execute(work); };
}

}  // namespace wavebrook
