#include "ui/engine/gop_ahead.h"

namespace wavebrook::preview {

GopAhead::GopAhead(RoundTrip& trip, int64_t first) : first_(first) {
  thread_ = std::jthread([this, &trip](const std::stop_token& stop) {
    const GopListener listener{[this, stop](double share) {
      share_ = share;
      return stop.stop_requested() ? cancelled() : Status();
    }};
    frames_.set_value(without_exceptions([&] { return trip.run(first_, listener); }));
  });
}

Result<Frames> GopAhead::take(const GopListener& listener) {
  constexpr std::chrono::milliseconds kBetweenReports(100);
  std::future<Result<Frames>> frames = frames_.get_future();
  while (frames.wait_for(kBetweenReports) != std::future_status::ready)
    WB_TRY(listener.on_progress(share_));
  return frames.get();
}

}  // namespace wavebrook::preview
