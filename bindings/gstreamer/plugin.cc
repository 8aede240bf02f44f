#include "bindings/gstreamer/plugin.h"

#include <functional>

namespace wavebrook::gstreamer {

void add_pad_template(GstElementClass* element, GstPadDirection direction, GstCaps* caps) {
  gst_element_class_add_pad_template(
      element, gst_pad_template_new(direction == GST_PAD_SRC ? "src" : "sink", direction,
                                    GST_PAD_ALWAYS, caps));
  gst_caps_unref(caps);
}

GstFlowReturn fail(void* element) {
  GST_ELEMENT_ERROR(element, LIBRARY, FAILED, ("%s", wavebrook_last_error()), (nullptr));
  return GST_FLOW_ERROR;
}

void warn(void* element, const char* line) {
  GST_ELEMENT_WARNING(element, STREAM, FAILED, ("%s", line), (nullptr));
}

GType register_choices(const std::string& type_name, int first, const std::string& names) {
  // GLib keeps the names and the table for good.
  gchar** split = g_strsplit(names.c_str(), ",", 0);
  auto* values = g_new0(GEnumValue, g_strv_length(split) + 1);
  for (int i = 0; split[i] != nullptr; ++i) values[i] = {first + i, split[i], split[i]};
  return g_enum_register_static(type_name.c_str(), values);
}

void DeviceProperties::install(GObjectClass* object) {
  static const GType kBackends =
      register_choices("GstWavebrookBackend", 0, "auto,gpu,cpu,reference");
  const auto add = std::bind_front(g_object_class_install_property, object);
  add(kBackendId,
      g_param_spec_enum("backend", "Backend", "What does the work", kBackends, 0, kPropertyFlags));
  add(kDeviceId,
      g_param_spec_int("device", "Device", "The GPU, counted from 0", 0, 1023, 0, kPropertyFlags));
  add(kThreadsId,
      g_param_spec_int("threads", "Threads", "CPU threads for the whole process; 0 is all", 0, 1024,
                       0, kPropertyFlags));
}

void DeviceProperties::set(guint id, const GValue* value) {
  if (id == kBackendId) backend = g_value_get_enum(value);
  if (id == kDeviceId) gpu_index = g_value_get_int(value);
  if (id == kThreadsId) threads = g_value_get_int(value);
}

void DeviceProperties::get(guint id, GValue* value) const {
  if (id == kBackendId) g_value_set_enum(value, backend);
  if (id == kDeviceId) g_value_set_int(value, gpu_index);
  if (id == kThreadsId) g_value_set_int(value, threads);
}

WavebrookDevice DeviceProperties::device() const {
  if (threads > 0) wavebrook_limit_threads(threads);
  const bool implies_gpu = backend == WAVEBROOK_BACKEND_AUTO && gpu_index > 0;
  return {implies_gpu ? WAVEBROOK_BACKEND_GPU : backend, gpu_index};
}

static gboolean register_elements(GstPlugin* plugin) {
  // A parser must rank above its decoder, or decodebin would leave it out.
  return gst_element_register(plugin, "wavebrookenc", GST_RANK_PRIMARY, encoder_type()) &&
         gst_element_register(plugin, "wavebrookdec", GST_RANK_PRIMARY, decoder_type()) &&
         gst_element_register(plugin, "wavebrookparse", GST_RANK_PRIMARY + 1, parser_type()) &&
         gst_element_register(plugin, "wavebrookrtppay", GST_RANK_SECONDARY, payloader_type()) &&
         gst_element_register(plugin, "wavebrookrtpdepay", GST_RANK_SECONDARY, depayloader_type());
}

}  // namespace wavebrook::gstreamer

#define PACKAGE "wavebrook"
#pragma GCC visibility push(default)
GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, wavebrook,
                  "SMPTE VC-2 and Dirac, on a GPU or on CPU vectors",
                  wavebrook::gstreamer::register_elements, WAVEBROOK_VERSION, "MIT/X11",
                  "Wavebrook", "Unknown package origin")
#pragma GCC visibility pop
