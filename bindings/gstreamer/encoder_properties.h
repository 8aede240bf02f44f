// Each option that the library lists becomes a property of the encoder.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "bindings/gstreamer/plugin.h"

namespace wavebrook::gstreamer {

// Any thread may use the properties.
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
  bool apply_to(WavebrookSettings& settings);
  // Gives the bit rate if it has been set since the last call, or since apply_to().
  std::optional<uint64_t> take_new_bitrate();

 private:
  mutable std::mutex mutex_;
  std::optional<uint64_t> new_bitrate_;
  DeviceProperties device_;
  std::vector<GValue> values_;
};

}  // namespace wavebrook::gstreamer
