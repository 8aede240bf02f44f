#include "app/command.h"

#include <fmt/format.h>

#include <algorithm>

namespace wavebrook::app {

Status check_range(std::string_view option, std::optional<int64_t> value, int64_t least,
                   int64_t most) {
  if (!value || (*value >= least && *value <= most)) return {};
  if (most == INT64_MAX) return bad_usage("{} must be at least {}, not {}", option, least, *value);
  return bad_usage("{} must be {} to {}, not {}", option, least, most, *value);
}

Result<int> find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string_view>& names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  return bad_usage("there is no {} \"{}\": use {}", what, name, fmt::join(names, ", "));
}

}  // namespace wavebrook::app
