// This is the element wavebrookrtppay, which has the packetiser of `wavebrook send`.
#include <gst/rtp/gstrtpbasepayload.h>

#include "bindings/gstreamer/plugin.h"
#include "codec/rtp/send/packetiser.h"

namespace wavebrook::gstreamer {
namespace {

class PayloaderState {
 public:
  explicit PayloaderState(GstRTPBasePayload* element) : element_(element) {}

  bool set_caps(GstCaps* /*caps*/) {
    gst_rtp_base_payload_set_options(element_, "video", TRUE, "VC2", rtp::kVideoClock);
    return gst_rtp_base_payload_set_outcaps(element_, "profile", G_TYPE_STRING, "HQ", nullptr) !=
           FALSE;
  }

  GstFlowReturn take(GstBuffer* frame) {
    // The base class numbers the packets, and the payload's upper half of each number must agree.
    if (!packetiser_)
      packetiser_.emplace(rtp::Packetiser::Setup{0, element_->seqnum_base, slice_cap()});
    const GstClockTime pts = GST_BUFFER_PTS(frame);
    packets_.clear();
    const Status status = without_exceptions([&] {
      const ReadBuffer units(frame);
      return packetiser_->add_frame(units.bytes(), 0, packets_);
    });
    gst_buffer_unref(frame);
    if (status.ok()) return push_packets(pts);
    GST_ELEMENT_ERROR(element_, STREAM, FORMAT, ("%s", status.message().c_str()),
                      ("Code High Quality with slice-cap=%u, or raise mtu", slice_cap()));
    return GST_FLOW_ERROR;
  }

  bool answer(GstPad* pad, GstQuery* query) {
    const GstStructure* asked = gst_query_get_structure(query);
    if (asked == nullptr || gst_structure_has_name(asked, kSliceCapQuery) == FALSE)
      return base_class()->query(element_, pad, query) != FALSE;
    gst_structure_set(gst_query_writable_structure(query), "bytes", G_TYPE_UINT, slice_cap(),
                      nullptr);
    return true;
  }

  // A pipeline that is started again has new sequence numbers.
  void restart() { packetiser_.reset(); }

  static const GstRTPBasePayloadClass* base_class() {
    return static_cast<GstRTPBasePayloadClass*>(g_type_class_peek(GST_TYPE_RTP_BASE_PAYLOAD));
  }

 private:
  guint slice_cap() const {
    constexpr guint kHeaders = rtp::Header::kSize + rtp::Payload::kSlicesHeaderSize;
    return std::clamp<guint>(element_->mtu, kHeaders, UINT16_MAX) - kHeaders;
  }

  // The base class gives all packets of a list one timestamp, so each field has its own list.
  GstFlowReturn push_packets(GstClockTime pts) {
    GstBufferList* list = nullptr;
    for (const rtp::Datagrams::Entry& entry : packets_.entries()) {
      const rtp::Bytes bytes = packets_.bytes_of(entry);
      const rtp::Header header = rtp::read_packet(bytes).value().header;
      GstBuffer* packet = gst_buffer_new_memdup(bytes.data(), bytes.size());
      if (GST_CLOCK_TIME_IS_VALID(pts))
        GST_BUFFER_PTS(packet) =
            pts + gst_util_uint64_scale_ceil(header.timestamp, GST_SECOND, rtp::kVideoClock);
      if (list == nullptr) list = gst_buffer_list_new();
      gst_buffer_list_add(list, packet);
      if (!header.marker && &entry != &packets_.entries().back()) continue;
      const GstFlowReturn flow = gst_rtp_base_payload_push_list(element_, list);
      if (flow != GST_FLOW_OK) return flow;
      list = nullptr;
    }
    return GST_FLOW_OK;
  }

  GstRTPBasePayload* element_;
  std::optional<rtp::Packetiser> packetiser_;
  rtp::Datagrams packets_;
};

using PayloaderElement = Element<GstRTPBasePayload, PayloaderState>;

void set_up_payloader(GstRTPBasePayloadClass* own) {
  GstElementClass* element = GST_ELEMENT_CLASS(own);
  gst_element_class_set_static_metadata(
      element, "Wavebrook RTP payloader", "Codec/Payloader/Network/RTP",
      "Puts VC-2 High Quality into RTP packets (RFC 8450)", "The Wavebrook project");
  add_pad_template(element, GST_PAD_SINK, gst_caps_new_empty_simple(kCodedCaps));
  add_pad_template(element, GST_PAD_SRC, gst_caps_from_string(kRtpCaps));
  own->set_caps = PayloaderElement::call<&PayloaderState::set_caps>;
  own->handle_buffer = PayloaderElement::call<&PayloaderState::take>;
  own->query = PayloaderElement::call<&PayloaderState::answer>;
  element->change_state = [](GstElement* payloader, GstStateChange change) {
    if (change == GST_STATE_CHANGE_READY_TO_PAUSED) PayloaderElement::of(payloader).restart();
    return GST_ELEMENT_CLASS(PayloaderState::base_class())->change_state(payloader, change);
  };
}

}  // namespace

GType payloader_type() {
  return PayloaderElement::register_type(GST_TYPE_RTP_BASE_PAYLOAD, "GstWavebrookRtpPay",
                                         set_up_payloader);
}

}  // namespace wavebrook::gstreamer
