#include "codec/pipeline/source.h"

#include <cmath>

#include "codec/media/decode/frame_picker.h"
#include "codec/media/reversible.h"

namespace wavebrook {
namespace {

constexpr size_t kMaxDamageLines = 100;

}  // namespace

Result<std::unique_ptr<Source>> Source::open(SourceRequest request, Notify notify) {
  auto source = std::make_unique<Source>();
  source->request_ = std::move(request);
  source->notify_ = std::move(notify);
  const std::string& path = source->request_.path;
  const Status started = source->request_.hints.unless_stopped(source->start());
  WB_TRY(started.about(path == "-" ? "standard input" : path));
  return source;
}

Status Source::open_frames() {
  upcoming_.reset();
  frames_from_ = WB_TRY(FrameSource::open(request_, std::bind_front(&Source::tell_damage, this),
                                          std::bind_front(&Source::report_damage, this)));
  if (media::Input* input = frames_from_->input()) input->report_losses(notify_);
  track_.input = &info();
  frames_ = 0;
  jumped_by_ = nullptr;
  clock_ = {};
  has_ended_ = false;
  return {};
}

Status Source::start() {
  WB_TRY(open_frames());
  upcoming_ = WB_TRY(decode());
  if (!upcoming_ && early_damage_.empty()) return failure("it holds no frame");
  if (!upcoming_) return failure("no frame can be decoded: {}", early_damage_.front());

  learn_from(*upcoming_);
  const media::GivenLabels& given = request_.hints.labels;
  if (samples_.is_rgb && (given.matrix || given.is_full_range == false))
    return bad_usage("it is RGB, which has no matrix and always has full range");
  const Rational rate = track_.labels.video.frame_rate;
  const bool has_clock = info().has_timestamps || info().is_bare;
  track_.time_base = has_clock ? info().time_base : rate.inverse();
  track_.clock_start = info().clock_start;
  WB_TRY(stamp(*upcoming_));
  track_.first_pts = upcoming_->pts;

  for (const std::string& line : early_damage_) notify_(line);
  const bool lacks_image_rate = info().is_image_sequence && !info().states_image_rate;
  if (!request_.hints.rate && (lacks_image_rate || request_.hints.size)) {
    notify_(fmt::format("{} no frame rate; assuming {:g} (see --rate)",
                        request_.hints.size ? "bare samples have" : "images have", rate.value()));
  }
  return {};
}

media::Labels Source::labels_of(const SourceFrame& frame) const {
  const SampleTraits samples = frame.samples();
  media::GivenLabels given = request_.hints.labels;
  // RGB is labelled as the Y'CbCr that it will become.
  if (samples.is_rgb) given.is_full_range.reset();
  media::Labels labels = frame.labels(info());
  labels.take(given, samples.size);
  return labels;
}

void Source::learn_from(const SourceFrame& first) {
  samples_ = first.samples();
  track_.labels = labels_of(first);
  first_properties_ = first.properties(info());
  first_pts_ = first.stated_pts;
  is_cursory_ = info().is_cursory;
  holds_dirac_ = info().holds_dirac();
  if (first.coded) {
    layout_ = {samples_.name};
    recorded_layout_ = first.coded->sequence.source;
    return;
  }
  layout_ = media::source_layout_of(*first.decoded->frame, first.decoded->image);
  // The tag outlives a conversion by another program.
  const std::optional<SourceLayout> tagged = info().recorded_layout();
  if (tagged && media::can_repack(tagged->pixel_format, samples_.name)) recorded_layout_ = tagged;
  is_woven_ = first.decoded->is_woven;
  Rational& rate = track_.labels.video.frame_rate;
  if (is_woven_) rate = rate.inverse().times(2).inverse();
  // Older versions of FFmpeg apply a curve to linear light, and newer ones do not.
  if (info().holds_linear_light())
    notify_(
        track_.labels.video.colour.transfer == Transfer::kLinear
            ? "its linear light is kept, which most players show too dark, and values above 1 are "
              "clipped"
            : "its linear light is given BT.709's transfer curve, and values above 1 are clipped");
}

bool Source::is_damaged_master() const {
  const bool is_master = info().holds_dirac() || recorded_layout_ || state().has_damaged_slice;
  return is_damaged_ && is_master && !info().is_link;
}

std::optional<int64_t> Source::last_duration() const {
  const std::optional<int64_t> end = state().video_end;
  if (!has_ended_ || is_damaged_ || !end || !clock_.last) return std::nullopt;
  const int64_t duration = *end + clock_.correction - *clock_.last;
  if (duration <= media::frame_duration(track_) * 3 / 2 + 1) return std::nullopt;
  return duration;
}

Result<media::FrameIndex> Source::index(const Observer& observer, int64_t enough) const {
  if (request_.is_pipe()) return read_only_once();
  media::InputHints hints = request_.hints;
  hints.copies_tracks = false;
  hints.foresight.expected = {};
  hints.checks_crcs = false;
  hints.is_cursory = hints.skims = is_cursory_;
  const auto input = WB_TRY(media::Input::open(request_.path, ignore_notice, hints));
  const int packets_each = is_woven_ ? 2 : 1;
  const auto wants_more = [&](int64_t packets) -> Result<bool> {
    WB_TRY(observer.tell({packets / packets_each}));
    return packets / packets_each < enough;
  };
  media::FrameIndex index = WB_TRY(media::index_frames(*input, first_pts_, wants_more));
  const bool is_unsure =
      index.times.empty() && index.frames == index.packets && !index.has_only_intra();
  if (is_unsure && !holds_dirac_ && !is_woven_) {
    const int64_t lost = WB_TRY(count_undecodable(hints, index.frames));
    index.frames -= lost;
    index.stored.erase(index.stored.begin(), index.stored.begin() + lost);
  }
  if (is_woven_)
    index = {.frames = divide_up(index.frames, packets_each), .checksum = index.checksum};
  return index;
}

// A file that starts within a GOP has packets that give no frame. Without timestamps, only decoding
// shows how many.
Result<int64_t> Source::count_undecodable(const media::InputHints& hints, int64_t packets) const {
  constexpr int64_t kMaxLeading = 16;
  SourceRequest request{request_.path, hints};
  request.hints.skims = false;
  const auto frames = WB_TRY(FrameSource::open(request, ignore_notice, ignore_notice));
  std::optional<int64_t> end;
  int64_t decoded = 0;
  while (const std::optional<SourceFrame> frame = WB_TRY(frames->next(kMaxLeading))) {
    const int64_t packet = frame->decoded->packet;
    if (!end) end = std::min(packet + kMaxLeading, packets);
    if (packet >= *end + kMaxLeading) break;
    if (packet < *end) ++decoded;
  }
  return std::max<int64_t>(end.value_or(0) - decoded, 0);
}

void Source::want(const media::FrameIndex& index, std::span<const int64_t> frames, int cores) {
  if (picks()) frames_from_->picker()->want(index, frames, cores);
}

// Says whether the picker has found the frame.
bool Source::pick(const media::FrameIndex& index, int64_t frame) {
  Result<media::VideoFrame> picked = frames_from_->picker()->pick(frame);
  if (!picked.ok()) return false;
  upcoming_ = SourceFrame::of(std::move(picked).value());
  upcoming_->number = frame;
  upcoming_->pts = index.times[frame];
  label(*upcoming_);
  frames_ = frame + 1;
  return true;
}

Result<bool> Source::seek(const media::FrameIndex& index, int64_t frame, const Observer& observer) {
  if (picks()) {
    WB_TRY(observer.tell({frame}));
    if (!index.times.empty() && frame >= index.frames) return false;
    if (pick(index, frame)) return true;
    request_.decoding.pool.reset();
    WB_TRY(start());
  }
  if (frame == position()) return true;
  if (frame < position() && request_.is_pipe()) return read_only_once();
  is_skipping_ = true;
  has_skipped_a_gap_ = false;
  const Status skipped = without_exceptions([&] { return skip_to(index, frame, observer); });
  is_skipping_ = false;
  for (const std::string& line : std::exchange(skipped_damage_, {})) tell_damage(line);
  sought_frame_ = frame;
  WB_TRY(skipped);
  return upcoming_.has_value();
}

Status Source::skip_to(const media::FrameIndex& index, int64_t frame, const Observer& observer) {
  const media::SeekPoint* point = index.point_before(frame);
  const bool goes_back = frame < position();
  const bool jumps =
      point != nullptr && point->frame > 0 && (goes_back || point->frame > position());
  const bool starts_anew = jumps ? !WB_TRY(jump(*point)) : goes_back;
  if (jumps) jumped_by_ = &index;
  if (starts_anew) WB_TRY(open_frames());
  has_left_index_ = false;
  WB_TRY(decode_to(frame, observer));
  // Damage would take the same frames from a plain decode.
  if (!has_left_index_ || is_damaged_ || !skipped_damage_.empty()) return {};
  WB_TRY(open_frames());
  return decode_to(frame, observer);
}

Status Source::decode_to(int64_t frame, const Observer& observer) {
  while (!has_ended_ && (!upcoming_ || upcoming_->number < frame)) {
    WB_TRY(observer.tell({frames_}));
    if (upcoming_) skip_other_packets();
    upcoming_ = WB_TRY(advance());
  }
  return {};
}

// Says whether it has arrived at the point's frame.
Result<bool> Source::jump(const media::SeekPoint& point) {
  if (!frames_from_->seek(point)) return false;
  // The count is set already, as the frames that are wanted from here decide on the decoders.
  frames_ = point.frame;
  next_coded_number_.reset();
  const bool goes_by_time = !info().is_bare;
  do upcoming_ = WB_TRY(decode());
  while (upcoming_ && goes_by_time && upcoming_->stated_pts < point.pts);
  if (!upcoming_ || (goes_by_time && upcoming_->stated_pts != point.pts)) return false;
  clock_ = {};
  has_ended_ = false;
  WB_TRY(stamp(*upcoming_));
  if (goes_by_time)
    frames_from_->input()->skip_other_packets(static_cast<double>(point.pts) *
                                              track_.time_base.value());
  return true;
}

bool Source::jump_near(double share) {
  if (!frames_from_->seek({.share = share})) return false;
  upcoming_.reset();
  clock_ = {};
  has_ended_ = false;
  return true;
}

std::vector<SourceFrame> Source::peek(int count) {
  const auto is_frame = [](Result<std::optional<SourceFrame>>& read) {
    return read.ok() && read.value();
  };
  while (!has_ended_ && std::ssize(peeked_) + 1 < count &&
         (peeked_.empty() || is_frame(peeked_.back())))
    peeked_.push_back(frames_from_->next(frame_limit_ - frames_));
  std::vector<SourceFrame> frames;
  if (upcoming_) frames.push_back(*upcoming_);
  for (Result<std::optional<SourceFrame>>& read : peeked_) {
    if (is_frame(read)) frames.push_back(read.value().value());
  }
  for (SourceFrame& frame : frames) {
    label(frame);
    frame.pts = frame.stated_pts.value_or(0);
  }
  return frames;
}

void Source::report_damage(const std::string& line) {
  if (!is_skipping_) return tell_damage(line);
  if (skipped_damage_.size() < kMaxDamageLines) skipped_damage_.push_back(line);
}

void Source::tell_damage(const std::string& line) {
  if (is_done_) return;
  // Stopping may cut a pipe within a frame, which is no fault of the input.
  if (request_.hints.stop.stop_requested() && request_.is_pipe()) return;
  is_damaged_ = true;
  if (frames_ > 0) return notify_(line);
  if (early_damage_.size() < kMaxDamageLines) early_damage_.push_back(line);
}

Result<std::optional<SourceFrame>> Source::decode() {
  const std::ptrdiff_t earlier_damage = std::ssize(skipped_damage_);
  if (peeked_.empty()) peeked_.push_back(frames_from_->next(frame_limit_ - frames_));
  Result<std::optional<SourceFrame>> read = std::move(peeked_.front());
  peeked_.pop_front();
  std::optional<SourceFrame> frame = WB_TRY(std::move(read));
  if (!frame) return frame;
  // FFmpeg's decoders take the pictures before an open GOP's first for damage after a seek.
  if (frame->decoded && !media::is_predicted(*frame->decoded->frame) && !frame->decoded->is_damaged)
    skipped_damage_.clear();
  if (!frame->coded) return frame;
  // An intra frame shows no earlier damage. But once frames are lost, all later ones are
  // miscounted.
  const auto& motion = frame->coded->motion;
  const uint32_t number = motion
                              ? motion->header.number / frame->coded->sequence.pictures_per_frame()
                              : frame->coded->slices->number();
  has_skipped_a_gap_ |= is_skipping_ && next_coded_number_ && number > *next_coded_number_;
  next_coded_number_ = number + 1;
  const bool is_intra = !motion || motion->header.is_intra();
  if (is_intra && !has_skipped_a_gap_)
    skipped_damage_.erase(skipped_damage_.begin(), skipped_damage_.begin() + earlier_damage);
  return frame;
}

void Source::label(SourceFrame& frame) const {
  frame.siting = track_.labels.siting();
  frame.encoding = labels_of(frame).video.encoding();
}

Status Source::stamp(SourceFrame& frame) {
  frame.number = frames_++;
  label(frame);
  const double period = 1 / (track_.labels.video.frame_rate.value() * track_.time_base.value());
  frame.pts = clock_.anchor_pts +
              std::llround(static_cast<double>(frame.number - clock_.anchor_number) * period);
  if (frame.stated_pts && info().has_timestamps) {
    const int64_t own = *frame.stated_pts + clock_.correction;
    if (own < clock_.last || state().has_jumped)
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
  return take_captions(frame);
}

Status Source::take_captions(const SourceFrame& frame) {
  const media::InputHints& hints = request_.hints;
  media::Input* input = frames_from_->input();
  if (!frame.decoded || input == nullptr || !hints.copies_tracks || !hints.takes_captions)
    return {};
  const auto captions = media::captions_of(*frame.decoded->frame);
  // A job that cannot start again must go by its first frame.
  if (frame.number == 0 &&
      (hints.foresight.expected.captions || (captions && !hints.foresight.found)))
    input->declare_captions(track_.time_base);
  if (!captions || captions->empty()) return {};
  if (!info().captions) return hints.foresight.meet(&media::Surprises::captions);
  input->add_captions(*captions, frame.pts);
  return {};
}

Result<std::optional<SourceFrame>> Source::advance() {
  std::optional<SourceFrame> frame = WB_TRY(decode());
  if (skips_indexed_frame(frame)) {
    jumped_by_ = nullptr;
    has_left_index_ = true;
    if (!is_skipping_ && !is_damaged_)
      return failure("frame {} is in the file, but the decoder does not give it", frames_);
  }
  has_ended_ = !frame;
  if (frame) WB_TRY(stamp(*frame));
  return frame;
}

// Our own decoders report each picture that is lost.
bool Source::skips_indexed_frame(const std::optional<SourceFrame>& frame) const {
  if (jumped_by_ == nullptr || info().holds_dirac() || frames_ >= std::ssize(jumped_by_->times))
    return false;
  // Otherwise a frame may have the time of one that is stored nearby.
  const bool has_display_times = jumped_by_->reorders || !info().may_reorder();
  return !frame || (has_display_times && frame->stated_pts > jumped_by_->times[frames_]);
}

Result<std::optional<SourceFrame>> Source::read() {
  if (upcoming_) return std::exchange(upcoming_, std::nullopt);
  // A pipe that is stopped ends by itself, after the bytes that are in it.
  const bool is_stopped = request_.hints.stop.stop_requested() && !request_.is_pipe();
  if (has_ended_ || frames_ >= frame_limit_ || is_stopped) return std::nullopt;
  return advance();
}

std::vector<media::AvPacket> Source::take_other_packets() {
  if (frames_from_->input() == nullptr) return {};
  frames_from_->look_ahead();
  return frames_from_->input()->take_other_packets(has_ended_ ? INFINITY : seconds_read());
}

void Source::skip_other_packets() {
  if (frames_from_->input() == nullptr) return;
  frames_from_->look_ahead();
  frames_from_->input()->skip_other_packets(seconds_read());
}

// Gives the time at which the latest frame ends.
double Source::seconds_read() const {
  const int64_t end = clock_.last.value_or(0) + media::frame_duration(track_);
  return static_cast<double>(end) * track_.time_base.value();
}

// The decoders own the reading, so the only way on is to have them decode.
std::vector<media::AvPacket> Source::take_late_packets(double seconds) {
  media::Input* input = frames_from_->input();
  if (input == nullptr || info().is_link) return {};
  is_done_ = true;
  const double period = 1 / track_.labels.video.frame_rate.value();
  for (double at = seconds_read(); input->awaits_sound(seconds, at); at += period) {
    Result<std::optional<SourceFrame>> unused = frames_from_->next(1);
    if (!unused.ok() || !unused.value()) break;
  }
  return input->take_other_packets(seconds);
}

std::optional<double> Source::progress() const {
  const std::optional<double> of_file = state().progress;
  if (frame_limit_ >= FrameRange::kEndless) return of_file;
  const double of_range = static_cast<double>(frames_ - sought_frame_) /
                          static_cast<double>(frame_limit_ - sought_frame_);
  return sought_frame_ > 0 ? of_range : std::max(of_file.value_or(0), of_range);
}

}  // namespace wavebrook
