#include "codec/library/packet_encoder.h"

namespace wavebrook::library {

PacketEncoder::PacketEncoder(std::unique_ptr<Stream> stream, const VideoFormat& video,
                             EncoderPlan plan, dirac::OnProgress on_progress)
    : stream_(std::move(stream)),
      video_(video),
      plan_(std::move(plan)),
      on_progress_(std::move(on_progress)),
      notes_(plan_.notices.begin(), plan_.notices.end()) {
  if (plan_.video.colour != video.colour || plan_.video.is_full_range != video.is_full_range)
    note(
        "only Wavebrook reads this range or colour from the stream; label it in the container too");
}

PacketEncoder::~PacketEncoder() { reset(); }

Status PacketEncoder::set_frame_bytes(uint32_t bytes) {
  EncoderPlan plan = plan_;
  auto* sliced = std::get_if<vc2::Plan>(&plan.codec);
  if (sliced == nullptr || sliced->slice_bytes == kUncapped)
    return bad_usage("only VC-2 with a cap can change it");
  WB_TRY(vc2::set_frame_bytes(*sliced, bytes));
  plan_ = plan;
  if (encoder_) encoder_->replan(std::move(plan));
  return {};
}

Result<bool> PacketEncoder::add(const Image& image, int64_t timestamp, Wait wait) {
  if (is_finished_) return bad_usage("the stream is finished");
  if (encoder_ && wait != mode_)
    return bad_usage("a stream's frames must all be sent, or all be submitted");
  if (!encoder_) {
    mode_ = wait;
    encoder_ = std::make_unique<Encoder>(
        *stream_, plan_,
        EncoderOptions{wait == Wait::kYes ? 0 : plan_.threads_for(*stream_), false, on_progress_});
  }
  if (wait == Wait::kYes ? !ready_.empty() : encoder_->is_full()) return false;

  const bool is_plain = needs_no_conversion(image, video_);
  Frame frame = is_plain ? Frame{image.as_picture()} : WB_TRY(port_.take_in(image, video_));
  if (is_plain && wait == Wait::kNo) {
    frame.owner =
        std::make_shared<Image>(image);  // The caller keeps the samples, so no copy is needed.
    WB_TRY(frame.mark_ready(*stream_));
  }
  frame.number = frames_;
  frame.pts = timestamp;
  WB_TRY(encoder_->submit(frame));
  if (++frames_ % plan_.gop == 0) expected_.push_back(Expected::kGop);
  if (wait == Wait::kNo) return true;
  WB_TRY(frame.wait());
  WB_TRY(collect(Wait::kYes));
  return true;
}

Status PacketEncoder::flush() {
  if (frames_ == 0) return {};
  const bool has_part_of_gop = std::exchange(frames_, 0) % plan_.gop != 0;
  WB_TRY(encoder_->flush());
  if (has_part_of_gop) expected_.push_back(Expected::kGop);
  expected_.push_back(Expected::kEndOfSequence);
  while (mode_ == Wait::kYes && WB_TRY(collect(Wait::kYes))) continue;
  return {};
}

Status PacketEncoder::finish() {
  is_finished_ = true;
  return flush();
}

void PacketEncoder::reset() {
  encoder_.reset();
  // A copy of the caller's frame may still be queued.
  if (mode_ == Wait::kNo) static_cast<void>(stream_->wait());
  frames_ = 0;
  is_finished_ = false;
  expected_.clear();
  recent_dts_.clear();
  ready_.clear();
}

Result<const Packet*> PacketEncoder::peek(Wait wait) {
  if (ready_.empty()) WB_TRY(collect(wait));
  return ready_.empty() ? nullptr : &ready_.front();
}

void PacketEncoder::pass() {
  given_ = std::move(ready_.front());
  ready_.pop_front();
}

Result<bool> PacketEncoder::collect(Wait wait) {
  if (expected_.empty()) return false;
  Result<std::optional<Gop>> gop = encoder_->collect(wait);
  if (gop.ok() && !gop.value() && expected_.front() == Expected::kGop) return false;
  expected_.pop_front();
  if (std::optional<Gop> coded = WB_TRY(std::move(gop))) {
    take_gop(std::move(*coded));
    return true;
  }
  const auto end = std::make_shared<std::vector<uint8_t>>(encoder_->end_of_sequence());
  const Packet& last = ready_.empty() ? given_ : ready_.back();
  ready_.push_back({.bytes = *end, .owner = end, .pts = last.pts, .dts = last.dts, .type = ""});
  return true;
}

void PacketEncoder::take_gop(Gop gop) {
  // Before the first frame, time goes on backwards at its pace. Timestamps may be any numbers.
  const auto first = static_cast<uint64_t>(gop[0].dts);
  const uint64_t step = gop.size() > 1 ? gop[1].dts - first : 1;
  for (int early = plan_.reorder_delay; std::ssize(recent_dts_) < plan_.reorder_delay; --early)
    recent_dts_.push_back(static_cast<int64_t>(first - early * step));
  for (Packet& packet : gop) {
    recent_dts_.push_back(packet.dts);
    packet.dts = recent_dts_.front();
    recent_dts_.pop_front();
    if (packet.is_capped)
      note("some slices are coarser than the rest, so that they fit the slice cap");
    if (!packet.keeps_buffer)
      note("some pictures are too large for the maximum rate, even at the coarsest quantiser");
    ready_.push_back(std::move(packet));
  }
}

void PacketEncoder::note(const std::string& line) {
  if (std::ranges::count(notes_, line) == 0) notes_.push_back(line);
}

}  // namespace wavebrook::library
