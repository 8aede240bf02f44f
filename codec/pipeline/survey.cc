#include "codec/pipeline/survey.h"

#include "codec/filters/analysis/analyser.h"
#include "codec/pipeline/loader.h"

namespace wavebrook {
namespace {

// The CPU gives the same results as any device, and need not wait for one to start.
Result<std::unique_ptr<Source>> open_again(const Source& source) {
  SourceRequest request{source.request().path, source.request().hints};
  request.hints.copies_tracks = request.hints.keeps_headers = request.hints.checks_crcs = false;
  request.hints.foresight = {};
  return Source::open(request, ignore_notice);
}

// Frames that cannot be read or loaded are left for the job itself to report.
Status take_runs(Source& source, Loader& loader, Analyser& analyser, const Observer& observer) {
  const Size size = source.samples().size;
  const int runs = Analyser::runs_for(size);
  // A file that does not state its length is taken to be well compressed.
  constexpr double kPixelsInAByte = 20;
  std::error_code no_file;
  const auto bytes =
      static_cast<double>(std::filesystem::file_size(source.request().path, no_file));
  const double pixels = source.info().stated_pixels().value_or(bytes * kPixelsInAByte);
  bool jumps = pixels > static_cast<double>(size.area() * runs * Analyser::kRunFrames);
  for (int run = 0; run < runs; ++run) {
    jumps = jumps && source.jump_near((run + 0.25) / runs);
    for (int i = 0; i < Analyser::kRunFrames; ++i) {
      WB_TRY(observer.check());
      Result<std::optional<SourceFrame>> read = source.read();
      if (!read.ok() || !read.value()) break;
      Result<Frame> frame = loader.load(*read.value());
      if (frame.ok()) WB_TRY(analyser.add(frame.value()));
    }
    WB_TRY(analyser.end_run());
  }
  return {};
}

}  // namespace

Result<Findings> survey(Source& source, Questions questions, const Observer& observer) {
  const SourceRequest& request = source.request();
  // A card may have decoded the frames of a pipe.
  const bool uses_device = request.is_pipe() && request.device;
  const DeviceChoice choice =
      WB_TRY(uses_device ? request.device->get() : choose_device(Backend::kCpu, 0));
  const std::unique_ptr<Stream> stream = WB_TRY(choice.open_stream());
  Loader loader(*stream, WB_TRY(LoadPlan::create(source, {}, ignore_notice)));
  const Rational rate = source.track().labels.video.frame_rate;
  Analyser analyser(*stream, rate, 1 / (rate.value() * source.track().time_base.value()),
                    questions);
  if (request.is_pipe()) {
    for (const SourceFrame& frame : source.peek(Analyser::first_frames_for(source.samples().size)))
      WB_TRY(analyser.add(WB_TRY(loader.load(frame))));
  } else {
    WB_TRY(take_runs(*WB_TRY(open_again(source)), loader, analyser, observer));
  }
  return analyser.conclude();
}

Status list_extra_frames(const Source& source, const Filters& filters, int64_t output,
                         const Observer& observer) {
  if (!filters.may_give_extras() || output == 0 || source.request().is_pipe()) return {};
  const std::unique_ptr<Source> again = WB_TRY(open_again(source));
  const std::unique_ptr<Stream> stream = WB_TRY(Stream::open({Backend::kCpu}));
  LoadPlan plan = WB_TRY(LoadPlan::create(*again, {}, ignore_notice, filters));
  if (filters.reshapes()) plan.stand_upright();
  WB_TRY(plan.output_labels());
  Loader loader(*stream, plan);
  const auto next = [&]() -> Result<std::optional<Frame>> {
    WB_TRY(observer.check());
    const std::optional<SourceFrame> read = WB_TRY(again->read());
    if (!read) return std::nullopt;
    return WB_TRY(loader.load(*read));
  };
  return list_extra_frames(*stream, plan.filters, {plan.labels.video, plan.labels.siting()}, next,
                           output)
      .status();
}

}  // namespace wavebrook
