#pragma once

#include <cstdint>

#include "kernels/runtime/status.h"

namespace wavebrook {

// Fails, naming the setting, unless the value is absent or lies within the range.
inline Status check_range(std::string_view what, std::optional<int64_t> value, int64_t min,
                          int64_t max) {
  if (!value || (*value >= min && *value <= max)) return {};
  if (max == INT64_MAX) return bad_usage("{} must be at least {}, not {}", what, min, *value);
  return bad_usage("{} must be {} to {}, not {}", what, min, max, *value);
}

}  // namespace wavebrook
