// A few untrimmed slices, measured at every fourth QP, tell roughly where a picture starts to fit.
// That sets the price of a bit for trimming, so it is exact in integers.
#pragma once

#include <algorithm>

#include "kernels/slices/encode/packer.h"
#include "kernels/slices/encode/window.h"

namespace wavebrook {

struct SliceSurvey {
  static constexpr int kMaxSlices = 256;
  static constexpr int kStep = 4;
  static constexpr int kWindows = 8;
  static constexpr int kPoints = kWindows * kWindow;
  static_assert((kPoints - 1) * kStep >= QpTable::kCapacity);

  // Of the sampled slices' blocks, at QP point * kStep. The last are zero.
  uint32_t bytes[kPoints];

  static constexpr Window window(int number) { return {number * kWindow * kStep, kStep}; }
  static constexpr int samples(int slices) { return slices < kMaxSlices ? slices : kMaxSlices; }
  static constexpr int slice_of(int sample, int slices) {
    return scattered_sample(sample, samples(slices), slices);
  }
  // Their share of a picture's bytes, less a slice's usual header and fill.
  static constexpr uint32_t budget(int slices, uint32_t max_bytes) {
    constexpr uint64_t kOverhead = 1 + kComponents;
    const uint64_t share = uint64_t{max_bytes} * samples(slices) / slices;
    return share - std::min(share, kOverhead * samples(slices));
  }

  // Where the picture would just fit, in kQpParts, given the first point that does.
  constexpr int crossing(int fitting_point, uint32_t budget) const {
    if (fitting_point == 0) return 0;
    const uint64_t above = bytes[fitting_point - 1];
    return kStep * kQpParts * (fitting_point - 1) +
           static_cast<int>(kStep * kQpParts * (above - budget) / (above - bytes[fitting_point]));
  }
};

// Turns a survey's crossing into the slope of error against bits, as the index whose step prices a
// bit. That is in kQpParts too, and at 0 nothing is trimmed.
class SlopeRule {
 public:
  SlopeRule(const SliceGeometry& geometry, uint32_t max_bytes, Trimming trimming)
      : is_on_(trimming == Trimming::kOn) {
    // Trimming buys a finer quantiser, the more so at low rates: half a QP from a bit a sample on.
    const int64_t lead = 28 - 20 * (8 * int64_t{max_bytes}) / geometry.format.samples();
    lead_ = static_cast<int>(std::clamp<int64_t>(lead, kQpParts / 2, 5 * kQpParts / 4));
  }

  constexpr int slope(const QpTable& qps, int crossing) const {
    const int qp = is_on_ ? std::max(crossing - lead_, 0) : 0;
    return kQpParts * qps.index(qp / kQpParts) + qp % kQpParts;
  }

 private:
  bool is_on_;
  int lead_;
};

}  // namespace wavebrook
