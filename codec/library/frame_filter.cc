#include "codec/library/frame_filter.h"

#include <cmath>

namespace wavebrook::library {

FrameFilter::FrameFilter(std::unique_ptr<Stream> stream, const VideoFormat& video, Filters filters)
    : FrameOutlet(std::move(stream)),
      filters_(std::move(filters)),
      input_(video),
      output_(filters_.output_format(video, notes_.notifier())) {
  FrameFilter::start_anew();
}

std::optional<OutgoingFrame> FrameFilter::next() const {
  if (filtered_.empty()) return std::nullopt;
  return OutgoingFrame{filtered_.front(), output_};
}

Status FrameFilter::drop_next() {
  filtered_.pop_front();
  return {};
}

void FrameFilter::start_anew() {
  chain_ = std::make_unique<FilterChain>(stream(), filters_,
                                         ChainInput{.video = input_, .notify = notes_.notifier()});
  filtered_.clear();
  frames_ = 0;
  timestamps_.clear();
}

Result<bool> FrameFilter::add(const Image& image, int64_t timestamp, Wait wait) {
  if (is_finished()) return bad_usage("the stream is finished");
  if (next()) return false;
  Frame frame = WB_TRY(port().take_in(image, input_));
  frame.number = frame.pts = frames_++;
  timestamps_.push_back(timestamp);
  WB_TRY(push(frame));
  if (wait == Wait::kYes) WB_TRY(frame.wait());
  return true;
}

Status FrameFilter::flush() {
  WB_TRY(push(std::nullopt));
  frames_ = 0;
  timestamps_.clear();
  return {};
}

// A frame that falls between two of the input's gets a timestamp between theirs.
Status FrameFilter::push(const std::optional<Frame>& frame) {
  const int out = filters_.cycle().out;
  for (Frame& made : WB_TRY(chain_->push(frame))) {
    while (frames_ - std::ssize(timestamps_) < made.pts / out && timestamps_.size() > 2)
      timestamps_.pop_front();
    const int64_t past = made.pts - out * (frames_ - std::ssize(timestamps_));
    const double step = timestamps_.size() > 1 ? static_cast<double>(timestamps_[1]) -
                                                     static_cast<double>(timestamps_[0])
                                               : 0;
    const bool is_on_frame = past % out == 0 && past / out < std::ssize(timestamps_);
    made.pts = is_on_frame
                   ? timestamps_[past / out]
                   : static_cast<int64_t>(static_cast<uint64_t>(timestamps_[0]) +
                                          std::llround(step * static_cast<double>(past) / out));
    filtered_.push_back(made);
  }
  return {};
}

}  // namespace wavebrook::library
