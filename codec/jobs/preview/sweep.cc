#include "codec/jobs/preview/sweep.h"

#include "codec/core/memory_ledger.h"
#include "codec/jobs/preview/round_trip.h"

namespace wavebrook::preview {
namespace {

// Gives the first frames of GOPs, each from the middle of an equal share of the range.
std::vector<int64_t> sample_starts(FrameRange range, int gop, std::optional<int64_t> asked) {
  constexpr int64_t kUsualFrames = 24, kUsualGops = 4;
  const int64_t first = range.first / gop, gops = divide_up<int64_t>(range.end, gop) - first;
  const int64_t count = std::min(asked.value_or(std::max(kUsualFrames / gop, kUsualGops)), gops);
  std::vector<int64_t> starts(count);
  for (int64_t i = 0; i < count; ++i) starts[i] = (first + (2 * i + 1) * gops / (2 * count)) * gop;
  return starts;
}

Result<FrameRange> range_of(const EncodeRequest& request, Reader& reader,
                            const Observer& observer) {
  const media::FrameIndex* index =
      WB_TRY(about(request.input, reader.make_index({.stop = observer.stop})));
  const int64_t frames = reader.plan().filters.output_at(std::max<int64_t>(index->frames, 1));
  if (request.start >= frames) return failure("{} has only {} frames", request.input, frames);
  const int64_t count = std::min(frames - request.start, request.frame_limit.value_or(frames));
  return FrameRange{request.start, request.start + count};
}

// A trial is what one setting made of one sample.
struct Trial {
  size_t setting;
  Totals totals;
};

}  // namespace

Result<Sweep> sweep(const std::vector<EncodeRequest>& requests, std::optional<int64_t> samples,
                    const DeviceChoice& device, const Observer& observer,
                    const std::function<void(const Sweep&)>& on_sample) {
  const EncodeRequest& model = requests.at(0);
  if (media::is_pipe(model.input))
    return bad_usage("a pipe can be read only once, so it cannot be sampled");
  const Stopwatch stopwatch;
  const PendingDevice decoding([=] { return device; });
  const std::unique_ptr<Stream> stream = WB_TRY(device.open_stream());
  const std::unique_ptr<Reader> reader =
      WB_TRY(Reader::open({model.input, model.hints, decoding}, observer.notify));
  RoundTrip trip(*stream, *reader);
  std::vector<EncoderPlan> plans;
  for (const EncodeRequest& request : requests) {
    WB_TRY(trip.configure(request, "", false, observer.notify));
    WB_TRY(trip.refusal());
    plans.push_back(trip.plan().value());
  }

  const FrameRange range = WB_TRY(range_of(model, *reader, observer));
  Sweep result{range.end - range.first, trip.gop(), std::vector<Estimate>(requests.size())};
  const double rate = plans[0].video.frame_rate.value();
  const std::vector<int64_t> starts = sample_starts(range, trip.gop(), samples);
  const GopListener listener{[&](double /*share*/) { return observer.check(); }};
  const auto runs = static_cast<double>(starts.size() * requests.size());
  std::vector<double> sampled_bytes(requests.size());
  Progress progress{0, 0.0, 0};
  const dirac::OnProgress check = [&](const dirac::GopProgress& /*gop*/) {
    return observer.check();
  };
  // A sweep is short, so more memory would take longer to allocate than it saves.
  constexpr int64_t kFramesOfMemory = 2000;
  const int64_t memory =
      std::min(usable_bytes(*stream) / 2, kFramesOfMemory * plans[0].video.picture.bytes());
  const int threads = plans[0].threads_for(*stream, memory);
  // The finest setting takes longest, and the other threads need work while it is waited for.
  Workers<Trial> workers(*stream, threads, static_cast<int>(plans.size()));
  const auto count_next = [&]() -> Status {
    const auto [setting, totals] = WB_TRY(about(model.input, workers.collect(Wait::kYes))).value();
    Estimate& estimate = result.estimates[setting];
    sampled_bytes[setting] += static_cast<double>(totals.bytes);
    estimate.frames += totals.frames;
    estimate.quality += totals.quality;
    const double bytes_each =
        sampled_bytes[setting] / static_cast<double>(std::max<int64_t>(estimate.frames, 1));
    estimate.bitrate = 8 * bytes_each * rate;
    estimate.bytes = std::llround(bytes_each * static_cast<double>(result.frames));
    progress = {estimate.frames, progress.share.value_or(0) + 1 / runs, stopwatch.seconds()};
    WB_TRY(observer.tell(progress));
    if (on_sample) on_sample(result);
    return {};
  };
  for (const int64_t first : starts) {
    const std::vector<PreviewFrame> frames =
        WB_TRY(about(model.input, trip.load_gop(first, listener)));
    for (size_t i = 0; i < plans.size(); ++i) {
      while (workers.is_full() || workers.has_output(Wait::kNo)) WB_TRY(count_next());
      WB_TRY(workers.submit([&, i, frames](Worker& worker) -> Result<Trial> {
        auto& recoder = worker.state<Recoder>(false, check, memory / threads);
        return Trial{i, WB_TRY(recoder.appraise(plans[i], frames))};
      }));
    }
  }
  while (workers.has_output(Wait::kYes)) WB_TRY(count_next());
  if (result.estimates[0].frames > 0) return result;
  return failure("{}: none of the sampled frames can be read", model.input);
}

}  // namespace wavebrook::preview
