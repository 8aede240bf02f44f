// The options of `wavebrook encode` as an element's properties.
#pragma once

#include <functional>
#include <vector>

#include "bindings/gstreamer/plugin.h"

namespace wavebrook::gstreamer {

class EncoderProperties {
 public:
  static void install(GObjectClass* object);

  EncoderProperties();
  EncoderProperties(const EncoderProperties&) = delete;
  EncoderProperties& operator=(const EncoderProperties&) = delete;
  ~EncoderProperties();

  void set(guint id, const GValue* value);
  void get(guint id, GValue* value) const;
  // For frames of this format, which it changes as the command line would. It tells of each change.
  WavebrookSettings settings_for(WavebrookFormat format,
                                 const std::function<void(const char*)>& note) const;

 private:
  DeviceProperties device_;
  std::vector<GValue> values_;
};

}  // namespace wavebrook::gstreamer
