// `kernel` shares the options of block matching and of stereo with their own subcommands.
#pragma once

#include "codec/core/options.h"
#include "kernels/motion/block_search.h"
#include "kernels/stereo/stereo.h"

namespace wavebrook {

struct SearchOptions {
  std::optional<int64_t> block, range;
  std::optional<std::string> search;

  Options declare();
  Result<SearchSettings> settings() const;
};

struct StereoOptions {
  std::optional<std::string> window;
  std::optional<int64_t> min_disparity, disparities;

  Options declare();
  Result<StereoSettings> settings() const;
};

// Takes a size such as "9x7", or "9" for a square.
Result<Size> parse_window(const std::string& text);

}  // namespace wavebrook
