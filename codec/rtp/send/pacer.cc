#include "codec/rtp/send/pacer.h"

#include <poll.h>

namespace wavebrook::rtp {

using namespace std::chrono_literals;

Pacer::Pacer(std::vector<Path> paths, std::stop_token hurry, Notify notify)
    : paths_(std::move(paths)),
      hurry_(std::move(hurry)),
      notify_(std::move(notify)),
      thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void Pacer::add(Burst burst) {
  const std::lock_guard lock(mutex_);
  bursts_.push_back(std::move(burst));
  if (bursts_.size() == 1) changed_.notify_all();
}

void Pacer::await_backlog(size_t bursts) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return bursts_.size() <= bursts; });
}

void Pacer::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, stop, [&] { return !bursts_.empty(); });
    if (stop.stop_requested()) return;
    const Burst burst = bursts_.front();
    lock.unlock();
    const Time due = due_time_of(burst);
    while (Clock::now() < due && !stop.stop_requested() && !hurry_.stop_requested())
      std::this_thread::sleep_until(std::min(due, Clock::now() + 100ms));
    send_spread(burst);
    lock.lock();
    bursts_.pop_front();
    changed_.notify_all();
  }
}

Time Pacer::due_time_of(const Burst& burst) {
  if (!burst.time) return burst.due.value_or(Time());
  constexpr double kMaxSeconds = 1e9;  // Whatever a file claims, it fits the clock.
  const Seconds time(std::clamp(*burst.time, -kMaxSeconds, kMaxSeconds));
  const auto offset = std::chrono::round<Clock::duration>(time);
  if (!start_) start_ = Clock::now() - offset;
  const Time due = *start_ + offset;
  if (Clock::now() > due + 1s)
    notify_("frames are sent late: this machine does not read and code them as fast as they play");
  return due;
}

void Pacer::send_spread(const Burst& burst) {
  // SMPTE ST 2110-21 lets a wide sender send no more than this at once.
  constexpr size_t kMaxAtOnce = 16;
  const std::span<const Datagrams::Entry> entries = burst.datagrams->entries();
  const size_t step = std::clamp<size_t>(entries.size() / kMaxAtOnce, 1, kMaxAtOnce);
  const Time start = Clock::now();
  for (size_t first = 0; first < entries.size(); first += step) {
    const double share = static_cast<double>(first) / static_cast<double>(entries.size());
    std::this_thread::sleep_until(start + share * burst.spread);
    for (Path& path : paths_)
      send(path, *burst.datagrams, entries.subspan(first, std::min(step, entries.size() - first)));
  }
}

// A path that fails must hold up neither the others nor the video, so its datagrams are dropped.
void Pacer::send(Path& path, const Datagrams& datagrams,
                 std::span<const Datagrams::Entry> entries) {
  constexpr int kMaxWaitMs = 5;
  while (!entries.empty()) {
    const auto [count, error] = path.socket->send(path.to, datagrams, entries);
    entries = entries.subspan(count);
    if (error == 0) {
      path.is_stuck = false;
      continue;
    }
    if (path.is_stuck) return;
    pollfd room{path.socket->descriptor(), POLLOUT};
    if (error == EAGAIN && poll(&room, 1, kMaxWaitMs) > 0) continue;
    path.is_stuck = true;
    return notify_(fmt::format("some packets cannot be sent to {}: {}", path.to.text(),
                               error == EAGAIN ? "the link does not take them fast enough"
                                               : std::generic_category().message(error)));
  }
}

}  // namespace wavebrook::rtp
