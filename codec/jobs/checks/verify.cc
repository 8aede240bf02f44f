#include "codec/jobs/checks/verify.h"

#include <unistd.h>

#include <atomic>
#include <thread>

#include "codec/jobs/folders.h"
#include "codec/jobs/parts/part_marks.h"
#include "codec/pipeline/checked_units.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook {
namespace {

class FileCheck {
 public:
  FileCheck(Verdict& verdict, const std::function<void(const Progress&)>& on_progress)
      : verdict_(verdict), on_progress_(on_progress) {}

  // Fails if the file cannot be read, which says nothing of what it holds.
  Status run() {
    const std::string& path = verdict_.path;
    if (path != "-" && access(path.c_str(), R_OK) != 0)
      return failure("cannot open it: {}", std::generic_category().message(errno));
    Result<std::unique_ptr<media::Input>> opened = media::Input::open(path, on_damage_);
    if (!opened.ok()) {
      on_damage_(opened.status().message());
      return {};
    }
    input_ = std::move(opened).value();
    verdict_.has_other_tracks = !input_->tracks().empty();
    WB_TRY(input_->holds_dirac() ? read_units() : read_packets());
    verdict_.has_container_crcs = input_->has_crcs();
    return {};
  }

  bool is_video() const { return input_ != nullptr; }

 private:
  Status read_units() {
    CheckedUnits units(*input_, on_damage_);
    int64_t pictures = 0;
    bool is_closed = false;
    std::optional<bool> is_sealed_part;  // If it is a part, which may be empty.
    while (const std::optional<Unit> unit = WB_TRY(units.next())) {
      if (!unit->damage.ok()) on_damage_(Damage::at(unit->offset, unit->damage).message);
      if (!unit->info) continue;
      is_closed = unit->info->code == ParseCode::kEndOfSequence;
      if (verdict_.frames == 0 && unit->info->code == ParseCode::kAuxiliaryData &&
          !unit->bytes.empty() && read_mark(unit->bytes))
        is_sealed_part = is_sealed_part.value_or(true) && is_sealed(unit->bytes);
      const bool starts_picture = is_core_picture(unit->info->code) ||
                                  (unit->picture_header && unit->picture_header->parameters);
      if (!starts_picture) continue;
      const std::optional<Sequence>& sequence = units.sequence();
      if (!sequence || !sequence->is_field_coded || pictures++ % 2 == 0) ++verdict_.frames;
      show_progress();
    }
    verdict_.has_checksums =
        units.have_checksums() || (verdict_.frames == 0 && is_sealed_part == true);
    if (!verdict_.problems.empty()) return {};
    if (verdict_.frames == 0 && !is_sealed_part) on_damage_("it holds no frame");
    if (input_->is_bare() && !is_closed)
      on_damage_("the stream is cut off: it has no end of sequence");
    return {};
  }

  Status read_packets() {
    while (input_->read_video()) show_progress();
    input_->report_wrong_crcs();
    return input_->status();
  }

  void show_progress() const {
    if (on_progress_) on_progress_({verdict_.frames, input_->progress()});
  }

  Verdict& verdict_;
  const std::function<void(const Progress&)>& on_progress_;
  Notify on_damage_ = [this](const std::string& line) {
    constexpr size_t kMaxProblems = 100;
    std::vector<std::string>& lines = verdict_.problems;
    if (lines.size() < kMaxProblems && std::ranges::count(lines, line) == 0) lines.push_back(line);
  };
  std::unique_ptr<media::Input> input_;
};

// In a folder, only a file with a name like those that we write must be a video.
Verdict judge(const std::string& path, bool must_be_video,
              const std::function<void(const Progress&)>& on_progress) {
  using enum Verdict::Outcome;
  Verdict verdict{.path = path, .bytes = size_of_file(path)};
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored))
    return {path, kUnchecked, {"it is a link to a folder, which is not followed"}};
  if (!must_be_video && is_sidecar(path)) return {path, kIgnored};
  FileCheck check(verdict, on_progress);
  if (const Status read = without_exceptions([&] { return check.run(); }); !read.ok())
    return {path, kUnreadable, {read.message()}};
  if (!must_be_video && !check.is_video()) return {path, kIgnored};
  verdict.outcome = !verdict.problems.empty() ? kDamaged
                    : verdict.has_checksums   ? kIntact
                                              : kUnchecked;
  return verdict;
}

struct Candidate {
  std::string path;
  bool must_be_video;
};

Result<std::vector<Candidate>> find_candidates(std::span<const std::string> paths) {
  std::vector<Candidate> found;
  for (const std::string& path : paths) {
    if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
      found.push_back({path, true});
      continue;
    }
    for (const std::filesystem::path& file : WB_TRY(list_folder(path)))
      found.push_back(
          {file, media::has_extension(file, "vc2,drc,mkv,mov,ts") && !is_sidecar(file)});
  }
  return found;
}

}  // namespace

Verdict verify_file(const std::string& path,
                    const std::function<void(const Progress&)>& on_progress) {
  return judge(path, true, on_progress);
}

Result<std::vector<Verdict>> verify_all(std::span<const std::string> paths, int jobs,
                                        const VerifyObserver& observer) {
  const std::vector<Candidate> files = WB_TRY(find_candidates(paths));
  std::vector<Verdict> verdicts(files.size());
  double all_bytes = 1;
  for (const Candidate& file : files) all_bytes += static_cast<double>(size_of_file(file.path));

  const Stopwatch stopwatch;
  std::mutex mutex;
  int64_t frames = 0;
  double bytes = 0;
  const auto check = [&](const Candidate& file) {
    const auto size = static_cast<double>(size_of_file(file.path));
    Progress counted{0, 0};
    const auto count = [&](const Progress& now) {
      const std::lock_guard lock(mutex);
      frames += now.frames - counted.frames;
      bytes += size * (now.share.value_or(0) - counted.share.value_or(0));
      counted = now;
      observer.on_progress({frames, bytes / all_bytes, stopwatch.seconds()});
    };
    Verdict verdict = judge(file.path, file.must_be_video, count);
    count({counted.frames, 1});
    const std::lock_guard lock(mutex);
    observer.on_finished(verdict);
    return verdict;
  };

  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min<size_t>(jobs, files.size()));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t i = next++; i < files.size(); i = next++) verdicts[i] = check(files[i]);
    });
  }
  threads.clear();
  return verdicts;
}

}  // namespace wavebrook
