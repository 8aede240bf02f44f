#include "codec/jobs/for_each_file.h"

#include <atomic>
#include <numeric>
#include <thread>

#include "kernels/runtime/stopwatch.h"
#include "kernels/runtime/threads.h"

namespace wavebrook {

int threads_for_one_disk() {
  constexpr int kMaxThreads = 8;
  return std::min(cpu_threads(), kMaxThreads);
}

void for_each_file(std::span<const int64_t> sizes, int threads, const FileWork& work) {
  const Stopwatch stopwatch;
  std::mutex mutex;
  double total = std::accumulate(sizes.begin(), sizes.end(), 0.0);
  double done = 0;
  int64_t frames = 0;
  const auto run = [&](size_t file, int thread) {
    Progress counted{0, 0};
    const ProgressListener count = [&](const Progress& now) {
      const double gained =
          static_cast<double>(sizes[file]) * (now.share.value_or(0) - counted.share.value_or(0));
      const std::lock_guard lock(mutex);
      // A file that gives no frames takes no time, and must not make the rest seem quick.
      if (now.frames == 0) total -= gained;
      if (now.frames > 0) done += gained;
      frames += now.frames - counted.frames;
      counted = now;
      work.on_progress({frames, done / std::max(total, 1.0), stopwatch.seconds()});
    };
    work.run(file, thread, count);
    count({counted.frames, 1});
    const std::lock_guard lock(mutex);
    work.on_finished(file);
  };

  std::atomic<size_t> next = 0;
  std::vector<std::jthread> pool(std::min<size_t>(threads, sizes.size()));
  for (int thread = 0; thread < std::ssize(pool); ++thread) {
    pool[thread] = std::jthread([&, thread] {
      while (!work.stop.stop_requested()) {
        const size_t file = next.fetch_add(1);
        if (file >= sizes.size()) break;
        run(file, thread);
      }
    });
  }
}

}  // namespace wavebrook
