// Runs sweeps on a thread of its own, one after another, and remembers what they gave.
#pragma once

#include <condition_variable>
#include <map>
#include <thread>

#include "codec/jobs/preview/sweep.h"

namespace wavebrook::preview {

class Estimator {
 public:
  struct Order {
    std::string key;  // The key must tell this order from any that could give another answer.
    std::vector<EncodeRequest> requests;
    std::optional<Backend> backend;
    int gpu_index = 0;
    bool times_export = false;  // If so, the first request is timed.
  };
  struct Answer {
    Sweep sweep;
    std::optional<double> seconds;
    std::optional<Status> outcome;  // The rest is still being refined until this is there.
  };

  // Any thread may call `wake`, whenever an answer changes.
  explicit Estimator(std::function<void()> wake)
      : wake_(std::move(wake)), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

  // These orders replace all earlier ones. Work on an order that is no longer wanted stops.
  void want(std::vector<Order> orders);
  Answer answer(const std::string& key);
  bool is_busy();

 private:
  void serve(const std::stop_token& stop);
  const Order* next_order() const;
  Status fulfil(const Order& order, const Observer& observer);
  void report(const Order& order, const std::function<void(Answer&)>& change);

  std::function<void()> wake_;
  std::mutex mutex_;  // The mutex guards all members below but the thread.
  std::condition_variable_any has_order_;
  std::vector<Order> wanted_;
  std::map<std::string, Answer> answers_;
  std::string running_key_;
  std::stop_source running_;
  std::jthread thread_;
};

}  // namespace wavebrook::preview
