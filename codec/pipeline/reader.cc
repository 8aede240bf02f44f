#include "codec/pipeline/reader.h"

#include "codec/filters/settle.h"
#include "codec/pipeline/survey.h"
#include "kernels/runtime/stopwatch.h"

namespace wavebrook {
namespace {

// The kernels of a small frame are short, and each would wait for the one before on an idle card.
int streams_for_filters(const Stream& stream, Size size) {
  constexpr int64_t kPixelsThatFillACard = 4'200'000, kMaxStreams = 3;
  const int64_t streams = std::min(kPixelsThatFillACard / size.area(), kMaxStreams);
  return stream.has_own_memory() && streams > 1 ? static_cast<int>(streams) : 0;
}

}  // namespace

Result<std::unique_ptr<Reader>> Reader::open(SourceRequest request, Notify notify) {
  return std::make_unique<Reader>(WB_TRY(Source::open(std::move(request), std::move(notify))));
}

Result<const media::FrameIndex*> Reader::make_index(const Observer& observer, int64_t enough) {
  if (is_indexed_) return &index_;
  if (enough < FrameRange::kEndless) {
    partial_index_ = WB_TRY(source_->index(observer, enough));
    return &partial_index_;
  }
  take_index(WB_TRY(source_->index(observer, enough)));
  return &index_;
}

void Reader::take_index(media::FrameIndex index) {
  index_ = std::move(index);
  is_indexed_ = true;
}

std::span<const int64_t> Reader::times() const {
  return is_indexed_ ? index_.times : std::span<const int64_t>();
}

double Reader::seconds_at(double frame) const {
  const double rate = source_->track().labels.video.frame_rate.value();
  const std::span<const int64_t> stamps = times();
  if (stamps.empty()) return frame / rate;
  const size_t whole = std::min(static_cast<size_t>(frame), stamps.size() - 1);
  const auto ticks = static_cast<double>(stamps[whole] - stamps[0]);
  return ticks * source_->track().time_base.value() + (frame - static_cast<double>(whole)) / rate;
}

double Reader::frame_at(double seconds) const {
  const double rate = source_->track().labels.video.frame_rate.value();
  const std::span<const int64_t> stamps = times();
  if (stamps.empty()) return seconds * rate;
  const auto has_begun = [&](const int64_t& stamp) {
    return seconds_at(&stamp - stamps.data()) <= seconds;
  };
  const auto after = std::partition_point(stamps.begin() + 1, stamps.end(), has_begun);
  const auto frame = static_cast<double>(after - 1 - stamps.begin());
  const double start = seconds_at(frame);
  const double length = seconds_at(frame + 1) - start;
  if (length * rate < 2) return frame + (seconds - start) / length;
  // A frame that stays for long is still one frame, until just before the next.
  return frame + std::max(1 - (start + length - seconds) * rate, 0.0);
}

Result<bool> Reader::seek(FrameRange inputs, const Observer& observer) {
  // With few frames wanted, no further decoders are started.
  source_->stop_before(inputs.end);
  if (!backlog_.empty() && backlog_.front().number == inputs.first) return true;
  backlog_.clear();
  return source_->seek(index_so_far(), inputs.first, observer);
}

Result<Findings> Reader::find(Questions questions, const Observer& observer) {
  if (!findings_.asked.includes(questions))
    findings_ = WB_TRY(about(source_->request().path, survey(*source_, questions, observer)));
  Findings found = findings_;
  found.asked = questions;
  return found;
}

Result<Filters> Reader::settle(const Filters& filters, const Observer& observer, bool is_live) {
  const media::Labels& labels = source_->track().labels;
  VideoFormat video = labels.video;
  video.picture.size = source_->samples().size;
  const Findings found = WB_TRY(find(questions_of(filters, video.scan, is_live), observer));
  return wavebrook::settle(filters, video, labels.orientation(), found, observer.notify);
}

Status Reader::start(LoadPlan plan, ReadOptions options, FrameRange range) {
  constexpr int64_t kBacklogBytes = 256 << 20;
  rest();
  plan_ = std::move(plan);
  options_ = std::move(options);
  if (options_.watches_changes)
    changes_.emplace(*source_, plan_, options_.is_lossless, options_.notify);
  WB_TRY(select(range));

  // Decoding need not wait for a GPU to start. But a pipe may be idle for ever.
  const SourceRequest& request = source_->request();
  const bool may_read = request.device && !request.is_pipe() && range.end > range.first;
  const int64_t max_backlog = may_read ? kBacklogBytes / plan_.labels.video.picture.bytes() : 0;
  while (std::ssize(backlog_) < max_backlog && !request.device->is_ready()) {
    std::optional<SourceFrame> frame = WB_TRY(read_source());
    if (!frame) break;
    backlog_.push_back(std::move(*frame));
  }
  return open_lanes();
}

void Reader::rest() {
  stop_reading_ahead();
  ready_.clear();
  latest_.reset();
  lanes_.clear();
  for (LoadedFrame& recent : recent_) recent = {.source = recent.source};
}

ChainInput Reader::chain_input() const {
  return {plan_.labels.video, source_->track().labels.siting(),
          media::frame_duration(source_->track()), options_.notify,
          plan_.filters.clock_factor(source_->track().time_base)};
}

Status Reader::open_lanes() {
  // A caller that asks for few threads needs a queue that is deep enough to even out the reading.
  constexpr int kSpareFrames = 5;
  const SourceRequest& request = source_->request();
  if (options_.stream == nullptr && !own_stream_) {
    const DeviceChoice choice =
        WB_TRY(request.device ? request.device->get() : choose_device(Backend::kCpu, 0));
    own_stream_ = WB_TRY(choice.open_stream());
  }
  if (request.checker) checker_ = WB_TRY(Stream::open({*request.checker}));
  Stream& stream = options_.stream != nullptr ? *options_.stream : *own_stream_;
  ChainInput input = chain_input();
  options_.has_threads &= stream.has_own_memory() || cpu_threads() > 1;
  load_threads_ = options_.load_threads.value_or(workers_for_frames(stream, input.video.picture));
  const int spare = options_.load_threads ? kSpareFrames : 0;
  if (options_.has_threads) input.streams = streams_for_filters(stream, input.video.picture.size);
  lanes_.emplace_back(stream, plan_, input, load_threads_, spare);
  input.streams = 0;
  if (checker_) lanes_.emplace_back(*checker_, plan_, input, load_threads_, spare);
  return {};
}

Status Reader::select(FrameRange range) {
  stop_reading_ahead();
  for (Lane& lane : lanes_) WB_TRY(lane.chain.push(std::nullopt, {0, 0}));
  range_ = range;
  inputs_ = plan_.filters.input_for(range);
  ready_.clear();
  end_.reset();
  next_in_row_.reset();
  latest_.reset();
  return {};
}

Result<std::optional<ReadFrame>> Reader::next(const Observer& observer) {
  while (ready_.empty() && !end_) {
    Result<std::optional<LoadedFrame>> input = std::optional<LoadedFrame>();
    // The thread has ended by itself at the end of the range, and is only waited for.
    if (inputs_.first < inputs_.end || thread_.joinable()) input = load(inputs_.first, observer);
    ++inputs_.first;
    // The frames before a failure are still given, so that a recording keeps them.
    if (!input.ok() || !input.value()) end_ = input.status();
    WB_TRY(filter(end_ ? std::nullopt : input.value()));
  }
  if (ready_.empty()) {
    WB_TRY(end_.value());
    return std::nullopt;
  }
  ReadFrame frame = std::move(ready_.front());
  ready_.pop_front();
  return frame;
}

Status Reader::filter(const std::optional<LoadedFrame>& input) {
  const auto push = [&](Lane& lane, Frame ReadFrame::*picture) {
    return lane.chain.push(input ? std::optional((*input).*picture) : std::nullopt, range_);
  };
  const std::vector<Frame> frames = WB_TRY(push(lanes_.front(), &ReadFrame::frame));
  std::vector<Frame> by_checker(frames.size());
  if (checker_) by_checker = WB_TRY(push(lanes_.back(), &ReadFrame::by_checker));
  for (size_t i = 0; i < frames.size(); ++i) ready_.push_back({frames[i], by_checker.at(i)});
  return {};
}

// Says whether at() should select all frames from the one that is asked for, and not that alone.
bool Reader::selects_onwards(Reading reading) const {
  constexpr int kRowToReadAhead = 2;
  const bool is_pipe = source_->request().is_pipe();
  // Selecting each frame alone would read and filter its neighbours again.
  if (!plan_.filters.takes_one_frame())
    return is_pipe || reading == Reading::kInOrder || row_length_ > 0;
  // A pipe may be idle for ever, and reading it ahead would then hold up a seek.
  return row_length_ >= kRowToReadAhead && !is_pipe;
}

Result<std::optional<ReadFrame>> Reader::at(int64_t number, const Observer& observer,
                                            Reading reading) {
  if (latest_ && latest_->frame.number == number) return latest_;
  const bool is_within_pipe = next_in_row_ && source_->request().is_pipe();
  // Starting the filters anew would lose what they hold, which later frames still need.
  if (is_within_pipe && number < next_in_row_ && !plan_.filters.takes_one_frame())
    return read_only_once();
  const bool passes_over = is_within_pipe && number > next_in_row_;
  const bool follows = number == next_in_row_ || passes_over;
  row_length_ = follows ? row_length_ + 1 : 0;
  if (!follows || range_.end != FrameRange::kEndless)
    WB_TRY(select({number, selects_onwards(reading) ? FrameRange::kEndless : number + 1}));
  next_in_row_.reset();
  std::optional<ReadFrame> read = WB_TRY(next(observer));
  while (read && read->frame.number < number) read = WB_TRY(next(observer));
  next_in_row_ = number + 1;
  latest_ = read;
  return read;
}

Result<bool> Reader::pick(std::span<const int64_t> numbers, int cores,
                          const std::function<Status(const Frame&)>& take,
                          const Observer& observer) {
  // Outputs whose inputs overlap or touch are made in one run.
  std::vector<FrameRange> runs;
  std::vector<int64_t> inputs;
  int64_t inputs_end = -1;
  for (const int64_t number : numbers) {
    const FrameRange needed = plan_.filters.input_for({number, number + 1});
    if (needed.first > inputs_end) runs.push_back({number});
    runs.back().end = number + 1;
    const int64_t end = std::min(needed.end, index_so_far().frames);
    for (int64_t input = std::max(needed.first, inputs_end); input < end; ++input)
      inputs.push_back(input);
    inputs_end = needed.end;
  }
  source_->want(index_so_far(), inputs, cores);
  size_t taken = 0;
  for (const FrameRange& run : runs) {
    WB_TRY(select(run));
    while (const std::optional<ReadFrame> read = WB_TRY(next(observer))) {
      WB_TRY(observer.tell({read->frame.number}));
      if (!std::ranges::binary_search(numbers, read->frame.number)) continue;
      WB_TRY(take(read->frame));
      ++taken;
    }
  }
  source_->want(index_so_far(), {}, 1);
  return taken == numbers.size();
}

Result<std::optional<LoadedFrame>> Reader::load(int64_t number, const Observer& observer) {
  const Stopwatch stopwatch;
  if (number != next_ahead_) stop_reading_ahead();
  const auto known =
      std::ranges::find(recent_, number, [](const LoadedFrame& one) { return one.source.number; });
  std::optional<LoadedFrame> loaded;
  if (known != recent_.end() && !thread_.joinable()) {
    if (!known->frame.owner) *known = WB_TRY(load_here(known->source));
    loaded = *known;
  } else {
    loaded = WB_TRY(fetch(number, observer));
    if (loaded) recent_.push_back(*loaded);
    while (recent_.size() > options_.history) recent_.pop_front();
  }
  loading_ms_ += stopwatch.ms();
  return loaded;
}

Result<std::optional<LoadedFrame>> Reader::load_as_indexed(int64_t number) {
  std::optional<LoadedFrame> counted = WB_TRY(load(number));
  if (number >= std::ssize(times())) return counted;
  for (const LoadedFrame& known : recent_) {
    if (known.source.pts == times()[number]) return load(known.source.number);
  }
  return counted;
}

Result<std::optional<LoadedFrame>> Reader::fetch(int64_t number, const Observer& observer) {
  if (thread_.joinable()) return take_ahead();
  const bool is_selected = inputs_.contains(number);
  if (!WB_TRY(seek({number, is_selected ? inputs_.end : number + 1}, observer)))
    return std::nullopt;
  if (options_.has_threads && is_selected && range_.end > range_.first + 1) {
    next_ahead_ = number;
    thread_ = std::jthread([this](const std::stop_token& stop) {
      read_status_ = without_exceptions([&] { return read_ahead(stop); });
      for (Lane& lane : lanes_) lane.loaders.flush();
    });
    return take_ahead();
  }
  const std::optional<SourceFrame> source = WB_TRY(next_source());
  if (!source) return std::nullopt;
  return WB_TRY(load_here(*source));
}

Result<LoadedFrame> Reader::load_here(const SourceFrame& source) {
  LoadedFrame loaded{.source = source};
  loaded.frame = WB_TRY(lanes_.front().loader.load(source));
  if (checker_) loaded.by_checker = WB_TRY(lanes_.back().loader.load(source, true));
  return loaded;
}

Result<std::optional<SourceFrame>> Reader::read_source() {
  std::optional<SourceFrame> frame = WB_TRY(about(source_->request().path, source_->read()));
  if (options_.on_read) WB_TRY(options_.on_read(frame));
  if (!frame || !changes_) return frame;
  // The frames around the range are only there for the filters' sake.
  const bool is_shown = plan_.filters.output_at(frame->number + 1) > range_.first &&
                        plan_.filters.output_during(frame->number) < range_.end;
  if (is_shown) WB_TRY(changes_->inspect(*frame));
  return frame;
}

Result<std::optional<SourceFrame>> Reader::next_source() {
  if (backlog_.empty()) return read_source();
  SourceFrame frame = std::move(backlog_.front());
  backlog_.pop_front();
  return frame;
}

Status Reader::read_ahead(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    const std::optional<SourceFrame> source = WB_TRY(next_source());
    if (!source) break;
    for (Lane& lane : lanes_) {
      const bool is_checker = &lane != &lanes_.front();
      WB_TRY(lane.loaders.submit([this, source = *source,
                                  is_checker](Worker& worker) -> Result<LoadedFrame> {
        Frame frame = WB_TRY(worker.state<Loader>(plan_, load_threads_).load(source, is_checker));
        return LoadedFrame{{std::move(frame)}, source};
      }));
    }
  }
  return {};
}

