#include "codec/jobs/batch.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "codec/jobs/checks/verify.h"
#include "codec/jobs/folders.h"
#include "codec/jobs/options/recipe.h"
#include "codec/media/input/images/scan.h"
#include "kernels/runtime/spare_memory.h"

namespace wavebrook {
namespace {

namespace fs = std::filesystem;
using Outcome = BatchFile::Outcome;

// The only run in a folder takes the folder's name, and any other that of its first image.
fs::path place_of(const media::ImageRun& run, bool is_alone, const fs::path& input) {
  const fs::path first = fs::path(run.images.front()).lexically_relative(input);
  if (!is_alone) return fs::path(first).replace_extension();
  std::error_code ignored;
  return first.has_parent_path() ? first.parent_path() : fs::canonical(input, ignored).filename();
}

// Sound goes only with the one run of its folder, which is then the input.
void add_scan(const media::ScanFolder& scan, const fs::path& input, const fs::path& folder,
              const std::string& extension, std::vector<BatchFile>& files) {
  for (const media::ImageRun& run : scan.runs) {
    const bool is_alone = scan.runs.size() == 1 || !scan.sounds.empty();
    BatchFile& file = files.emplace_back(
        BatchFile{.input = run.pattern(),
                  .output = (folder / place_of(run, is_alone, input)) += extension,
                  .images = run.images});
    if (scan.sounds.empty()) continue;
    file.input = fs::path(run.images.front()).parent_path();
    file.images = scan.files();
    return;
  }
}

Status add_folder(const fs::path& input, const fs::path& folder, const std::string& extension,
                  std::vector<BatchFile>& files) {
  std::vector<fs::path> found = WB_TRY(list_folder(input, folder));
  std::map<fs::path, std::vector<fs::path>> by_folder;
  for (const fs::path& path : found) by_folder[path.parent_path()].push_back(path);
  std::set<fs::path> scanned;
  for (const auto& [place, paths] : by_folder) {
    const media::ScanFolder scan = media::ScanFolder::among(paths);
    add_scan(scan, input, folder, extension, files);
    for (const std::string& path : scan.files()) scanned.insert(path);
  }
  for (const fs::path& path : found) {
    if (scanned.contains(path)) continue;
    if (is_sidecar(path)) {
      files.push_back({.input = path, .outcome = Outcome::kIgnored});
    } else {
      files.push_back(
          {path, (folder / path.lexically_relative(input)).replace_extension(extension)});
    }
  }
  return {};
}

Status check_outputs(std::span<const BatchFile> files) {
  std::error_code ignored;
  std::map<fs::path, const BatchFile*> by_output;
  for (const BatchFile& file : files) {
    if (file.outcome == Outcome::kIgnored) continue;
    const auto [other, is_new] =
        by_output.try_emplace(fs::weakly_canonical(fs::absolute(file.output), ignored), &file);
    if (!is_new && !other->first.empty())
      return bad_usage("{} and {} would both become {}", other->second->input, file.input,
                       file.output);
  }
  for (const BatchFile& file : files) {
    const fs::path input = fs::canonical(file.input, ignored);
    if (!input.empty() && by_output.contains(input))
      return bad_usage("{}: an output would replace this input", file.input);
  }
  return {};
}

std::span<const std::string> files_of(const BatchFile& file) {
  return file.images.empty() ? std::span(&file.input, 1) : std::span(file.images);
}

int64_t input_bytes(const BatchFile& file) {
  int64_t bytes = 0;
  for (const std::string& path : files_of(file)) bytes += size_of_file(path);
  return bytes;
}

// A stamp names the input by its size and its times, and then has the recipe.
std::string stamp_of_input(const BatchFile& file) {
  std::error_code ignored;
  std::string times;
  for (const std::string& path : files_of(file))
    times += fmt::to_string(fs::last_write_time(path, ignored).time_since_epoch().count());
  return fmt::format("{} {:08x} ", input_bytes(file), media::checksum_of(times));
}

// Gives nothing unless the output has been made from this very input.
std::optional<std::string> stored_recipe(const std::string& output,
                                         const std::string& input_stamp) {
  if (size_of_file(output) == 0) return std::nullopt;
  Result<std::unique_ptr<media::Input>> input = media::Input::open(output, ignore_notice);
  if (!input.ok()) return std::nullopt;
  const std::string stamp = input.value()->info().tag(media::kStampKey).value_or("");
  if (!stamp.starts_with(input_stamp)) return std::nullopt;
  return stamp.substr(input_stamp.size());
}

Status create_folder_for(const std::string& path) {
  std::error_code error;
  fs::create_directories(fs::path(path).parent_path(), error);
  return error ? failure("{}: cannot create its folder: {}", path, error.message()) : Status();
}

// Says whether an earlier run has finished the file. An output of the same job that will not do
// may be replaced.
bool is_done(TranscodeRequest& request, const std::string& input_stamp, NoteList& notes) {
  const std::string& output = request.output.path;
  const std::optional<std::string> earlier = stored_recipe(output, input_stamp);
  if (!earlier || canonical_recipe(*earlier) != canonical_recipe(request.recipe)) return false;
  const bool redoes_for_md5s = request.lacks_md5s() && request.output.may_overwrite;
  request.output.may_overwrite = true;
  if (!has_checks_of(*earlier, request.recipe) || redoes_for_md5s) return false;
  const FileVerdict verdict = verify_file(output);
  if (!verdict.problems.empty()) {
    notes.add(
        fmt::format("{} is damaged, and is coded again: {}", output, verdict.problems.front()));
    return false;
  }
  if (request.lacks_md5s())
    notes.add("it is done, so it gets no list of MD5s; --overwrite codes it again");
  return true;
}

Status run_file(BatchFile& file, const BatchJob& job, const PendingDevice& device, NoteList& notes,
                const ProgressListener& on_progress) {
  const std::string input_stamp = stamp_of_input(file);
  TranscodeRequest request = job.model;
  request.input = file.input;
  request.output.path = file.output;
  request.stamp = input_stamp + request.recipe;
  if (request.md5_path) {
    const fs::path place = fs::path(file.output).lexically_relative(job.model.output.path);
    request.md5_path = (*request.md5_path / place).replace_extension(".framemd5");
    request.replaces_md5s = true;
    WB_TRY(create_folder_for(*request.md5_path));
  }
  if (is_done(request, input_stamp, notes)) {
    file.outcome = Outcome::kSkipped;
    file.bytes = size_of_file(file.output);
    return {};
  }
  WB_TRY(create_folder_for(file.output));
  const TranscodeReport report =
      WB_TRY(job.run(request, device, {.notify = notes.notifier(), .on_progress = on_progress}));
  file.frames = report.frames;
  file.bytes = report.bytes;
  file.decoders = report.decoders;
  WB_TRY(report.check(file.input));
  file.outcome = Outcome::kDone;
  return {};
}

}  // namespace

// Each input becomes one file, which must say what it holds.
Names batch_containers(media::Content content) {
  Names containers = media::extensions_of(content);
  std::erase_if(containers, [&](std::string_view extension) {
    const media::SinkKind kind =
        media::find_sink(fmt::format("file.{}", extension), content).value();
    return kind.is_images() || kind.is_bare_samples();
  });
  return containers;
}

Result<std::vector<std::string>> videos_at(const std::string& path) {
  if (!is_folder(path)) return std::vector{path};
  std::vector<BatchFile> files;
  WB_TRY(add_folder(path, {}, "", files));
  std::vector<std::string> videos;
  for (const BatchFile& file : files) {
    if (file.outcome != Outcome::kIgnored) videos.push_back(file.input);
  }
  return videos;
}

Result<std::vector<BatchFile>> plan_batch(std::span<const std::string> inputs,
                                          const std::string& folder, const std::string& extension) {
  std::vector<BatchFile> files;
  for (const std::string& name : inputs) {
    const fs::path input = name;
    if (input == "-") return bad_usage("standard input has no name, so -o must name a file");
    if (is_folder(input)) {
      WB_TRY(add_folder(input, folder, extension, files));
    } else {
      files.push_back({input, (folder / input.filename()).replace_extension(extension)});
    }
  }
  WB_TRY(check_outputs(files));
  if (std::ranges::count(files, Outcome::kIgnored, &BatchFile::outcome) == std::ssize(files))
    return failure("there is no video to encode");
  return files;
}

void run_batch(std::span<BatchFile> files, const BatchJob& job,
               std::span<const PendingDevice> devices, int jobs,
               const std::function<void(const BatchFile&)>& on_finished,
               const ProgressListener& on_progress) {
  std::vector<int64_t> sizes(files.size());
  std::ranges::transform(files, sizes.begin(), input_bytes);
  const std::shared_ptr<void> memory = keep_freed_memory();
  std::vector<BatchJob> by_device(devices.size(), job);
  for (BatchJob& own : by_device) {
    own.model.ledger = std::make_shared<MemoryLedger>();
    if (std::ssize(files) <= jobs) continue;
    own.model.decoding.kept = media::make_kept_decoders();
    own.model.decoding.cores = std::min(divide_up(2 * cpu_threads(), jobs), cpu_threads());
  }
  const auto run = [&](size_t number, int thread, const ProgressListener& count) {
    BatchFile& file = files[number];
    if (file.outcome == Outcome::kIgnored) return;
    NoteList notes;
    const PendingDevice& device = devices[thread % devices.size()];
    const BatchJob& own = by_device[thread % devices.size()];
    file.error =
        without_exceptions([&] { return run_file(file, own, device, notes, count); }).message();
    file.notices = notes.lines();
  };
  const auto finish = [&](size_t number) { on_finished(files[number]); };
  for_each_file(sizes, jobs, {run, finish, on_progress, job.model.hints.stop});
}

}  // namespace wavebrook
