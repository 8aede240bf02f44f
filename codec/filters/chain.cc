#include "codec/filters/chain.h"

namespace wavebrook {
namespace {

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

}  // namespace

Result<Filters> Filters::parse(std::string_view chain) {
  Filters filters;
  for (size_t start = 0, end = 0; start <= chain.size(); start = end + 1) {
    end = std::min(chain.find(',', start), chain.size());
    FilterPointer filter = WB_TRY(parse_filter(chain.substr(start, end - start)));
    if (filter->deinterlaces() && filters.deinterlaces())
      return bad_usage("a chain can deinterlace only once");
    filters.list.push_back(std::move(filter));
  }
  return filters;
}

bool Filters::deinterlaces() const {
  return std::any_of(list.begin(), list.end(), std::mem_fn(&Filter::deinterlaces));
}

int Filters::rate_factor() const {
  int factor = 1;
  for (const FilterPointer& filter : list) factor *= filter->rate_factor();
  return factor;
}

VideoFormat Filters::output_format(VideoFormat video, const Notify& notify) const {
  video.scan = field_order.value_or(video.scan);
  for (const FilterPointer& filter : list) filter->change_format(video, notify);
  video.frame_rate = video.frame_rate.times(rate_factor());
  return video;
}

FrameRange Filters::input_for(FrameRange output) const {
  for (auto filter = list.rbegin(); filter != list.rend(); ++filter) {
    const int factor = (*filter)->rate_factor();
    output = {std::max<int64_t>(output.first / factor - (*filter)->reach(), 0),
              divide_up(output.end, factor) + (*filter)->reach()};
  }
  return output;
}

FilterChain::FilterChain(Stream& stream, const Filters& filters, VideoFormat video,
                         int64_t frame_duration)
    : stream_(stream), field_order_(filters.field_order), frame_duration_(frame_duration) {
  for (const FilterPointer& filter : filters.list) {
    const Scan scan = video.scan;
    filter->change_format(video, ignore_notice);
    steps_.push_back({filter, scan, video});
  }
}

Result<std::vector<Frame>> FilterChain::push(const std::optional<Frame>& frame) {
  std::vector<Frame> frames;
  if (frame) frames.push_back(*frame);
  for (Step& step : steps_) {
    const int reach = step.filter->reach();
    for (Frame& input : std::exchange(frames, {})) {
      // A kernel knows the ends of the clip by equal planes, so no other frames may share theirs.
      if (reach > 0) input = WB_TRY(step.inputs.adopt(stream_, input));
      if (step.window.empty()) step.window.assign(reach, input);
      WB_TRY(slide(step, input, frames));
    }
    if (frame) continue;
    for (int i = 0; i < reach && !step.window.empty(); ++i)
      WB_TRY(slide(step, step.window.back(), frames));
    step.window.clear();
  }
  return frames;
}

Status FilterChain::slide(Step& step, Frame frame, std::vector<Frame>& out) {
  const int reach = step.filter->reach();
  const int factor = step.filter->rate_factor();
  step.window.push_back(std::move(frame));
  if (std::ssize(step.window) <= 2 * reach) return {};
  const Frame& middle = step.window[reach];
  const int64_t to_next = reach > 0 ? step.window[reach + 1].pts - middle.pts : 0;
  const Scan scan =
      field_order_.value_or(middle.scan != Scan::kProgressive ? middle.scan : step.scan);
  for (int phase = 0; phase < factor; ++phase) {
    Frame& output = out.emplace_back(
        WB_TRY(step.outputs.take(stream_, step.output.picture, Memory::kDevice, middle)));
    output.number = factor * middle.number + phase;
    output.pts = factor * middle.pts + phase * (to_next != 0 ? to_next : frame_duration_);
    if (step.output.scan != step.scan) output.scan = step.output.scan;
    std::vector<AnyPlane> planes[kComponents];
    for (const Frame& input : step.window) {
      const PictureView& picture = input.on(stream_);
      for (int c = 0; c < kComponents; ++c) planes[c].push_back(plane_of(picture, c));
    }
    for (int c = 0; c < kComponents; ++c)
      step.filter->apply(stream_, {planes[c], scan, phase}, plane_of(output.picture, c));
    WB_TRY(output.mark_ready(stream_));
  }
  step.window.pop_front();
  return {};
}

}  // namespace wavebrook
