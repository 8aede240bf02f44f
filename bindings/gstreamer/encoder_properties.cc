#include "bindings/gstreamer/encoder_properties.h"

#include <algorithm>
#include <string>
#include <utility>

namespace wavebrook::gstreamer {
namespace {

constexpr guint kFirstId = DeviceProperties::kCount + 1;
constexpr auto kPlayingFlags = static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS |
                                                        GST_PARAM_MUTABLE_PLAYING);

bool is_bitrate(std::string_view name) { return name == "bitrate"; }

// A property's default stands for an option that is not given.
GParamSpec* specify(const WavebrookOption& option) {
  const char* name = option.name;
  const auto help_with = [&](const char* more) {
    return g_intern_string((std::string(option.help) + more).c_str());
  };
  switch (option.type) {
    case WAVEBROOK_OPTION_FLAG:
      return g_param_spec_boolean(name, name, option.help, FALSE, kPropertyFlags);
    case WAVEBROOK_OPTION_INTEGER:
      return g_param_spec_int(name, name, help_with(". -1 leaves it unset"), WAVEBROOK_DEFAULT,
                              std::min<int64_t>(option.max, G_MAXINT), WAVEBROOK_DEFAULT,
                              kPropertyFlags);
    case WAVEBROOK_OPTION_REAL:
      return g_param_spec_double(name, name, help_with(". 0 leaves it unset"), 0, G_MAXDOUBLE, 0,
                                 kPropertyFlags);
    case WAVEBROOK_OPTION_BITS:
      return g_param_spec_uint64(name, name,
                                 help_with(". Write all its digits here; 0 leaves it unset"), 0,
                                 G_MAXUINT64, 0, is_bitrate(name) ? kPlayingFlags : kPropertyFlags);
    default:
      const GType type = register_choices(std::string("GstWavebrook-") + name, WAVEBROOK_DEFAULT,
                                          std::string("auto,") + option.choices);
      return g_param_spec_enum(name, name, option.help, type, WAVEBROOK_DEFAULT, kPropertyFlags);
  }
}

const std::vector<GParamSpec*>& specifications() {
  static const std::vector<GParamSpec*> kAll = [] {
    std::vector<GParamSpec*> all;
    WavebrookOption option;
    for (int i = 0; wavebrook_option(i, &option) == WAVEBROOK_OK; ++i)
      all.push_back(specify(option));
    return all;
  }();
  return kAll;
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
  const std::lock_guard lock(mutex_);
  if (id < kFirstId) return device_.set(id, value);
  g_value_copy(value, &values_[id - kFirstId]);
  if (is_bitrate(specifications()[id - kFirstId]->name)) new_bitrate_ = g_value_get_uint64(value);
}

std::optional<uint64_t> EncoderProperties::take_new_bitrate() {
  const std::lock_guard lock(mutex_);
  return std::exchange(new_bitrate_, std::nullopt);
}

void EncoderProperties::get(guint id, GValue* value) const {
  const std::lock_guard lock(mutex_);
  if (id < kFirstId) return device_.get(id, value);
  g_value_copy(&values_[id - kFirstId], value);
}

bool EncoderProperties::apply_to(WavebrookSettings& settings) {
  const std::lock_guard lock(mutex_);
  new_bitrate_.reset();
  settings.device = device_.device();
  for (size_t i = 0; i < values_.size(); ++i) {
    GParamSpec* specification = specifications()[i];
    if (g_param_value_defaults(specification, &values_[i]) != FALSE) continue;
    const g_autofree gchar* text = gst_value_serialize(&values_[i]);
    if (wavebrook_settings_set(&settings, specification->name, text) < 0) return false;
  }
  return true;
}

}  // namespace wavebrook::gstreamer
