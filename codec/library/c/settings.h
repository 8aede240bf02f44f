// Each field of WavebrookSettings holds the option of its name in the table of settings.
#pragma once

#include "codec/library/c/boundary.h"
#include "codec/library/packet_encoder.h"

namespace wavebrook::library {

Result<EncoderSetup> setup_of(const WavebrookSettings& settings);

}  // namespace wavebrook::library
