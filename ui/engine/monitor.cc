#include "ui/engine/monitor.h"

#include <csignal>

#include "codec/core/format_choice.h"
#include "codec/media/files/stop.h"

namespace wavebrook::preview {

Monitor::Monitor(SourceRequest request, PendingDevice device, std::function<void()> wake)
    : request_(std::move(request)), device_(std::move(device)), wake_(std::move(wake)) {
  request_.decoding.device = &device_;
  thread_ = std::jthread([this] {
    const Status status = without_exceptions([&] { return read_all(); });
    const std::lock_guard lock(mutex_);
    state_.end = status;
    wake_();
  });
}

// Nothing else ends the opening of a pipe that is silent.
Monitor::~Monitor() {
  if (request_.hints.link) request_.hints.link->stop();
  media::set_on_signal(media::OnSignal::kFinish);
  media::ask_to_stop(SIGTERM);
}

Status Monitor::read_all() {
  const Notify notify = [this](const std::string& line) {
    constexpr size_t kMaxNotices = 20;
    const std::lock_guard lock(mutex_);
    if (state_.notices.size() < kMaxNotices && std::ranges::count(state_.notices, line) == 0)
      state_.notices.push_back(line);
  };
  source_ = WB_TRY(Source::open(request_, notify));
  media::Labels labels = source_->track().labels;
  labels.video.picture = WB_TRY(choose_format(source_->samples(), {}, ignore_notice));
  while (const std::shared_ptr<const SourceFrame> frame = WB_TRY(source_->read())) {
    source_->take_other_packets();
    if (const CodedVideoFrame* coded = frame->coded()) {
      labels = media::labels_of(source_->input(), coded->sequence);
      if (coded->sequence.is_rgb()) labels.keep_as_rgb();
    }
    Newest newest{frame, labels.video, labels.orientation(), rtp::Clock::now()};
    if (const auto& link = request_.hints.link) {
      newest.arrival = link->latest_frame().arrival;
      newest.is_concealed = link->latest_frame().is_concealed;
    }
    keep(std::move(newest));
    wake_();
  }
  return {};
}

void Monitor::keep(Newest newest) {
  const CodedVideoFrame* coded = newest.frame->coded();
  const size_t bytes = coded != nullptr ? coding_stats_of(*coded).bytes : 0;
  const std::lock_guard lock(mutex_);
  state_.clip = {newest.video, newest.frame->samples().name, coded != nullptr};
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
  if (request_.hints.link) state_.counts = request_.hints.link->counts();
  return state_;
}

Result<std::optional<Monitor::Shown>> Monitor::take(bool wants_areas) {
  std::unique_lock lock(mutex_);
  const std::optional<Newest> newest = std::exchange(newest_, std::nullopt);
  lock.unlock();
  if (!newest) return std::nullopt;
  const auto frame = std::make_shared<PreviewFrame>(WB_TRY(load(*newest)));
  const Pane pane = WB_TRY(painter_.value().paint(frame, {.wants_areas = wants_areas}));
  const auto painted =
      std::make_shared<Painted>(Painted{.frame = frame, .panes = {pane}, .stream = stream_});
  return Shown{painted, newest->arrival};
}

Result<PreviewFrame> Monitor::load(const Newest& newest) {
  const CodedVideoFrame* coded = newest.frame->coded();
  PreviewFrame frame{newest.frame->number, newest.video, newest.orientation};
  if (!stream_) {
    stream_ = WB_TRY(WB_TRY(device_.get()).open_stream());
    painter_.emplace(*stream_);
  }
  if (coded == nullptr && !loader_) loader_.emplace(*stream_, LoadRules{newest.video});
  const Frame loaded = coded != nullptr ? coded->frame : WB_TRY(loader_.value().load(newest.frame));
  frame.source = frame.filtered = frame.decoded = WB_TRY(pool_.adopt(*stream_, loaded));
  if (coded != nullptr) frame.stats = coding_stats_of(*coded);
  frame.stats.slices.is_concealed = newest.is_concealed;
  return frame;
}

}  // namespace wavebrook::preview
