// The lifting filters of SMPTE ST 2042-1, as data. Each backend does its own arithmetic on them.
#pragma once

#include <algorithm>
#include <string_view>
#include <type_traits>

namespace wavebrook {

// Numbered as in the bitstream.
enum class Wavelet {
  kDeslauriersDubuc97,
  kLeGall53,
  kDeslauriersDubuc137,
  kHaar,
  kHaarWithShift,
  kFidelity,
  kDaubechies97,
};
inline constexpr int kWavelets = 7;

// The names on the command line.
inline constexpr std::string_view kWaveletNames[kWavelets] = {
    "dd97", "legall", "dd137", "haar", "haar-shift", "fidelity", "daubechies"};

constexpr std::string_view name_of(Wavelet wavelet) {
  return kWaveletNames[static_cast<int>(wavelet)];
}

// The even samples of a line become its low half, the odd ones its high half.
enum class Half { kLow, kHigh };

inline constexpr int kMaxTaps = 8;

// target[n] += sign * ((rounding + the sum of taps[i] * other[n + first + i]) >> shift),
// where an index past either end of `other` repeats the end sample. Taps are symmetric.
struct LiftingStep {
  Half target;
  int sign, shift, first, count;
  int taps[kMaxTaps];

  constexpr int last() const { return first + count - 1; }
  constexpr int rounding() const { return (1 << shift) / 2; }
  // Large taps push the sums of deep pictures past 32 bits. All other arithmetic is modulo 2^32,
  // which only a damaged stream can show.
  constexpr bool has_wide_sum() const { return shift >= 8; }
};

enum class Direction { kAnalysis, kSynthesis };

struct WaveletFilter {
  int shift;  // Bits of extra precision that each level adds.
  int step_count;
  LiftingStep synthesis[4];

  // Analysis reverses the order and the signs.
  constexpr LiftingStep step(Direction direction, int index) const {
    if (direction == Direction::kSynthesis) return synthesis[index];
    LiftingStep reversed = synthesis[step_count - 1 - index];
    reversed.sign = -reversed.sign;
    return reversed;
  }

  // How many sample pairs to either side a result depends on.
  constexpr int halo(Direction direction) const {
    int before[2] = {};
    int after[2] = {};
    for (int i = 0; i < step_count; ++i) {
      const LiftingStep lift = step(direction, i);
      const int target = static_cast<int>(lift.target);
      before[target] = std::max(before[target], before[1 - target] - lift.first);
      after[target] = std::max(after[target], after[1 - target] + lift.last());
    }
    return std::max({before[0], before[1], after[0], after[1]});
  }
};

constexpr WaveletFilter filter_of(Wavelet wavelet) {
  constexpr Half kLow = Half::kLow;
  constexpr Half kHigh = Half::kHigh;
  constexpr LiftingStep kTwoTapUpdate{kLow, -1, 2, -1, 2, {1, 1}};
  constexpr LiftingStep kFourTapPredict{kHigh, 1, 4, -1, 4, {-1, 9, 9, -1}};
  constexpr LiftingStep kHaarUpdate{kLow, -1, 1, 0, 1, {1}};
  constexpr LiftingStep kHaarPredict{kHigh, 1, 0, 0, 1, {1}};
  switch (wavelet) {
    case Wavelet::kDeslauriersDubuc97:
      return {1, 2, {kTwoTapUpdate, kFourTapPredict}};
    case Wavelet::kLeGall53:
      return {1, 2, {kTwoTapUpdate, {kHigh, 1, 1, 0, 2, {1, 1}}}};
    case Wavelet::kDeslauriersDubuc137:
      return {1, 2, {{kLow, -1, 5, -2, 4, {-1, 9, 9, -1}}, kFourTapPredict}};
    case Wavelet::kHaar:
      return {0, 2, {kHaarUpdate, kHaarPredict}};
    case Wavelet::kHaarWithShift:
      return {1, 2, {kHaarUpdate, kHaarPredict}};
    case Wavelet::kFidelity:
      // The BBC's validator has -10 for the first 10. Every other implementation is symmetric.
      return {0,
              2,
              {{kHigh, 1, 8, -3, 8, {-2, 10, -25, 81, 81, -25, 10, -2}},
               {kLow, -1, 8, -4, 8, {-8, 21, -46, 161, 161, -46, 21, -8}}}};
    case Wavelet::kDaubechies97:
      break;
  }
  return {1,
          4,
          {{kLow, -1, 12, -1, 2, {1817, 1817}},
           {kHigh, -1, 12, 0, 2, {3616, 3616}},
           {kLow, 1, 12, -1, 2, {217, 217}},
           {kHigh, 1, 12, 0, 2, {6497, 6497}}}};
}

// A decoder undoes each level's shift by rounding halves up, so a lossy picture comes out about
// half a step too bright. It decodes 2x - 1 to x as well, so an encoder may lower a level's input
// by one and lose nothing. This says whether `level` is lowered, so that all of them cancel the
// bias.
constexpr int bias_correction(Wavelet wavelet, int depth, int level) {
  // In 100ths of a step, as measured on photographs. The last level of d adds 1 / 2^d of it.
  constexpr int kBias[kWavelets] = {60, 73, 51, 0, 45, 0, 45};
  return (kBias[static_cast<int>(wavelet)] * ((1 << depth) - 1) + 50) / 100 >> (level - 1) & 1;
}

template <Wavelet kWavelet>
using WaveletConstant = std::integral_constant<Wavelet, kWavelet>;

// Calls `function` with a compile-time wavelet that lifts as `wavelet` does. The two Haar filters
// differ only in their shift, so they share their code.
template <class Function>
constexpr void with_lifting_of(Wavelet wavelet, Function function) {
  switch (wavelet) {
    case Wavelet::kDeslauriersDubuc97:
      return function(WaveletConstant<Wavelet::kDeslauriersDubuc97>{});
    case Wavelet::kLeGall53:
      return function(WaveletConstant<Wavelet::kLeGall53>{});
    case Wavelet::kDeslauriersDubuc137:
      return function(WaveletConstant<Wavelet::kDeslauriersDubuc137>{});
    case Wavelet::kHaar:
    case Wavelet::kHaarWithShift:
      return function(WaveletConstant<Wavelet::kHaar>{});
    case Wavelet::kFidelity:
      return function(WaveletConstant<Wavelet::kFidelity>{});
    case Wavelet::kDaubechies97:
      return function(WaveletConstant<Wavelet::kDaubechies97>{});
  }
}

}  // namespace wavebrook
