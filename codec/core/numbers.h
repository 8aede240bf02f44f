// Parses numbers as users write them in options and filters.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>
#include <vector>

namespace wavebrook {

// Gives nothing unless all of the text is one number.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

// Parses whole numbers from 0 up, with the first few of these characters between them, as in
// 64x48+8+8. The result is empty if the text is anything else.
inline std::vector<int> numbers_between(std::string_view text, std::string_view separators) {
  std::vector<int> numbers;
  for (size_t i = 0;; ++i) {
    const size_t end = i < separators.size() ? text.find(separators[i]) : text.npos;
    numbers.push_back(parse_number<int>(text.substr(0, end)).value_or(-1));
    if (numbers.back() < 0) return {};
    if (end == text.npos) return numbers;
    text.remove_prefix(end + 1);
  }
}

}  // namespace wavebrook
