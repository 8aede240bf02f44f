#include "codec/jobs/frames/frame_reader.h"

#include "codec/core/format_choice.h"
#include "codec/pipeline/upright.h"

namespace wavebrook {
namespace {

constexpr int kFramesAhead = 6;

}  // namespace

Result<std::unique_ptr<FrameReader>> FrameReader::open(const TranscodeRequest& request,
                                                       Device device, Observer observer) {
  auto reader = std::make_unique<FrameReader>(device, std::move(observer));
  WB_TRY(reader->start(request));
  return reader;
}

Status FrameReader::start(const TranscodeRequest& request) {
  stream_ = WB_TRY(WB_TRY(device_.get()).open_stream());
  source_ = WB_TRY(
      Source::open({request.input, request.hints, {.device = &device_, .video = request.decoding}},
                   observer_.notify));
  first_time_ =
      source_->input().has_timestamps() ? source_->input().seconds_at(source_->upcoming()->pts) : 0;
  return {};
}

Status FrameReader::deliver_as(const PixelLayout& layout) {
  const Notify& notify = observer_.notify;
  const SampleTraits& samples = source_->samples();
  FormatNeeds needs{.keeps_rgb = samples.is_rgb && layout.is_rgb};
  if (!layout.is_rgb) needs.asked = {{}, layout.chroma, layout.bit_depth};
  media::Labels labels = source_->track().labels;
  if (needs.keeps_rgb) labels.keep_as_rgb();
  rules_ = {.video = labels.video};
  rules_.video.picture = WB_TRY(choose_format(samples, needs, notify));
  if (stand_upright(rules_, labels))
    notify("the pictures are turned upright, as a player shows them");
  if (samples.bit_depth > layout.bit_depth)
    notify(fmt::format("{} bits are reduced to {}", samples.bit_depth, layout.bit_depth));
  video_ = rules_.filters.output_format(rules_.video, ignore_notice);
  how_ = {video_.encoding(), layout.is_rgb ? kRgb : video_.encoding(), labels.siting(),
          video_.scan != Scan::kProgressive};

  changes_.emplace(*source_, rules_, false, notify);
  loader_ = std::make_unique<Loader>(*stream_, rules_);
  upright_ = std::make_unique<FilterChain>(*stream_, rules_.filters, ChainInput{rules_.video});
  converter_ = std::make_unique<Converter>(*stream_);
  reading_ = std::make_unique<Workers<SharedFrame>>(reference_stream(), 1, kFramesAhead);
  return {};
}

Status FrameReader::make_index() {
  if (index_) return {};
  Status going_on;
  media::FrameIndex index = WB_TRY(
      source_->index([&](int64_t /*frames*/) { return (going_on = observer_.check()).ok(); }));
  WB_TRY(going_on);
  index_ = std::move(index);
  return {};
}

Result<int64_t> FrameReader::frame_count() {
  WB_TRY(make_index());
  return index_.value().frames;
}

Result<std::vector<double>> FrameReader::times() {
  std::vector<double> seconds(WB_TRY(frame_count()));
  const std::vector<int64_t>& stamps = index_.value().times;
  for (size_t i = 0; i < seconds.size(); ++i) {
    seconds[i] = first_time_ + (stamps.empty() ? static_cast<double>(i) / video_.frame_rate.value()
                                               : static_cast<double>(stamps[i] - stamps[0]) *
                                                     source_->track().time_base.value());
  }
  return seconds;
}

Result<bool> FrameReader::read(int64_t number, const Image& to) {
  if (!latest_ || latest_->number != number) latest_ = WB_TRY(fetch(number));
  if (!latest_) return false;
  const Frame upright = WB_TRY(upright_->push(WB_TRY(loader_->load(latest_)))).at(0);
  WB_TRY(converter_->convert(Image::of(upright.on(*stream_)), to, how_));
  return true;
}

Result<FrameReader::SharedFrame> FrameReader::fetch(int64_t number) {
  // Frames that have been read ahead are nearer than any seek.
  while (number > next_ && ahead_ > 0 && number - next_ < kFramesAhead) {
    if (!WB_TRY(take_next())) return nullptr;
  }
  const bool was_in_row = std::exchange(is_in_row_, number == next_);
  if (!is_in_row_) return seek_and_read(number);
  if (was_in_row && ahead_ == 0) source_->stop_before(FrameRange::kEndless);
  // A pipe may be idle for ever, and reading it ahead would then hold up closing.
  for (; was_in_row && !source_->is_pipe() && ahead_ < kFramesAhead; ++ahead_)
    WB_TRY(reading_->submit([this](Worker& /*worker*/) { return read_from_source(); }));
  if (!was_in_row) source_->stop_before(number + 1);
  return take_next();
}

Result<FrameReader::SharedFrame> FrameReader::seek_and_read(int64_t number) {
  constexpr int kFramesBetweenChecks = 8;
  stop_reading_ahead();
  if (!source_->is_pipe() || number < next_) WB_TRY(make_index());
  const media::FrameIndex none;
  const media::FrameIndex& index = index_ ? *index_ : none;
  const media::SeekPoint* point = index.point_before(number);
  int64_t place = std::max(point != nullptr ? point->frame : 0, number >= next_ ? next_ : 0);
  // With so few frames wanted, no further decoders are started.
  source_->stop_before(number + 1);
  next_ = FrameRange::kEndless;
  for (bool has_arrived = false; !has_arrived; has_arrived = place == number) {
    WB_TRY(observer_.check());
    place = std::min(place + kFramesBetweenChecks, number);
    if (!WB_TRY(source_->seek(index, place))) return nullptr;
  }
  next_ = number;
  return take_next();
}

Result<FrameReader::SharedFrame> FrameReader::take_next() {
  const int64_t number = std::exchange(next_, FrameRange::kEndless);
  const bool is_ahead = ahead_ > 0;
  ahead_ -= is_ahead ? 1 : 0;
  SharedFrame frame =
      is_ahead ? WB_TRY(reading_->collect(Wait::kYes)).value() : WB_TRY(read_from_source());
  if (frame) next_ = number + 1;
  return frame;
}

Result<FrameReader::SharedFrame> FrameReader::read_from_source() {
  SharedFrame frame = WB_TRY(source_->read());
  if (frame) WB_TRY(changes_.value().inspect(*frame));
  return frame;
}

void FrameReader::stop_reading_ahead() {
  while (ahead_ > 0) {
    const bool is_lost = next_ == FrameRange::kEndless;
    static_cast<void>(take_next());
    if (is_lost) next_ = FrameRange::kEndless;
  }
}

}  // namespace wavebrook
