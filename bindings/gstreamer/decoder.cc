// wavebrookdec uses the buffers' numbers as the library's timestamps, which come back in order.
#include <cstring>
#include <set>

#include "bindings/gstreamer/formats.h"

namespace wavebrook::gstreamer {
namespace {

class DecoderState {
 public:
  explicit DecoderState(GstVideoDecoder* element) : element_(element) {
    gst_video_decoder_set_packetized(element, TRUE);
    gst_video_decoder_set_use_default_pad_acceptcaps(element, TRUE);
    GST_PAD_SET_ACCEPT_TEMPLATE(GST_VIDEO_DECODER_SINK_PAD(element));
  }

  DeviceProperties properties;

  bool start() {
    const WavebrookDevice device = properties.device();
    WavebrookDecoder* opened = nullptr;
    if (wavebrook_decoder_open(&opened, &device, WAVEBROOK_MEMORY_HOST) < 0) {
      fail(element_);
      return false;
    }
    decoder_.reset(opened);
    framing_ = {};
    format_ = {};
    return reset();
  }

  bool stop() {
    decoder_.reset();
    input_.reset();
    return true;
  }

  bool set_format(GstVideoCodecState* input) {
    input_.reset(gst_video_codec_state_ref(input));
    format_ = {};
    return true;
  }

  GstFlowReturn take(GstVideoCodecFrame* frame) {
    GstMapInfo bytes;
    if (gst_buffer_map(frame->input_buffer, &bytes, GST_MAP_READ) == FALSE) {
      gst_video_decoder_release_frame(element_, frame);
      return GST_FLOW_ERROR;
    }
    const bool is_framed = bytes.size > 0 && wavebrook_find_packet(bytes.data, bytes.size, 1,
                                                                   &framing_) == WAVEBROOK_OK;
    // After a seek, the pictures before a key are no damage, so they are not sent.
    if (is_framed && (framing_.is_key != 0 || framing_.is_long_gop == 0)) has_key_ = true;
    const WavebrookPacket packet{bytes.data, bytes.size, frame->system_frame_number};
    int result = WAVEBROOK_AGAIN;
    if (has_key_ && bytes.size > 0) result = wavebrook_decoder_send(decoder_.get(), &packet);
    gst_buffer_unmap(frame->input_buffer, &bytes);
    if (has_key_ && is_framed && framing_.has_frame != 0) {
      waiting_times_.insert(frame->pts);
      gst_video_codec_frame_unref(frame);
    } else {
      gst_video_decoder_release_frame(element_, frame);
    }
    return result == WAVEBROOK_AGAIN ? GST_FLOW_OK : push_frames(result);
  }

  GstFlowReturn drain() { return push_frames(wavebrook_decoder_flush(decoder_.get())); }

  bool reset() {
    wavebrook_decoder_reset(decoder_.get());
    waiting_times_.clear();
    has_key_ = false;
    return true;
  }

 private:
  GstFlowReturn push_frames(int result) {
    const bool is_damage =
        result == WAVEBROOK_ERROR_DATA || (result == WAVEBROOK_ERROR_LIMIT && format_.width > 0);
    if (result < 0 && !is_damage) return fail(element_);
    WavebrookDamage damage;
    for (int i = 0; wavebrook_decoder_damage(decoder_.get(), i, &damage) == WAVEBROOK_OK; ++i) {
      if (damage.kind != WAVEBROOK_DAMAGE_GAP)
        GST_ELEMENT_WARNING(element_, STREAM, DECODE, ("%s", damage.message), (nullptr));
    }
    GstFlowReturn flow = GST_FLOW_OK;
    WavebrookFrame next{};
    // Every frame must be taken from the decoder, even if it cannot be pushed.
    while (wavebrook_decoder_peek(decoder_.get(), &next) == WAVEBROOK_OK) {
      bool is_taken = false;
      if (flow == GST_FLOW_OK) flow = push(next, is_taken);
      if (!is_taken && wavebrook_decoder_receive(decoder_.get(), &next) < 0) return fail(element_);
    }
    return flow;
  }

  // The buffers before the numbered one have given no picture, and are released. Pictures come in
  // display order, so each takes the earliest time that is left.
  GstVideoCodecFrame* frame_numbered(int64_t number) {
    while (GstVideoCodecFrame* oldest = gst_video_decoder_get_oldest_frame(element_)) {
      if (!waiting_times_.empty())
        oldest->pts = waiting_times_.extract(waiting_times_.begin()).value();
      if (oldest->system_frame_number >= number) return oldest;
      gst_video_decoder_release_frame(element_, oldest);
    }
    return nullptr;
  }

