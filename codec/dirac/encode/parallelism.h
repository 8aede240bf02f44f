// How much of a Dirac encode is in work at once. None of this changes the bytes.
#pragma once

#include "codec/dirac/encode/plan.h"
#include "kernels/runtime/stream.h"

namespace wavebrook::dirac {

inline constexpr int kMaxGopsAtOnce = 8;

// A GopEncoder, with its sources, takes about the memory of this many frames.
int frames_of_memory(int gop, int workers);

// Returns how many GopEncoders keep the device busy, within `bytes` of its memory.
int gops_at_once(const Stream& stream, const Plan& plan, int64_t bytes);
// Returns how many pictures each of `gops` GopEncoders should code side by side.
int pictures_at_once(const Stream& stream, const Plan& plan, int64_t bytes, int gops);

}  // namespace wavebrook::dirac
