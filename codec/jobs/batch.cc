#include "codec/jobs/batch.h"

#include <fmt/format.h>

#include <atomic>
#include <map>

#include "codec/jobs/checks/verify.h"
#include "codec/jobs/folders.h"
#include "codec/media/files/numbered_files.h"
#include "codec/media/files/stop.h"

namespace wavebrook {
namespace {

namespace fs = std::filesystem;
using Outcome = BatchFile::Outcome;

struct ImageRun {
  media::NumberedName name;  // With the fewest digits of any.
  std::vector<std::string> images;
};

// Takes those of at least two images out of `paths`, and gives them by their folders. Of several
// numbers in a name, the frame's is that which makes the longest run.
std::map<fs::path, std::vector<ImageRun>> take_image_runs(std::vector<fs::path>& paths) {
  using Key = std::pair<std::string, std::string>;
  const auto names_of = [](const fs::path& path) {
    return media::has_extension(path, "dpx,exr") ? media::NumberedName::all_in(path)
                                                 : std::vector<media::NumberedName>();
  };
  std::map<Key, int> lengths;
  for (const fs::path& path : paths) {
    for (const media::NumberedName& name : names_of(path)) ++lengths[{name.before, name.after}];
  }
  const auto length_of = [&](const media::NumberedName& name) {
    return lengths[{name.before, name.after}];
  };
  std::map<Key, ImageRun> by_name;
  std::erase_if(paths, [&](const fs::path& path) {
    const std::vector<media::NumberedName> names = names_of(path);
    const auto name = std::ranges::max_element(names, {}, length_of);
    if (name == names.end() || length_of(*name) < 2) return false;
    ImageRun& run = by_name[{name->before, name->after}];
    if (run.images.empty() || name->digits < run.name.digits) run.name = *name;
    run.images.push_back(path);
    return true;
  });
  std::map<fs::path, std::vector<ImageRun>> by_folder;
  for (auto& [key, run] : by_name)
    by_folder[fs::path(run.images.front()).parent_path()].push_back(std::move(run));
  return by_folder;
}

// The only run in a folder takes the folder's name, and any other that of its first image.
fs::path place_of(const ImageRun& run, bool is_alone, const fs::path& input) {
  const fs::path first = fs::path(run.images.front()).lexically_relative(input);
  if (!is_alone) return fs::path(first).replace_extension();
  std::error_code ignored;
  return first.has_parent_path() ? first.parent_path() : fs::canonical(input, ignored).filename();
}

Status add_folder(const fs::path& input, const fs::path& folder, const std::string& extension,
                  std::vector<BatchFile>& files) {
  std::vector<fs::path> found = WB_TRY(list_folder(input, folder));
  for (const auto& [place, runs] : take_image_runs(found)) {
    for (const ImageRun& run : runs) {
      files.push_back({.input = run.name.pattern(run.name.digits),
                       .output = (folder / place_of(run, runs.size() == 1, input)) += extension,
                       .images = run.images});
    }
  }
  for (const fs::path& path : found) {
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

std::string stamp_for(const BatchFile& file, const std::string& recipe) {
  std::error_code ignored;
  std::string times;
  for (const std::string& path : files_of(file))
    times += fmt::to_string(fs::last_write_time(path, ignored).time_since_epoch().count());
  return fmt::format("{} {:08x} {}", input_bytes(file), media::checksum_of(times), recipe);
}

bool has_stamp(const std::string& output, const std::string& stamp) {
  if (size_of_file(output) == 0) return false;
  Result<std::unique_ptr<media::Input>> input = media::Input::open(output, ignore_notice);
  return input.ok() && input.value()->tag(media::kStampKey) == stamp;
}

// For any codec: it finds a file that is cut short, or whose container is damaged.
Verdict verify_packets(const std::string& path) {
  Verdict verdict;
  verdict.bytes = size_of_file(path);
  const auto note = [&](const std::string& line) { verdict.problems.push_back(line); };
  Result<std::unique_ptr<media::Input>> input = media::Input::open(path, note);
  while (input.ok() && input.value()->read_video()) continue;
  if (const Status status = input.ok() ? input.value()->status() : input.status(); !status.ok())
    note(status.message());
  return verdict;
}

Status create_folder_for(const std::string& path) {
  std::error_code error;
  fs::create_directories(fs::path(path).parent_path(), error);
  return error ? failure("{}: cannot create its folder: {}", path, error.message()) : Status();
}

class Batch {
 public:
  Batch(std::span<BatchFile> files, const BatchJob& job, const BatchObserver& observer)
      : files_(files), job_(job), observer_(observer) {
    for (const BatchFile& file : files) total_ += weights_.emplace_back(weight_of(file));
  }

  void work(const PendingDevice& device) {
    for (size_t i = next_++; i < files_.size() && !media::is_stopping(); i = next_++) {
      BatchFile& file = files_[i];
      Progress counted{0, 0};
      if (file.outcome != Outcome::kIgnored)
        file.error = without_exceptions([&] { return code(i, device, counted); }).message();
      count(weights_[i], {counted.frames, 1}, counted);
      const std::lock_guard lock(mutex_);
      observer_.on_finished(file);
    }
  }

 private:
  static double weight_of(const BatchFile& file) {
    return file.outcome == Outcome::kIgnored ? 0 : static_cast<double>(input_bytes(file) + 1);
  }

  Status code(size_t index, const PendingDevice& device, Progress& counted) {
    BatchFile& file = files_[index];
    TranscodeRequest request = job_.model;
    request.input = file.input;
    request.output.path = file.output;
    request.stamp = stamp_for(file, request.recipe);
    if (request.md5_path) {
      const fs::path place = fs::path(file.output).lexically_relative(job_.model.output.path);
      request.md5_path = (*request.md5_path / place).replace_extension(".framemd5");
      WB_TRY(create_folder_for(*request.md5_path));
    }
    const auto notify = [&](const std::string& line) {
      if (std::ranges::count(file.notices, line) == 0) file.notices.push_back(line);
    };
    if (has_stamp(file.output, request.stamp)) {
      const Verdict verdict =
          job_.is_coded ? verify_file(file.output) : verify_packets(file.output);
      if (verdict.problems.empty() && !(lacks_md5s(request) && request.output.may_overwrite)) {
        if (lacks_md5s(request))
          notify("it is done, so it gets no list of MD5s; --overwrite codes it again");
        file.outcome = Outcome::kSkipped;
        file.bytes = verdict.bytes;
        return {};
      }
      if (!verdict.problems.empty())
        notify(fmt::format("{} is damaged, and is coded again: {}", file.output,
                           verdict.problems.front()));
      request.output.may_overwrite = true;
    }
    WB_TRY(create_folder_for(file.output));
    const TranscodeReport report = WB_TRY(
        job_.run(request, device, {.notify = notify, .on_progress = [&](const Progress& progress) {
                                     count(weights_[index], progress, counted);
                                   }}));
    file.outcome = Outcome::kDone;
    file.frames = report.frames;
    file.bytes = report.bytes;
    file.decoders = report.decoders;
    return {};
  }

  // A file that takes no time must not make the rest seem quick.
  void count(double weight, const Progress& now, Progress& counted) {
    const double gained = weight * (now.share.value_or(0) - counted.share.value_or(0));
    const std::lock_guard lock(mutex_);
    if (now.frames == 0) total_ -= gained;
    if (now.frames > 0) done_ += gained;
    frames_ += now.frames - counted.frames;
    counted = now;
    observer_.on_progress({frames_, done_ / std::max(total_, 1.0), stopwatch_.seconds()});
  }

  std::span<BatchFile> files_;
  std::vector<double> weights_;  // One for each file.
  const BatchJob& job_;
  const BatchObserver& observer_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  Stopwatch stopwatch_;
  double total_ = 0, done_ = 0;
  int64_t frames_ = 0;
};

}  // namespace

Result<std::vector<BatchFile>> plan_batch(std::span<const std::string> inputs,
                                          const std::string& folder, const std::string& extension) {
  std::vector<BatchFile> files;
  for (const std::string& name : inputs) {
    const fs::path input = name;
    if (input == "-") return bad_usage("standard input has no name, so -o must name a file");
    if (std::error_code ignored; fs::is_directory(input, ignored)) {
      WB_TRY(add_folder(input, folder, extension, files));
    } else {
      files.push_back({input, (folder / input.filename()).replace_extension(extension)});
    }
  }
  WB_TRY(check_outputs(files));
  const auto is_ignored = [](const BatchFile& file) { return file.outcome == Outcome::kIgnored; };
  if (std::all_of(files.begin(), files.end(), is_ignored))
    return failure("there is no video to encode");
  return files;
}

void run_batch(std::span<BatchFile> files, const BatchJob& job,
               std::span<const PendingDevice> devices, int jobs, const BatchObserver& observer) {
  Batch batch(files, job, observer);
  std::vector<std::jthread> threads(std::min<size_t>(jobs, files.size()));
  for (size_t i = 0; i < threads.size(); ++i)
    threads[i] = std::jthread([&, i] { batch.work(devices[i % devices.size()]); });
}

}  // namespace wavebrook
