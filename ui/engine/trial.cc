#include "ui/engine/trial.h"

#include <cstdlib>

#include "kernels/runtime/stopwatch.h"

namespace wavebrook::preview {

Result<EncodeReport> encode_trial(EncodeRequest request, const PendingDevice& device,
                                  const Observer& observer) {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  if (error)
    return failure("there is no folder for temporary files (see TMPDIR): {}", error.message());
  // Other users may write to that folder, so the trial gets a private one in it.
  std::string own = folder / "wavebrook-XXXXXX";
  if (mkdtemp(own.data()) == nullptr)
    return failure("cannot write to {}: {}", folder.string(),
                   std::generic_category().message(errno));
  request.output = {own + "/trial.mov"};
  request.is_strict = false;
  Result<EncodeReport> report = encode(request, device, observer);
  std::filesystem::remove_all(own, error);
  return report;
}

Result<double> estimate_seconds(EncodeRequest request, const Sweep& sweep,
                                const PendingDevice& device, const Observer& observer) {
  constexpr double kEnoughSeconds = 2;
  constexpr size_t kMaxBytes = 256 << 20;
  const Stopwatch stopwatch;
  size_t bytes = 0;
  double estimate = 0;
  std::stop_source enough;
  const std::stop_callback on_cancel(observer.stop, [&] { enough.request_stop(); });
  double startup = 0;
  request.on_quality = [&](const FrameReport& frame) {
    bytes += frame.bytes;
    const int64_t done = frame.number + 1;
    if (estimate > 0 || done % sweep.gop != 0) return;
    const double seconds = stopwatch.seconds();
    // The wait for the first frame of VC-2 is start-up. That for the first GOP is mostly coding.
    if (done == 1) startup = seconds;
    const bool knows_enough =
        seconds - startup > kEnoughSeconds || (bytes > kMaxBytes && seconds > startup);
    if (!knows_enough) return;
    estimate = startup +
               (seconds - startup) * static_cast<double>(sweep.frames) / static_cast<double>(done);
    enough.request_stop();
  };
  Result<EncodeReport> report = encode_trial(request, device, {.stop = enough.get_token()});
  if (estimate > 0) return estimate;
  return WB_TRY(std::move(report)).seconds;
}

}  // namespace wavebrook::preview
