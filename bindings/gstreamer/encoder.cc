// This is the element wavebrookenc. The library's timestamps are the frames' numbers.
#include <deque>

#include "bindings/gstreamer/encoder_properties.h"
#include "bindings/gstreamer/formats.h"

namespace wavebrook::gstreamer {
namespace {

class EncoderState {
 public:
  explicit EncoderState(GstVideoEncoder* element) : element_(element) {}

  EncoderProperties properties;

  bool set_format(GstVideoCodecState* input) {
    if (drain() < GST_FLOW_EOS) return false;
    info_ = input->info;
    if (GST_VIDEO_INFO_INTERLACE_MODE(&info_) > GST_VIDEO_INTERLACE_MODE_MIXED) return false;
    if (GST_VIDEO_INFO_HAS_ALPHA(&info_))
      warn(element_, "alpha is dropped, and the picture is laid over black");
    wavebrook_default_settings(&settings_);
    settings_.format = format_of(info_);
    if (!properties.apply_to(settings_)) return refuse();
    if (settings_.slice_cap == 0) settings_.slice_cap = slice_cap_of_payloader();
    // Every lossy encoder converts RGB, so that is announced as Y'CbCr and gives no warning.
    const bool is_lossless = settings_.lossless != 0 || settings_.qindex == 0;
    const bool converts_rgb = GST_VIDEO_INFO_IS_RGB(&info_) && !is_lossless;
    settings_.layout =
        layout_of(converts_rgb ? GST_VIDEO_FORMAT_Y444 : GST_VIDEO_INFO_FORMAT(&info_));
    if (!open()) return false;
    GstVideoCodecState* output = gst_video_encoder_set_output_state(
        element_, gst_caps_new_simple(kCodedCaps, "parsed", G_TYPE_BOOLEAN, TRUE, nullptr), input);
    const GstVideoColorimetry given = colorimetry_of(settings_.format);
    const GstVideoColorimetry coded = colorimetry_of(plan_.format);
    if (GST_VIDEO_INFO_IS_RGB(&info_) || gst_video_colorimetry_is_equal(&given, &coded) == FALSE)
      output->info.colorimetry = coded;
    gst_video_codec_state_unref(output);
    // The first decoding times lie before the first frame, so they need room. The segment moves
    // too.
    if (plan_.reorder_delay > 0 && !has_lead_) {
      gst_video_encoder_set_min_pts(element_, 3600 * GST_SECOND);
      has_lead_ = true;
    }
    report_latency();
    return true;
  }

  GstFlowReturn take(GstVideoCodecFrame* owned) {
    const std::unique_ptr<GstVideoCodecFrame, void (*)(GstVideoCodecFrame*)> frame(
        owned, gst_video_codec_frame_unref);
    if (!encoder_) return GST_FLOW_NOT_NEGOTIATED;
    if (!has_frames_ && !follow_field_order(frame->input_buffer)) return GST_FLOW_ERROR;
    if (const std::optional<uint64_t> bitrate = properties.take_new_bitrate()) {
      if (const GstFlowReturn flow = follow_bitrate(*bitrate); flow != GST_FLOW_OK) return flow;
    }
    if (GST_VIDEO_CODEC_FRAME_IS_FORCE_KEYFRAME(frame) && plan_.gop > 1) {
      if (const GstFlowReturn flow = drain(); flow != GST_FLOW_OK) return flow;
    }
    GstVideoFrame mapped;
    if (gst_video_frame_map(&mapped, &info_, frame->input_buffer, GST_MAP_READ) == FALSE)
      return GST_FLOW_ERROR;
    WavebrookFrame given = frame_over(mapped);
    given.timestamp = frame->system_frame_number;
    const int result = wavebrook_encoder_send(encoder_.get(), &given);
    gst_video_frame_unmap(&mapped);
    has_frames_ = true;
    times_.push_back(frame->pts);
    return result < 0 ? fail(element_) : push_packets();
  }

  GstFlowReturn drain() {
    if (!encoder_) return GST_FLOW_OK;
    return wavebrook_encoder_flush(encoder_.get()) < 0 ? fail(element_) : push_packets();
  }

  bool reset() {
    if (encoder_) wavebrook_encoder_reset(encoder_.get());
    times_.clear();
    packets_ = 0;
    has_frames_ = false;
    return true;
  }

