#include "codec/pipeline/read_ahead.h"

namespace wavebrook {

void ReadAhead::start(size_t frames) {
  capacity_ = std::max<size_t>(frames, 1);
  is_running_ = true;
  thread_ = std::thread(&ReadAhead::run, this);
}

void ReadAhead::stop() {
  {
    const std::lock_guard lock(mutex_);
    is_running_ = false;
  }
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

Result<Share> ReadAhead::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !queue_.empty() || !is_running_; });
  if (queue_.empty()) return read();
  Result<Share> share = std::move(queue_.front());
  queue_.pop_front();
  ++taken_;
  changed_.notify_all();
  return share;
}

Result<Share> ReadAhead::read() {
  return without_exceptions([&]() -> Result<Share> {
    return Share{WB_TRY(source_.read()), source_.take_other_packets(), source_.progress()};
  });
}

void ReadAhead::run() {
  constexpr size_t kSteadyCapacity = 8;
  std::unique_lock lock(mutex_);
  while (is_running_) {
    lock.unlock();
    Result<Share> share = read();
    lock.lock();
    if (!share.ok() || !share.value().frame) is_running_ = false;
    queue_.push_back(std::move(share));
    // A first backlog may drain while reading goes on, but it is not filled again.
    if (taken_ > 2 * capacity_) capacity_ = std::min(capacity_, kSteadyCapacity);
    changed_.notify_all();
    changed_.wait(lock, [&] { return queue_.size() < capacity_ || !is_running_; });
  }
}

}  // namespace wavebrook
