#include "codec/library/packet_encoder.h"

namespace wavebrook::library {

Result<std::unique_ptr<PacketEncoder>> PacketEncoder::open(std::unique_ptr<Stream> stream,
                                                           const EncoderSetup& setup) {
  auto encoder = std::make_unique<PacketEncoder>(std::move(stream));
  WB_TRY(encoder->make_plan(setup));
  return encoder;
}

Status PacketEncoder::make_plan(const EncoderSetup& setup) {
  CodecSettings settings = WB_TRY(setup.coding.settings());
  // There is no container that could label the colour.
  auxiliary_of(settings).labels_colour = true;
  video_ = setup.video;
  on_progress_ = setup.on_progress;
  if (setup.layout) {
    const PixelLayout& layout = *setup.layout;
    std::optional<PictureFormat> asked;
    if (setup.pixel_format) asked = WB_TRY(parse_pixel_format(*setup.pixel_format));
    const FormatNeeds needs = format_needs(settings, setup.coding.is_lossless, asked);
    const SampleTraits given =
        traits_of({video_.picture.size, layout.chroma, layout.bit_depth}, layout.is_rgb);
    video_.picture = WB_TRY(choose_format(given, needs, notes_.notifier()));
    if (given.is_rgb) video_.set_encoding(needs.keeps_rgb ? kRgb : Encoding());
    if (given.is_rgb && needs.keeps_rgb)
      auxiliary_of(settings).source = {traits_of(video_.picture, true).name};
  }
  if (!video_.picture.divides_evenly(1))
    return bad_usage("{} is no whole number of chroma samples", describe(video_.picture));
  if (setup.coding.is_field_coded && !video_.picture.divides_evenly(2))
    return bad_usage("{} cannot be split into two fields", describe(video_.picture));

  plan_ = WB_TRY(EncoderPlan::create(video_, settings));
  for (const std::string& line : plan_.notices) notes_.add(line);
  if (plan_.video.colour != video_.colour || plan_.video.is_full_range != video_.is_full_range)
    notes_.add(
        "only Wavebrook reads this range or colour from the stream; label it in the container too");
  return {};
}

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
    const int threads = wait == Wait::kYes ? 0 : plan_.threads_for(*stream_);
    encoder_ =
        std::make_unique<Encoder>(*stream_, plan_, EncoderOptions{threads, false, on_progress_});
    decode_clock_ = DecodeClock(plan_.reorder_delay);
  }
  const bool is_full = wait == Wait::kYes ? has_packets() : encoder_->is_full();
  if (is_full) return false;

  const bool is_plain = needs_no_conversion(image, video_);
  Frame frame = is_plain ? Frame{image.as_picture()} : WB_TRY(port_.take_in(image, video_));
  if (is_plain && wait == Wait::kNo) {
    // The caller keeps the samples, so any owner will do to spare a copy.
    frame.owner = std::make_shared<Image>(image);
    WB_TRY(frame.mark_ready(*stream_));
  }
  frame.number = frames_;
  frame.pts = timestamp;
  WB_TRY(encoder_->submit(frame));
  ++frames_;
  if (wait == Wait::kNo) return true;
  WB_TRY(frame.wait());
  WB_TRY(peek(Wait::kYes));
  return true;
}

Status PacketEncoder::flush() {
  if (frames_ == 0) return {};
  frames_ = 0;
  WB_TRY(encoder_->flush());
  return mode_ == Wait::kYes ? peek(Wait::kYes).status() : Status();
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
  gop_.clear();
  passed_ = 0;
}

bool PacketEncoder::has_packets() const {
  return passed_ < gop_.size() || (encoder_ && encoder_->has_output(Wait::kYes));
}

Result<const Packet*> PacketEncoder::peek(Wait wait) {
  if (passed_ < gop_.size()) return &gop_[passed_];
  if (!encoder_ || !encoder_->has_output(wait)) return nullptr;
  if (std::optional<Gop> gop = WB_TRY(encoder_->collect(Wait::kYes))) {
    open_gop(std::move(*gop));
  } else {
    open_end_of_sequence();
  }
  passed_ = 0;
  return &gop_.front();
}

void PacketEncoder::open_gop(Gop gop) {
  gop_ = std::move(gop);
  // Timestamps may be any numbers, so their difference is left to wrap.
  const uint64_t frame_duration =
      gop_.size() > 1 ? gop_[1].dts - static_cast<uint64_t>(gop_[0].dts) : 1;
  for (Packet& packet : gop_) {
    packet.dts = decode_clock_.next(packet.dts, frame_duration);
    if (packet.is_capped)
      notes_.add("some slices are coarser than the rest, so that they fit the slice cap");
    if (!packet.keeps_buffer)
      notes_.add(
          "some pictures are too large for the maximum rate, even at the coarsest quantiser");
  }
}

void PacketEncoder::open_end_of_sequence() {
  const auto units = std::make_shared<std::vector<uint8_t>>(encoder_->end_of_sequence());
  const Packet last = gop_.empty() ? Packet() : gop_.back();
  gop_ = {{.bytes = *units, .owner = units, .pts = last.pts, .dts = last.dts, .type = ""}};
}

}  // namespace wavebrook::library