  bool stop() {
    encoder_.reset();
    return true;
  }

 private:
  // Posts the library's latest error, for a method that can only say no.
  bool refuse() {
    fail(element_);
    return false;
  }

  GstClockTime period() const {
    return gst_util_uint64_scale_ceil(GST_SECOND, settings_.format.rate_denominator,
                                      settings_.format.rate_numerator);
  }

  bool open() {
    WavebrookEncoder* opened = nullptr;
    if (wavebrook_encoder_open(&opened, &settings_) < 0) return refuse();
    adopt(opened);
    return true;
  }

  void adopt(WavebrookEncoder* opened) {
    encoder_.reset(opened);
    wavebrook_encoder_plan(opened, &plan_);
    notes_ = 0;
    reset();
  }

  // Gives 0 if no payloader follows.
  int slice_cap_of_payloader() const {
    GstQuery* query =
        gst_query_new_custom(GST_QUERY_CUSTOM, gst_structure_new_empty(kSliceCapQuery));
    guint bytes = 0;
    if (gst_pad_peer_query(GST_VIDEO_ENCODER_SRC_PAD(element_), query) != FALSE)
      gst_structure_get_uint(gst_query_get_structure(query), "bytes", &bytes);
    gst_query_unref(query);
    return static_cast<int>(bytes);
  }

  // VC-2 only changes its cap, but Dirac has to start a new sequence. A rate that cannot be had
  // must not stop a pipeline that is on air, so it is only a warning.
  GstFlowReturn follow_bitrate(uint64_t bitrate) {
    if (bitrate == 0) return GST_FLOW_OK;
    if (settings_.profile != WAVEBROOK_PROFILE_DIRAC) {
      const uint64_t bytes = gst_util_uint64_scale(bitrate, settings_.format.rate_denominator,
                                                   8ULL * settings_.format.rate_numerator);
      if (wavebrook_encoder_set_frame_bytes(encoder_.get(), std::min<uint64_t>(bytes, UINT32_MAX)) <
          0)
        warn(element_, wavebrook_last_error());
      return GST_FLOW_OK;
    }
    if (bitrate == settings_.bitrate) return GST_FLOW_OK;
    WavebrookSettings changed = settings_;
    changed.bitrate = bitrate;
    WavebrookEncoder* opened = nullptr;
    if (wavebrook_encoder_open(&opened, &changed) < 0) {
      warn(element_, wavebrook_last_error());
      return GST_FLOW_OK;
    }
    const GstFlowReturn flow = drain();
    settings_ = changed;
    adopt(opened);
    report_latency();
    return flow;
  }

  void report_latency() const {
    const GstClockTime latency = plan_.frames_held * period();
    gst_video_encoder_set_latency(element_, latency, latency);
  }

  // Where the caps do not give the field order, only the buffers do.
  bool follow_field_order(GstBuffer* buffer) {
    const bool is_guessed = settings_.format.scan == WAVEBROOK_SCAN_TOP_FIELD_FIRST &&
                            GST_VIDEO_INFO_FIELD_ORDER(&info_) == GST_VIDEO_FIELD_ORDER_UNKNOWN;
    if (!is_guessed || GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_TFF)) return true;
    const bool has_fields =
        GST_VIDEO_INFO_INTERLACE_MODE(&info_) == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
        GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED);
    settings_.format.scan =
        has_fields ? WAVEBROOK_SCAN_BOTTOM_FIELD_FIRST : WAVEBROOK_SCAN_PROGRESSIVE;
    return open();
  }

  // Each packet is decoded when the frame `reorder_delay` before it is shown.
  GstClockTime next_decoding_time() {
    const int64_t early = plan_.reorder_delay - packets_;
    ++packets_;
    if (early < 0) times_.pop_front();
    if (early <= 0 || !GST_CLOCK_TIME_IS_VALID(times_[0])) return times_[0];
    return times_[0] - std::min(early * period(), times_[0]);
  }

  GstFlowReturn push_packets() {
    while (const char* note = wavebrook_encoder_note(encoder_.get(), notes_)) {
      warn(element_, note);
      ++notes_;
    }
    GstFlowReturn flow = GST_FLOW_OK;
    // All packets must be taken, whatever becomes of them.
    while (true) {
      WavebrookPacket packet;
      const int result = wavebrook_encoder_receive(encoder_.get(), &packet);
      if (result != WAVEBROOK_OK) return result < 0 ? fail(element_) : flow;
      flow = std::min(flow, push(packet));
    }
  }

