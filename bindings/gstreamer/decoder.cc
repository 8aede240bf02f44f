// wavebrookdec. The library's timestamps are the numbers of the buffers, which it hands out in
// order.
#include <cstring>
#include <set>

#include "bindings/gstreamer/formats.h"

namespace wavebrook::gstreamer {
namespace {

class Decoding {
 public:
  explicit Decoding(GstVideoDecoder* element) : element_(element) {
    gst_video_decoder_set_packetized(element, TRUE);
    gst_video_decoder_set_use_default_pad_acceptcaps(element, TRUE);
    GST_PAD_SET_ACCEPT_TEMPLATE(GST_VIDEO_DECODER_SINK_PAD(element));
  }

  DeviceProperties properties;

  bool start() {
    const WavebrookDevice device = properties.device();
    WavebrookDecoder* opened = nullptr;
    if (wavebrook_decoder_open(&opened, &device, WAVEBROOK_MEMORY_HOST) < 0)
      return fail(element_) == GST_FLOW_OK;
    decoder_.reset(opened);
    framing_ = {};
    format_ = {};
    reset();
    return true;
  }

  void stop() {
    decoder_.reset();
    input_.reset();
  }

  void set_format(GstVideoCodecState* input) {
    input_.reset(gst_video_codec_state_ref(input));
    format_ = {};
  }

  GstFlowReturn take(GstVideoCodecFrame* frame) {
    GstMapInfo bytes;
    if (gst_buffer_map(frame->input_buffer, &bytes, GST_MAP_READ) == FALSE) {
      gst_video_decoder_release_frame(element_, frame);
      return GST_FLOW_ERROR;
    }
    const bool is_framed = bytes.size > 0 && wavebrook_find_packet(bytes.data, bytes.size, 1,
                                                                   &framing_) == WAVEBROOK_OK;
    const bool has_frame = is_framed && framing_.has_frame != 0;
    // After a seek, the pictures before a key are no damage.
    has_key_ = has_key_ || (is_framed && (framing_.is_key != 0 || framing_.is_long_gop == 0));
    const WavebrookPacket packet{bytes.data, bytes.size, frame->system_frame_number};
    const int result = has_key_ && bytes.size > 0 ? wavebrook_decoder_send(decoder_.get(), &packet)
                                                  : WAVEBROOK_AGAIN;
    gst_buffer_unmap(frame->input_buffer, &bytes);
    if (has_frame && has_key_) {
      times_.insert(frame->pts);
      gst_video_codec_frame_unref(frame);
    } else {
      gst_video_decoder_release_frame(element_, frame);
    }
    return result == WAVEBROOK_AGAIN ? GST_FLOW_OK : push_frames(result);
  }

  GstFlowReturn drain() { return push_frames(wavebrook_decoder_flush(decoder_.get())); }

  void reset() {
    wavebrook_decoder_reset(decoder_.get());
    times_.clear();
    has_key_ = false;
  }

 private:
  GstFlowReturn push_frames(int result) {
    if (result < 0 && result != WAVEBROOK_ERROR_DATA &&
        !(result == WAVEBROOK_ERROR_LIMIT && format_.width > 0))
      return fail(element_);
    WavebrookDamage damage;
    for (int i = 0; wavebrook_decoder_damage(decoder_.get(), i, &damage) == WAVEBROOK_OK; ++i) {
      if (damage.kind != WAVEBROOK_DAMAGE_GAP)
        GST_ELEMENT_WARNING(element_, STREAM, DECODE, ("%s", damage.message), (nullptr));
    }
    GstFlowReturn flow = GST_FLOW_OK;
    // All must be taken, whatever becomes of them.
    for (WavebrookFrame next{}; wavebrook_decoder_peek(decoder_.get(), &next) == WAVEBROOK_OK;) {
      bool is_taken = false;
      if (flow == GST_FLOW_OK) flow = push(next, is_taken);
      if (!is_taken && wavebrook_decoder_receive(decoder_.get(), &next) < 0) return fail(element_);
    }
    return flow;
  }

  // Buffers before it have given no picture. Pictures come in display order, and so take the times
  // in theirs.
  GstVideoCodecFrame* frame_numbered(int64_t number) {
    while (GstVideoCodecFrame* oldest = gst_video_decoder_get_oldest_frame(element_)) {
      if (!times_.empty()) oldest->pts = times_.extract(times_.begin()).value();
      if (oldest->system_frame_number >= number) return oldest;
      gst_video_decoder_release_frame(element_, oldest);
    }
    return nullptr;
  }

