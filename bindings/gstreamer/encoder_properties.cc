#include "bindings/gstreamer/encoder_properties.h"

#include <algorithm>
#include <string>

namespace wavebrook::gstreamer {
namespace {

enum Property {
  kProfile,
  kRatio,
  kBitrate,
  kMaxRate,
  kBuffer,
  kQindex,
  kLossless,
  kWavelet,
  kDepth,
  kGop,
  kEffort,
  kFieldCoding,
  kNoChecksums,
  kPixFmt
};
constexpr guint kFirstId = DeviceProperties::kCount + 1;

// In that order.
const std::vector<GParamSpec*>& specifications() {
  const auto choice = [](const char* name, const char* help, const char* type, int first,
                         std::initializer_list<const char*> names) {
    return g_param_spec_enum(name, name, help, register_choices(type, first, names), first,
                             kPropertyFlags);
  };
  const auto number = [](const char* name, const char* help, int most) {
    return g_param_spec_int(name, name, help, WAVEBROOK_DEFAULT, most, WAVEBROOK_DEFAULT,
                            kPropertyFlags);
  };
  const auto bits = [](const char* name, const char* help) {
    return g_param_spec_uint64(name, name, help, 0, G_MAXUINT64, 0, kPropertyFlags);
  };
  const auto flag = [](const char* name, const char* help) {
    return g_param_spec_boolean(name, name, help, FALSE, kPropertyFlags);
  };
  static const std::vector<GParamSpec*> kAll = {
      choice("profile", "VC-2 High Quality or Low Delay, or long-GOP Dirac", "GstWavebrookProfile",
             0, {"hq", "ld", "dirac"}),
      g_param_spec_double("ratio", "ratio",
                          "VC-2: cap each frame to its raw size over this; 0 is the default of 6",
                          0, 1e6, 0, kPropertyFlags),
      bits("bitrate", "Bits a second: a cap on each VC-2 frame, or Dirac's average; 0 is none"),
      bits("max-rate", "Dirac: the bits a second at which a decoder's buffer fills; 0 is no limit"),
      bits("buffer", "The bits of that buffer; 0 is one second"),
      number("qindex", "Constant quality, from 0, which is lossless; -1 is none", 115),
      flag("lossless", "Keep every Y'CbCr sample"),
      choice("wavelet", "The wavelet", "GstWavebrookWavelet", WAVEBROOK_DEFAULT,
             {"auto", "dd97", "legall", "dd137", "haar", "haar-shift", "fidelity", "daubechies"}),
      number("depth", "Transform levels, 1 to 4; -1 is the default", 4),
      number("gop",
             "Dirac: the most frames from one intra picture to the next; -1 is the default of 48",
             300),
      number("effort", "From 1, the fastest, to 4; -1 is the default of 2", 4),
      flag("field-coding", "VC-2: code each field as a picture"),
      flag("no-checksums", "Leave out the checksums that `wavebrook verify` needs"),
      choice("pix-fmt", "Convert to this format", "GstWavebrookPixelFormat", WAVEBROOK_DEFAULT,
             {"auto", "yuv444p", "yuv422p", "yuv420p", "yuv444p10", "yuv422p10", "yuv420p10",
              "yuv444p12", "yuv422p12", "yuv420p12"})};
  return kAll;
}

void fit_format(WavebrookSettings& settings, bool may_reduce,
                const std::function<void(const char*)>& note) {
  WavebrookFormat& format = settings.format;
  const int most_bits = settings.profile != WAVEBROOK_PROFILE_DIRAC ? 12
                        : settings.gop == 1                         ? 10
                                                                    : 8;
  if (may_reduce && format.bit_depth > most_bits) {
    note((std::to_string(format.bit_depth) + " bits are reduced to " + std::to_string(most_bits))
             .c_str());
    format.bit_depth = most_bits;
  }
  const int rows =
      (format.chroma == WAVEBROOK_CHROMA_420 ? 2 : 1) * (settings.field_coding != 0 ? 2 : 1);
  if (format.chroma == WAVEBROOK_CHROMA_444 || (format.width % 2 == 0 && format.height % rows == 0))
    return;
  note("the size is no whole number of chroma samples, so chroma is widened");
  format.chroma =
      format.width % 2 == 0 && format.height % 2 == 0 ? WAVEBROOK_CHROMA_422 : WAVEBROOK_CHROMA_444;
}

}  // namespace

void EncoderProperties::install(GObjectClass* object) {
  DeviceProperties::install(object);
  for (guint id = kFirstId; GParamSpec * specification : specifications())
    g_object_class_install_property(object, id++, specification);
}

EncoderProperties::EncoderProperties() : values_(specifications().size()) {
  for (size_t i = 0; i < values_.size(); ++i)
    g_param_value_set_default(specifications()[i],
                              g_value_init(&values_[i], specifications()[i]->value_type));
}

EncoderProperties::~EncoderProperties() {
  for (GValue& value : values_) g_value_unset(&value);
}

void EncoderProperties::set(guint id, const GValue* value) {
  id < kFirstId ? device_.set(id, value) : g_value_copy(value, &values_[id - kFirstId]);
}

void EncoderProperties::get(guint id, GValue* value) const {
  id < kFirstId ? device_.get(id, value) : g_value_copy(&values_[id - kFirstId], value);
}

WavebrookSettings EncoderProperties::settings_for(
    WavebrookFormat format, const std::function<void(const char*)>& note) const {
  const bool is_lossless = g_value_get_boolean(&values_[kLossless]) != FALSE;
  const int asked = g_value_get_enum(&values_[kPixFmt]);
  if (asked != WAVEBROOK_DEFAULT) {
    format.chroma = asked % 3;
    format.bit_depth = 8 + asked / 3 * 2;
  }
  WavebrookSettings settings{.device = device_.device(),
                             .format = format,
                             .profile = g_value_get_enum(&values_[kProfile]),
                             .qindex = is_lossless ? 0 : g_value_get_int(&values_[kQindex]),
                             .bitrate = g_value_get_uint64(&values_[kBitrate]),
                             .wavelet = g_value_get_enum(&values_[kWavelet]),
                             .depth = g_value_get_int(&values_[kDepth]),
                             .gop = g_value_get_int(&values_[kGop]),
                             .effort = g_value_get_int(&values_[kEffort]),
                             .ratio = g_value_get_double(&values_[kRatio]),
                             .max_rate = g_value_get_uint64(&values_[kMaxRate]),
                             .buffer = g_value_get_uint64(&values_[kBuffer]),
                             .field_coding = g_value_get_boolean(&values_[kFieldCoding]),
                             .checksums = g_value_get_boolean(&values_[kNoChecksums]) == FALSE};
  fit_format(settings, !is_lossless && asked == WAVEBROOK_DEFAULT, note);
  return settings;
}

}  // namespace wavebrook::gstreamer
