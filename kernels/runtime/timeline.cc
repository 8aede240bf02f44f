#include "kernels/runtime/timeline.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "kernels/runtime/stopwatch.h"

namespace wavebrook::timeline {
namespace {

std::atomic<bool> is_started = false;
const Stopwatch since_launch;
std::mutex mutex;
Seconds totals;
std::array<std::vector<std::pair<double, double>>, kActivityNames.size()> intervals;
thread_local Span* innermost = nullptr;

}  // namespace

void start() { is_started = true; }
bool is_running() { return is_started; }

Seconds stop() {
  is_started = false;
  const std::lock_guard lock(mutex);
  for (size_t i = 0; i < totals.size(); ++i) {
    std::sort(intervals[i].begin(), intervals[i].end());
    for (double reached = 0; const auto& [begin, end] : std::exchange(intervals[i], {})) {
      totals[i] += std::max(end - std::max(begin, reached), 0.0);
      reached = std::max(reached, end);
    }
  }
  return std::exchange(totals, {});
}

void add_interval(Activity activity, double begin, double end) {
  const std::lock_guard lock(mutex);
  intervals[static_cast<int>(activity)].emplace_back(begin, end);
}

Span::Span(Activity activity, int threads) : activity_(activity), threads_(threads) {
  if (!is_started) return;
  outer_ = std::exchange(innermost, this);
  if (outer_ != nullptr) outer_->count_until_now();
  since_ = since_launch.seconds();
}

Span::~Span() {
  if (!since_) return;
  count_until_now();
  innermost = outer_;
  if (outer_ != nullptr) outer_->since_ = since_;
}

void Span::count_until_now() {
  const double now = since_launch.seconds();
  const std::lock_guard lock(mutex);
  if (threads_ == 1) intervals[static_cast<int>(activity_)].emplace_back(since_.value(), now);
  if (threads_ > 1) totals[static_cast<int>(activity_)] += (now - since_.value()) / threads_;
  since_ = now;
}

}  // namespace wavebrook::timeline
