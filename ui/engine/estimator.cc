#include "ui/engine/estimator.h"

#include "kernels/runtime/spare_memory.h"
#include "ui/engine/trial.h"

namespace wavebrook::preview {

void Estimator::want(std::vector<Order> orders) {
  const std::lock_guard lock(mutex_);
  wanted_ = std::move(orders);
  if (std::ranges::count(wanted_, running_key_, &Order::key) == 0) running_.request_stop();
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
  // Freeing a GPU's memory is slow, so it is put off until all orders are answered.
  std::shared_ptr<void> spare_memory;
  while (true) {
    if (!is_busy()) spare_memory.reset();
    std::unique_lock lock(mutex_);
    has_order_.wait(lock, stop, [&] { return next_order() != nullptr; });
    if (stop.stop_requested()) return;
    const Order order = *next_order();
    running_key_ = order.key;
    running_ = {};
    const Observer observer{.stop = running_.get_token()};
    const std::stop_callback on_exit(stop,
                                     [source = running_]() mutable { source.request_stop(); });
    lock.unlock();
    spare_memory = keep_freed_memory();
    const Status status = without_exceptions([&] { return fulfil(order, observer); });
    if (status.code() != Status::Code::kCancelled)
      report(order, [&](Answer& answer) { answer.outcome = status; });
  }
}

Status Estimator::fulfil(const Order& order, const Observer& observer) {
  const PendingDevice device(order.backend, order.gpu_index);
  const DeviceChoice choice = WB_TRY(device.get());
  const auto on_sample = [&](const Sweep& so_far) {
    report(order, [&](Answer& answer) { answer.sweep = so_far; });
  };
  const Sweep whole = WB_TRY(sweep(order.requests, std::nullopt, choice, observer, on_sample));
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
