#include "ui/session/filter_list.h"

#include "codec/core/numbers.h"
#include "codec/filters/filters.h"

namespace wavebrook::ui {

const FilterType* FilterStep::type() const {
  const auto found =
      std::ranges::find(filter_types(), text.substr(0, text.find('=')), &FilterType::name);
  return found != filter_types().end() ? &*found : nullptr;
}

std::string FilterStep::argument() const {
  const size_t sign = text.find('=');
  return sign != text.npos ? text.substr(sign + 1) : std::string(type()->usual_argument);
}

void FilterStep::set_argument(std::string_view argument) {
  text = fmt::format("{}{}{}", type()->name, argument.empty() ? "" : "=", argument);
}

// A number that is left out has its usual value.
std::vector<double> FilterStep::numbers(Size picture) const {
  const std::string given = argument();
  if (std::ranges::count(type()->words, given) > 0) return {};
  std::vector<double> values;
  std::string_view rest = given;
  for (const FilterNumber& number : type()->numbers) {
    const size_t end = std::min(rest.find(number.follower), rest.size());
    values.push_back(parse_number<double>(rest.substr(0, end)).value_or(number.usual_for(picture)));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return values;
}

void FilterStep::set_numbers(std::span<const double> numbers) {
  std::string argument;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) argument += type()->numbers[i - 1].follower;
    argument += fmt::format("{:g}", numbers[i]);
  }
  set_argument(argument);
}

FilterList FilterList::of(const std::optional<std::string>& chain) {
  FilterList list;
  if (!chain) return list;
  for (const std::string_view text : split_chain(*chain)) list.steps.push_back({std::string(text)});
  return list;
}

std::optional<std::string> FilterList::chain(size_t end) const {
  std::optional<std::string> joined;
  for (size_t i = 0; i < std::min(end, steps.size()); ++i) {
    if (steps[i].is_on) joined = joined ? *joined + "," + steps[i].text : steps[i].text;
  }
  return joined;
}

}  // namespace wavebrook::ui
