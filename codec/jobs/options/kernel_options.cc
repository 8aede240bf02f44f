#include "codec/jobs/options/kernel_options.h"

#include "codec/core/numbers.h"

namespace wavebrook {

Options SearchOptions::declare() {
  return {{"--block", "N", &block, "The side of a block: 4, 8 or 16 (default)", {4, 16}},
          {"--range", "N", &range, "How far to search (default: 16)", {1, kMaxHierarchicalRange}},
          {"--search",
           "NAME",
           &search,
           "exhaustive (default) or hierarchical",
           {},
           {"exhaustive", "hierarchical"}}};
}

Result<SearchSettings> SearchOptions::settings() const {
  WB_TRY(check(SearchOptions(*this).declare()));
  SearchSettings result;
  result.block = block.value_or(result.block);
  result.range = range.value_or(result.range);
  result.is_hierarchical = search == "hierarchical";
  WB_TRY(result.check());
  return result;
}

Options StereoOptions::declare() {
  return {
      {"--window", "WxH", &window, "The window, with odd sides (default for stereo: 9x9)"},
      {"--min-disparity",
       "N",
       &min_disparity,
       "The least disparity (default: 0)",
       {0, kDisparityLimit - 1}},
      {"--disparities", "N", &disparities, "How many to try (default: 64)", {1, kDisparityLimit}}};
}

Result<StereoSettings> StereoOptions::settings() const {
  StereoSettings result;
  if (window) result.window = WB_TRY(parse_window(*window));
  result.min_disparity = min_disparity.value_or(result.min_disparity);
  result.disparities = disparities.value_or(result.disparities);
  WB_TRY(result.check());
  return result;
}

Result<Size> parse_window(const std::string& text) {
  const std::vector<int> sides = numbers_between(text, "x");
  if (!sides.empty()) return Size{sides.front(), sides.back()};
  return bad_usage("--window takes a size such as 9x9, not \"{}\"", text);
}

}  // namespace wavebrook
