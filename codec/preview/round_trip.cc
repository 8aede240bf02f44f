#include "codec/preview/round_trip.h"

#include "codec/dirac/linker.h"

namespace wavebrook::preview {
namespace {

void ignore_damage(const std::string& /*line*/) {}

}  // namespace

Result<std::unique_ptr<RoundTrip>> RoundTrip::create(Stream& stream, Vc2Coders& coders, Clip& clip,
                                                     const EncodeRequest& request, bool inspects,
                                                     const Notify& notify) {
  media::Track track = clip.source().track();
  if (inspects)
    return std::make_unique<RoundTrip>(
        stream, clip, LoadRules{.video = track.labels.video, .keeps_own_format = true});
  const Filters filters = settle_filters(request.filters, track, notify);
  LoadRules rules =
      WB_TRY(rules_for_coding(request, clip.source().samples(), track.labels.video, notify));
  rules.filters = filters;
  auto trip = std::make_unique<RoundTrip>(stream, clip, rules);
  if (const auto* settings = std::get_if<dirac::Settings>(&request.settings)) {
    trip->dirac_plan_ = WB_TRY(dirac::make_plan(rules.video, *settings));
    trip->dirac_ = std::make_unique<dirac::Encoder>(stream, trip->dirac_plan_);
    for (const std::string& line : trip->dirac_plan_.notices) notify(line);
    return trip;
  }
  const vc2::Plan plan =
      WB_TRY(vc2::make_plan(rules.video, std::get<vc2::Settings>(request.settings)));
  for (const std::string& line : plan.notices) notify(line);
  if (!coders.encoder || !coders.encoder->adopt(plan))
    coders.encoder = WB_TRY(vc2::Encoder::create(stream, plan));
  trip->vc2_ = &coders;
  return trip;
}

Result<Frames> RoundTrip::run(int64_t first, const Listener& listener) {
  std::vector<Frame> frames;
  while (std::ssize(frames) < gop()) {
    if (dirac_) WB_TRY(listener.on_progress(0));
    const Stopwatch reading;
    const std::optional<Shot> shot = WB_TRY(clip_.shot(first + std::ssize(frames), rules_.filters));
    if (!shot) break;
    Frame& frame = frames.emplace_back(
        Frame{shot->number, rules_.video, clip_.source().track().labels.orientation()});
    frame.ms[kRead] = reading.ms();
    PictureView picture;
    WB_TRY(load(*shot, frame, picture));
    if (vc2_) {
      WB_TRY(code_vc2(picture, frame));
    } else if (dirac_) {
      WB_TRY(dirac_->add(picture));
      listener.on_draft(frame);
    } else {
      frame.anatomy = anatomy_of(shot->frame->content);
      frame.video.picture = picture.format;
    }
  }
  if (dirac_ && !frames.empty()) WB_TRY(code_dirac(frames, listener));
  Frames kept;
  for (Frame& frame : frames) kept.push_back(std::make_shared<Frame>(std::move(frame)));
  return kept;
}

Status RoundTrip::load(const Shot& shot, Frame& frame, PictureView& on_device) {
  const Stopwatch stopwatch;
  on_device = WB_TRY(loader_.load(shot));
  frame.source = frame.filtered = frame.decoded = WB_TRY(keep_on_host(stream_, on_device));
  if (!rules_.filters.is_empty())
    frame.source = WB_TRY(keep_on_host(stream_, WB_TRY(unfiltered_.load(*shot.frame))));
  frame.ms[vc2_ || dirac_ ? kFilter : kDecode] = stopwatch.ms();
  return {};
}

Status RoundTrip::code_vc2(const PictureView& picture, Frame& frame) {
  const Stopwatch encoding;
  const std::span<const uint8_t> packet = WB_TRY(vc2_->encoder->encode(picture, frame.number));
  frame.ms[kEncode] = encoding.ms();
  const Stopwatch decoding;
  std::optional<vc2::CodedFrame> coded =
      WB_TRY(vc2::FrameReader(bytes_from(packet), ignore_damage).next());
  if (!coded) return failure("frame {} cannot be decoded again", frame.number);
  const PictureView decoded = WB_TRY(vc2_->decoder.decode(*coded));
  frame.decoded = WB_TRY(keep_on_host(stream_, decoded));
  frame.anatomy = anatomy_of(std::move(*coded));
  frame.anatomy.bytes = packet.size();
  frame.ms[kDecode] = decoding.ms();
  return measure(picture, decoded, frame);
}

Status RoundTrip::code_dirac(std::span<Frame> frames, const Listener& listener) {
  const auto count = static_cast<int>(frames.size());
  const Stopwatch encoding;
  dirac_->on_progress = [&](int done) {
    return listener.on_progress(static_cast<double>(done) / count);
  };
  const dirac::CodedCell cell =
      WB_TRY(dirac_->encode(dirac::RateControl(dirac_plan_).target(frames[0].number, count)));
  const double encoding_ms = encoding.ms();
  std::vector<uint8_t> bytes;
  for (const dirac::Packet& packet :
       dirac::Linker(dirac_plan_.sequence_header).link(cell, frames[0].number)) {
    bytes.insert(bytes.end(), packet.bytes.begin(), packet.bytes.end());
  }
  dirac::FrameReader reader(stream_, bytes_from(bytes), {ignore_damage});
  double decoding_ms = 0;
  for (int i = 0; i < count; ++i) {
    WB_TRY(listener.on_progress(1));
    const Stopwatch decoding;
    const std::optional<dirac::Frame> coded = WB_TRY(reader.next());
    if (!coded) return failure("frame {} cannot be decoded again", frames[i].number);
    decoding_ms += decoding.ms();
    const PictureView& decoded = coded->samples->decoded.view();
    frames[i].decoded = WB_TRY(keep_on_host(stream_, decoded));
    frames[i].anatomy = anatomy_of(*coded);
    WB_TRY(measure(dirac_->frame(i), WB_TRY(uploaded_.stage(stream_, decoded, Memory::kDevice)),
                   frames[i]));
  }
  for (Frame& frame : frames) {
    frame.ms[kEncode] = encoding_ms / count;
    frame.ms[kDecode] = decoding_ms / count;
  }
  return {};
}

Status RoundTrip::measure(const PictureView& filtered, const PictureView& decoded, Frame& frame) {
  const Stopwatch stopwatch;
  frame.quality = WB_TRY(meter_.measure(filtered, decoded));
  frame.ms[kMeasure] = stopwatch.ms();
  return {};
}

}  // namespace wavebrook::preview
