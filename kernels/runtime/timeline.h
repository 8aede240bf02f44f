// Where a whole run's time goes. Like a profiler's, it is one for the process, and does nothing
// until it is started.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "kernels/runtime/status.h"

namespace wavebrook {

// Host work is what the CPU does for a GPU, such as Dirac's arithmetic coding.
enum class Activity { kReading, kDecoding, kTransfers, kKernels, kHostWork, kWriting };
inline constexpr std::array<std::string_view, 6> kActivityNames = {
    "reading", "decoding", "transfers", "kernels", "host_work", "writing"};

namespace timeline {

// For each activity, how long all that could do it were busy with it.
using Seconds = std::array<double, kActivityNames.size()>;

void start();
bool is_running();
Seconds stop();

// Work on a device, in seconds by its own clock. What overlaps counts once.
void add_interval(Activity activity, double begin, double end);

// Counts its own life, on one of `threads` that share such work, but for spans within it. Spans
// that share with none count once where they overlap.
class Span : Immovable {
 public:
  explicit Span(Activity activity, int threads = 1);
  // Time that is spent waiting for another stage, and so counts for nothing.
  static Span idle() { return Span(Activity::kReading, 0); }
  ~Span();

 private:
  void count_until_now();

  Activity activity_;
  int threads_;
  Span* outer_ = nullptr;
  std::optional<double> since_;
};

}  // namespace timeline
}  // namespace wavebrook