  GstFlowReturn push(const WavebrookFrame& next, bool& is_taken) {
    constexpr size_t kFormatBytes = offsetof(WavebrookFormat, transfer) + sizeof format_.transfer;
    const bool is_new_format = std::memcmp(&next.format, &format_, kFormatBytes) != 0;
    if (is_new_format && !negotiate(next.format)) {
      const bool is_flushing = GST_PAD_IS_FLUSHING(GST_VIDEO_DECODER_SRC_PAD(element_));
      return is_flushing ? GST_FLOW_FLUSHING : GST_FLOW_NOT_NEGOTIATED;
    }
    GstVideoCodecFrame* frame = frame_numbered(next.timestamp);
    if (frame == nullptr) {
      warn(element_,
           "a buffer holds several frames, and some are dropped; put wavebrookparse in front");
      return GST_FLOW_OK;
    }
    GstFlowReturn flow = gst_video_decoder_allocate_output_frame(element_, frame);
    if (flow == GST_FLOW_OK) flow = collect_into(frame->output_buffer);
    is_taken = flow == GST_FLOW_OK;
    if (!is_taken) {
      gst_video_decoder_release_frame(element_, frame);
      return flow;
    }
    if (format_.scan == WAVEBROOK_SCAN_TOP_FIELD_FIRST)
      GST_BUFFER_FLAG_SET(frame->output_buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    return gst_video_decoder_finish_frame(element_, frame);
  }

  GstFlowReturn collect_into(GstBuffer* buffer) {
    GstVideoFrame mapped;
    if (gst_video_frame_map(&mapped, &info_, buffer, GST_MAP_WRITE) == FALSE) return GST_FLOW_ERROR;
    WavebrookFrame target = frame_over(mapped);
    const int result = wavebrook_decoder_collect(decoder_.get(), &target);
    gst_video_frame_unmap(&mapped);
    return result == WAVEBROOK_OK ? GST_FLOW_OK : fail(element_);
  }

  // Keeps the picture's own layout if the next element takes it, and else takes that one's choice.
  GstVideoFormat choose_layout(GstVideoFormat own) const {
    g_autoptr(GstCaps) allowed = gst_pad_get_allowed_caps(GST_VIDEO_DECODER_SRC_PAD(element_));
    if (allowed == nullptr || gst_caps_is_empty(allowed) != FALSE) return own;
    g_autoptr(GstCaps) wanted = gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING,
                                                    gst_video_format_to_string(own), nullptr);
    if (gst_caps_can_intersect(allowed, wanted) != FALSE) return own;
    allowed = gst_caps_fixate(allowed);
    return gst_video_format_from_string(
        gst_structure_get_string(gst_caps_get_structure(allowed, 0), "format"));
  }

  bool negotiate(const WavebrookFormat& format) {
    constexpr int kReorderedFrames = 4;
    GstVideoCodecState* output = gst_video_decoder_set_output_state(
        element_, choose_layout(planar_layout(format)), format.width, format.height, input_.get());
    GstVideoInfo& info = output->info;
    // A container's rate and aspect count first, as it can say more than a sequence header.
    if (info.fps_n == 0) {
      info.fps_n = static_cast<int>(format.rate_numerator);
      info.fps_d = static_cast<int>(format.rate_denominator);
    }
    if (!is_given("pixel-aspect-ratio")) {
      info.par_n = static_cast<int>(format.aspect_numerator);
      info.par_d = static_cast<int>(format.aspect_denominator);
    }
    info.interlace_mode = format.scan == WAVEBROOK_SCAN_PROGRESSIVE
                              ? GST_VIDEO_INTERLACE_MODE_PROGRESSIVE
                              : GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    GST_VIDEO_INFO_FIELD_ORDER(&info) = static_cast<GstVideoFieldOrder>(format.scan);
    info.colorimetry = choose_colorimetry(format, info);
    info_ = info;
    gst_video_codec_state_unref(output);
    GstClockTime latency = 0;
    if (framing_.is_long_gop != 0)
      latency = gst_util_uint64_scale(kReorderedFrames * GST_SECOND, info_.fps_d, info_.fps_n);
    gst_video_decoder_set_latency(element_, latency, latency);
    if (gst_video_decoder_negotiate(element_) == FALSE) return false;
    format_ = format;
    return true;
  }

