// This is the element wavebrookrtpdepay, which puts frames together as `wavebrook receive` does.
// Putting packets in order is left to rtpjitterbuffer.
#include <gst/rtp/gstrtpbasedepayload.h>

#include "bindings/gstreamer/plugin.h"
#include "codec/rtp/receive/concealer.h"
#include "codec/rtp/receive/joiner.h"
#include "codec/syntax/preamble.h"

namespace wavebrook::gstreamer {
namespace {

class DepayloaderState {
 public:
  explicit DepayloaderState(GstRTPBaseDepayload* element) : element_(element) { restart(); }

  static const GstRTPBaseDepayloadClass* base_class() {
    return static_cast<GstRTPBaseDepayloadClass*>(g_type_class_peek(GST_TYPE_RTP_BASE_DEPAYLOAD));
  }

  GstBuffer* take(GstBuffer* buffer) {
    const ReadBuffer datagram(buffer);
    const std::optional<rtp::PacketView> packet = rtp::read_packet(datagram.bytes());
    if (!packet) return nullptr;
    const rtp::Header& header = packet->header;
    if (latest_ && latest_->ssrc != header.ssrc) end_run();
    const uint16_t lost = latest_ ? header.sequence - latest_->sequence - 1 : 0;
    if (!latest_ || latest_->timestamp != header.timestamp)
      stamp_ = {header.timestamp, GST_BUFFER_PTS(buffer)};
    latest_ = header;
    const Status status = without_exceptions([&] {
      depacketiser_.value().take({*packet, rtp::Clock::now(), lost});
      return Status();
    });
    if (!status.ok())
      GST_ELEMENT_ERROR(element_, STREAM, FAILED, ("%s", status.message().c_str()), (nullptr));
    return nullptr;
  }

  bool follow(GstEvent* event) {
    if (GST_EVENT_TYPE(event) == GST_EVENT_EOS) end_run();
    if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) restart();
    return base_class()->handle_event(element_, event) != FALSE;
  }

  void restart() {
    concealer_.emplace([this](rtp::LinkFrame frame) { push(std::move(frame)); }, counts_);
    joiner_ = {};
    video_.reset();
    start_run();
  }

 private:
  // A packet with this RTP timestamp had this time in the pipeline.
  struct Stamp {
    uint32_t timestamp = 0;
    GstClockTime pts = GST_CLOCK_TIME_NONE;
  };

  void start_run() {
    depacketiser_.emplace(
        [this](rtp::WirePicture picture) { concealer_.value().take(std::move(picture)); }, counts_);
    latest_.reset();
  }

  void end_run() {
    depacketiser_.value().close_picture();
    concealer_.value().end_run();
    start_run();
  }

  void announce(std::span<uint8_t> units) {
    Result<Sequence> sequence = read_preamble(units);
    if (!sequence.ok() || video_ == sequence.value().video) return;
    const VideoFormat& video = video_.emplace(sequence.value().video);
    GstCaps* caps = gst_caps_new_simple(
        kCodedCaps, "parsed", G_TYPE_BOOLEAN, TRUE, "width", G_TYPE_INT, video.picture.size.width,
        "height", G_TYPE_INT, video.picture.size.height, "framerate", GST_TYPE_FRACTION,
        std::min<uint32_t>(video.frame_rate.numerator, G_MAXINT),
        std::min<uint32_t>(video.frame_rate.denominator, G_MAXINT), nullptr);
    gst_pad_set_caps(GST_RTP_BASE_DEPAYLOAD_SRCPAD(element_), caps);
    gst_caps_unref(caps);
  }

  // A frame with lost packets is only finished by a later one, whose time is not its own.
  GstClockTime time_of(const rtp::LinkFrame& frame) const {
    if (!GST_CLOCK_TIME_IS_VALID(stamp_.pts)) return GST_CLOCK_TIME_NONE;
    const int32_t ticks = std::max(static_cast<int32_t>(stamp_.timestamp - frame.timestamp), 0);
    return stamp_.pts -
           std::min(gst_util_uint64_scale(ticks, GST_SECOND, rtp::kVideoClock), stamp_.pts);
  }

  void push(rtp::LinkFrame frame) {
    announce(frame.units);
    joiner_.join(frame.units);
    GstBuffer* buffer = gst_buffer_new_memdup(frame.units.data(), frame.units.size());
    GST_BUFFER_PTS(buffer) = time_of(frame);
    GST_BUFFER_DURATION(buffer) = static_cast<GstClockTime>(frame.seconds * GST_SECOND);
    if (!frame.is_concealed.empty()) GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_CORRUPTED);
    gst_rtp_base_depayload_push(element_, buffer);
  }

  GstRTPBaseDepayload* element_;
  rtp::ReceiveCounts counts_;
  std::optional<rtp::Depacketiser> depacketiser_;
  std::optional<rtp::Concealer> concealer_;
  rtp::Joiner joiner_;
  std::optional<rtp::Header> latest_;
  Stamp stamp_;
  std::optional<VideoFormat> video_;
};

using DepayloaderElement = Element<GstRTPBaseDepayload, DepayloaderState>;

void set_up_depayloader(GstRTPBaseDepayloadClass* own) {
  GstElementClass* element = GST_ELEMENT_CLASS(own);
  gst_element_class_set_static_metadata(
      element, "Wavebrook RTP depayloader", "Codec/Depayloader/Network/RTP",
      "Takes VC-2 High Quality out of RTP packets (RFC 8450)", "The Wavebrook project");
  add_pad_template(element, GST_PAD_SINK, gst_caps_from_string(kRtpCaps));
  add_pad_template(element, GST_PAD_SRC, gst_caps_new_empty_simple(kCodedCaps));
  own->process = DepayloaderElement::call<&DepayloaderState::take>;
  own->handle_event = DepayloaderElement::call<&DepayloaderState::follow>;
  element->change_state = [](GstElement* depayloader, GstStateChange change) {
    if (change == GST_STATE_CHANGE_READY_TO_PAUSED) DepayloaderElement::of(depayloader).restart();
    return GST_ELEMENT_CLASS(DepayloaderState::base_class())->change_state(depayloader, change);
  };
}

}  // namespace

GType depayloader_type() {
  return DepayloaderElement::register_type(GST_TYPE_RTP_BASE_DEPAYLOAD, "GstWavebrookRtpDepay",
                                           set_up_depayloader);
}

}  // namespace wavebrook::gstreamer