  GstFlowReturn push(const WavebrookPacket& packet) {
    GstBuffer* buffer = gst_buffer_new_memdup(packet.data, packet.size);
    GstVideoCodecFrame* frame =
        gst_video_encoder_get_frame(element_, static_cast<int>(packet.timestamp));
    if (frame == nullptr) return push_end_of_sequence(buffer);
    frame->output_buffer = buffer;
    frame->dts = latest_dts_ = next_decoding_time();
    if (packet.is_key != 0) GST_VIDEO_CODEC_FRAME_SET_SYNC_POINT(frame);
    return gst_video_encoder_finish_frame(element_, frame);
  }

  // A muxer that needs the picture's size would store the end as one more frame.
  bool feeds_container() const {
    GstCaps* caps = gst_pad_peer_query_caps(GST_VIDEO_ENCODER_SRC_PAD(element_), nullptr);
    const bool needs_size = gst_caps_get_size(caps) > 0 &&
                            gst_structure_has_field(gst_caps_get_structure(caps, 0), "width") != 0;
    gst_caps_unref(caps);
    return needs_size;
  }

  // To put the end with the last frame, every frame would have to wait for the next.
  GstFlowReturn push_end_of_sequence(GstBuffer* buffer) {
    if (feeds_container()) {
      gst_buffer_unref(buffer);
      return GST_FLOW_OK;
    }
    if (GST_CLOCK_TIME_IS_VALID(times_.back())) {
      GST_BUFFER_PTS(buffer) = times_.back() + period() / 2;
      GST_BUFFER_DTS(buffer) = latest_dts_ + period() / 2;
      GST_BUFFER_DURATION(buffer) = period() / 2;
    }
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
    return gst_pad_push(GST_VIDEO_ENCODER_SRC_PAD(element_), buffer);
  }

  GstVideoEncoder* element_;
  GstVideoInfo info_{};
  WavebrookSettings settings_{};
  WavebrookPlan plan_{};
  std::unique_ptr<WavebrookEncoder, void (*)(WavebrookEncoder*)> encoder_{nullptr,
                                                                          wavebrook_encoder_close};
  int notes_ = 0;
  bool has_frames_ = false;
  bool has_lead_ = false;
  int64_t packets_ = 0;
  // These are the frames' times, from the one at which the latest packet is decoded.
  std::deque<GstClockTime> times_;
  GstClockTime latest_dts_ = 0;
};

using EncoderElement = Element<GstVideoEncoder, EncoderState>;

void set_up_encoder(GstVideoEncoderClass* own) {
  GObjectClass* object = G_OBJECT_CLASS(own);
  object->set_property = [](GObject* element, guint id, const GValue* value, GParamSpec*) {
    EncoderElement::of(element).properties.set(id, value);
  };
  object->get_property = [](GObject* element, guint id, GValue* value, GParamSpec*) {
    EncoderElement::of(element).properties.get(id, value);
  };
  EncoderProperties::install(object);
  gst_element_class_set_static_metadata(GST_ELEMENT_CLASS(own), "Wavebrook encoder",
                                        "Codec/Encoder/Video", "Encodes SMPTE VC-2 and Dirac",
                                        "The Wavebrook project");
  add_pad_template(GST_ELEMENT_CLASS(own), GST_PAD_SINK, raw_caps());
  add_pad_template(GST_ELEMENT_CLASS(own), GST_PAD_SRC, gst_caps_new_empty_simple(kCodedCaps));

  own->set_format = EncoderElement::call<&EncoderState::set_format>;
  own->handle_frame = EncoderElement::call<&EncoderState::take>;
  own->finish = EncoderElement::call<&EncoderState::drain>;
  own->flush = EncoderElement::call<&EncoderState::reset>;
  own->stop = EncoderElement::call<&EncoderState::stop>;
}

}  // namespace

GType encoder_type() {
  return EncoderElement::register_type(GST_TYPE_VIDEO_ENCODER, "GstWavebrookEnc", set_up_encoder);
}

}  // namespace wavebrook::gstreamer
