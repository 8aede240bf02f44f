// Options are declared as data, so that the command line, the viewer and the bindings all set the
// same ones by the same names.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "kernels/runtime/check_range.h"

namespace wavebrook {

using Names = std::vector<std::string_view>;

struct Option {
  // A plain string must be given, and all other kinds may be left out.
  using Target =
      std::variant<bool*, std::string*, std::optional<std::string>*, std::optional<int64_t>*,
                   std::optional<double>*, std::vector<std::string>*>;
  struct Range {
    int64_t min = INT64_MIN, max = INT64_MAX;
  };

  // Gives the long name without its dashes.
  std::string_view name() const;
  bool is_given() const;
  // Parses and checks a value. A flag takes true, false, 1 or 0.
  Status set(std::string_view text) const;
  // Fails if the value lies outside the range, or is none of the choices.
  Status check() const;

  std::string names;  // Names are written as in "-o,--output". One without dashes is positional.
  std::string value_name;
  Target target;
  std::string help;
  Range range;    // The range bounds only a whole number.
  Names choices;  // If there are any, a text must be one of them.
};
using Options = std::vector<Option>;

inline void append(Options& options, const Options& more) {
  options.insert(options.end(), more.begin(), more.end());
}

// These three take names as Option::name() gives them.
const Option* find_option(const Options& options, std::string_view name);
Options without(Options options, const Names& names);
void reword(Options& options, std::string_view name, std::string_view help);

Status check(const Options& options);

// Gives the options that were given, as words that a shell takes back to the same values.
std::string spell(const Options& options);
std::string shell_word(std::string_view text);

// Gives the position of `name` among `names`. The error lists them.
Result<int> find_name(std::string_view what, std::string_view name, const Names& names);

// Gives the enumerator that a checked choice stands for. `names` is in the order of the
// enumeration.
template <class Enum>
Enum chosen(const Names& names, std::string_view name) {
  return static_cast<Enum>(find_name("", name, names).value());
}

template <class Named>
Names names_of(const std::vector<Named>& all) {
  Names names;
  names.reserve(all.size());
  for (const Named& one : all) names.push_back(one.name);
  return names;
}

}  // namespace wavebrook
