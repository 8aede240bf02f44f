// Runs jobs side by side, and gives their results in the order of submitting.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <thread>

#include "codec/core/frame.h"
#include "kernels/runtime/threads.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook {

enum class Wait { kNo, kYes };

// A worker is what a job finds on the thread that runs it.
class Worker {
 public:
  explicit Worker(Stream& stream) : stream_(stream) {}

  Stream& stream() const { return stream_; }
  // The first call makes the state from the stream and the arguments. All jobs must want one type.
  template <class State, class... Arguments>
  State& state(const Arguments&... arguments) {
    if (!state_) state_ = std::make_shared<State>(stream_, arguments...);
    return *static_cast<State*>(state_.get());
  }

 private:
  Stream& stream_;
  std::shared_ptr<void> state_;
};

// Says how many workers suit the device, if each works on one frame at a time.
inline int workers_for_frames(const Stream& stream, const PictureFormat& format) {
  constexpr int64_t kBytesPerSample = 8;
  // Four overlap both transfers with the kernels, or hide reading and writing on a CPU. More
  // frames would only push each other out of its cache.
  const int useful = stream.has_own_memory() ? 4 : std::min(cpu_threads(), 4 + cpu_threads() / 8);
  constexpr int64_t kBudget = 256 << 20;
  return static_cast<int>(std::clamp<int64_t>(kBudget / (kBytesPerSample * format.samples()),
                                              stream.has_own_memory() ? 2 : 1, useful));
}

// Times the work of one of `threads` workers, which on a GPU is only the host's part.
inline timeline::Span work_span(const Stream& stream, int threads) {
  return timeline::Span(stream.has_own_memory() ? Activity::kHostWork : Activity::kKernels,
                        std::max(threads, 1));
}

// One thread may submit and flush while another collects.
template <class Output>
class Workers {
 public:
  using Job = std::function<Result<Output>(Worker&)>;

  // Up to `threads` start as they are needed, each with a sibling of `stream`. With none, a job
  // runs on `stream` as it is submitted. `spare` more jobs than threads may be uncollected.
  Workers(Stream& stream, int threads, int spare = 0)
      : inline_(stream), max_threads_(threads), capacity_(threads + spare) {}
  ~Workers() { cancel(); }

  bool is_full() const {
    const std::lock_guard lock(mutex_);
    return !has_room();
  }
  // Says whether collect() has a result or a flush to give: at once, or after waiting.
  bool has_output(Wait wait) const {
    const std::lock_guard lock(mutex_);
    return wait == Wait::kYes ? !slots_.empty() : is_next_ready();
  }
  Status wait_for_room() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return has_room() || is_cancelled_; });
    return is_cancelled_ ? cancelled() : Status();
  }

  // Waits only if there is no room for the job.
  Status submit(Job job) {
    WB_TRY(wait_for_room());
    return submit_at_once(std::move(job));
  }
  // Queues a job for which the caller has had room, or whose input it would have to hold anyway.
  Status submit_at_once(Job job) {
    const auto slot = std::make_shared<Slot>(Slot{std::move(job)});
    if (max_threads_ == 0) slot->result = run(*slot, inline_);
    const std::lock_guard lock(mutex_);
    // A job that is queued must run, or all behind it would wait for ever.
    if (std::ssize(waiting_) >= idle_ && std::ssize(threads_) < max_threads_) WB_TRY(add_thread());
    slots_.push_back(slot);
    if (slot->result) return {};
    waiting_.push_back(slot);
    has_job_.notify_one();
    return {};
  }

  // After the results so far, collect() will give nothing once.
  void flush() {
    const std::lock_guard lock(mutex_);
    slots_.push_back(nullptr);
    changed_.notify_all();
  }

  // Waits for the next result or flush, if so asked and there are threads.
  Result<std::optional<Output>> collect(Wait wait) {
    std::unique_lock lock(mutex_);
    if (wait == Wait::kYes && max_threads_ > 0)
      changed_.wait(lock, [&] { return is_next_ready() || is_cancelled_; });
    if (is_cancelled_) return cancelled();
    if (!is_next_ready()) return std::nullopt;
    const std::shared_ptr<Slot> slot = std::move(slots_.front());
    slots_.pop_front();
    changed_.notify_all();
    if (!slot) return std::nullopt;
    return WB_TRY(std::move(slot->result).value());
  }

  // Fails every wait, now and later. Any thread may call it.
  void cancel() {
    const std::lock_guard lock(mutex_);
    is_cancelled_ = true;
    changed_.notify_all();
    has_job_.notify_all();
  }

 private:
  struct Slot {
    Job job;
    std::optional<Result<Output>> result;
  };

  bool is_next_ready() const { return !slots_.empty() && (!slots_[0] || slots_[0]->result); }
  bool has_room() const { return max_threads_ == 0 || std::ssize(slots_) < capacity_; }

  Status add_thread() {
    if (!on_shared_cores_)
      on_shared_cores_ = share_cores(max_threads_, inline_.stream().has_own_memory());
    const std::shared_ptr<Stream> stream = WB_TRY(inline_.stream().open_sibling());
    threads_.emplace_back([this, stream] { serve(*stream); });
    return {};
  }

  // The job leaves its slot, so that what it holds is freed before its result is collected.
  static Result<Output> run(Slot& slot, Worker& worker) {
    const Job job = std::exchange(slot.job, {});
    Result<Output> result = without_exceptions([&] { return job(worker); });
    // What a failed job has queued must not outlive its memory.
    if (!result.ok()) static_cast<void>(worker.stream().wait());
    return result;
  }

  void serve(Stream& stream) {
    stream.be_patient();
    Worker worker(stream);
    std::unique_lock lock(mutex_);
    while (true) {
      ++idle_;
      has_job_.wait(lock, [&] { return !waiting_.empty() || is_cancelled_; });
      --idle_;
      if (is_cancelled_) return;
      const std::shared_ptr<Slot> slot = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      std::optional<Result<Output>> result;
      on_shared_cores_([&] { result = run(*slot, worker); });
      lock.lock();
      slot->result = std::move(result);
      changed_.notify_all();
    }
  }

  Worker inline_;
  int max_threads_, capacity_;
  std::function<void(const std::function<void()>&)> on_shared_cores_;
  mutable std::mutex mutex_;
  std::condition_variable changed_, has_job_;
  std::deque<std::shared_ptr<Slot>> slots_;  // A null slot stands for a flush.
  std::deque<std::shared_ptr<Slot>> waiting_;
  int idle_ = 0;
  bool is_cancelled_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace wavebrook
