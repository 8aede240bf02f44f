// wavebrookparse works out timestamps from the frames' numbers, as a bare stream has none.
#include <gst/base/gstbaseparse.h>

#include <optional>

#include "bindings/gstreamer/formats.h"

namespace wavebrook::gstreamer {
namespace {

class ParserState {
 public:
  explicit ParserState(GstBaseParse* element) : element_(element) {
    gst_base_parse_set_pts_interpolation(element, FALSE);
    gst_base_parse_set_infer_ts(element, FALSE);
    GST_PAD_SET_ACCEPT_TEMPLATE(GST_BASE_PARSE_SINK_PAD(element));
  }

  bool start() {
    *this = ParserState(element_);
    gst_base_parse_set_min_frame_size(element_, kMinUnitBytes);
    return true;
  }

  GstFlowReturn take(GstBaseParseFrame* frame, gint* skipped) {
    GstMapInfo bytes;
    if (gst_buffer_map(frame->buffer, &bytes, GST_MAP_READ) == FALSE) return GST_FLOW_ERROR;
    const int result =
        wavebrook_find_packet(bytes.data, bytes.size, GST_BASE_PARSE_DRAINING(element_), &framing_);
    gst_buffer_unmap(frame->buffer, &bytes);
    if (result < 0) return fail(element_);
    if (GST_BUFFER_IS_DISCONT(frame->buffer)) furthest_.reset();
    // Nothing can be said of the pictures before a first header.
    const bool is_usable = result != WAVEBROOK_OK || framing_.format.width > 0;
    *skipped = static_cast<gint>(framing_.skipped + (is_usable ? 0 : framing_.size));
    const bool needs_more = *skipped == 0 && result == WAVEBROOK_AGAIN;
    gst_base_parse_set_min_frame_size(element_, needs_more ? framing_.size : kMinUnitBytes);
    if (*skipped > 0 && furthest_) warn(element_, "some bytes belong to no frame, and are skipped");
    if (*skipped > 0 || result != WAVEBROOK_OK) return GST_FLOW_OK;

    describe_stream();
    GstBuffer* buffer = frame->buffer;
    GST_BUFFER_FLAG_UNSET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
    if (framing_.is_key == 0) GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_DELTA_UNIT);
    if (framing_.has_frame == 0) {
      frame->flags |= GST_BASE_PARSE_FRAME_FLAG_NO_FRAME;
      GST_BUFFER_DURATION(buffer) = 0;
    } else {
      number_frame(buffer);
      // The base class leaves byte 0 out of its index, and would then seek to an inter picture.
      if (frame->offset == 0 && !has_upstream_times())
        gst_base_parse_add_index_entry(element_, 0, 0, TRUE, TRUE);
    }
    return gst_base_parse_finish_frame(element_, frame, static_cast<gint>(framing_.size));
  }

 private:
  static constexpr guint kMinUnitBytes = 13;

  // The caps that a demuxer has given are kept, except for the size.
  void describe_stream() {
    const WavebrookFormat& format = framing_.format;
    GstCaps* given = gst_pad_get_current_caps(GST_BASE_PARSE_SINK_PAD(element_));
    g_autoptr(GstCaps) caps =
        given != nullptr ? gst_caps_make_writable(given) : gst_caps_new_empty_simple(kCodedCaps);
    GstStructure* fields = gst_caps_get_structure(caps, 0);
    const auto add = [&](const char* name, auto... type_and_value) {
      if (gst_structure_has_field(fields, name) == FALSE)
        gst_structure_set(fields, name, type_and_value..., nullptr);
    };
    gst_structure_set(fields, "parsed", G_TYPE_BOOLEAN, TRUE, "width", G_TYPE_INT, format.width,
                      "height", G_TYPE_INT, format.height, nullptr);
    add("framerate", GST_TYPE_FRACTION, format.rate_numerator, format.rate_denominator);
    add("pixel-aspect-ratio", GST_TYPE_FRACTION, format.aspect_numerator,
        format.aspect_denominator);
    add("interlace-mode", G_TYPE_STRING,
        format.scan == WAVEBROOK_SCAN_PROGRESSIVE ? "progressive" : "interleaved");
    if (format.scan != WAVEBROOK_SCAN_PROGRESSIVE)
      add("field-order", G_TYPE_STRING,
          gst_video_field_order_to_string(static_cast<GstVideoFieldOrder>(format.scan)));
    const GstVideoColorimetry colour = colorimetry_of(format);
    const g_autofree gchar* colour_name = gst_video_colorimetry_to_string(&colour);
    if (colour_name != nullptr) add("colorimetry", G_TYPE_STRING, colour_name);
    g_autoptr(GstCaps) before = gst_pad_get_current_caps(GST_BASE_PARSE_SRC_PAD(element_));
    if (before == nullptr || gst_caps_is_equal(before, caps) == FALSE) {
      gst_pad_set_caps(GST_BASE_PARSE_SRC_PAD(element_), caps);
      gst_base_parse_set_frame_rate(element_, format.rate_numerator, format.rate_denominator, 0, 0);
    }
  }

