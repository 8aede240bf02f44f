#include "ui/engine/monitor.h"

namespace wavebrook::preview {

Monitor::Monitor(SourceRequest request, PendingDevice device, std::function<void()> wake)
    : request_(std::move(request)), device_(std::move(device)), wake_(std::move(wake)) {
  request_.device = device_;
  request_.hints.stop = stop_.get_token();
  thread_ = std::jthread([this] {
    const Status status = without_exceptions([&] { return read_all(); });
    const std::lock_guard lock(mutex_);
    state_.end = status;
    wake_();
  });
}

Monitor::~Monitor() {
  if (request_.hints.link) request_.hints.link->stop();
  stop_.request_stop();
}

Status Monitor::read_all() {
  reader_ = WB_TRY(Reader::open(request_, notes_.notifier()));
  const LoadPlan plan = WB_TRY(LoadPlan::as_it_is(reader_->source()));
  WB_TRY(reader_->start(plan, {}, {}));
  for (int64_t number = 0;; ++number) {
    const std::optional<LoadedFrame> loaded = WB_TRY(reader_->load(number));
    if (!loaded) return {};
    Newest newest{*loaded, plan.labels, rtp::Clock::now()};
    // VC-2 and Dirac keep their own format, which a new sender may change.
    if (loaded->source.coded) newest.labels = loaded->source.labels(reader_->source().info());
    if (loaded->source.samples().is_rgb)
      newest.labels.video.set_encoding(plan.labels.video.encoding());
    if (const auto& link = request_.hints.link) {
      newest.arrival = link->latest_frame().arrival;
      newest.is_concealed = link->latest_frame().is_concealed;
    }
    keep(std::move(newest));
    wake_();
  }
}

void Monitor::keep(Newest newest) {
  const auto& coded = newest.loaded.source.coded;
  const size_t bytes = coded ? coding_stats_of(*coded).bytes : 0;
  const std::lock_guard lock(mutex_);
  state_.clip = {newest.labels.video, newest.loaded.source.samples().name, coded != nullptr};
  recent_.emplace_back(newest.arrival, bytes);
  newest_ = std::move(newest);
}

Monitor::State Monitor::state() {
  const std::lock_guard lock(mutex_);
  while (!recent_.empty() && rtp::Clock::now() - recent_.front().first > std::chrono::seconds(1))
    recent_.pop_front();
  const double seconds =
      recent_.empty() ? 0 : rtp::Seconds(recent_.back().first - recent_.front().first).count();
  state_.frame_rate = seconds > 0 ? static_cast<double>(recent_.size() - 1) / seconds : 0;
  double bits = 0;
  for (const auto& [time, bytes] : recent_)
    bits += 8 * static_cast<double>(bytes) / static_cast<double>(recent_.size());
  if (state_.clip && state_.clip->is_coded) state_.bit_rate = bits * state_.frame_rate;
  state_.notices = notes_.lines();
  if (const auto& link = request_.hints.link) {
    state_.counts = link->counts();
    state_.sound_levels = link->sound_levels();
  }
  return state_;
}

Result<std::optional<Monitor::Shown>> Monitor::take(bool wants_areas) {
  std::unique_lock lock(mutex_);
  const std::optional<Newest> newest = std::exchange(newest_, std::nullopt);
  lock.unlock();
  if (!newest) return std::nullopt;
  if (!stream_) {
    stream_ = WB_TRY(WB_TRY(device_.get()).open_stream());
    painter_.emplace(*stream_);
  }
  const SourceFrame& source = newest->loaded.source;
  const auto frame = std::make_shared<PreviewFrame>(
      PreviewFrame{source.number, newest->labels.video, newest->labels.orientation()});
  frame->source = frame->filtered = frame->decoded =
      WB_TRY(pool_.adopt(*stream_, newest->loaded.frame));
  if (source.coded) frame->stats = coding_stats_of(*source.coded);
  frame->stats.slices.is_concealed = newest->is_concealed;
  const Pane pane = WB_TRY(painter_.value().paint(frame, {.wants_areas = wants_areas}));
  const auto painted =
      std::make_shared<Painted>(Painted{.frame = frame, .panes = {pane}, .stream = stream_});
  return Shown{painted, newest->arrival};
}

}  // namespace wavebrook::preview
