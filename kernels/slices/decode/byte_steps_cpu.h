// What each byte of codes means in each state, for the CPU's reader.
#pragma once

#include <array>
#include <cstdint>

#include "kernels/slices/decode/code_states.h"

namespace wavebrook::cpu {

// The byte's first code may have begun earlier, and its last may end later.
struct alignas(16) ByteStep {
  int8_t values[8];     // Of the codes that end here, except the first.
  uint8_t finished;     // How many end here.
  uint8_t digit_count;  // What the byte adds to the first code.
  uint8_t digits;
  int8_t sign;    // Of the first code, if it ends here.
  int8_t keep;    // All ones if it does not.
  uint8_t begun;  // Otherwise the digits so far of the last code, after a leading 1.
  uint8_t exit_state;
};

constexpr ByteStep step_over(int byte, CodeState state) {
  ByteStep step{};
  int successor = 1;
  for (int mask = 0x80; mask > 0; mask >>= 1) {
    const bool bit = (byte & mask) != 0;
    if (state == kAtDigit) {
      successor = 2 * successor + (bit ? 1 : 0);
      if (step.finished == 0) step.digits = successor - (1 << ++step.digit_count);
    }
    const int sign = state == kAtSign && bit ? -1 : 1;
    state = next_state(state, bit);
    if (state != kAtCodeStart) continue;
    if (step.finished == 0) step.sign = static_cast<int8_t>(sign);
    step.values[step.finished++] = static_cast<int8_t>(sign * (successor - 1));
    successor = 1;
  }
  step.keep = step.finished == 0 ? -1 : 0;
  step.begun = step.finished == 0 ? 0 : successor;
  step.exit_state = state;
  return step;
}

inline constexpr auto kByteSteps = [] {
  std::array<std::array<ByteStep, kCodeStates>, 256> steps{};
  for (int byte = 0; byte < 256; ++byte) {
    for (int state = 0; state < kCodeStates; ++state) {
      steps[byte][state] = step_over(byte, static_cast<CodeState>(state));
    }
  }
  return steps;
}();

// For each byte, the exit state from each entry state, two bits apiece.
inline constexpr auto kByteExits = [] {
  std::array<uint8_t, 256> exits{};
  for (int byte = 0; byte < 256; ++byte) {
    for (int state = 0; state < kCodeStates; ++state) {
      exits[byte] |= kByteSteps[byte][state].exit_state << 2 * state;
    }
  }
  return exits;
}();

}  // namespace wavebrook::cpu
