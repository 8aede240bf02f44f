#include "ui/engine/estimator.h"

#include <atomic>

#include "ui/engine/trial.h"

namespace wavebrook::preview {

void Estimator::want(std::vector<Order> orders) {
  const std::lock_guard lock(mutex_);
  wanted_ = std::move(orders);
  if (next_order() != nullptr) has_order_.notify_one();
}

Estimator::Answer Estimator::answer(const std::string& key) {
  const std::lock_guard lock(mutex_);
  return answers_.contains(key) ? answers_[key] : Answer();
}

bool Estimator::is_busy() {
  const std::lock_guard lock(mutex_);
  return next_order() != nullptr;
}

const Estimator::Order* Estimator::next_order() const {
  for (const Order& order : wanted_) {
    if (!answers_.contains(order.key) || !answers_.at(order.key).outcome) return &order;
  }
  return nullptr;
}

void Estimator::serve(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (!has_order_.wait(lock, stop, [&] { return next_order() != nullptr; }) ||
        stop.stop_requested())
      return;
    const Order order = *next_order();
    lock.unlock();
    std::atomic<bool> is_cancelled = false;
    const Observer observer{.is_cancelled = [&] {
      const std::lock_guard looking(mutex_);
      if (stop.stop_requested() || std::ranges::count(wanted_, order.key, &Order::key) == 0)
        is_cancelled = true;
      return is_cancelled.load();
    }};
    const Status status = without_exceptions([&] { return fulfil(order, observer); });
    if (!is_cancelled) report(order, [&](Answer& answer) { answer.outcome = status; });
  }
}

Status Estimator::fulfil(const Order& order, const Observer& observer) {
  const PendingDevice device(order.backend, order.gpu_index);
  const Sweep whole = WB_TRY(sweep(
      order.requests, std::nullopt, WB_TRY(device.get()), observer,
      [&](const Sweep& so_far) { report(order, [&](Answer& answer) { answer.sweep = so_far; }); }));
  if (!order.times_export) return {};
  const double seconds = WB_TRY(estimate_seconds(order.requests[0], whole, device, observer));
  report(order, [&](Answer& answer) { answer.seconds = seconds; });
  return {};
}

void Estimator::report(const Order& order, const std::function<void(Answer&)>& change) {
  const std::lock_guard lock(mutex_);
  change(answers_[order.key]);
  wake_();
}

}  // namespace wavebrook::preview
