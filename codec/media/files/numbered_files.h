// Handles names such as frame-%04d.png. Only the file's own name is a pattern, not its folder's.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace wavebrook::media {

inline constexpr const char* kScanExtensions = "dpx,exr,tif,tiff,png";

// Fills in the number, or gives nothing if the pattern has no place for one.
std::optional<std::string> numbered_name(const std::string& pattern, int64_t number);

// Finds the existing images by their numbers, or none if the pattern is itself a file's name.
std::map<int64_t, std::string> find_numbered(const std::string& pattern);

struct NumberedName {
  // Splits the name at each of its numbers, from the last to the first.
  static std::vector<NumberedName> all_in(const std::string& path);
  std::string pattern(int width) const;

  std::string before, after;  // `before` includes the folder.
  int digits = 0;
};

}  // namespace wavebrook::media
