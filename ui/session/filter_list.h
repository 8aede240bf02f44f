// The filters as the user edits them. Unlike a chain, the list keeps those that are switched off.
#pragma once

#include "codec/filters/filter.h"

namespace wavebrook::ui {

struct FilterStep {
  // Gives null for a name that no filter has.
  const FilterType* type() const;
  std::string argument() const;
  void set_argument(std::string_view argument);
  // Gives one for each of the type's numbers, or none if the argument is one of its words.
  std::vector<double> numbers(Size picture) const;
  void set_numbers(std::span<const double> numbers);

  std::string text;
  bool is_on = true;
};

struct FilterList {
  static FilterList of(const std::optional<std::string>& chain);
  // Joins the steps that are on, up to before `end`.
  std::optional<std::string> chain(size_t end = SIZE_MAX) const;

  std::vector<FilterStep> steps;
  std::optional<size_t>
      dragged_crop;  // While this step is dragged, the picture is shown before it.
};

}  // namespace wavebrook::ui
