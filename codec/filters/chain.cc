#include "codec/filters/chain.h"

namespace wavebrook {

FilterChain::FilterChain(Stream& stream, const Filters& filters, const ChainInput& input)
    : stream_(stream), input_(input) {
  VideoFormat video = input.video;
  video.scan = filters.field_order.value_or(video.scan);
  bool heeds_labels = !filters.field_order;
  int64_t frame_duration = input.frame_duration * input.clock_factor;
  for (const FilterPointer& filter : filters.list) {
    const FilterSetting setting{stream, video, input.siting, input.notify};
    filter->change_format(video, ignore_notice);
    steps_.push_back({filter, setting, video, heeds_labels, frame_duration});
    frame_duration = frame_duration * filter->cycle().in / filter->cycle().out;
    heeds_labels = heeds_labels && !filter->deinterlaces();
  }
}

Result<std::vector<Frame>> FilterChain::push(const std::optional<Frame>& frame, FrameRange wanted) {
  FrameRange needed = wanted;
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    step->wanted = needed;
    needed = step->filter->input_for(needed);
  }
  std::vector<Frame> frames;
  if (frame && needed.contains(frame->number)) frames.push_back(*frame);
  for (Frame& input : frames) input.pts *= input_.clock_factor;
  for (Step& step : steps_) {
    for (const Frame& input : frames) WB_TRY(add(step, input));
    frames.clear();
    WB_TRY(run_cycles(step, !frame, frames));
    std::erase_if(frames, [&](const Frame& made) { return !step.wanted.contains(made.number); });
  }
  return frames;
}

Status FilterChain::start(Step& step) {
  std::vector<Turn> turns(std::max(input_.streams, 1));
  for (Turn& turn : turns) {
    if (input_.streams > 0) turn.own_stream = WB_TRY(stream_.open_sibling());
    const FilterSetting& usual = step.setting;
    turn.work =
        WB_TRY(step.filter->start({stream_of(turn), usual.video, usual.siting, usual.notify}));
  }
  step.turns = std::move(turns);
  return {};
}

Status FilterChain::add(Step& step, const Frame& frame) {
  const int batch = step.filter->cycle().batch;
  if (step.turns.empty()) WB_TRY(start(step));
  if (step.window.empty())
    step.next = static_cast<int>(round_up(frame.number, batch) - frame.number);
  // A filter knows the ends of the clip by equal planes, so no other frames may share theirs.
  step.window.push_back(step.filter->reach() > 0 ? WB_TRY(step.inputs.adopt(stream_, frame))
                                                 : frame);
  return {};
}

Status FilterChain::run_cycles(Step& step, bool is_at_end, std::vector<Frame>& out) {
  const int reach = step.filter->reach();
  const Cycle cycle = step.filter->cycle();
  const int frames_needed = is_at_end ? 1 : cycle.batch + reach;
  while (step.next + frames_needed <= std::ssize(step.window)) {
    const int64_t input = step.window[step.next].number;
    const int64_t first = std::exchange(step.next_output, {}).value_or(cycle.output_at(input));
    if (first < step.wanted.end && cycle.output_at(input + cycle.batch) > step.wanted.first)
      WB_TRY(run_cycle(step, first, out));
    step.next += cycle.batch;
    while (step.next > reach && !step.window.empty()) {
      step.window.pop_front();
      --step.next;
    }
  }
  if (is_at_end) {
    step.window.clear();
    step.next_output.reset();
  }
  return {};
}

