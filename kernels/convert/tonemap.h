// Maps HDR and wide gamuts to BT.709, for a display with the curve of BT.1886.
//
// A pixel's R'G'B' becomes linear light in which diffuse white, 203 nits in BT.2408, is 1. That is
// taken to BT.709's primaries, and what falls below zero is clipped. All three components are then
// multiplied by one gain, so that hues hold. The gain follows from the largest of them: it is 1 up
// to a knee, and then falls smoothly until the source's peak comes out as 1.
//
// The pixels that share a chroma sample are mapped with that sample, and the new one is their
// mean. So chroma stays where it was sited, and is not blurred.
//
// Light is held in floats. Each operation is one whose result IEEE 754 fixes, and none is fused.
#pragma once

#include <bit>

#include "kernels/convert/colour.h"
#include "kernels/runtime/dispatch.h"

namespace wavebrook {

// A float's exponent and first digits index a table that has equal steps in each octave below 1.
template <int kOctaves, int kStepBits>
struct OctaveTable {
  static constexpr int kShift = 23 - kStepBits;
  static constexpr int kFirst = (127 - kOctaves) << kStepBits;
  static constexpr int kLast = kOctaves << kStepBits;

  // A negative float is a negative integer too, and so takes the first entry.
  static constexpr int index_of(float value) {
    return std::min(std::max((std::bit_cast<int32_t>(value) >> kShift) - kFirst, 0), int{kLast});
  }
  static constexpr float middle_of(int index) {
    return std::bit_cast<float>((2 * (kFirst + index) + 1) << (kShift - 1));
  }
};

struct alignas(16) ToneTables {
  static constexpr int kMaxCode = 4095, kSignalBits = 14;
  using Luminances = OctaveTable<16, 7>;
  using Lights = OctaveTable<20, 8>;

  float lights[kMaxCode + 1];
  float hlg_gains[Luminances::kLast + 1];  // These are the OOTF of BT.2100 at 1000 nits.
  int32_t signals[Lights::kLast + 1];      // A signal of 1 is 2^kSignalBits.
};

// Each result is (bias + the sum of three values times their weights) >> shift.
struct IntegerMatrix {
  int32_t weights[kComponents][kComponents];
  int32_t biases[kComponents];
  int shift;
};

struct ToneMapping {
  static constexpr float kKnee = 0.6F;

  // Gives the first of the two luma rows that share a row of 4:2:0 chroma.
  constexpr int upper_row(int chroma_row) const { return 2 * chroma_row - chroma_row % row_step; }

  PictureView from, to;  // Both have one format.
  int row_step;          // The lower of those two rows lies this much further: 1, or 2 in fields.
  const ToneTables* tables;
  IntegerMatrix to_codes, to_samples;
  bool is_hlg;
  float luminance_weights[kComponents];
  float to_bt709[kComponents][kComponents];
  // From the knee to the peak, x becomes (x + curve[0]) / (curve[1] * x + curve[2]).
  float peak, curve[3];
};

// Queues the work.
WB_OPERATION(map_tones, void(Stream&, const ToneMapping&));

class ToneMapper {
 public:
  // A source that states no peak is taken to have this one.
  static constexpr int kUsualPeakNits = 1000;

  explicit ToneMapper(Stream& stream) : stream_(stream) {}

  // Queues the work, on two pictures of one format whose rows are aligned as a Picture's.
  Status map(const PictureView& from, Encoding from_encoding, const Light& light,
             const PictureView& to, Encoding to_encoding, bool has_fields);

 private:
  Stream& stream_;
  std::optional<Transfer> transfer_;  // The tables were made for this transfer.
  Buffer tables_;
};

}  // namespace wavebrook
