#include "codec/pipeline/source.h"

#include <cmath>

namespace wavebrook {

const Sequence* SourceFrame::sequence() const {
  if (const auto* frame = std::get_if<dirac::Frame>(&content)) return &frame->sequence;
  const auto* frame = std::get_if<vc2::CodedFrame>(&content);
  return frame != nullptr ? &frame->sequence : nullptr;
}

media::SampleTraits SourceFrame::samples() const {
  if (const auto* decoded = std::get_if<media::Frame>(&content)) return media::traits_of(**decoded);
  return media::traits_of(sequence()->video.picture);
}

Scan SourceFrame::scan() const {
  if (const auto* decoded = std::get_if<media::Frame>(&content)) return media::scan_of(**decoded);
  return sequence()->video.scan;
}

Result<std::unique_ptr<Source>> Source::open(const std::string& path,
                                             std::optional<int64_t> frame_limit, Notify notify,
                                             const DiracReading& reading) {
  auto source = std::make_unique<Source>();
  source->notify_ = std::move(notify);
  source->frame_limit_ = frame_limit;
  WB_TRY(source->start(path, reading).about(path == "-" ? "standard input" : path));
  return source;
}

Status Source::start(const std::string& path, const DiracReading& reading) {
  const Notify on_damage = [this](const std::string& line) { report_damage(line); };
  input_ = WB_TRY(media::Input::open(path, on_damage));
  if (input_->holds_dirac()) {
    coded_ = WB_TRY(CodedVideo::open(*input_, reading, on_damage));
  } else {
    decoder_ = WB_TRY(media::VideoDecoder::open(*input_, cpu_threads(), on_damage));
  }
  std::optional<int64_t> timestamp;
  first_ = WB_TRY(next_frame(timestamp));
  if (!first_ && early_damage_.empty()) return failure("it holds no frame");
  if (!first_) return failure("no frame can be decoded: {}", early_damage_.front());

  samples_ = first_->samples();
  track_.input = input_.get();
  track_.labels = decoder_ ? media::labels_of(*input_, *std::get<media::Frame>(first_->content))
                           : media::labels_of(*input_, first_->sequence()->video);
  const Rational rate = track_.labels.video.frame_rate;
  track_.time_base =
      input_->has_timestamps() ? input_->time_base() : Rational{rate.denominator, rate.numerator};
  stamp(*first_, timestamp);

  for (const std::string& line : early_damage_) notify_(line);
  if (input_->is_image_sequence())
    notify_(fmt::format("images have no frame rate; assuming {:g}", rate.value()));
  return {};
}

void Source::report_damage(const std::string& line) {
  constexpr size_t kMostHeld = 100;
  is_damaged_ = true;
  if (frames_ > 0) return notify_(line);
  if (early_damage_.size() < kMostHeld) early_damage_.push_back(line);
}

Result<std::shared_ptr<SourceFrame>> Source::next_frame(std::optional<int64_t>& timestamp) {
  auto frame = std::make_shared<SourceFrame>();
  if (decoder_) {
    media::Frame decoded = WB_TRY(decoder_->next());
    if (!decoded) return nullptr;
    timestamp = media::timestamp_of(*decoded);
    frame->content = std::move(decoded);
    return frame;
  }
  std::optional<TimedContent> coded = WB_TRY(coded_->next());
  if (!coded) return nullptr;
  timestamp = coded->timestamp;
  frame->content = std::move(coded->content);
  return frame;
}

void Source::stamp(SourceFrame& frame, std::optional<int64_t> timestamp) {
  frame.number = frames_++;
  const double period = 1 / (track_.labels.video.frame_rate.value() * track_.time_base.value());
  frame.timestamp =
      anchor_timestamp_ + std::llround(static_cast<double>(frame.number - anchor_number_) * period);
  if (timestamp && input_->has_timestamps()) {
    const int64_t own = *timestamp + clock_correction_;
    if (frame.number > 0 && own < last_timestamp_) {
      notify_("the input's clock jumps back; later frames go on from where it was");
      clock_correction_ += frame.timestamp - own;
    } else {
      frame.timestamp = own;
    }
    anchor_number_ = frame.number;
    anchor_timestamp_ = frame.timestamp;
  }
  if (frame.number > 0) frame.timestamp = std::max(frame.timestamp, last_timestamp_ + 1);
  last_timestamp_ = frame.timestamp;
}

Result<std::shared_ptr<const SourceFrame>> Source::read() {
  if (first_) return std::move(first_);
  if (has_ended_ || frames_ == frame_limit_) return nullptr;
  std::optional<int64_t> timestamp;
  const std::shared_ptr<SourceFrame> frame = WB_TRY(next_frame(timestamp));
  has_ended_ = !frame;
  if (frame) stamp(*frame, timestamp);
  return frame;
}

std::vector<media::Packet> Source::take_other_packets() {
  const auto end = static_cast<double>(last_timestamp_ + media::frame_duration(track_));
  return input_->take_other_packets(has_ended_ ? INFINITY : end * track_.time_base.value());
}

std::optional<double> Source::progress() const {
  const std::optional<double> of_file = input_->progress();
  if (!frame_limit_) return of_file;
  return std::max(of_file.value_or(0),
                  static_cast<double>(frames_) / static_cast<double>(*frame_limit_));
}

}  // namespace wavebrook
