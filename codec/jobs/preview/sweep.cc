#include "codec/jobs/preview/sweep.h"

#include <future>

#include "codec/jobs/preview/round_trip.h"

namespace wavebrook::preview {
namespace {

// The first frames of GOPs, each from the middle of an equal share of the clip.
std::vector<int64_t> sample_starts(int64_t frames, int gop, std::optional<int64_t> asked) {
  constexpr int64_t kUsualFrames = 24, kUsualGops = 4;
  const int64_t gops = divide_up<int64_t>(frames, gop);
  const int64_t count = std::min(asked.value_or(std::max(kUsualFrames / gop, kUsualGops)), gops);
  std::vector<int64_t> starts(count);
  for (int64_t i = 0; i < count; ++i) starts[i] = (2 * i + 1) * gops / (2 * count) * gop;
  return starts;
}

}  // namespace

Result<Sweep> sweep(const std::vector<EncodeRequest>& requests, std::optional<int64_t> samples,
                    const DeviceChoice& device, const Observer& observer) {
  const EncodeRequest& model = requests.at(0);
  if (media::is_pipe(model.input))
    return bad_usage("a pipe can be read only once, so it cannot be sampled");
  const Stopwatch stopwatch;
  std::promise<int64_t> length;
  const std::unique_ptr<Clip> clip =
      WB_TRY(Clip::open({model.input, model.hints}, observer.notify,
                        [&](int64_t frames) { length.set_value(frames); }));
  const std::unique_ptr<Stream> stream = WB_TRY(device.open_stream());
  RoundTrip trip(*stream, *clip);
  for (const EncodeRequest& request : requests)
    WB_TRY(trip.configure(request, false, observer.notify));

  Sweep result{model.filters.cycle().output_at(length.get_future().get()),
               std::vector<Estimate>(requests.size())};
  const std::vector<int64_t> starts = sample_starts(result.frames, trip.gop(), samples);
  const Listener listener{[&](double /*share*/) { return observer.check(); }, [](const Frame&) {}};
  const auto runs = static_cast<double>(starts.size() * requests.size());
  Progress progress{0, 0.0, 0};
  for (const int64_t first : starts) {
    for (size_t i = 0; i < requests.size(); ++i) {
      WB_TRY(trip.configure(requests[i], false, ignore_notice));
      Estimate& estimate = result.estimates[i];
      for (const auto& frame : WB_TRY(about(model.input, trip.run(first, listener)))) {
        ++estimate.frames;
        estimate.bytes += static_cast<int64_t>(frame->packet_bytes);
        estimate.quality += frame->quality.value();
      }
      progress = {estimate.frames, progress.share.value_or(0) + 1 / runs, stopwatch.seconds()};
      if (observer.on_progress) observer.on_progress(progress);
    }
  }

  const double rate =
      model.filters.output_rate(clip->source().track().labels.video.frame_rate).value();
  for (Estimate& estimate : result.estimates) {
    if (estimate.frames == 0)
      return failure("{}: none of the sampled frames can be read", model.input);
    const double bytes_each =
        static_cast<double>(estimate.bytes) / static_cast<double>(estimate.frames);
    estimate.bitrate = 8 * bytes_each * rate;
    estimate.bytes = std::llround(bytes_each * static_cast<double>(result.frames));
  }
  return result;
}

}  // namespace wavebrook::preview
