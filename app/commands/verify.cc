#include "codec/jobs/checks/verify.h"

#include <fmt/ranges.h>

#include "app/output/report.h"
#include "codec/jobs/batch.h"
#include "codec/jobs/checks/source_match.h"
#include "codec/jobs/folders.h"
#include "codec/jobs/for_each_file.h"

namespace wavebrook::app {
namespace {

// These are in the order of FileVerdict::Outcome.
constexpr const char* kVerdictNames[] = {"intact",    "unchecked",  "part",   "damaged",
                                         "different", "unreadable", "ignored"};
const char* name_of(const FileVerdict& verdict) {
  return kVerdictNames[static_cast<int>(verdict.outcome)];
}

std::string detail_of(const FileVerdict& verdict) {
  if (verdict.outcome == FileVerdict::Outcome::kIgnored) return "not a video";
  if (const size_t count = verdict.problems.size(); count > 0)
    return verdict.problems[0] + (count > 1 ? fmt::format(" (and {} more)", count - 1) : "");
  if (!verdict.has_checksums)
    return verdict.has_container_crcs ? "its video has no checksums, but Matroska's CRCs match"
                                      : "it has no checksums";
  std::string frames = fmt::format("{} frame{}", verdict.frames, verdict.frames == 1 ? "" : "s");
  if (verdict.outcome == FileVerdict::Outcome::kPart)
    return frames + " that are a part of a longer stream";
  if (!verdict.shows_end) return frames + " match their checksums, but the file was never finished";
  if (!verdict.has_other_tracks) return frames;
  return frames + (verdict.has_container_crcs
                       ? ", and the other tracks"
                       : " match their checksums, but the other tracks have none");
}

Json json_of(const FileVerdict& verdict) {
  return {{"path", verdict.path},
          {"outcome", name_of(verdict)},
          {"problems", verdict.problems},
          {"gaps", verdict.gaps},
          {"frames", verdict.frames},
          {"bytes", verdict.bytes},
          {"checksums", verdict.has_checksums},
          {"container_crcs", verdict.has_container_crcs}};
}

// Gives the name itself unless there is only a master with another extension.
std::string find_master(const std::string& name) {
  std::filesystem::path other = name;
  for (const std::string_view extension : media::extensions_of(media::Content::kCoded)) {
    if (size_of_file(name) == 0 && size_of_file(other.replace_extension(extension)) > 0)
      return other;
  }
  return name;
}

class VerifyCommand final : public Command {
 public:
  Options options() override {
    Options options = {
        {"paths", "PATH", &paths_, "Files and folders"},
        {"--source", "PATH", &source_,
         "Compare a master with this source, or a folder of them with this folder"},
        {"--strict", "", &is_strict_, "Fail for a file that is unchecked or only a part, too"},
        {"--jobs", "N", &jobs_, "Files to check at once (default: by the cores)", {1, 128}}};
    for (Option& option : source_options()) {
      option.help = "For --source: " + option.help;
      options.push_back(option);
    }
    append(options, device_.declare());
    append(options, report_.declare());
    return options;
  }

  Status run() override {
    if (paths_.empty()) return bad_usage("a file or folder is required (see --help)");
    WB_TRY(device_.backend());
    if (!source_ && !spell(source_options()).empty())
      return bad_usage("{} goes with --source", spell(source_options()));
    const Stopwatch stopwatch;
    Console console(report_.is_quiet);
    if (source_) return conclude(WB_TRY(compare_all(*source_, console)), stopwatch, console);
    const int jobs = static_cast<int>(jobs_.value_or(threads_for_one_disk()));
    const auto on_finished = [&](const FileVerdict& verdict) {
      print(verdict, detail_of(verdict), console);
    };
    const auto verdicts =
        WB_TRY(verify_all(paths_, jobs, on_finished, console.observer().on_progress));
    return conclude(verdicts, stopwatch, console);
  }

 private:
  Options source_options() {
    return without(frames_.declare(), {"pix-fmt", "rate", "strict", "input-matrix", "input-range",
                                       "input-primaries", "input-transfer", "input-aspect"});
  }

