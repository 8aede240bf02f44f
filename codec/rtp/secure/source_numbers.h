// SRTP's keystream depends only on the key, the source number (SSRC) and the packet's index. So no
// source number may ever come twice, and random ones would after some thousands of restarts.
#pragma once

#include "kernels/runtime/status.h"

namespace wavebrook::rtp {

inline constexpr uint32_t kSourcesPerSender = 64;

// Gives the first of kSourcesPerSender numbers that this user has not had on this machine. It
// counts them in a file below XDG_STATE_HOME.
Result<uint32_t> reserve_source_numbers();

}  // namespace wavebrook::rtp
