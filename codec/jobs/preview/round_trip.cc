#include "codec/jobs/preview/round_trip.h"

#include "codec/jobs/coding_choice.h"

namespace wavebrook::preview {

Status RoundTrip::configure(const EncodeRequest& request, const std::string& filtering,
                            bool inspects, const Notify& notify) {
  constexpr int64_t kMinHistory = 8;
  CodingChoice choice;
  if (inspects) {
    choice.plan = WB_TRY(LoadPlan::as_it_is(reader_.source()));
    choice.labels = choice.plan.labels;
  } else {
    EncodeRequest settled = request;
    settled.filters = WB_TRY(reader_.settle(request.filters, {notify}));
    choice = WB_TRY(choose_coding(settled, reader_.source(), true, notify, notify));
  }
  labels_ = choice.labels;
  const FrameRange window = choice.plan.filters.input_for({100, 101});
  const auto history = static_cast<size_t>(std::max(window.end - window.first + 1, kMinHistory));
  WB_TRY(reader_.start(choice.plan, {.stream = &stream_, .history = history, .notify = notify}));
  source_chain_.emplace(stream_, filters().geometry(), reader_.chain_input());
  const std::string loading = fmt::format("{} {} {} {}", inspects, request.is_lossless,
                                          describe(choice.plan.labels.video.picture), filtering);
  if (loading != loaded_with_) loaded_range_ = {0, 0};
  loaded_with_ = loading;

  plan_.reset();
  if (inspects) recoder_.reset();
  inspects_ = inspects;
  refusal_ = {};
  if (inspects) return {};
  Result<EncoderPlan> plan = EncoderPlan::create(choice.labels.video, choice.settings);
  refusal_ = plan.status();
  if (!plan.ok()) return {};
  for (const std::string& line : plan.value().notices) notify(line);
  plan_ = std::move(plan).value();
  return {};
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

Result<std::vector<PreviewFrame>> RoundTrip::load_gop(int64_t first, const GopListener& listener) {
  WB_TRY(refusal_);
  listener_ = listener;
  if (loaded_range_.first != first || loaded_range_.end != first + gop()) {
    loaded_.clear();
    loaded_range_ = {0, 0};
    loaded_ = WB_TRY(load({first, first + gop()}));
    loaded_range_ = {first, first + gop()};
  }
  return loaded_;
}

Status RoundTrip::recode(const EncoderPlan& plan, std::span<PreviewFrame> frames) {
  if (!recoder_) recoder_.emplace(stream_, true, std::bind_front(&RoundTrip::hear, this));
  Status status = without_exceptions([&] { return recoder_->recode(plan, frames); });
  if (!status.ok()) recoder_.reset();
  return status;
}

Result<Frames> RoundTrip::run(int64_t first, const GopListener& listener) {
  std::vector<PreviewFrame> frames = WB_TRY(load_gop(first, listener));
  if (plan_ && !frames.empty()) WB_TRY(recode(*plan_, frames));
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
  const int64_t input = static_cast<int64_t>(filters().input_at(number)) + offset;
  if (input < 0) return nullptr;
  std::optional<PreviewFrame> frame = WB_TRY(load_source(input));
  if (!frame) return nullptr;
  frame->number = number;
  return std::make_shared<PreviewFrame>(std::move(*frame));
}

Result<std::optional<PreviewFrame>> RoundTrip::load_source(int64_t number) {
  const Stopwatch reading;
  const std::optional<LoadedFrame> loaded =
      WB_TRY(inspects_ ? reader_.load_as_indexed(number) : reader_.load(number));
  if (!loaded) return std::nullopt;
  Frame samples = WB_TRY(pool_.adopt(stream_, loaded->frame));
  samples.number = number;
  PreviewFrame frame{number, labels_.video, labels_.orientation(), loaded->source.siting};
  frame.source = frame.filtered = frame.decoded = WB_TRY(source_chain_.value().push(samples)).at(0);
  frame.video.picture = frame.source.picture.format;
  frame.reach = Reach::kSource;
  const Step step = inspects_ ? kDecode : kRead;
  frame.ms[step] = reading.ms();
  if (inspects_ && loaded->source.coded) frame.stats = coding_stats_of(*loaded->source.coded);
  return frame;
}

Result<std::optional<PreviewFrame>> RoundTrip::load_filtered(int64_t number, Reading reading) {
  if (filters().is_empty()) return load_source(number);
  const Stopwatch stopwatch;
  const double loading_before = reader_.loading_ms();
  const std::optional<ReadFrame> filtered = WB_TRY(reader_.at(number, {}, reading));
  if (!filtered) return std::nullopt;
  WB_TRY(filtered->frame.wait());
  const double loading_ms = reader_.loading_ms() - loading_before;
  const double filtering_ms = stopwatch.ms() - loading_ms;
  // The last cycle of a clip may have more outputs than its inputs stand for.
  std::optional<PreviewFrame> frame;
  for (int64_t input = static_cast<int64_t>(filters().input_at(number)); !frame; --input)
    frame = WB_TRY(load_source(input));
  frame->number = number;
  frame->filtered = frame->decoded = filtered->frame;
  frame->ms[kRead] += loading_ms;
  frame->ms[kFilter] = filtering_ms;
  return frame;
}

Result<std::vector<PreviewFrame>> RoundTrip::load(FrameRange wanted) {
  const bool is_long = wanted.end > wanted.first + 1;
  std::vector<PreviewFrame> frames;
  for (int64_t number = wanted.first; number < wanted.end; ++number) {
    if (is_long) WB_TRY(listener_.on_progress(0));
    std::optional<PreviewFrame> frame =
        WB_TRY(load_filtered(number, is_long ? Reading::kInOrder : Reading::kAtRandom));
    if (!frame) break;
    frame->reach = Reach::kFiltered;
    if (is_long && listener_.on_early) listener_.on_early(*frame);
    frames.push_back(std::move(*frame));
  }
  return frames;
}

}  // namespace wavebrook::preview
