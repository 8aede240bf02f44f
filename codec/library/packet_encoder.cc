#include "codec/library/packet_encoder.h"

#include "codec/syntax/checksums.h"

namespace wavebrook::library {

Result<std::unique_ptr<PacketEncoder>> PacketEncoder::open(std::unique_ptr<Stream> stream,
                                                           const EncoderSetup& setup) {
  auto encoder = std::make_unique<PacketEncoder>(std::move(stream));
  WB_TRY(encoder->make_plan(setup));
  return encoder;
}

Status PacketEncoder::make_plan(const EncoderSetup& setup) {
  CodecSettings settings = WB_TRY(setup.coding.settings());
  setup_ = setup;
  is_exact_ = is_exact(settings);
  video_ = setup.video;
  if (setup.layout) WB_TRY(choose_video(*setup.layout, settings));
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

Status PacketEncoder::choose_video(const PixelLayout& layout, CodecSettings& settings) {
  std::optional<PictureFormat> asked;
  if (setup_.pixel_format) asked = WB_TRY(parse_pixel_format(*setup_.pixel_format));
  FormatNeeds needs = format_needs(settings, setup_.coding.is_lossless, asked);
  needs.keeps_rgb = is_exact_ && !asked;
  const SampleTraits given =
      traits_of({video_.picture.size, layout.chroma, layout.bit_depth}, layout.is_rgb);
  const Notify notify = notes_.notifier();
  const PictureFormat format = WB_TRY(choose_format(given, needs, notify));
  video_.picture = {format.size, format.chroma, layout.bit_depth};
  if (given.is_rgb) video_.set_encoding(needs.keeps_rgb ? kRgb : Encoding());
  if (given.is_rgb) setup_.video.set_encoding(video_.encoding());
  if (given.is_rgb && needs.keeps_rgb)
    auxiliary_of(settings).source = {traits_of(format, true).name};
  video_ = video_for_coding(video_, format.bit_depth, is_exact_, {notify, notify, notify});
  return {};
}

// If the settings gave no layout, the format yields to the first frame's where it would spoil that.
Status PacketEncoder::make_room_for(const PixelLayout& layout) {
  const PictureFormat& format = video_.picture;
  const bool is_cut = layout.bit_depth > format.bit_depth;
  const bool is_changed =
      is_cut || layout.chroma < format.chroma || layout.is_rgb != video_.is_rgb();
  const bool spoils_hdr = is_cut && format.bit_depth == 8 && video_.light().is_hdr();
  const bool is_spoilt = is_exact_ ? is_changed : spoils_hdr;
  if (!is_spoilt) return {};
  if (encoder_)
    return bad_usage(
        "the stream has begun as {}, which cannot hold this frame; give its layout in the settings",
        traits_of(format, video_.is_rgb()).name);
  EncoderSetup setup = setup_;
  setup.layout = layout;
  if (!is_exact_) setup.pixel_format = pixel_format_name(format);
  return make_plan(setup);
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
  if (!setup_.layout) WB_TRY(make_room_for(image.layout));
  if (!encoder_) {
    mode_ = wait;
    const int threads = wait == Wait::kYes ? 0 : plan_.threads_for(*stream_);
    encoder_ = std::make_unique<Encoder>(*stream_, plan_,
                                         EncoderOptions{threads, false, setup_.on_progress});
    decode_clock_ = DecodeClock(plan_.reorder_delay);
  }
  const bool is_full = wait == Wait::kYes ? has_packets() : encoder_->is_full();
  if (is_full) return false;

  const bool is_plain = needs_no_conversion(image, setup_.video, video_);
  Frame frame =
      is_plain ? Frame{image.as_picture()} : WB_TRY(port_.take_in(image, setup_.video, video_));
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
    // The caller may start a new file at any key frame, and a muxer may drop the end.
    set_promise_of_end_mark(packet.bytes, false);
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