  bool has_upstream_times() const {
    g_autoptr(GstEvent) event =
        gst_pad_get_sticky_event(GST_BASE_PARSE_SINK_PAD(element_), GST_EVENT_SEGMENT, 0);
    if (event == nullptr) return false;
    const GstSegment* segment = nullptr;
    gst_event_parse_segment(event, &segment);
    return segment->format == GST_FORMAT_TIME;
  }

  // Where the numbers start again, as after a join of two streams, time goes on.
  void number_frame(GstBuffer* buffer) {
    constexpr int64_t kMaxAhead = 1000;
    const int64_t own = framing_.frame_number;
    if (!first_number_) first_number_ = own;
    int64_t number = own - *first_number_;
    const bool jumps = furthest_ && (number <= *furthest_ || number > *furthest_ + kMaxAhead);
    if (jumps && framing_.is_key != 0) {
      number = *furthest_ + 1;
      first_number_ = own - number;
    }
    if (furthest_ && std::abs(number - *furthest_) > kMaxAhead) number = *furthest_ + 1;
    furthest_ = std::max(furthest_.value_or(number), number);
    if (has_upstream_times()) return;
    const auto time_of = [&](int64_t frames) {
      return gst_util_uint64_scale(std::max<int64_t>(frames, 0),
                                   framing_.format.rate_denominator * GST_SECOND,
                                   framing_.format.rate_numerator);
    };
    GST_BUFFER_PTS(buffer) = time_of(number);
    GST_BUFFER_DTS(buffer) = framing_.is_long_gop != 0 ? GST_CLOCK_TIME_NONE : time_of(number);
    GST_BUFFER_DURATION(buffer) = time_of(number + 1) - time_of(number);
  }

  GstBaseParse* element_;
  WavebrookFraming framing_{};
  std::optional<int64_t> first_number_;  // The frame at time 0 has this number in the stream.
  std::optional<int64_t> furthest_;      // The furthest frame is counted from time 0, until a seek.
};

using ParserElement = Element<GstBaseParse, ParserState>;

void set_up_parser(GstBaseParseClass* own) {
  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(own), "Wavebrook parser", "Codec/Parser/Video",
      "Finds the frames of SMPTE VC-2 and Dirac", "The Wavebrook project");
  add_pad_template(GST_ELEMENT_CLASS(own), GST_PAD_SINK, gst_caps_new_empty_simple(kCodedCaps));
  add_pad_template(GST_ELEMENT_CLASS(own), GST_PAD_SRC,
                   gst_caps_new_simple(kCodedCaps, "parsed", G_TYPE_BOOLEAN, TRUE, nullptr));
  own->start = ParserElement::call<&ParserState::start>;
  // The base class would end a segment at Dirac's first reference past it. The decoder clips.
  own->pre_push_frame = [](GstBaseParse*, GstBaseParseFrame*) { return GST_FLOW_OK; };
  own->handle_frame = ParserElement::call<&ParserState::take>;
}

}  // namespace

GType parser_type() {
  return ParserElement::register_type(GST_TYPE_BASE_PARSE, "GstWavebrookParse", set_up_parser);
}

}  // namespace wavebrook::gstreamer
