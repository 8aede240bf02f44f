#include "codec/filters/analysis/findings.h"

#include <fmt/ranges.h>

namespace wavebrook {
namespace {

// These are in the order of ScanKind.
constexpr struct {
  std::string_view name, words;
} kScanKinds[] = {{"still", "too still to tell its scan"},
                  {"progressive", "progressive"},
                  {"interlaced", "interlaced"},
                  {"mixed", "a mix of scans"},
                  {"shifted_fields", "progressive with its fields shifted by one"},
                  {"hard_telecine", "film with 3:2 pulldown"},
                  {"soft_telecine", "film with soft pulldown"},
                  {"repeated_frames", "film with repeated frames"}};

std::string describe_scan(const Findings& found) {
  std::string words(kScanKinds[static_cast<int>(found.kind)].words);
  if (found.kind == ScanKind::kRepeatedFrames)
    words += fmt::format(", {} new in {}", found.cadence.out, found.cadence.in);
  if (found.field_order) words += fmt::format(", {}", name_of(*found.field_order));
  return words;
}

std::string describe_borders(const Findings& found) {
  const auto [left, top, right, bottom] = found.borders;
  if (left + top + right + bottom == 0) return "no borders";
  std::string words =
      fmt::format("borders of {} left, {} top, {} right and {} bottom", left, top, right, bottom);
  if (found.head_switching_rows == 0) return words;
  return fmt::format("{}, with {} rows of head-switching noise", words, found.head_switching_rows);
}

}  // namespace

std::string_view name_of(ScanKind kind) { return kScanKinds[static_cast<int>(kind)].name; }

std::string Findings::describe(std::string_view separator) const {
  std::vector<std::string> parts;
  if (asked.scan) parts.push_back(describe_scan(*this));
  if (asked.borders) parts.push_back(describe_borders(*this));
  if (asked.noise) parts.push_back(fmt::format("noise of {:.1f}", fmt::join(noise, ", ")));
  return fmt::format("{}", fmt::join(parts, separator));
}

}  // namespace wavebrook
