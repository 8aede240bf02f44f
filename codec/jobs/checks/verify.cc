#include "codec/jobs/checks/verify.h"

#include <unistd.h>

#include "codec/jobs/checks/gap_list.h"
#include "codec/jobs/folders.h"
#include "codec/jobs/parts/part_marks.h"
#include "codec/pipeline/checked_units.h"
#include "codec/vc2/framer.h"

namespace wavebrook {
namespace {

class FileCheck {
 public:
  FileCheck(FileVerdict& verdict, const ProgressListener& on_progress)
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
    verdict_.has_other_tracks = input_->info().has_played_tracks();
    verdict_.shows_end = !input_->info().is_unfinished;
    Status read = input_->info().holds_dirac() ? read_units() : read_packets();
    verdict_.has_container_crcs = input_->state().has_crcs;
    return read;
  }

  std::vector<std::string> problems() const { return problems_.lines(); }
  bool is_video() const { return input_ != nullptr; }
  bool is_cut_out() const { return is_cut_out_; }

 private:
  Status read_units() {
    CheckedUnits units(*input_, on_damage_);
    Framer framer([&](const CodedFrame& /*frame*/) {
      ++verdict_.frames;
      show_progress();
    });
    GapList gaps;
    int64_t fields = 0;  // The framer counts a frame too late for the marks, which go before it.
    bool is_closed = false;
    bool is_part = false;  // A part may be empty.
    bool are_marks_sealed = true;
    while (std::optional<Unit> unit = WB_TRY(units.next())) {
      if (!unit->damage.ok()) on_damage_(Damage::at(unit->offset, unit->damage).message);
      if (!unit->info) continue;
      is_closed = unit->info->code == ParseCode::kEndOfSequence;
      const bool has_data = unit->info->code == ParseCode::kAuxiliaryData && !unit->bytes.empty();
      if (verdict_.frames == 0 && has_data && read_mark(unit->bytes)) {
        is_part = true;
        are_marks_sealed &= is_sealed(unit->bytes);
      }
      if (const std::optional<GapMark> mark = GapMark::read(unit->bytes))
        gaps.add(fields / 2, *mark);
      if (const std::optional<Sequence>& sequence = units.sequence();
          sequence && is_picture(unit->info->code))
        fields += sequence->is_field_coded ? 1 : 2;
      framer.take(std::move(*unit), units.sequence());
    }
    framer.finish();
    verdict_.has_checksums =
        units.have_checksums() || (verdict_.frames == 0 && is_part && are_marks_sealed);
    verdict_.shows_end |= is_closed;
    is_cut_out_ = units.is_part();
    const bool has_damage = !problems().empty();
    verdict_.gaps = gaps.lines();
    if (!verdict_.gaps.empty()) on_damage_(gaps.summary());
    if (has_damage) return {};
    if (verdict_.frames == 0 && !is_part) on_damage_("it holds no frame");
    if (input_->info().is_bare && !is_closed)
      on_damage_("the stream is cut off: it has no end of sequence");
    return {};
  }

  Status read_packets() {
    while (WB_TRY(input_->next())) {
      if (input_->info().holds_ffv1()) ++verdict_.frames;
      show_progress();
    }
    verdict_.has_checksums = input_->state().has_slice_crcs;
    input_->report_wrong_crcs();
    return {};
  }

  void show_progress() const {
    if (on_progress_) on_progress_({verdict_.frames, input_->state().progress});
  }

  FileVerdict& verdict_;
  const ProgressListener& on_progress_;
  static constexpr size_t kMaxProblems = 100;
  NoteList problems_{kMaxProblems};
  Notify on_damage_ = problems_.notifier();
  std::unique_ptr<media::Input> input_;
  bool is_cut_out_ = false;
};

// In a folder, only a file with a name like those that we write must be a video.
FileVerdict judge(const std::string& path, bool must_be_video,
                  const ProgressListener& on_progress) {
  using enum FileVerdict::Outcome;
  FileVerdict verdict{.path = path, .bytes = size_of_file(path)};
  if (is_folder(path))
    return {path, kUnchecked, {"it is a link to a folder, which is not followed"}};
  if (!must_be_video && is_sidecar(path)) return {path, kIgnored};
  FileCheck check(verdict, on_progress);
  if (const Status read = without_exceptions([&] { return check.run(); }); !read.ok())
    return {path, kUnreadable, {read.message()}};
  if (!must_be_video && !check.is_video()) return {path, kIgnored};
  verdict.problems = check.problems();
  const bool covers_others = !verdict.has_other_tracks || verdict.has_container_crcs;
  verdict.outcome =
      verdict.has_checksums && covers_others && verdict.shows_end ? kIntact : kUnchecked;
  if (check.is_cut_out()) verdict.outcome = kPart;
  if (!verdict.problems.empty()) verdict.outcome = kDamaged;
  return verdict;
}

struct FileToCheck {
  std::string path;
  bool must_be_video;
};

Result<std::vector<FileToCheck>> find_candidates(std::span<const std::string> paths) {
  std::vector<FileToCheck> found;
  for (const std::string& path : paths) {
    if (!is_folder(path)) {
      found.push_back({path, true});
      continue;
    }
    for (const std::filesystem::path& file : WB_TRY(list_folder(path))) {
      const bool has_our_name = media::find_sink(file, media::Content::kCoded).ok();
      found.push_back({file, has_our_name && !is_sidecar(file)});
    }
  }
  return found;
}

}  // namespace

FileVerdict verify_file(const std::string& path) { return judge(path, true, {}); }

Result<std::vector<FileVerdict>> verify_all(
    std::span<const std::string> paths, int jobs,
    const std::function<void(const FileVerdict&)>& on_finished,
    const ProgressListener& on_progress) {
  const std::vector<FileToCheck> files = WB_TRY(find_candidates(paths));
  std::vector<FileVerdict> verdicts(files.size());
  std::vector<int64_t> sizes(files.size());
  std::ranges::transform(files, sizes.begin(), size_of_file, &FileToCheck::path);
  const auto check = [&](size_t file, int /*thread*/, const ProgressListener& count) {
    verdicts[file] = judge(files[file].path, files[file].must_be_video, count);
  };
  for_each_file(sizes, jobs,
                {check, [&](size_t file) { on_finished(verdicts[file]); }, on_progress});
  return verdicts;
}

}  // namespace wavebrook
