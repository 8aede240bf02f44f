#include "app/options/command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace wavebrook::app {

bool Option::is_given() const {
  return std::visit([]<class T>(const T* value) { return *value != T(); }, target);
}

void remove(Options& options, std::initializer_list<std::string_view> names) {
  std::erase_if(options,
                [&](const Option& option) { return std::ranges::count(names, option.names) > 0; });
}

void reword(Options& options, std::initializer_list<std::string_view> names,
            std::string_view help) {
  for (Option& option : options) {
    if (std::ranges::count(names, option.names) > 0) option.help = help;
  }
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("-_./,=:+").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::string spell(const Options& options) {
  std::vector<std::string> words;
  for (const Option& option : options) {
    if (!option.is_given()) continue;
    words.push_back(option.names.substr(0, option.names.find(',')));
    const auto add_value = [&]<class T>(const T* target) {
      if constexpr (requires { target->has_value(); })
        words.push_back(shell_word(fmt::format("{}", **target)));
    };
    std::visit(add_value, option.target);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

Status assign_in_range(int& target, std::string_view option, std::optional<int64_t> value,
                       int least, int most) {
  WB_TRY(check_range(option, value, least, most));
  if (value) target = static_cast<int>(*value);
  return {};
}

Result<int> find_name(std::string_view what, std::string_view name,
                      const std::vector<std::string_view>& names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  return bad_usage("there is no {} \"{}\": use {}", what, name, fmt::join(names, ", "));
}

}  // namespace wavebrook::app
