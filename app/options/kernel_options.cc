#include "app/options/kernel_options.h"

#include "codec/core/numbers.h"

namespace wavebrook::app {

Options SearchOptions::declare() {
  return {{"--block", "N", &block, "The side of a block: 4, 8 or 16 (default)"},
          {"--range", "N", &range, "How far to search (default: 16)"},
          {"--search", "NAME", &search, "exhaustive (default) or hierarchical"}};
}

Result<SearchSettings> SearchOptions::settings() const {
  SearchSettings result;
  WB_TRY(assign_in_range(result.block, "--block", block, 4, 16));
  WB_TRY(assign_in_range(result.range, "--range", range, 1, kMaxHierarchicalRange));
  result.is_hierarchical = WB_TRY(find_name("search", search.value_or("exhaustive"),
                                            {"exhaustive", "hierarchical"})) == 1;
  WB_TRY(result.check());
  return result;
}

Options StereoOptions::declare() {
  return {{"--window", "WxH", &window, "The window, with odd sides (default for stereo: 9x9)"},
          {"--min-disparity", "N", &min_disparity, "The least disparity (default: 0)"},
          {"--disparities", "N", &disparities, "How many to try (default: 64)"}};
}

Result<StereoSettings> StereoOptions::settings() const {
  StereoSettings result;
  if (window) result.window = WB_TRY(parse_window(*window));
  WB_TRY(assign_in_range(result.min_disparity, "--min-disparity", min_disparity, 0,
                         kDisparityLimit - 1));
  WB_TRY(assign_in_range(result.disparities, "--disparities", disparities, 1, kDisparityLimit));
  WB_TRY(result.check());
  return result;
}

Result<Size> parse_window(const std::string& text) {
  const std::vector<int> sides = numbers_between(text, "x");
  if (!sides.empty()) return Size{sides.front(), sides.back()};
  return bad_usage("--window takes a size such as 9x9, not \"{}\"", text);
}

}  // namespace wavebrook::app
