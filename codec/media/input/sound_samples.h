// Decodes a stretch of an input's sound for a program.
#pragma once

#include "codec/media/input/input.h"

namespace wavebrook::media {

struct SoundSamples {
  int channels = 0;
  std::vector<float> samples;  // The channels are interleaved.
};

// These two take the first track of sound.
std::optional<int> sample_rate_of(const InputInfo& input);
// The input must be newly opened, and copy its tracks. The times are those that players show. Where
// the track has no sound, the samples are silent. `check` is asked now and then whether to go on.
Result<SoundSamples> read_sound(Input& input, double start, std::optional<double> stop,
                                const Notify& notify, const std::function<Status()>& check);

}  // namespace wavebrook::media
