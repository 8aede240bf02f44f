#include "ui/engine/trial.h"

#include <unistd.h>

#include <atomic>

#include "kernels/runtime/stopwatch.h"

namespace wavebrook::preview {

Result<EncodeReport> encode_trial(EncodeRequest request, const PendingDevice& device,
                                  const Observer& observer) {
  static std::atomic<int> trials = 0;
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error)
    return failure("there is no folder for temporary files (see TMPDIR): {}", error.message());
  request.output = {folder / fmt::format("wavebrook-viewer-{}-{}.mov", getpid(), ++trials), true};
  request.is_strict = false;
  Result<EncodeReport> report = encode(request, device, observer);
  std::filesystem::remove(request.output.path, error);
  return report;
}

Result<double> estimate_seconds(EncodeRequest request, const Sweep& sweep,
                                const PendingDevice& device, const Observer& observer) {
  constexpr double kEnoughSeconds = 2;
  constexpr size_t kMaxBytes = 256 << 20;
  const Stopwatch stopwatch;
  size_t bytes = 0;
  std::atomic<double> estimate = 0;
  double startup = 0;
  request.on_quality = [&](const FrameReport& frame) {
    bytes += frame.bytes;
    const int64_t done = frame.number + 1;
    if (estimate > 0 || done % sweep.gop != 0) return;
    const double seconds = stopwatch.seconds();
    // The wait for the first frame of VC-2 is start-up. That for the first GOP is mostly coding.
    if (done == 1) startup = seconds;
    if (seconds - startup > kEnoughSeconds || (bytes > kMaxBytes && seconds > startup))
      estimate = startup + (seconds - startup) * static_cast<double>(sweep.frames) /
                               static_cast<double>(done);
  };
  Result<EncodeReport> report = encode_trial(
      request, device, {.is_cancelled = [&] { return estimate > 0 || !observer.check().ok(); }});
  if (estimate > 0) return estimate.load();
  return WB_TRY(std::move(report)).seconds;
}

}  // namespace wavebrook::preview
