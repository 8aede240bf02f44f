#pragma once

#include <cstdint>

#include "kernels/runtime/status.h"

namespace wavebrook {

// Fails, naming the setting, unless the value is absent or lies within the range.
inline Status check_range(std::string_view what, std::optional<int64_t> value, int64_t least,
                          int64_t most) {
  if (!value || (*value >= least && *value <= most)) return {};
  if (most == INT64_MAX) return bad_usage("{} must be at least {}, not {}", what, least, *value);
  return bad_usage("{} must be {} to {}, not {}", what, least, most, *value);
}

}  // namespace wavebrook
