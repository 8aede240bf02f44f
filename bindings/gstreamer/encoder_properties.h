// Each option that the library lists becomes a property of the encoder.
#pragma once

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
  // Says whether the library took all values. If not, it has the error.
  bool apply_to(WavebrookSettings& settings) const;

 private:
  DeviceProperties device_;
  std::vector<GValue> values_;
};

}  // namespace wavebrook::gstreamer
