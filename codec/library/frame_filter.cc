#include "codec/library/frame_filter.h"

#include <cmath>

#include "codec/filters/analysis/analyser.h"
#include "codec/filters/settle.h"

namespace wavebrook::library {

FrameFilter::FrameFilter(std::unique_ptr<Stream> stream, const VideoFormat& video, Filters filters)
    : FrameOutlet(std::move(stream)), filters_(std::move(filters)), input_(video) {}

std::optional<OutgoingFrame> FrameFilter::next() const {
  if (filtered_.empty()) return std::nullopt;
  return OutgoingFrame{filtered_.front(), output_};
}

Status FrameFilter::drop_next() {
  filtered_.pop_front();
  return {};
}

void FrameFilter::start_anew() {
  chain_.reset();
  held_.clear();
  filtered_.clear();
  frames_ = 0;
  timestamps_.clear();
}

Result<bool> FrameFilter::add(const Image& image, int64_t timestamp, Wait wait) {
  if (is_finished()) return bad_usage("the stream is finished");
  if (next()) return false;
  Frame frame = WB_TRY(port().take_in(image, input_, input_));
  frame.number = frame.pts = frames_;
  ++frames_;
  timestamps_.push_back(timestamp);
  if (chain_) {
    WB_TRY(push(frame));
  } else {
    const bool asks = !questions_of(filters_, input_.scan).is_empty();
    if (asks) frame = WB_TRY(pool_.adopt(stream(), frame));
    held_.push_back(frame);
    if (!asks || frames_ == Analyser::first_frames_for(input_.picture.size))
      WB_TRY(settle_filters());
  }
  if (wait == Wait::kYes) WB_TRY(frame.wait());
  return true;
}

Status FrameFilter::settle_filters() {
  const std::vector<Frame> frames = std::exchange(held_, {});
  Findings found{questions_of(filters_, input_.scan)};
  if (!found.asked.is_empty()) {
    Analyser analyser(stream(), input_.frame_rate, 1, found.asked);
    for (const Frame& frame : frames) WB_TRY(analyser.add(frame));
    found = WB_TRY(analyser.conclude());
  }
  const Filters settled = WB_TRY(settle(filters_, input_, {}, found, notes_.notifier()));
  WB_TRY(settled.check(input_));
  output_ = settled.output_format(input_, notes_.notifier());
  clock_factor_ = settled.cycle().out;
  chain_ = std::make_unique<FilterChain>(
      stream(), settled,
      ChainInput{.video = input_, .notify = notes_.notifier(), .clock_factor = clock_factor_});
  for (const Frame& frame : frames) WB_TRY(push(frame));
  return {};
}

Status FrameFilter::flush() {
  if (!held_.empty()) WB_TRY(settle_filters());
  if (chain_) WB_TRY(push(std::nullopt));
  // The next clip may be of another kind.
  if (!questions_of(filters_, input_.scan).is_empty()) chain_.reset();
  frames_ = 0;
  timestamps_.clear();
  return {};
}

Status FrameFilter::push(const std::optional<Frame>& frame) {
  for (Frame& made : WB_TRY(chain_->push(frame))) {
    made.pts = timestamp_at(made.pts);
    filtered_.push_back(made);
  }
  return {};
}

// A frame that falls between two of the input's gets a timestamp between theirs.
int64_t FrameFilter::timestamp_at(int64_t ticks) {
  const int out = clock_factor_;
  const auto first_kept = [&] { return frames_ - std::ssize(timestamps_); };
  while (first_kept() < ticks / out && timestamps_.size() > 2) timestamps_.pop_front();
  const int64_t past = ticks - out * first_kept();
  if (past % out == 0 && past / out < std::ssize(timestamps_)) return timestamps_[past / out];
  if (timestamps_.size() == 1) return timestamps_[0];
  const double step = static_cast<double>(timestamps_[1]) - static_cast<double>(timestamps_[0]);
  const int64_t offset = std::llround(step * static_cast<double>(past) / out);
  return static_cast<int64_t>(static_cast<uint64_t>(timestamps_[0]) + offset);
}

}  // namespace wavebrook::library
