#include "codec/jobs/preview/round_trip.h"

#include "codec/jobs/coding_choice.h"

namespace wavebrook::preview {

Status RoundTrip::configure(const EncodeRequest& request, bool inspects, const Notify& notify) {
  CodingChoice choice{{.video = clip_.source().track().labels.video, .keeps_own_format = true}};
  if (!inspects) {
    choice = WB_TRY(choose_coding(request, clip_.source(), true, notify, notify));
  } else if (clip_.source().samples().is_rgb) {
    choice.labels.video = choice.rules.video;
    choice.labels.keep_as_rgb();
    choice.rules.video = choice.labels.video;
  }
  rules_ = choice.rules;
  loader_.emplace(stream_, rules_);
  const ChainInput input{rules_.video, clip_.source().track().labels.siting(), 1, notify};
  chain_.emplace(stream_, rules_.filters, input);
  orientation_ = (inspects ? clip_.source().track().labels : choice.labels).orientation();
  source_chain_.emplace(stream_, rules_.filters.geometry(), input);
  const FrameRange around = rules_.filters.input_for({100, 101});
  clip_.remember(static_cast<size_t>(around.end - around.first) + 1);
  if (inspects) {
    encoder_.reset();
    return {};
  }
  EncoderPlan plan = WB_TRY(EncoderPlan::create(choice.labels.video, choice.settings));
  for (const std::string& line : plan.notices) notify(line);
  if (encoder_ && plan.gop == 1 && encoder_->plan().codec.index() == plan.codec.index()) {
    encoder_->replan(std::move(plan));
    return {};
  }
  const auto on_progress = [this](double share) { return listener_.on_progress(share); };
  encoder_ =
      std::make_unique<Encoder>(stream_, std::move(plan), EncoderOptions{0, true, on_progress});
  return {};
}

Result<Frames> RoundTrip::run(int64_t first, const Listener& listener) {
  listener_ = listener;
  std::vector<Frame> frames;
  WB_TRY(load(first, frames));
  if (encoder_ && !frames.empty()) WB_TRY(read_back(frames));
  Frames kept;
  for (Frame& frame : frames) kept.push_back(std::make_shared<Frame>(std::move(frame)));
  return kept;
}

Status RoundTrip::load(int64_t first, std::vector<Frame>& frames) {
  const FrameRange wanted{first, first + gop()};
  const FrameRange inputs = rules_.filters.input_for(wanted);
  const Cycle cycle = rules_.filters.cycle();
  std::map<int64_t, std::pair<wavebrook::Frame, Frame>> sources;
  for (int64_t number = inputs.first;; ++number) {
    if (gop() > 1) WB_TRY(listener_.on_progress(0));
    const Stopwatch reading;
    const auto source = inputs.contains(number) ? WB_TRY(clip_.frame(number)) : nullptr;
    std::optional<wavebrook::Frame> loaded;
    if (source) {
      auto& [samples, frame] = sources[number];
      loaded = samples = WB_TRY(loader_->load(source));
      frame.ms[encoder_ ? kRead : kDecode] = reading.ms();
      if (!encoder_) frame.anatomy = anatomy_of(*source->coded());
    }
    const Stopwatch filtering;
    for (const wavebrook::Frame& filtered : WB_TRY(chain_->push(loaded, wanted))) {
      const auto nearest = std::prev(sources.upper_bound(filtered.number * cycle.in / cycle.out));
      const auto& [samples, model] = nearest->second;
      Frame& frame = frames.emplace_back(model);
      frame.ms[kFilter] = rules_.filters.is_empty() ? 0 : filtering.ms();
      frame.source =
          WB_TRY(keep_on_host(stream_, WB_TRY(source_chain_->push(samples)).at(0).on(stream_)));
      WB_TRY(take_filtered(filtered, frame));
      sources.erase(sources.begin(), nearest);
    }
    if (!source) return {};
  }
}

Status RoundTrip::take_filtered(const wavebrook::Frame& filtered, Frame& frame) {
  frame.number = filtered.number;
  frame.video = rules_.filters.output_format(rules_.video, ignore_notice);
  frame.video.picture = filtered.picture.format;
  frame.orientation = orientation_;
  frame.filtered = frame.decoded = rules_.filters.is_empty()
                                       ? frame.source
                                       : WB_TRY(keep_on_host(stream_, filtered.on(stream_)));
  if (!encoder_) return {};
  if (gop() > 1) listener_.on_draft(frame);
  const Stopwatch encoding;
  WB_TRY(encoder_->submit(filtered));
  frame.ms[kEncode] = encoding.ms();
  return {};
}

Status RoundTrip::read_back(std::span<Frame> frames) {
  const Stopwatch flushing;
  WB_TRY(encoder_->flush());
  double encoding_ms = flushing.ms();
  for (const Frame& frame : frames) encoding_ms += frame.ms[kEncode];
  const Gop coded = WB_TRY(encoder_->collect(Wait::kNo)).value();
  WB_TRY(encoder_->collect(Wait::kNo));  // It comes past the flush.
  const std::vector<ReadBack::Measured> measured = WB_TRY(read_back_.measure(coded));
  for (size_t i = 0; i < frames.size(); ++i) {
    Frame& frame = frames[i];
    frame.decoded = WB_TRY(keep_on_host(stream_, measured[i].decoded.frame.picture));
    frame.anatomy = anatomy_of(measured[i].decoded);
    frame.packet_bytes = measured[i].packet->bytes.size();
    if (measured[i].decoded.slices) frame.anatomy.bytes = frame.packet_bytes;
    frame.quality = measured[i].quality;
    frame.ms[kEncode] = encoding_ms / static_cast<double>(frames.size());
    frame.ms[kDecode] = measured[i].decoding_ms;
    frame.ms[kMeasure] = measured[i].measuring_ms;
  }
  return {};
}

}  // namespace wavebrook::preview
