#include "codec/filters/filters.h"

#include <fmt/ranges.h>

namespace wavebrook {
namespace {

Result<std::vector<FilterPointer>> parse_filter(std::string_view text) {
  if (text == "restore") return WB_TRY(Filters::parse("progressive,crop=auto,despot,denoise")).list;
  const std::string_view name = text.substr(0, text.find('='));
  std::optional<std::string_view> argument;
  if (name != text) argument = text.substr(name.size() + 1);
  std::string names;
  for (const FilterType& type : filter_types()) {
    names += fmt::format("{}{}", names.empty() ? "" : ", ", type.name);
    if (type.name != name) continue;
    if (type.make == nullptr) return takes_no_setting(name, *argument);
    return std::vector{WB_TRY(type.make(name, argument))};
  }
  return bad_usage("there is no filter \"{}\": use {}", name, names);
}

// Stands in for a deinterlacer, since the size that a later filter chooses depends on the scan.
struct AsProgressive final : PlaneFilter {
  bool deinterlaces() const override { return true; }
  void apply(Stream& stream, const PlaneInput& from, const AnyPlane& to) const override {
    copy_plane(stream, from.planes[0], to);
  }
};

}  // namespace

std::vector<std::string_view> split_chain(std::string_view chain) {
  std::vector<std::string_view> filters;
  while (true) {
    const size_t comma = chain.find(',');
    filters.push_back(chain.substr(0, comma));
    if (comma == chain.npos) return filters;
    chain.remove_prefix(comma + 1);
  }
}

Result<Filters> Filters::parse(std::string_view chain) {
  Filters filters;
  for (const std::string_view text : split_chain(chain)) {
    const Filters added{WB_TRY(parse_filter(text))};
    if (added.deinterlaces() && filters.deinterlaces())
      return bad_usage(
          "a chain can deinterlace only once, and ivtc, progressive and restore count as that");
    if ((text == "crop=auto" || text == "restore") && filters.reshapes())
      return bad_usage("{} finds the source's borders, so it goes before scale and crop", text);
    const auto is_fps = [](std::string_view one) { return one.starts_with("fps="); };
    if ((is_fps(text) || added.deinterlaces()) && std::ranges::any_of(filters.texts, is_fps))
      return bad_usage("{} cannot come after fps", text);
    filters.list.insert(filters.list.end(), added.list.begin(), added.list.end());
    filters.texts.emplace_back(text);
  }
  return filters;
}

std::string canonical_chain(std::string_view chain) {
  std::string result;
  for (std::string_view text : split_chain(chain)) {
    for (const FilterType& type : filter_types()) {
      if (text == fmt::format("{}={}", type.name, type.usual_argument)) text = type.name;
    }
    result += fmt::format("{}{}", result.empty() ? "" : ",", text);
  }
  return result;
}

void Filters::put_first(const Filters& others) {
  list.insert(list.begin(), others.list.begin(), others.list.end());
  texts.insert(texts.begin(), others.texts.begin(), others.texts.end());
}

std::string Filters::chain() const { return fmt::to_string(fmt::join(texts, ",")); }

bool Filters::deinterlaces() const { return std::ranges::any_of(list, &Filter::deinterlaces); }

bool Filters::reshapes() const { return std::ranges::any_of(list, &Filter::reshapes); }

bool Filters::interpolates() const { return std::ranges::any_of(list, &Filter::interpolates); }

bool Filters::keeps_count() const {
  return std::ranges::all_of(list, [](const FilterPointer& filter) {
    return filter->cycle().in == filter->cycle().out && !filter->may_give_extras();
  });
}

bool Filters::may_give_extras() const {
  return std::ranges::any_of(list, &Filter::may_give_extras);
}

// Only the filters that follow motion reach beyond the next frame, or make frames of their own.
double Filters::pixel_cost() const {
  constexpr double kPlain = 4, kCompensated = 60;
  double cost = 0;
  for (const FilterPointer& filter : list) {
    const bool makes_frames =
        filter->reach() > 0 && filter->interpolates() && !filter->deinterlaces();
    cost += filter->reach() > 1 || makes_frames ? kCompensated : kPlain;
  }
  return cost * cycle().out / cycle().in;
}

Status Filters::check(VideoFormat video) const {
  video.scan = field_order.value_or(video.scan);
  for (const FilterPointer& filter : list) {
    WB_TRY(filter->check(video));
    filter->change_format(video, ignore_notice);
  }
  return {};
}

Rational Filters::output_rate(Rational frame_rate) const {
  for (const FilterPointer& filter : list) frame_rate = filter->output_rate(frame_rate);
  return frame_rate;
}

VideoFormat Filters::output_format(VideoFormat video, const Notify& notify) const {
  video.scan = field_order.value_or(video.scan);
  for (const FilterPointer& filter : list) filter->change_format(video, notify);
  video.frame_rate = output_rate(video.frame_rate);
  return video;
}

Filters Filters::geometry() const {
  Filters result{.field_order = field_order};
  for (const FilterPointer& filter : list) {
    if (filter->reshapes() || filter->recolours()) result.list.push_back(filter);
    if (filter->deinterlaces() && reshapes())
      result.list.push_back(std::make_shared<AsProgressive>());
  }
  return result;
}

Cycle Filters::cycle() const {
  Cycle whole;
  for (const FilterPointer& filter : list) {
    whole.in *= filter->cycle().in;
    whole.out *= filter->cycle().out;
  }
  return whole;
}

// A clock that would outgrow a container's header is so fine that rounding to it does no harm.
int Filters::clock_factor(Rational time_base) const {
  constexpr int64_t kMaxTicks = 1 << 28, kFineEnough = 1 << 20;
  const int64_t ticks = time_base.denominator;
  if (cycle().out * ticks <= kMaxTicks) return cycle().out;
  return static_cast<int>(divide_up(kFineEnough, ticks));
}

int64_t Filters::output_at(int64_t input) const {
  for (const FilterPointer& filter : list) input = filter->cycle().output_at(input);
  return input;
}

double Filters::input_at(int64_t output) const {
  auto time = static_cast<double>(output);
  for (auto filter = list.rbegin(); filter != list.rend(); ++filter)
    time = (*filter)->cycle().input_at(time);
  return time;
}

int64_t Filters::output_during(int64_t input) const {
  int64_t output = output_at(input);
  while (input_at(output) > static_cast<double>(input)) --output;
  return output;
}

FrameRange Filters::input_for(FrameRange output) const {
  for (auto filter = list.rbegin(); filter != list.rend(); ++filter)
    output = (*filter)->input_for(output);
  return output;
}

}  // namespace wavebrook
