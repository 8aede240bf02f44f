#include "codec/pipeline/lanes.h"

#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

namespace wavebrook {
namespace {

// Enough to overlap both transfers with the kernels, and with the host's share of the work.
constexpr int kGpuLanes = 4;

// Enough to hide reading and writing. Other threads help with these frames, which keeps fewer of
// them in the cache.
int cpu_lanes() { return std::min(cpu_threads(), 4 + cpu_threads() / 8); }

class Turnstile {
 public:
  void run(Lane& lane, Stream& stream) {
    while (true) {
      std::unique_lock taking(take_mutex_);
      if (is_stopping_) return;
      const int64_t turn = next_turn_++;
      Result<bool> taken = without_exceptions([&] { return lane.take(); });
      const bool has_frame = taken.ok() && taken.value();
      if (!has_frame) is_stopping_ = true;
      taking.unlock();

      Status status =
          has_frame ? without_exceptions([&] { return lane.process(); }) : taken.status();
      // Whatever is still queued must not outlive the frame.
      if (!status.ok()) static_cast<void>(stream.wait());

      std::unique_lock delivering(deliver_mutex_);
      turn_changed_.wait(delivering, [&] { return turn_ == turn; });
      if (has_frame && status.ok() && status_.ok())
        status = without_exceptions([&] { return lane.deliver(); });
      if (status_.ok()) status_ = status;
      if (!status.ok()) is_stopping_ = true;
      ++turn_;
      turn_changed_.notify_all();
    }
  }

  const Status& status() const { return status_; }

 private:
  std::atomic<bool> is_stopping_ = false;
  std::mutex take_mutex_;
  int64_t next_turn_ = 0;
  std::mutex deliver_mutex_;
  std::condition_variable turn_changed_;
  int64_t turn_ = 0;
  Status status_;
};

}  // namespace

int lanes_for_frames(Device device, const PictureFormat& format) {
  constexpr int64_t kBytesPerSample = 8;
  const bool is_gpu = device.backend == Backend::kGpu;
  const int64_t budget = int64_t{is_gpu ? 2048 : 256} << 20;
  const int64_t affordable = budget / (kBytesPerSample * format.samples());
  return static_cast<int>(std::clamp<int64_t>(affordable, 1, is_gpu ? kGpuLanes : cpu_lanes()));
}

Status run_lanes(Device device, int lanes, const MakeLane& make_lane) {
  std::vector<std::unique_ptr<Stream>> streams(lanes);
  for (std::unique_ptr<Stream>& stream : streams) {
    stream = WB_TRY(Stream::open(device));
    stream->be_patient();
  }
  // The lanes are among the threads that the user allows. TBB gets the rest.
  tbb::task_arena arena(std::max(cpu_threads(), lanes), lanes);
  Turnstile turnstile;
  std::vector<std::thread> threads;
  threads.reserve(streams.size());
  for (const std::unique_ptr<Stream>& stream : streams) {
    threads.emplace_back(
        [&] { arena.execute([&] { turnstile.run(*make_lane(*stream), *stream); }); });
  }
  for (std::thread& thread : threads) thread.join();
  return turnstile.status();
}

}  // namespace wavebrook