Result<std::optional<LoadedFrame>> Reader::take_ahead() {
  // Both lanes are collected even after a failure, so that they stay in step.
  Result<std::optional<LoadedFrame>> own = lanes_.front().loaders.collect(Wait::kYes);
  Result<std::optional<LoadedFrame>> checked =
      checker_ ? lanes_.back().loaders.collect(Wait::kYes) : own;
  const bool has_ended = own.ok() ? !own.value() : own.status().code() == Status::Code::kCancelled;
  if (has_ended) thread_.join();
  ++next_ahead_;
  std::optional<LoadedFrame> loaded = WB_TRY(std::move(own));
  if (!loaded) WB_TRY(read_status_);
  if (loaded && checker_) loaded->by_checker = WB_TRY(std::move(checked)).value().frame;
  return loaded;
}

// Frames that have been read ahead are nearer than any seek, so they are kept.
void Reader::stop_reading_ahead() {
  thread_.request_stop();
  while (thread_.joinable()) {
    Result<std::optional<LoadedFrame>> loaded = take_ahead();
    if (loaded.ok() && loaded.value()) recent_.push_back(*loaded.value());
  }
}

void Reader::end_reading() {
  if (!thread_.joinable()) return;
  cancel();
  thread_.join();
}

void Reader::cancel() {
  source_->interrupt();
  for (Lane& lane : lanes_) lane.loaders.cancel();
}

}  // namespace wavebrook