  // Each source has its master where a batch would have put it.
  Result<std::vector<FileVerdict>> compare_all(const std::string& sources, Console& console) {
    const std::string& path = paths_[0];
    if (paths_.size() > 1 || media::is_pipe(path))
      return bad_usage("--source goes with one file or folder");
    const PendingDevice device = WB_TRY(device_.start());
    if (!is_folder(path)) return std::vector{WB_TRY(compare(sources, path, device, console))};
    std::vector<FileVerdict> verdicts;
    for (const BatchFile& file : WB_TRY(plan_batch({&sources, 1}, path, ".mkv"))) {
      if (file.outcome == BatchFile::Outcome::kIgnored) continue;
      const std::string master = find_master(file.output);
      Result<FileVerdict> verdict = compare(file.input, master, device, console);
      if (verdict.ok()) {
        verdicts.push_back(verdict.value());
        continue;
      }
      verdicts.push_back({master, FileVerdict::Outcome::kUnreadable, {verdict.status().message()}});
      print(verdicts.back(), detail_of(verdicts.back()), console);
    }
    return verdicts;
  }

  Result<FileVerdict> compare(const std::string& source, const std::string& path,
                              const PendingDevice& device, Console& console) {
    using enum FileVerdict::Outcome;
    TranscodeRequest request{.input = source, .output = {path}};
    WB_TRY(frames_.apply(request));
    FileVerdict verdict = verify_file(path);
    std::string detail = detail_of(verdict);
    if (verdict.problems.empty()) {
      const SourceMatch match = WB_TRY(match_source(request, device, console.observer()));
      const bool covers_all =
          match.has_compared_sound || !verdict.has_other_tracks || verdict.has_container_crcs;
      verdict.outcome = covers_all ? kIntact : kUnchecked;
      detail = fmt::format("{} frame{}; every picture equals the source's", verdict.frames,
                           verdict.frames == 1 ? "" : "s");
      if (match.is_converted) detail += " after a conversion that cannot be undone";
      if (verdict.has_other_tracks)
        detail +=
            match.has_compared_sound ? ", and so does the sound" : "; the sound is not compared";
      if (match.difference) {
        verdict.outcome = kDifferent;
        verdict.problems = {*match.difference};
        detail = *match.difference;
      }
      is_converted_ |= match.is_converted;
    }
    print(verdict, detail, console);
    return verdict;
  }

  void print(const FileVerdict& verdict, const std::string& detail, Console& console) const {
    const bool passes = verdict.outcome == FileVerdict::Outcome::kIntact ||
                        verdict.outcome == FileVerdict::Outcome::kIgnored;
    if (report_.is_json || (report_.is_quiet && passes)) return;
    console.result(fmt::format("{:<10} {}: {}", name_of(verdict), verdict.path, detail));
    for (const std::string& gap : verdict.gaps) console.result(fmt::format("{:<10} {}", "", gap));
  }

  Status conclude(const std::vector<FileVerdict>& verdicts, const Stopwatch& stopwatch,
                  Console& console) const {
    using enum FileVerdict::Outcome;
    const auto count = [&](FileVerdict::Outcome outcome) {
      return std::ranges::count(verdicts, outcome, &FileVerdict::outcome);
    };
    Json json = {{"seconds", stopwatch.seconds()}, {"files", Json::array()}};
    for (const FileVerdict& verdict : verdicts) json["files"].push_back(json_of(verdict));
    std::vector<std::string> totals;
    for (size_t i = 0; i < std::size(kVerdictNames); ++i) {
      const int64_t files = count(static_cast<FileVerdict::Outcome>(i));
      json[kVerdictNames[i]] = files;
      if (files > 0) totals.push_back(fmt::format("{} {}", files, kVerdictNames[i]));
    }
    const int64_t passed = count(kIntact) + count(kUnchecked) + count(kPart);
    if (source_) json["equals_source"] = passed == std::ssize(verdicts) && !is_converted_;
    if (report_.is_json) print_json(json);

    const int64_t videos = std::ssize(verdicts) - count(kIgnored);
    if (videos == 0) return failure("there is no video to verify");
    console.say(fmt::format("{} in {:.2f} s", fmt::join(totals, ", "), stopwatch.seconds()));
    if (const int64_t failed = videos - passed; failed > 0)
      return failure("{} of {} files failed", failed, videos);
    if (is_strict_ && count(kUnchecked) > 0)
      return failure("--strict: {} of {} files are unchecked", count(kUnchecked), videos);
    if (is_strict_ && count(kPart) > 0)
      return failure("--strict: {} of {} files are only parts", count(kPart), videos);
    if (is_strict_ && is_converted_)
      return failure("--strict: the source's own samples are not kept");
    return {};
  }

  std::vector<std::string> paths_;
  std::optional<std::string> source_;
  std::optional<int64_t> jobs_;
  bool is_strict_ = false;
  FrameOptions frames_;
  DeviceOptions device_;
  ReportOptions report_;
  bool is_converted_ = false;
};

}  // namespace

std::unique_ptr<Command> make_verify_command() { return std::make_unique<VerifyCommand>(); }

}  // namespace wavebrook::app
