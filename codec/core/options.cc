#include "codec/core/options.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "codec/core/numbers.h"

namespace wavebrook {
namespace {

template <class Target>
Status parse_into(Target& target, std::string_view text, std::string_view option) {
  if constexpr (std::is_same_v<Target, bool>) {
    WB_TRY(find_name("value of a flag", text, {"false", "true", "0", "1"}));
    target = text == "true" || text == "1";
  } else if constexpr (std::is_same_v<Target, std::vector<std::string>>) {
    target.emplace_back(text);
  } else if constexpr (std::is_assignable_v<Target&, std::string>) {
    target = std::string(text);
  } else {
    using Number = typename Target::value_type;
    target = parse_number<Number>(text);
    if (!target)
      return bad_usage("{} takes a {}number, not \"{}\"", option,
                       std::is_integral_v<Number> ? "whole " : "", text);
  }
  return {};
}

std::string_view last_of(std::string_view names) { return names.substr(names.rfind(',') + 1); }

}  // namespace

std::string_view Option::name() const {
  const std::string_view last = last_of(names);
  return last.substr(last.find_first_not_of('-'));
}

bool Option::is_given() const {
  return std::visit([]<class T>(const T* value) { return *value != T(); }, target);
}

Status Option::set(std::string_view text) const {
  WB_TRY(std::visit([&](auto* value) { return parse_into(*value, text, last_of(names)); }, target));
  return check();
}

Status Option::check() const {
  if (const auto* number = std::get_if<std::optional<int64_t>*>(&target))
    return check_range(last_of(names), **number, range.min, range.max);
  if (choices.empty() || !is_given()) return {};
  std::string what(name());
  std::ranges::replace(what, '-', ' ');
  return find_name(what, std::get<std::optional<std::string>*>(target)->value(), choices).status();
}

const Option* find_option(const Options& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found != options.end() ? &*found : nullptr;
}

Options without(Options options, const Names& names) {
  std::erase_if(options,
                [&](const Option& option) { return std::ranges::count(names, option.name()) > 0; });
  return options;
}

void reword(Options& options, std::string_view name, std::string_view help) {
  std::ranges::find(options, name, &Option::name)->help = help;
}

Status check(const Options& options) {
  for (const Option& option : options) WB_TRY(option.check());
  return {};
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
    const std::string name = option.names.substr(0, option.names.find(','));
    if (const auto* list = std::get_if<std::vector<std::string>*>(&option.target)) {
      for (const std::string& value : **list) words.push_back(name + " " + shell_word(value));
      continue;
    }
    words.push_back(name);
    const auto add_value = [&]<class T>(const T* target) {
      if constexpr (requires { target->has_value(); })
        words.push_back(shell_word(fmt::format("{}", **target)));
    };
    std::visit(add_value, option.target);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

Result<int> find_name(std::string_view what, std::string_view name, const Names& names) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  return bad_usage("there is no {} \"{}\": use {}", what, name, fmt::join(names, ", "));
}

}  // namespace wavebrook