  bool is_given(const char* field) const {
    return input_ &&
           gst_structure_has_field(gst_caps_get_structure(input_->caps, 0), field) != FALSE;
  }

  // A container's colour counts first, as it can say more than a sequence header. But the library
  // tone-maps HDR that it converts to 8 bits.
  GstVideoColorimetry choose_colorimetry(const WavebrookFormat& format,
                                         const GstVideoInfo& info) const {
    const bool is_rgb = GST_VIDEO_INFO_IS_RGB(&info);
    GstVideoColorimetry colour = colorimetry_of(format);
    const bool is_hdr = colour.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
                        colour.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
    const bool is_converted =
        format.bit_depth > 8 || is_rgb != (colour.matrix == GST_VIDEO_COLOR_MATRIX_RGB);
    if (is_hdr && is_converted && GST_VIDEO_INFO_COMP_DEPTH(&info, 0) == 8) {
      colour.transfer = GST_VIDEO_TRANSFER_BT709;
      colour.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
      if (colour.matrix != GST_VIDEO_COLOR_MATRIX_RGB) colour.matrix = GST_VIDEO_COLOR_MATRIX_BT709;
    } else if (is_given("colorimetry")) {
      const GstVideoColorimetry& given = input_->info.colorimetry;
      if (given.range != GST_VIDEO_COLOR_RANGE_UNKNOWN) colour.range = given.range;
      if (given.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN) colour.matrix = given.matrix;
      if (given.transfer != GST_VIDEO_TRANSFER_UNKNOWN) colour.transfer = given.transfer;
      if (given.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) colour.primaries = given.primaries;
    }
    if (is_rgb)
      return {GST_VIDEO_COLOR_RANGE_0_255, GST_VIDEO_COLOR_MATRIX_RGB, colour.transfer,
              colour.primaries};
    if (colour.matrix == GST_VIDEO_COLOR_MATRIX_RGB)
      return {GST_VIDEO_COLOR_RANGE_16_235, GST_VIDEO_COLOR_MATRIX_BT709, colour.transfer,
              colour.primaries};
    return colour;
  }

  GstVideoDecoder* element_;
  std::unique_ptr<WavebrookDecoder, void (*)(WavebrookDecoder*)> decoder_{nullptr,
                                                                          wavebrook_decoder_close};
  std::unique_ptr<GstVideoCodecState, void (*)(GstVideoCodecState*)> input_{
      nullptr, gst_video_codec_state_unref};
  WavebrookFraming framing_{};
  WavebrookFormat format_{};  // The output was negotiated for this format.
  GstVideoInfo info_{};
  std::multiset<GstClockTime> waiting_times_;
  bool has_key_ = false;
};

using DecoderElement = Element<GstVideoDecoder, DecoderState>;

void set_up_decoder(GstVideoDecoderClass* own) {
  GObjectClass* object = G_OBJECT_CLASS(own);
  object->set_property = [](GObject* element, guint id, const GValue* value, GParamSpec*) {
    DecoderElement::of(element).properties.set(id, value);
  };
  object->get_property = [](GObject* element, guint id, GValue* value, GParamSpec*) {
    DecoderElement::of(element).properties.get(id, value);
  };
  DeviceProperties::install(object);
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(own), "Wavebrook decoder",
                                        "Codec/Decoder/Video", "Decodes SMPTE VC-2 and Dirac",
                                        "The Wavebrook project");
  add_pad_template(GST_ELEMENT_CLASS(own), GST_PAD_SINK, gst_caps_new_empty_simple(kCodedCaps));
  add_pad_template(GST_ELEMENT_CLASS(own), GST_PAD_SRC, raw_caps());

  own->start = DecoderElement::call<&DecoderState::start>;
  own->set_format = DecoderElement::call<&DecoderState::set_format>;
  own->handle_frame = DecoderElement::call<&DecoderState::take>;
  own->finish = DecoderElement::call<&DecoderState::drain>;
  own->drain = own->finish;
  own->flush = DecoderElement::call<&DecoderState::reset>;
  own->stop = DecoderElement::call<&DecoderState::stop>;
}

}  // namespace

GType decoder_type() {
  return DecoderElement::register_type(GST_TYPE_VIDEO_DECODER, "GstWavebrookDec", set_up_decoder);
}

}  // namespace wavebrook::gstreamer
