#include "ui/engine/exporting.h"

#include "codec/jobs/batch.h"
#include "codec/jobs/render.h"

namespace wavebrook::preview {
namespace {

Result<TranscodeReport> run_job(const EncodeRequest& request, bool writes_pictures,
                                const PendingDevice& device, const Observer& observer) {
  if (writes_pictures) return render(request, device, observer, false);
  return TranscodeReport(WB_TRY(encode(request, device, observer)));
}

Result<std::string> export_file(Task& task, const EncodeRequest& request, bool writes_pictures,
                                const PendingDevice& device) {
  const bool shows_frames = !writes_pictures && !request.is_ffv1;
  const TranscodeReport report =
      shows_frames ? TranscodeReport(WB_TRY(task.encode(request, device)))
                   : WB_TRY(run_job(request, writes_pictures, device, task.observer()));
  WB_TRY(report.check(request.input));
  return fmt::format("Exported {} frames to {}: {:.2f} MB in {:.1f} s", report.frames,
                     request.output.path, static_cast<double>(report.bytes) / 1e6, report.seconds);
}

// The files take turns, so that the progress is that of one.
Result<std::string> export_folder(Task& task, EncodeRequest model, const Export& order,
                                  const PendingDevice& device) {
  std::vector<BatchFile> files =
      WB_TRY(plan_batch({&model.input, 1}, model.output.path, "." + order.container.value()));
  const auto count = [&](BatchFile::Outcome outcome) {
    return std::ranges::count(files, outcome, &BatchFile::outcome);
  };
  const int64_t videos = std::ssize(files) - count(BatchFile::Outcome::kIgnored);
  const Observer observer = task.observer();
  int64_t finished = 0;
  const auto run = [&](const TranscodeRequest& file, const PendingDevice& on,
                       const Observer& of_batch) {
    EncodeRequest request = model;
    static_cast<TranscodeRequest&>(request) = file;
    request.hints.stop = {};
    const auto tell = [&](Progress progress) {
      progress.detail =
          fmt::format("{}, file {} of {}", std::filesystem::path(file.input).filename().string(),
                      finished + 1, videos);
      observer.on_progress(progress);
    };
    return run_job(request, order.writes_pictures, on,
                   {.notify = of_batch.notify, .on_progress = tell, .stop = observer.stop});
  };
  const auto on_finished = [&](const BatchFile& file) {
    finished += file.outcome != BatchFile::Outcome::kIgnored ? 1 : 0;
    if (!file.error.empty()) observer.notify(file.error);
    for (const std::string& line : file.notices) observer.notify(file.input + ": " + line);
  };
  model.hints.stop = observer.stop;
  run_batch(files, {model, run}, {&device, 1}, 1, on_finished, [](const Progress& /*of_all*/) {});
  WB_TRY(observer.check());
  if (const int64_t failed = count(BatchFile::Outcome::kFailed); failed > 0)
    return failure("{} of {} files failed; the notes say why", failed, videos);
  return fmt::format("Exported {} files to {}; {} were done already",
                     count(BatchFile::Outcome::kDone), model.output.path,
                     count(BatchFile::Outcome::kSkipped));
}

}  // namespace

std::string Export::command_line() const {
  TranscodeOptions given = options;  // Declaring options needs values that they may change.
  Options all = writes_pictures ? given.pictures.declare() : given.coding.declare();
  append(all, given.filters.declare());
  append(all, given.frames.declare());
  return fmt::format("wavebrook {} {} -o {} {}{}", writes_pictures ? "filter" : "encode",
                     shell_word(options.input), shell_word(options.output.path),
                     container ? "--container " + *container + " " : "", spell(all));
}

Result<Task::Work> Export::work(std::optional<Backend> backend, int gpu_index) const {
  const EncodeRequest request = writes_pictures ? EncodeRequest{WB_TRY(options.picture_request())}
                                                : WB_TRY(options.encode_request());
  return Task::Work([=, order = *this](Task& task) {
    const PendingDevice device(backend, gpu_index);
    return order.container ? export_folder(task, request, order, device)
                           : export_file(task, request, order.writes_pictures, device);
  });
}

}  // namespace wavebrook::preview
