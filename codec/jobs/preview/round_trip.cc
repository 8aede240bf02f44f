#include "codec/jobs/preview/round_trip.h"

#include "codec/jobs/coding_choice.h"

namespace wavebrook::preview {
namespace {

Result<CodingChoice> choose_as_it_is(const Source& source) {
  const SampleTraits& samples = source.samples();
  CodingChoice choice{.labels = source.track().labels};
  if (samples.is_rgb) choice.labels.keep_as_rgb();
  choice.rules = {.video = choice.labels.video, .keeps_own_format = true};
  choice.rules.video.picture =
      WB_TRY(choose_format(samples, {.keeps_rgb = samples.is_rgb}, ignore_notice));
  return choice;
}

}  // namespace

Status RoundTrip::configure(const EncodeRequest& request, const std::string& filtering,
                            bool inspects, const Notify& notify) {
  const Source& source = clip_.source();
  const CodingChoice choice = WB_TRY(
      inspects ? choose_as_it_is(source) : choose_coding(request, source, true, notify, notify));
  rules_ = choice.rules;
  loader_.emplace(stream_, rules_);
  const ChainInput input{rules_.video, source.track().labels.siting(), 1, notify};
  chain_.emplace(stream_, rules_.filters, input);
  source_chain_.emplace(stream_, rules_.filters.geometry(), input);
  orientation_ = choice.labels.orientation();
  const FrameRange around = rules_.filters.input_for({100, 101});
  clip_.remember(static_cast<size_t>(around.end - around.first) + 1);
  const std::string loading = fmt::format("{} {} {} {}", inspects, request.is_lossless,
                                          describe(rules_.video.picture), filtering);
  if (std::exchange(loaded_with_, loading) != loading) loaded_range_ = {0, 0};

  if (has_failed_ || inspects) encoder_.reset();
  if (std::exchange(has_failed_, false)) read_back_.emplace(stream_, true);
  inspects_ = inspects;
  refusal_ = {};
  if (inspects) return {};
  Result<EncoderPlan> plan = EncoderPlan::create(choice.labels.video, choice.settings);
  refusal_ = plan.status();
  if (!plan.ok()) return {};
  for (const std::string& line : plan.value().notices) notify(line);
  plan_encoder(std::move(plan).value());
  return {};
}

void RoundTrip::plan_encoder(EncoderPlan plan) {
  if (encoder_ && plan.gop == 1 && encoder_->plan().codec.index() == plan.codec.index()) {
    encoder_->replan(std::move(plan));
  } else {
    encoder_ = std::make_unique<Encoder>(
        stream_, std::move(plan), EncoderOptions{0, true, std::bind_front(&RoundTrip::hear, this)});
  }
}

Status RoundTrip::hear(const dirac::GopProgress& progress) {
  if (gop() == 1) return {};
  if (listener_.on_early && progress.reconstruction != nullptr) {
    PreviewFrame frame = loaded_[progress.frame];
    frame.decoded = WB_TRY(pool_.copy(stream_, {*progress.reconstruction}, Memory::kDevice));
    frame.reach = Reach::kCoded;
    listener_.on_early(frame);
  }
  return listener_.on_progress(progress.share);
}

Result<Frames> RoundTrip::run(int64_t first, const Listener& listener) {
  WB_TRY(refusal_);
  listener_ = listener;
  has_failed_ = true;
  if (loaded_range_.first != first || loaded_range_.end != first + gop()) {
    loaded_.clear();
    loaded_range_ = {0, 0};
    loaded_ = WB_TRY(load({first, first + gop()}));
    loaded_range_ = {first, first + gop()};
  }
  std::vector<PreviewFrame> frames = loaded_;
  if (encoder_ && !frames.empty()) WB_TRY(code(frames));
  has_failed_ = false;
  Frames kept;
  for (PreviewFrame& frame : frames) {
    frame.reach = Reach::kCoded;
    kept.push_back(std::make_shared<PreviewFrame>(std::move(frame)));
  }
  return kept;
}

Result<SharedFrame> RoundTrip::filtered(int64_t number) {
  const std::vector<PreviewFrame> frames = WB_TRY(load({number, number + 1}));
  return frames.empty() ? nullptr : std::make_shared<PreviewFrame>(frames[0]);
}

Result<SharedFrame> RoundTrip::source(int64_t number, int offset) {
  const int64_t input = number * cycle().in / cycle().out + offset;
  Frame samples;
  std::optional<PreviewFrame> frame =
      input < 0 ? std::nullopt : WB_TRY(load_source(input, samples));
  if (!frame) return nullptr;
  frame->number = number;
  return std::make_shared<PreviewFrame>(std::move(*frame));
}

// `samples` becomes the frame as the filters take it.
Result<std::optional<PreviewFrame>> RoundTrip::load_source(int64_t number, Frame& samples) {
  const Stopwatch reading;
  const std::shared_ptr<const SourceFrame> source =
      WB_TRY(inspects_ ? clip_.indexed_frame(number) : clip_.frame(number));
  if (!source) return std::nullopt;
  samples = WB_TRY(pool_.adopt(stream_, WB_TRY(loader_.value().load(source))));
  samples.number = number;
  PreviewFrame frame{number, rules_.filters.output_format(rules_.video, ignore_notice),
                     orientation_, source->siting};
  frame.source = frame.filtered = frame.decoded = WB_TRY(source_chain_.value().push(samples)).at(0);
  frame.video.picture = frame.source.picture.format;
  frame.reach = Reach::kSource;
  frame.ms[inspects_ ? kDecode : kRead] = reading.ms();
  if (inspects_ && source->coded() != nullptr) frame.stats = coding_stats_of(*source->coded());
  return frame;
}

Result<std::vector<PreviewFrame>> RoundTrip::load(FrameRange wanted) {
  const bool is_long = wanted.end > wanted.first + 1;
  const FrameRange inputs = rules_.filters.input_for(wanted);
  std::map<int64_t, PreviewFrame> sources;
  std::vector<PreviewFrame> frames;
  for (int64_t number = inputs.first;; ++number) {
    if (is_long) WB_TRY(listener_.on_progress(0));
    Frame samples;
    const std::optional<PreviewFrame> source =
        inputs.contains(number) ? WB_TRY(load_source(number, samples)) : std::nullopt;
    if (source) sources[number] = *source;
    const Stopwatch filtering;
    for (const Frame& filtered :
         WB_TRY(chain_.value().push(source ? std::optional(samples) : std::nullopt, wanted))) {
      const auto nearest =
          std::prev(sources.upper_bound(filtered.number * cycle().in / cycle().out));
      PreviewFrame& frame = frames.emplace_back(nearest->second);
      frame.number = filtered.number;
      frame.filtered = frame.decoded = filtered;
      frame.reach = Reach::kFiltered;
      if (!rules_.filters.is_empty()) {
        WB_TRY(filtered.wait());
        frame.ms[kFilter] = filtering.ms();
      }
      if (is_long && listener_.on_early) listener_.on_early(frame);
      sources.erase(sources.begin(), nearest);
    }
    if (!source) return frames;
  }
}

Status RoundTrip::code(std::span<PreviewFrame> frames) {
  const Stopwatch encoding;
  for (const PreviewFrame& frame : frames) WB_TRY(encoder_->submit(frame.filtered));
  WB_TRY(encoder_->flush());
  const double encoding_ms = encoding.ms();
  const Gop coded = WB_TRY(encoder_->collect(Wait::kNo)).value();
  WB_TRY(encoder_->collect(Wait::kNo));  // It comes past the flush.
  const std::vector<ReadBack::Measured> measured = WB_TRY(read_back_.value().measure(coded));
  for (size_t i = 0; i < frames.size(); ++i) {
    PreviewFrame& frame = frames[i];
    frame.decoded = measured[i].decoded.frame;
    frame.stats = coding_stats_of(measured[i].decoded);
    frame.stats.bytes = measured[i].packet->bytes.size();
    frame.quality = measured[i].quality;
    frame.ms[kEncode] = encoding_ms / static_cast<double>(frames.size());
    frame.ms[kDecode] = measured[i].decoding_ms;
    frame.ms[kMeasure] = measured[i].measuring_ms;
  }
  return {};
}

}  // namespace wavebrook::preview
