#include "codec/jobs/batch.h"

#include <atomic>
#include <map>

#include "codec/media/files/raw_output.h"

namespace wavebrook {
namespace {

namespace fs = std::filesystem;
using Outcome = BatchFile::Outcome;

// What cameras and people leave beside their videos.
constexpr const char* kSidecars =
    "txt,md,pdf,log,csv,tsv,json,xml,xmp,ini,db,bin,md5,sha1,sha256,srt,ass,vtt,thm,cpi,mpl,bdm,"
    "bup,ifo,jpg,jpeg,png,heic,wav,mp3,flac,m4a";

Status add_folder(const fs::path& input, const fs::path& folder, std::vector<BatchFile>& files) {
  std::vector<fs::path> found;
  std::error_code error;
  std::error_code ignored;
  for (fs::recursive_directory_iterator entry(input, error); !error && entry != fs::end(entry);
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.') ||
        fs::equivalent(*entry, folder, ignored)) {
      entry.disable_recursion_pending();
    } else if (!fs::is_directory(entry->symlink_status(ignored))) {
      found.push_back(*entry);
    }
  }
  if (error) return failure("{}: cannot list all of it: {}", input.string(), error.message());
  std::sort(found.begin(), found.end());
  for (const fs::path& path : found) {
    if (media::has_extension(path, kSidecars) || fs::is_other(path, ignored)) {
      files.push_back({.input = path, .outcome = Outcome::kIgnored});
    } else {
      files.push_back({path, (folder / path.lexically_relative(input)).replace_extension(".mkv")});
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

int64_t size_of(const std::string& path) {
  std::error_code error;
  const auto size = static_cast<int64_t>(fs::file_size(path, error));
  return error ? 0 : size;
}

std::string stamp_for(const std::string& input, const std::string& recipe) {
  std::error_code ignored;
  return fmt::format("{} {:08x} {}", size_of(input),
                     media::checksum_of(fmt::format(
                         "{}", fs::last_write_time(input, ignored).time_since_epoch().count())),
                     recipe);
}

bool is_finished(const std::string& output, const std::string& stamp) {
  if (size_of(output) == 0) return false;
  Result<std::unique_ptr<media::Input>> input = media::Input::open(output, ignore_notice);
  return input.ok() && input.value()->tag(media::kStampKey) == stamp;
}

class Batch {
 public:
  Batch(std::span<BatchFile> files, const EncodeRequest& model, const BatchObserver& observer)
      : files_(files), model_(model), observer_(observer) {
    for (const BatchFile& file : files) total_ += weights_.emplace_back(weight_of(file));
  }

  void work(const PendingDevice& device) {
    for (size_t i = next_++; i < files_.size(); i = next_++) {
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
    return file.outcome == Outcome::kIgnored ? 0 : static_cast<double>(size_of(file.input) + 1);
  }

  Status code(size_t index, const PendingDevice& device, Progress& counted) {
    BatchFile& file = files_[index];
    EncodeRequest request = model_;
    request.input = file.input;
    request.output.path = file.output;
    request.stamp = stamp_for(file.input, model_.recipe);
    if (is_finished(file.output, request.stamp)) {
      file.outcome = Outcome::kSkipped;
      file.bytes = size_of(file.output);
      return {};
    }
    std::error_code error;
    fs::create_directories(fs::path(file.output).parent_path(), error);
    if (error) return failure("{}: cannot create its folder: {}", file.output, error.message());
    const EncodeReport report = WB_TRY(
        encode(request, device,
               {.notify = [&](const std::string& line) { file.notices.push_back(line); },
                .on_progress =
                    [&](const Progress& progress) { count(weights_[index], progress, counted); }}));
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
  const EncodeRequest& model_;
  const BatchObserver& observer_;
  std::atomic<size_t> next_ = 0;
  std::mutex mutex_;
  Stopwatch stopwatch_;
  double total_ = 0, done_ = 0;
  int64_t frames_ = 0;
};

}  // namespace

Result<std::vector<BatchFile>> plan_batch(std::span<const std::string> inputs,
                                          const std::string& folder) {
  std::vector<BatchFile> files;
  for (const std::string& name : inputs) {
    const fs::path input = name;
    if (input == "-") return bad_usage("standard input has no name, so -o must name a file");
    if (std::error_code ignored; fs::is_directory(input, ignored)) {
      WB_TRY(add_folder(input, folder, files));
    } else {
      files.push_back({input, (folder / input.filename()).replace_extension(".mkv")});
    }
  }
  WB_TRY(check_outputs(files));
  const auto is_ignored = [](const BatchFile& file) { return file.outcome == Outcome::kIgnored; };
  if (std::all_of(files.begin(), files.end(), is_ignored))
    return failure("there is no video to encode");
  return files;
}

void run_batch(std::span<BatchFile> files, const EncodeRequest& model,
               std::span<const PendingDevice> devices, int jobs, const BatchObserver& observer) {
  Batch batch(files, model, observer);
  std::vector<std::jthread> threads(std::min<size_t>(jobs, files.size()));
  for (size_t i = 0; i < threads.size(); ++i)
    threads[i] = std::jthread([&, i] { batch.work(devices[i % devices.size()]); });
}

}  // namespace wavebrook