Status FilterChain::run_cycle(Step& step, int64_t first_output, std::vector<Frame>& out) {
  const int reach = step.filter->reach();
  const Cycle cycle = step.filter->cycle();
  const int last = static_cast<int>(step.window.size()) - 1;
  std::rotate(step.turns.begin(), step.turns.begin() + 1, step.turns.end());
  Stream& stream = stream_of(step.turns.front());
  std::vector<PictureView> pictures;
  for (int i = step.next - reach; i < step.next + cycle.batch + reach; ++i)
    pictures.push_back(step.window[std::clamp(i, 0, last)].on(stream));
  const Frame& first = step.window[step.next];
  const Scan scan =
      step.heeds_labels && first.scan != Scan::kProgressive ? first.scan : step.setting.video.scan;

  const FilterInput from{pictures, reach, scan, first.number};
  const size_t start = out.size();
  int64_t number = first_output;
  WB_TRY(step.turns.front().work(from, [&]() -> Result<PictureView> {
    Frame& output = out.emplace_back(
        WB_TRY(step.outputs.take(stream, step.output.picture, Memory::kDevice, first)));
    output.number = number++;
    if (step.filter->deinterlaces() || step.output.scan != step.setting.video.scan)
      output.scan = step.output.scan;
    return output.picture;
  }));
  const std::span<Frame> outputs = std::span(out).subspan(start);
  if (cycle.extras) step.next_output = number;
  if (cycle.extras && input_.lists_extras) {
    const int64_t extras = std::max<int64_t>(std::ssize(outputs) - cycle.out, 0);
    cycle.extras->insert(cycle.extras->end(), extras, (first.number / cycle.in + 1) * cycle.out);
  }
  spread_in_time(step, outputs);
  if (first.alpha) WB_TRY(carry_alpha(step, from, outputs));
  for (Frame& output : outputs) WB_TRY(output.mark_ready(stream));
  return {};
}

// The outputs share the time of their inputs evenly. They come with that of the first.
void FilterChain::spread_in_time(const Step& step, std::span<Frame> outputs) {
  const Cycle cycle = step.filter->cycle();
  const Frame& first = step.window[step.next];
  const int after = step.next + cycle.batch;
  const int64_t to_next = after < std::ssize(step.window) ? step.window[after].pts - first.pts : 0;
  const int64_t duration = to_next != 0 ? to_next : cycle.batch * step.frame_duration;
  // A frame of the input has this many parts, and one of the output has cycle.in.
  const int64_t parts = std::max<int64_t>(cycle.out, std::ssize(outputs));
  int64_t offset = cycle.first_offset(first.number);
  for (Frame& output : outputs) {
    output.pts += offset * duration / (parts * cycle.batch);
    offset += cycle.in;
  }
}

// A filter that moves samples moves their alpha too. Any other leaves it as it is.
Status FilterChain::carry_alpha(Step& step, FilterInput from, std::span<Frame> outputs) {
  if (!step.filter->reshapes() && !step.filter->interpolates()) {
    for (Frame& output : outputs) output.alpha = step.window[step.next].alpha;
    return {};
  }
  const int last = static_cast<int>(step.window.size()) - 1;
  std::vector<PictureView> alphas;
  alphas.reserve(from.frames.size());
  for (int i = 0; i < std::ssize(from.frames); ++i)
    alphas.push_back(step.window[std::clamp(step.next - from.reach + i, 0, last)].alpha->picture);
  from.frames = alphas;
  from.is_alpha = true;
  const Turn& turn = step.turns.front();
  return turn.work(from, [&]() -> Result<PictureView> {
    const Frame alpha =
        WB_TRY(step.alphas.take(stream_of(turn), step.output.picture, Memory::kDevice));
    outputs.front().alpha = std::make_shared<Frame>(alpha);
    outputs = outputs.subspan(1);
    return PictureView(alpha.picture);
  });
}

Result<std::optional<int64_t>> list_extra_frames(Stream& stream, const Filters& filters,
                                                 ChainInput input, const NextInput& next,
                                                 int64_t output) {
  const auto cadence = std::ranges::find_if(filters.list, &Filter::may_give_extras);
  if (cadence == filters.list.end()) return std::nullopt;
  const Filters earlier{{filters.list.begin(), cadence + 1}, {}, filters.field_order};
  const Filters later{{cadence + 1, filters.list.end()}};
  (*cadence)->cycle().extras->clear();
  input.lists_extras = true;
  FilterChain chain(stream, earlier, input);
  for (int64_t made = 0; made < later.input_for({output, output + 1}).end;) {
    const std::optional<Frame> frame = WB_TRY(next());
    made += std::ssize(WB_TRY(chain.push(frame)));
    if (!frame) return later.output_at(made);
  }
  return std::nullopt;
}

}  // namespace wavebrook
