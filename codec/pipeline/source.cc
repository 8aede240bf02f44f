#include "codec/pipeline/source.h"

#include <fmt/format.h>

#include <cmath>

#include "codec/media/decode/frame_feed.h"
#include "codec/media/decode/packet_decoder.h"
#include "codec/media/files/stop.h"

namespace wavebrook {

namespace {

constexpr size_t kMaxHeld = 100;  // Lines about damage.

media::Decoding decoding_for(const DecodeRules& rules) {
  media::Decoding decoding = rules.video;
  decoding.copies_to_host = rules.checker.has_value();
  if (rules.device == nullptr) return decoding;
  decoding.device = [device = rules.device](Wait wait) -> Result<const Stream*> {
    if (wait == Wait::kNo && !device->is_ready()) return nullptr;
    Result<DeviceChoice> choice = device->get();
    // A device that cannot start is not the input's fault, and fails the job elsewhere.
    if (!choice.ok()) return wait == Wait::kNo ? Result<const Stream*>(nullptr) : choice.status();
    return choice.value().first_stream.get();
  };
  return decoding;
}

}  // namespace

SampleTraits SourceFrame::samples() const {
  return coded() != nullptr
             ? media::traits_of(coded()->sequence.video.picture, coded()->sequence.is_rgb())
             : media::traits_of(*decoded()->frame);
}

Scan SourceFrame::scan() const {
  return coded() != nullptr ? coded()->frame.scan : media::scan_of(*decoded()->frame);
}

Result<std::unique_ptr<Source>> Source::open(SourceRequest request, Notify notify) {
  auto source = std::make_unique<Source>();
  source->request_ = std::move(request);
  source->notify_ = std::move(notify);
  const std::string& path = source->request_.path;
  WB_TRY(media::unless_stopped(source->start()).about(path == "-" ? "standard input" : path));
  return source;
}

Status Source::open_input() {
  const Notify on_damage = [this](const std::string& line) { report_damage(line); };
  auto input = WB_TRY(media::Input::open(
      request_.hints.feed ? media::FrameFeed::kPath : request_.path,
      [this](const std::string& line) { tell_damage(line); }, request_.hints));
  if (request_.hints.feed) {
    decoder_ = media::open_fed(request_.hints.feed);
  } else if (input->holds_dirac()) {
    coded_ = WB_TRY(CodedVideo::open(*input, request_.decoding, on_damage));
  } else {
    // A damaged image is named once it is known which it is.
    decoder_ =
        WB_TRY(media::VideoDecoder::open(*input, decoding_for(request_.decoding),
                                         input->images() != nullptr ? ignore_notice : on_damage));
  }
  input_ = std::move(input);
  input_->report_losses(notify_);
  track_.input = input_.get();
  frames_ = 0;
  clock_ = {};
  has_ended_ = false;
  upcoming_.reset();
  return {};
}

Status Source::start() {
  WB_TRY(open_input());
  upcoming_ = WB_TRY(next_frame(first_pts_));
  if (!upcoming_ && early_damage_.empty()) return failure("it holds no frame");
  if (!upcoming_) return failure("no frame can be decoded: {}", early_damage_.front());

  learn_from(*upcoming_);
  const Rational rate = track_.labels.video.frame_rate;
  track_.time_base = input_->has_timestamps() ? input_->time_base() : rate.inverse();
  track_.clock_start = input_->clock_start();
  stamp(*upcoming_, first_pts_);

  for (const std::string& line : early_damage_) notify_(line);
  if (!request_.hints.rate && (input_->is_image_sequence() || request_.hints.size)) {
    notify_(fmt::format("{} no frame rate; assuming {:g} (see --rate)",
                        request_.hints.size ? "bare samples have" : "images have", rate.value()));
  }
  return {};
}

void Source::learn_from(const SourceFrame& first) {
  samples_ = first.samples();
  first_properties_ = properties_of(first);
  if (const CodedVideoFrame* coded = first.coded()) {
    track_.labels = media::labels_of(*input_, coded->sequence);
    layout_ = {samples_.name};
    recorded_layout_ = coded->sequence.source;
    return;
  }
  const media::VideoFrame& decoded = *first.decoded();
  track_.labels = media::labels_of(*input_, *decoded.frame);
  layout_ = media::source_layout_of(*decoded.frame, decoded.image);
  is_woven_ = decoded.is_woven;
  Rational& rate = track_.labels.video.frame_rate;
  if (is_woven_) rate = rate.inverse().times(2).inverse();
  // Newer versions of FFmpeg apply no curve.
  if (input_->holds_linear_light())
    notify_(
        track_.labels.video.colour.transfer == Transfer::kLinear
            ? "its linear light is kept, which most players show too dark, and values above 1 are "
              "clipped"
            : "its linear light is given BT.709's transfer curve, and values above 1 are clipped");
}

media::Properties Source::properties_of(const SourceFrame& frame) const {
  if (const CodedVideoFrame* coded = frame.coded())
    return media::properties_of(*input_, coded->sequence);
  return media::properties_of(*input_, *frame.decoded()->frame);
}

std::optional<int64_t> Source::last_duration() const {
  const std::optional<int64_t> end =
      has_ended_ && !is_damaged_ ? input_->video_end() : std::nullopt;
  if (!end || !clock_.last) return std::nullopt;
  const int64_t duration = *end + clock_.correction - *clock_.last;
  return duration > media::frame_duration(track_) * 3 / 2 + 1 ? std::optional(duration)
                                                              : std::nullopt;
}

Result<media::FrameIndex> Source::index(const std::function<bool(int64_t)>& wants_more) const {
  if (is_pipe()) return bad_usage("a pipe can be read only once");
  media::InputHints hints = request_.hints;
  hints.other_tracks = media::OtherTracks::kDropped;
  const auto input = WB_TRY(media::Input::open(request_.path, ignore_notice, hints));
  input->skip_crcs();
  const int packets_each = is_woven_ ? 2 : 1;
  media::FrameIndex index = media::index_frames(
      *input, first_pts_, [&](int64_t packets) { return wants_more(packets / packets_each); });
  WB_TRY(input->status());
  if (is_woven_)
    index = {.frames = divide_up(index.frames, packets_each), .checksum = index.checksum};
  return index;
}

Result<bool> Source::seek(const media::FrameIndex& index, int64_t frame) {
  is_skipping_ = true;
  Result<bool> has_arrived = without_exceptions([&] { return skip_to(index, frame); });
  is_skipping_ = false;
  for (const std::string& line : std::exchange(skipped_damage_, {})) tell_damage(line);
  sought_frame_ = frame;
  return has_arrived;
}

Result<bool> Source::skip_to(const media::FrameIndex& index, int64_t frame) {
  const int64_t next = upcoming_ ? upcoming_->number : frames_;
  const media::SeekPoint* point = index.point_before(frame);
  if (point != nullptr && point->frame > 0 && (frame < next || point->frame > next)) {
    if (!WB_TRY(jump(*point))) WB_TRY(open_input());
  } else if (frame < next) {
    WB_TRY(open_input());
  }
  while (!has_ended_ && (!upcoming_ || upcoming_->number < frame)) {
    if (upcoming_) take_other_packets();
    upcoming_ = WB_TRY(advance());
  }
  return upcoming_ != nullptr;
}

// Says whether it has arrived.
Result<bool> Source::jump(const media::SeekPoint& point) {
  if (!input_->seek(point)) return false;
  if (decoder_) decoder_->flush();
  if (coded_) coded_->start_midway();
  // Already now, as the number of frames that are wanted from here decides on the decoders.
  frames_ = point.frame;
  std::optional<int64_t> pts;
  do upcoming_ = WB_TRY(next_frame(pts));
  while (upcoming_ && !input_->is_bare() && pts < point.pts);
  if (!upcoming_ || (!input_->is_bare() && pts != point.pts)) return false;
  clock_ = {};
  has_ended_ = false;
  stamp(*upcoming_, pts);
  if (pts && input_->has_timestamps())
    input_->take_other_packets(static_cast<double>(*pts) * track_.time_base.value());
  return true;
}

void Source::report_damage(const std::string& line) {
  if (!is_skipping_) return tell_damage(line);
  if (skipped_damage_.size() < kMaxHeld) skipped_damage_.push_back(line);
}

void Source::tell_damage(const std::string& line) {
  // Stopping may cut a pipe within a frame, which is no fault of the input.
  if (media::is_stopping() && is_pipe()) return;
  is_damaged_ = true;
  if (frames_ > 0) return notify_(line);
  if (early_damage_.size() < kMaxHeld) early_damage_.push_back(line);
}

Result<std::shared_ptr<SourceFrame>> Source::next_frame(std::optional<int64_t>& pts) {
  auto frame = std::make_shared<SourceFrame>();
  const std::ptrdiff_t earlier_damage = std::ssize(skipped_damage_);
  if (decoder_) {
    std::optional<media::VideoFrame> decoded =
        WB_TRY(decoder_->next(frame_limit_.value_or(INT64_MAX) - frames_));
    if (!decoded) WB_TRY(input_->status());
    input_->report_wrong_crcs();
    if (decoded) pts = media::pts_of(*decoded->frame);
    if (media::ImageSequence* images = input_->images()) {
      images->account_for(decoded ? pts.value_or(0) : images->size(),
                          decoded && decoded->is_damaged,
                          [this](const std::string& line) { report_damage(line); });
    }
    if (!decoded) return nullptr;
    // The pictures before an open GOP's first seem damaged after a seek.
    if (!media::is_predicted(*decoded->frame) && !decoded->is_damaged) skipped_damage_.clear();
    frame->is_from_gpu = decoded->is_on_device();
    frame->content = std::move(*decoded);
    return frame;
  }
  std::optional<CodedVideoFrame> coded = WB_TRY(coded_->next());
  if (!coded || frames_ + 1 == frame_limit_) input_->report_wrong_crcs();
  if (!coded) return nullptr;
  pts = coded->pts;
  if (!coded->motion || coded->motion->header.is_intra())
    skipped_damage_.erase(skipped_damage_.begin(), skipped_damage_.begin() + earlier_damage);
  frame->is_from_gpu = coded_->is_on_gpu();
  frame->content = std::move(*coded);
  return frame;
}

void Source::stamp(SourceFrame& frame, std::optional<int64_t> pts) {
  frame.number = frames_++;
  frame.siting = track_.labels.siting();
  const double period = 1 / (track_.labels.video.frame_rate.value() * track_.time_base.value());
  frame.pts = clock_.anchor_pts +
              std::llround(static_cast<double>(frame.number - clock_.anchor_number) * period);
  if (pts && input_->has_timestamps()) {
    const int64_t own = *pts + clock_.correction;
    if (own < clock_.last || input_->has_jumped())
      notify_("the input's clock jumps back or ahead; later frames go on from where it was");
    if (own < clock_.last) {
      clock_.correction += frame.pts - own;
    } else {
      frame.pts = own;
    }
    clock_.anchor_number = frame.number;
    clock_.anchor_pts = frame.pts;
  }
  if (clock_.last) frame.pts = std::max(frame.pts, *clock_.last + 1);
  clock_.last = frame.pts;
}

Result<std::shared_ptr<SourceFrame>> Source::advance() {
  std::optional<int64_t> pts;
  std::shared_ptr<SourceFrame> frame = WB_TRY(next_frame(pts));
  has_ended_ = !frame;
  if (frame) stamp(*frame, pts);
  return frame;
}

Result<std::shared_ptr<const SourceFrame>> Source::read() {
  if (upcoming_) return std::move(upcoming_);
  if (has_ended_ || frames_ == frame_limit_ || (media::is_stopping() && !is_pipe())) return nullptr;
  return WB_TRY(advance());
}

std::vector<media::AvPacket> Source::take_other_packets() {
  if (coded_) input_->look_ahead();
  const auto end = static_cast<double>(clock_.last.value_or(0) + media::frame_duration(track_));
  return input_->take_other_packets(has_ended_ ? INFINITY : end * track_.time_base.value());
}

void Source::interrupt() const {
  input_->interrupt();
  if (request_.hints.feed) request_.hints.feed->end();
}

std::optional<double> Source::progress() const {
  const std::optional<double> of_file = input_->progress();
  if (!frame_limit_) return of_file;
  const double of_range = static_cast<double>(frames_ - sought_frame_) /
                          static_cast<double>(*frame_limit_ - sought_frame_);
  return sought_frame_ > 0 ? of_range : std::max(of_file.value_or(0), of_range);
}

}  // namespace wavebrook
