#include "codec/jobs/checks/gap_list.h"

#include <algorithm>

#include "codec/syntax/checksum_checker.h"

namespace wavebrook {
namespace {

std::string frames_text(int64_t count) {
  return fmt::format("{} frame{}", count, count == 1 ? "" : "s");
}

}  // namespace

void GapList::add(int64_t frame, const GapMark& mark) {
  // The limit keeps the totals from overflowing, whatever a file claims.
  const int64_t missing = std::min<int64_t>(mark.missing_before, INT32_MAX);
  if (missing > 0) add({kMissing, frame, mark.milliseconds, missing});
  if (mark.concealed_slices > 0) add({kConcealed, frame, mark.milliseconds, 1});
  if (mark.lacks_sound) add({kSilent, frame, mark.milliseconds, 1});
}

void GapList::add(const Run& run) {
  constexpr size_t kMaxRuns = 1000;
  totals_[run.kind] += run.frames;
  const auto latest = std::find_if(runs_.rbegin(), runs_.rend(),
                                   [&](const Run& one) { return one.kind == run.kind; });
  if (run.kind != kMissing && latest != runs_.rend() &&
      latest->first + latest->frames == run.first) {
    ++latest->frames;
  } else if (runs_.size() < kMaxRuns) {
    runs_.push_back(run);
  }
}

std::vector<std::string> GapList::lines() const {
  constexpr const char* kWords[kKinds] = {"missing before", "concealed from",
                                          "with lost sound from"};
  std::vector<std::string> lines;
  lines.reserve(runs_.size());
  for (const Run& run : runs_) {
    lines.push_back(fmt::format("{} {} frame {} at {}", frames_text(run.frames), kWords[run.kind],
                                run.first,
                                time_text(static_cast<double>(run.milliseconds) / 1000)));
  }
  return lines;
}

std::string GapList::summary() const {
  if (runs_.empty()) return "";
  return fmt::format("it was recorded with gaps: {} missing, {} concealed and {} with lost sound",
                     frames_text(totals_[kMissing]), totals_[kConcealed], totals_[kSilent]);
}

}  // namespace wavebrook
