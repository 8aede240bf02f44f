#include "codec/media/files/stop.h"

#include <atomic>
#include <ctime>

namespace wavebrook::media {
namespace {

std::atomic<OnSignal> chosen_action = OnSignal::kDie;
std::atomic<int> first_signal = 0;
std::atomic<int64_t> first_signal_ms = 0;

}  // namespace

void set_on_signal(OnSignal action) { chosen_action = action; }
OnSignal on_signal() { return chosen_action; }

bool ask_to_stop(int signal) {
  // `timeout` and `sudo` pass one signal on twice, which is no sign of impatience.
  constexpr int64_t kEchoMs = 500;
  if (chosen_action == OnSignal::kDie) return false;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  if (int64_t none = 0; first_signal_ms.compare_exchange_strong(none, ms)) first_signal = signal;
  return ms - first_signal_ms < kEchoMs;
}

int stop_signal() { return first_signal; }

}  // namespace wavebrook::media
