// Names such as frame-%04d.png. Only the file's own name is a pattern, and not its folder's.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace wavebrook::media {

// Nothing if the name has no place for a number.
std::optional<std::string> numbered_name(const std::string& pattern, int64_t number);

// The images that exist, by their numbers. There are none if the pattern is itself a file's name.
std::map<int64_t, std::string> find_numbered(const std::string& pattern);

// A name, split at one of its numbers.
struct NumberedName {
  // From the last number to the first.
  static std::vector<NumberedName> all_in(const std::string& path);
  std::string pattern(int width) const;

  std::string before, after;  // The first has the folder too.
  int digits = 0;
};

}  // namespace wavebrook::media