  GstFlowReturn push(const WavebrookFrame& next, bool& is_taken) {
    if (std::memcmp(&next.format, &format_,
                    offsetof(WavebrookFormat, transfer) + sizeof format_.transfer) != 0 &&
        !negotiate(next.format))
      return GST_PAD_IS_FLUSHING(GST_VIDEO_DECODER_SRC_PAD(element_)) ? GST_FLOW_FLUSHING
                                                                      : GST_FLOW_NOT_NEGOTIATED;
    GstVideoCodecFrame* frame = frame_numbered(next.timestamp);
    if (frame == nullptr) {
      warn(element_,
           "a buffer holds several frames, and some are dropped; put wavebrookparse in front");
      return GST_FLOW_OK;
    }
    GstFlowReturn flow = gst_video_decoder_allocate_output_frame(element_, frame);
    GstVideoFrame mapped;
    if (flow == GST_FLOW_OK &&
        gst_video_frame_map(&mapped, &info_, frame->output_buffer, GST_MAP_WRITE) == FALSE)
      flow = GST_FLOW_ERROR;
    if (flow == GST_FLOW_OK) {
      WavebrookFrame target = frame_over(mapped);
      is_taken = wavebrook_decoder_collect(decoder_.get(), &target) == WAVEBROOK_OK;
      gst_video_frame_unmap(&mapped);
      if (!is_taken) flow = fail(element_);
    }
    if (flow != GST_FLOW_OK) {
      gst_video_decoder_release_frame(element_, frame);
      return flow;
    }
    if (format_.scan == WAVEBROOK_SCAN_TOP_FIELD_FIRST)
      GST_BUFFER_FLAG_SET(frame->output_buffer, GST_VIDEO_BUFFER_FLAG_TFF);
    return gst_video_decoder_finish_frame(element_, frame);
  }

  // The picture's own layout if the next element takes that, and otherwise the one that it likes
  // best.
  GstVideoFormat choose_layout(GstVideoFormat own) const {
    GstCaps* allowed = gst_pad_get_allowed_caps(GST_VIDEO_DECODER_SRC_PAD(element_));
    if (allowed == nullptr) return own;
    GstCaps* wanted = gst_caps_new_simple("video/x-raw", "format", G_TYPE_STRING,
                                          gst_video_format_to_string(own), nullptr);
    if (gst_caps_is_empty(allowed) == FALSE && gst_caps_can_intersect(allowed, wanted) == FALSE) {
      allowed = gst_caps_fixate(allowed);
      own = gst_video_format_from_string(
          gst_structure_get_string(gst_caps_get_structure(allowed, 0), "format"));
    }
    gst_caps_unref(wanted);
    gst_caps_unref(allowed);
    return own;
  }

  bool negotiate(const WavebrookFormat& format) {
    constexpr int kReorderedFrames = 4;
    GstVideoCodecState* output = gst_video_decoder_set_output_state(
        element_, choose_layout(own_layout(format)), format.width, format.height, input_.get());
    GstVideoInfo& info = output->info;
    // A container's rate and colour count first, as they can say more than a sequence header.
    const auto is_given = [&](const char* field) {
      return input_ &&
             gst_structure_has_field(gst_caps_get_structure(input_->caps, 0), field) != FALSE;
    };
    if (info.fps_n == 0) {
      info.fps_n = static_cast<int>(format.rate_numerator);
      info.fps_d = static_cast<int>(format.rate_denominator);
    }
    info.par_n = static_cast<int>(format.aspect_numerator);
    info.par_d = static_cast<int>(format.aspect_denominator);
    info.interlace_mode = format.scan == WAVEBROOK_SCAN_PROGRESSIVE
                              ? GST_VIDEO_INTERLACE_MODE_PROGRESSIVE
                              : GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    GST_VIDEO_INFO_FIELD_ORDER(&info) = static_cast<GstVideoFieldOrder>(format.scan);
    info.colorimetry =
        merged(is_given("colorimetry") ? input_->info.colorimetry : GstVideoColorimetry{},
               colorimetry_of(format), GST_VIDEO_INFO_IS_RGB(&info));
    info_ = info;
    gst_video_codec_state_unref(output);
    const GstClockTime latency =
        framing_.is_long_gop != 0
            ? gst_util_uint64_scale(kReorderedFrames * GST_SECOND, info_.fps_d, info_.fps_n)
            : 0;
    gst_video_decoder_set_latency(element_, latency, latency);
    if (gst_video_decoder_negotiate(element_) == FALSE) return false;
    format_ = format;
    return true;
  }

  static GstVideoColorimetry merged(GstVideoColorimetry given, GstVideoColorimetry own,
                                    bool is_rgb) {
    const auto either = [](auto first, auto second) {
      return first != decltype(first){} ? first : second;
    };
    GstVideoColorimetry colour{either(given.range, own.range), either(given.matrix, own.matrix),
                               either(given.transfer, own.transfer),
                               either(given.primaries, own.primaries)};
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
  WavebrookFormat format_{};  // That the output was negotiated for.
  GstVideoInfo info_{};
  std::multiset<GstClockTime> times_;  // Of the buffers that wait.
  bool has_key_ = false;
};

using DecoderElement = Element<GstVideoDecoder, Decoding>;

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

  own->start = [](GstVideoDecoder* element) -> gboolean {
    return DecoderElement::of(element).start();
  };
  own->set_format = [](GstVideoDecoder* element, GstVideoCodecState* input) -> gboolean {
    DecoderElement::of(element).set_format(input);
    return TRUE;
  };
  own->handle_frame = [](GstVideoDecoder* element, GstVideoCodecFrame* frame) {
    return DecoderElement::of(element).take(frame);
  };
  own->finish = [](GstVideoDecoder* element) { return DecoderElement::of(element).drain(); };
  own->drain = own->finish;
  own->flush = [](GstVideoDecoder* element) -> gboolean {
    DecoderElement::of(element).reset();
    return TRUE;
  };
  own->stop = [](GstVideoDecoder* element) -> gboolean {
    DecoderElement::of(element).stop();
    return TRUE;
  };
}

}  // namespace

GType decoder_type() {
  return DecoderElement::register_type(GST_TYPE_VIDEO_DECODER, "GstWavebrookDec", set_up_decoder);
}

}  // namespace wavebrook::gstreamer
