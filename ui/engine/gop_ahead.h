// Codes a GOP on a thread of its own, before it is asked for.
#pragma once

#include <future>

#include "codec/jobs/preview/round_trip.h"

namespace wavebrook::preview {

// While this exists, others may only call the round trip's const methods. Destroying it cancels the
// work.
class GopAhead : Immovable {
 public:
  GopAhead(RoundTrip& trip, int64_t first);

  int64_t first() const { return first_; }
  // Waits for the frames. The listener hears how far they have got, and may end the wait.
  Result<Frames> take(const GopListener& listener);

 private:
  int64_t first_;
  std::atomic<double> share_ = 0;
  std::promise<Result<Frames>> frames_;
  std::jthread thread_;
};

}  // namespace wavebrook::preview
