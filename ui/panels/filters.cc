// The filters' controls are made from the table of filters, and the labels' from their options.
#include <imgui_stdlib.h>

#include <cmath>

#include "codec/filters/settle.h"
#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

void draw_findings(Session& session) {
  if (!session.analysis) return text("Analysing…", kFaint);
  const Analysis& analysis = *session.analysis;
  if (!analysis.status.ok()) return wrapped_text(analysis.status.message(), kAmber);
  wrapped_text("Found: " + analysis.found.describe("\n"), kFaint);
  if (lit_button("Restore", true, ImGui::GetContentRegionAvail().x)) session.take_analysis();
  hint("For this video, that means " + options_for(analysis.restoring));
}

void draw_number(const FilterNumber& number, double& value, Size picture) {
  row_label(std::string(number.name).c_str());
  auto shown = static_cast<float>(value);
  const char* format = number.step < 1 ? "%.1f" : "%.0f";
  const auto max = static_cast<float>(number.max_for(picture));
  if (!slider(fmt::format("##{}", number.name).c_str(), shown, static_cast<float>(number.min), max,
              format, false))
    return;
  value = number.min + number.step * std::floor((shown - number.min) / number.step + 0.5);
}

void draw_argument(FilterStep& step, Size picture) {
  const FilterType& type = *step.type();
  std::vector<std::string> labels;
  for (const std::string_view word : type.words)
    labels.emplace_back(word.empty() ? "Automatic" : word);
  if (!type.numbers.empty()) labels.emplace_back("By hand");
  auto entry =
      static_cast<int>(std::ranges::find(type.words, step.argument()) - type.words.begin());
  if (labels.size() > 1 && entry < std::ssize(labels) && choice_row("Setting", labels, entry)) {
    std::vector<double> usual;
    for (const FilterNumber& number : type.numbers) usual.push_back(number.usual_for(picture));
    step.set_numbers(usual);
    if (entry < std::ssize(type.words)) step.set_argument(type.words[entry]);
  }
  const std::vector<double> before = step.numbers(picture);
  std::vector<double> values = before;
  for (size_t i = 0; i < values.size(); ++i) draw_number(type.numbers[i], values[i], picture);
  if (values != before) step.set_numbers(values);
}

enum class Edit { kNone, kUp, kDown, kRemove };

Edit draw_step(FilterList& list, size_t place, Size picture) {
  FilterStep& step = list.steps[place];
  const std::string name = step.text.substr(0, step.text.find('='));
  const Group group(fmt::format("{} {}", place + 1, name));
  const float side = ImGui::GetFrameHeight(), gap = px(2);
  if (lit_button(name.c_str(), step.is_on, ImGui::GetContentRegionAvail().x - 3 * (side + gap)))
    step.is_on = !step.is_on;
  hint("Switch this filter on or off");
  Edit edit = Edit::kNone;
  for (const auto& [label, its_edit] :
       {std::pair{"↑###up", Edit::kUp}, {"↓###down", Edit::kDown}, {"×###remove", Edit::kRemove}}) {
    ImGui::SameLine(0, gap);
    if (lit_button(label, false, side)) edit = its_edit;
  }
  if (!step.is_on || step.type() == nullptr) return edit;
  draw_argument(step, picture);
  if (step.type()->make != make_cropper) return edit;
  row_label("");
  const bool is_dragged = list.dragged_crop == place;
  if (lit_button("Drag on the picture", is_dragged, ImGui::GetContentRegionAvail().x))
    list.dragged_crop = is_dragged ? std::nullopt : std::optional(place);
  return edit;
}

void draw_steps(FilterList& list, Size picture) {
  std::vector<FilterStep>& steps = list.steps;
  for (size_t i = 0; i < steps.size(); ++i) {
    const Edit edit = draw_step(list, i, picture);
    if (edit == Edit::kNone) continue;
    list.dragged_crop.reset();
    if (edit == Edit::kUp && i > 0) std::swap(steps[i], steps[i - 1]);
    if (edit == Edit::kDown && i + 1 < steps.size()) std::swap(steps[i], steps[i + 1]);
    if (edit == Edit::kRemove) steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(i));
    break;
  }
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (!begin_list("##Add a filter", "Add a filter")) return;
  for (const FilterType& type : filter_types()) {
    if (list_entry(std::string(type.name)))
      steps.push_back({type.make == make_cropper ? "crop=auto" : type.example(picture)});
  }
  ImGui::EndCombo();
}

void draw_label(const char* name, const Option& option) {
  std::optional<std::string>& given = *std::get<std::optional<std::string>*>(option.target);
  std::vector<std::string> labels = {"As in the file"};
  labels.insert(labels.end(), option.choices.begin(), option.choices.end());
  if (option.choices.empty()) labels.insert(labels.end(), {"4:3", "16:9"});
  if (given && std::ranges::count(labels, *given) == 0) labels.push_back(*given);
  auto entry =
      static_cast<int>(std::ranges::find(labels, given.value_or(labels[0])) - labels.begin());
  if (choice_row(name, labels, entry))
    given = entry > 0 ? std::optional(labels[entry]) : std::nullopt;
  hint(option.help);
}

}  // namespace

void draw_filters(Session& session) {
  const Disabled disabled(session.is_exporting() || !session.clip);
  SideSettings& settings = session.b.settings;
  if (session.clip) draw_findings(session);
  const std::optional<std::string> before = settings.filters.chain;
  if (settings.list.chain() != before) settings.list = FilterList::of(before);
  draw_steps(settings.list, session.clip ? session.clip->upright_size : Size{1920, 1080});
  settings.filters.chain = settings.list.chain();
  if (settings.filters.chain != before) settings.inspects = false;
}

void draw_labels(Session& session) {
  const Disabled while_exporting(session.is_exporting());
  SideSettings& settings = session.b.settings;
  draw_label("Fields", without(settings.filters.declare(), {"filters"}).at(0));
  constexpr const char* kNames[] = {"Matrix", "Range", "Primaries", "Transfer", "Shape"};
  const Options options = settings.frames.labels.declare();
  const std::string before = spell(options);
  for (size_t i = 0; i < std::size(kNames); ++i) draw_label(kNames[i], options.at(i));
  if (spell(options) != before) session.reopen();
}

}  // namespace wavebrook::ui
