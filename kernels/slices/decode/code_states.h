// Signed exp-Golomb codes as a machine of four states, which lets a reader take a byte at a time.
#pragma once

namespace wavebrook {

enum CodeState { kAtCodeStart, kAtDigit, kAtFollowBit, kAtSign, kCodeStates };

constexpr CodeState next_state(CodeState state, bool bit) {
  switch (state) {
    case kAtCodeStart:
      return bit ? kAtCodeStart : kAtDigit;
    case kAtDigit:
      return kAtFollowBit;
    case kAtFollowBit:
      return bit ? kAtSign : kAtDigit;
    default:
      return kAtCodeStart;
  }
}

}  // namespace wavebrook
