#include "app/commands/batch.h"

#include "app/output/report.h"
#include "codec/jobs/batch.h"

namespace wavebrook::app {
namespace {

using Outcome = BatchFile::Outcome;

// In the order of Outcome.
constexpr const char* kOutcomeNames[] = {"done", "skipped", "failed", "ignored"};

const char* name_of(Outcome outcome) { return kOutcomeNames[static_cast<int>(outcome)]; }

// One file waits for its decoder or its disk while another works.
int usual_jobs(size_t devices) {
  return std::max(std::clamp(cpu_threads() / 4, 2, 4), 2 * static_cast<int>(devices));
}

void print_outcome(const BatchFile& file, Console& console) {
  for (const std::string& line : file.notices)
    console.notice(fmt::format("{}: {}", file.input, line));
  if (file.outcome == Outcome::kFailed)
    return console.error(file.error.starts_with(file.input) ? file.error
                                                            : file.input + ": " + file.error);
  const std::string detail =
      file.outcome == Outcome::kDone
          ? fmt::format("{} frames to {}{}", file.frames, file.output,
                        file.decoders.on_gpu > 0 ? ", decoded on the GPU" : "")
      : file.outcome == Outcome::kSkipped ? fmt::format("{} is already done", file.output)
                                          : "not a video";
  console.say(fmt::format("{:<7} {}: {}", name_of(file.outcome), file.input, detail));
}

Json json_of(const BatchFile& file) {
  Json entry = {
      {"input", file.input}, {"outcome", name_of(file.outcome)}, {"notices", file.notices}};
  if (file.outcome != Outcome::kIgnored) entry["output"] = file.output;
  if (file.outcome == Outcome::kFailed) entry["error"] = file.error;
  if (file.outcome == Outcome::kDone) entry["frames"] = file.frames;
  if (file.outcome == Outcome::kDone) entry.update(to_json(file.decoders));
  if (file.bytes > 0) entry["bytes"] = file.bytes;
  return entry;
}

}  // namespace

Status encode_batch(std::span<const std::string> inputs, const EncodeRequest& model,
                    std::optional<int64_t> jobs, TranscodeOptions& options) {
  const Stopwatch stopwatch;
  std::vector<BatchFile> files = WB_TRY(plan_batch(inputs, model.output.path));
  const std::vector<PendingDevice> devices = WB_TRY(options.device.start_all());
  Console console(options.report.is_quiet);
  for (const PendingDevice& device : devices) console.announce(WB_TRY(device.get()));
  run_batch(files, model, devices, static_cast<int>(jobs.value_or(usual_jobs(devices.size()))),
            {[&](const BatchFile& file) { print_outcome(file, console); },
             [&](const Progress& progress) { console.show_progress(progress); }});

  int counts[std::size(kOutcomeNames)] = {};
  Json json = {
      {"output", model.output.path}, {"seconds", stopwatch.seconds()}, {"files", Json::array()}};
  for (const BatchFile& file : files) {
    ++counts[static_cast<int>(file.outcome)];
    json["files"].push_back(json_of(file));
  }
  for (size_t i = 0; i < std::size(counts); ++i) json[kOutcomeNames[i]] = counts[i];
  if (options.report.is_json) print_json(json);
  console.say(fmt::format("{} done, {} skipped, {} failed and {} ignored in {:.2f} s", counts[0],
                          counts[1], counts[2], counts[3], stopwatch.seconds()));
  const int failed = counts[static_cast<int>(Outcome::kFailed)];
  return failed == 0 ? Status() : failure("{} of {} files failed", failed, files.size());
}

}  // namespace wavebrook::app
