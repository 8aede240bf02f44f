#include "codec/filters/chain.h"

namespace wavebrook {
namespace {

std::vector<std::string_view> split_chain(std::string_view chain) {
  std::vector<std::string_view> filters;
  while (true) {
    const size_t comma = chain.find(',');
    filters.push_back(chain.substr(0, comma));
    if (comma == chain.npos) return filters;
    chain.remove_prefix(comma + 1);
  }
}

Result<FilterPointer> parse_filter(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('='));
  std::optional<std::string_view> argument;
  if (name != text) argument = text.substr(name.size() + 1);
  std::string names;
  for (const FilterType& type : filter_types()) {
    if (type.name == name) return type.make(name, argument);
    names += fmt::format("{}{}", names.empty() ? "" : ", ", type.name);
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

FrameRange input_of(const Filter& filter, FrameRange output) {
  const auto [in, out] = filter.cycle();
  return {std::max<int64_t>(output.first / out * in - filter.reach(), 0),
          divide_up(output.end, out) * in + filter.reach()};
}

}  // namespace

Result<Filters> Filters::parse(std::string_view chain) {
  Filters filters;
  for (const std::string_view text : split_chain(chain)) {
    FilterPointer filter = WB_TRY(parse_filter(text));
    if (filter->deinterlaces() && filters.deinterlaces())
      return bad_usage("a chain can deinterlace only once, and ivtc counts as that");
    filters.list.push_back(std::move(filter));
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

bool Filters::deinterlaces() const { return std::ranges::any_of(list, &Filter::deinterlaces); }

bool Filters::reshapes() const { return std::ranges::any_of(list, &Filter::reshapes); }

bool Filters::interpolates() const { return std::ranges::any_of(list, &Filter::interpolates); }

// Only the filter that deinterlaces has a cycle of its own.
Cycle Filters::cycle() const {
  const auto found = std::ranges::find_if(list, &Filter::deinterlaces);
  return found == list.end() ? Cycle() : (*found)->cycle();
}

// Only the filters that follow motion reach beyond the next frame.
double Filters::pixel_cost() const {
  constexpr double kPlain = 4, kCompensated = 60;
  double cost = 0;
  for (const FilterPointer& filter : list) cost += filter->reach() > 1 ? kCompensated : kPlain;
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
  return frame_rate.inverse().times(cycle().in).inverse().times(cycle().out);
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

FrameRange Filters::input_for(FrameRange output) const {
  for (auto filter = list.rbegin(); filter != list.rend(); ++filter)
    output = input_of(**filter, output);
  return output;
}

FilterChain::FilterChain(Stream& stream, const Filters& filters, const ChainInput& input)
    : stream_(stream), frame_duration_(input.frame_duration), streams_(input.streams) {
  VideoFormat video = input.video;
  video.scan = filters.field_order.value_or(video.scan);
  bool heeds_labels = !filters.field_order;
  for (const FilterPointer& filter : filters.list) {
    const FilterSetting setting{stream, video, input.siting, input.notify};
    filter->change_format(video, ignore_notice);
    steps_.push_back({filter, setting, video, heeds_labels});
    heeds_labels = heeds_labels && !filter->deinterlaces();
  }
}

Result<std::vector<Frame>> FilterChain::push(const std::optional<Frame>& frame, FrameRange wanted) {
  FrameRange needed = wanted;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    step->wanted = needed;
    needed = input_of(*step->filter, needed);
  }
  std::vector<Frame> frames;
  if (frame && needed.contains(frame->number)) frames.push_back(*frame);
  for (Step& step : steps_) {
    for (const Frame& input : frames) WB_TRY(add(step, input));
    frames.clear();
    WB_TRY(run_cycles(step, !frame, frames));
    std::erase_if(frames, [&](const Frame& made) { return !step.wanted.contains(made.number); });
  }
  return frames;
}

Status FilterChain::start(Step& step) {
  std::vector<Turn> turns(std::max(streams_, 1));
  for (Turn& turn : turns) {
    if (streams_ > 0) turn.own_stream = WB_TRY(stream_.open_sibling());
    const FilterSetting& usual = step.setting;
    turn.work =
        WB_TRY(step.filter->start({stream_of(turn), usual.video, usual.siting, usual.notify}));
  }
  step.turns = std::move(turns);
  return {};
}

Status FilterChain::add(Step& step, const Frame& frame) {
  const int in = step.filter->cycle().in;
  if (step.turns.empty()) WB_TRY(start(step));
  if (step.window.empty()) step.next = static_cast<int>(round_up(frame.number, in) - frame.number);
  // A filter knows the ends of the clip by equal planes, so no other frames may share theirs.
  step.window.push_back(step.filter->reach() > 0 ? WB_TRY(step.inputs.adopt(stream_, frame))
                                                 : frame);
  return {};
}

Status FilterChain::run_cycles(Step& step, bool is_at_end, std::vector<Frame>& out) {
  const int reach = step.filter->reach();
  const Cycle cycle = step.filter->cycle();
  const int frames_needed = is_at_end ? 1 : cycle.in + reach;
  while (step.next + frames_needed <= std::ssize(step.window)) {
    const int64_t first = cycle.output_at(step.window[step.next].number);
    if (first < step.wanted.end && first + cycle.out > step.wanted.first)
      WB_TRY(run_cycle(step, out));
    step.next += cycle.in;
    while (step.next > reach && !step.window.empty()) {
      step.window.pop_front();
      --step.next;
    }
  }
  if (is_at_end) step.window.clear();
  return {};
}

Status FilterChain::run_cycle(Step& step, std::vector<Frame>& out) {
  const int reach = step.filter->reach();
  const Cycle cycle = step.filter->cycle();
  const int last = static_cast<int>(step.window.size()) - 1;
  std::rotate(step.turns.begin(), step.turns.begin() + 1, step.turns.end());
  Stream& stream = stream_of(step.turns.front());
  std::vector<PictureView> pictures;
  for (int i = step.next - reach; i < step.next + cycle.in + reach; ++i)
    pictures.push_back(step.window[std::clamp(i, 0, last)].on(stream));
  const Frame& first = step.window[step.next];
  const Scan scan =
      step.heeds_labels && first.scan != Scan::kProgressive ? first.scan : step.setting.video.scan;

  // The outputs share the cycle's time evenly.
  const int64_t to_next =
      step.next + cycle.in <= last ? step.window[step.next + cycle.in].pts - first.pts : 0;
  const int64_t duration = to_next != 0 ? to_next : cycle.in * frame_duration_;
  const size_t start = out.size();
  WB_TRY(step.turns.front().work({pictures, reach, scan}, [&]() -> Result<PictureView> {
    const auto phase = static_cast<int64_t>(out.size() - start);
    Frame& output = out.emplace_back(
        WB_TRY(step.outputs.take(stream, step.output.picture, Memory::kDevice, first)));
    output.number = cycle.output_at(first.number) + phase;
    output.pts = cycle.out * first.pts + phase * duration;
    if (step.filter->deinterlaces() || step.output.scan != step.setting.video.scan)
      output.scan = step.output.scan;
    return output.picture;
  }));
  const std::span<Frame> outputs = std::span(out).subspan(start);
  if (first.alpha) WB_TRY(carry_alpha(step, scan, outputs));
  for (Frame& output : outputs) WB_TRY(output.mark_ready(stream));
  return {};
}

// A filter that moves samples moves their alpha too. Any other leaves it as it is.
Status FilterChain::carry_alpha(Step& step, Scan scan, std::span<Frame> outputs) {
  if (!step.filter->reshapes() && !step.filter->deinterlaces()) {
    for (Frame& output : outputs) output.alpha = step.window[step.next].alpha;
    return {};
  }
  const int reach = step.filter->reach();
  const int last = static_cast<int>(step.window.size()) - 1;
  std::vector<PictureView> alphas;
  for (int i = step.next - reach; i < step.next + step.filter->cycle().in + reach; ++i)
    alphas.push_back(step.window[std::clamp(i, 0, last)].alpha->picture);
  const Turn& turn = step.turns.front();
  return turn.work({alphas, reach, scan}, [&]() -> Result<PictureView> {
    const Frame alpha =
        WB_TRY(step.alphas.take(stream_of(turn), step.output.picture, Memory::kDevice));
    outputs.front().alpha = std::make_shared<Frame>(alpha);
    outputs = outputs.subspan(1);
    return PictureView(alpha.picture);
  });
}

}  // namespace wavebrook
