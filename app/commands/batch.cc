#include "app/commands/batch.h"

#include <fmt/ranges.h>

#include <map>

#include "codec/jobs/folders.h"
#include "codec/terminal/program.h"

namespace wavebrook::app {
namespace {

using Outcome = BatchFile::Outcome;

// These are in the order of Outcome.
constexpr const char* kOutcomeNames[] = {"done", "skipped", "failed", "ignored"};

const char* name_of(Outcome outcome) { return kOutcomeNames[static_cast<int>(outcome)]; }

// One file waits for its decoder or its disk while another works. Short files also spend much of
// their time starting and ending, and take little memory.
int usual_jobs(std::span<const BatchFile> files, size_t devices) {
  constexpr int64_t kBytesOfShortFile = 8 << 20;
  const bool are_short = std::ranges::all_of(files, [](const BatchFile& file) {
    return file.images.empty() && size_of_file(file.input) <= kBytesOfShortFile;
  });
  const int by_cores = are_short ? std::min(cpu_threads() / 2, 8) : std::min(cpu_threads() / 4, 4);
  return std::max(by_cores, 2 * static_cast<int>(devices));
}

// Each note is printed once, after the names of all the files that it concerns.
void print_notes(std::span<const BatchFile> files, Console& console) {
  std::vector<std::string_view> lines;
  std::map<std::string_view, std::vector<std::string_view>> inputs;
  for (const BatchFile& file : files) {
    for (const std::string& line : file.notices) {
      if (!inputs.contains(line)) lines.emplace_back(line);
      inputs[line].emplace_back(file.input);
    }
  }
  for (const std::string_view line : lines)
    console.notice(fmt::format("{}: {}", fmt::join(inputs[line], ", "), line));
}

void print_outcome(const BatchFile& file, Console& console) {
  if (file.outcome == Outcome::kFailed) {
    const bool names_input = file.error.starts_with(file.input);
    return console.error(names_input ? file.error : file.input + ": " + file.error);
  }
  std::string detail = "not a video";
  if (file.outcome == Outcome::kSkipped) detail = file.output + " is already done";
  if (file.outcome == Outcome::kDone)
    detail = fmt::format("{} frames to {}{}", file.frames, file.output,
                         file.decoders.on_gpu > 0 ? ", decoded on the GPU" : "");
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

bool names_folder(const std::string& path) { return path.ends_with('/') || is_folder(path); }

}  // namespace

Options BatchOptions::declare() {
  const Names containers = batch_containers(content_);
  return {{"--container",
           "NAME",
           &container_,
           fmt::format("The kind of the files in a folder: {} (default: mkv)",
                       fmt::join(containers, ", ")),
           {},
           containers},
          {"--jobs",
           "N",
           &jobs_,
           "Files to work on at once, into a folder (default: by the cores and GPUs)",
           {1, 128}}};
}

Option BatchOptions::declare_inputs() {
  return {"inputs", "FILE", &inputs_,
          "The input, or - for standard input; with a folder as output, any files and folders"};
}

Result<bool> BatchOptions::settle() {
  if (inputs_.empty()) return bad_usage("an input is required (see --help)");
  common_.input = inputs_[0];
  if (!names_folder(common_.output.path)) {
    if (inputs_.size() > 1)
      return bad_usage("several inputs need a folder as output, as in -o out/");
    if (container_)
      return bad_usage("--container goes with a folder as output; a file's name says what it is");
    return false;
  }
  if (common_.output.is_live)
    return bad_usage("--live takes one whole input, and a file as output");
  if (common_.md5_path && !names_folder(*common_.md5_path))
    return bad_usage("with a folder as output, --framemd5 takes a folder too, as in lists/");
  if (common_.checks.compares_speed) return bad_usage("-p takes one input, and a file as output");
  extension_ = "." + container_.value_or("mkv");
  if (std::ranges::any_of(inputs_, media::is_pipe))
    common_.output.stop = stop_on_signal(OnSignal::kFinishThenDie);
  return true;
}

Status BatchOptions::run(const BatchJob& job) {
  const Stopwatch stopwatch;
  std::vector<BatchFile> files = WB_TRY(plan_batch(inputs_, job.model.output.path, extension_));
  const std::vector<PendingDevice> devices = WB_TRY(common_.device.start_all());
  Console console(report_.is_quiet);
  for (const PendingDevice& device : devices) console.announce(WB_TRY(device.get()));
  const int jobs = static_cast<int>(jobs_.value_or(usual_jobs(files, devices.size())));
  const auto on_finished = [&](const BatchFile& file) { print_outcome(file, console); };
  run_batch(files, job, devices, jobs, on_finished, console.observer().on_progress);
  print_notes(files, console);

  int counts[std::size(kOutcomeNames)] = {};
  Json json = {{"output", job.model.output.path},
               {"seconds", stopwatch.seconds()},
               {"files", Json::array()}};
  for (const BatchFile& file : files) {
    ++counts[static_cast<int>(file.outcome)];
    json["files"].push_back(json_of(file));
  }
  for (size_t i = 0; i < std::size(counts); ++i) json[kOutcomeNames[i]] = counts[i];
  if (report_.is_json) print_json(json);
  console.say(fmt::format("{} done, {} skipped, {} failed and {} ignored in {:.2f} s", counts[0],
                          counts[1], counts[2], counts[3], stopwatch.seconds()));
  const int failed = counts[static_cast<int>(Outcome::kFailed)];
  return failed == 0 ? Status() : failure("{} of {} files failed", failed, files.size());
}

}  // namespace wavebrook::app
