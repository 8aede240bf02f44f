#include "kernels/wavelet/coefficients.h"

namespace wavebrook {

Magnitude magnitude_after_analysis(const SliceGeometry& geometry, bool with_dc_residuals) {
  constexpr int kMediumBound = 320'000;
  // The most that each filter can amplify a picture at depths 1 to 4, rounded up.
  constexpr int kDepths = 4;
  constexpr int kGain[kWavelets][kDepths] = {{11, 31, 66, 133}, {9, 26, 61, 127}, {11, 34, 72, 145},
                                             {5, 5, 5, 5},      {9, 17, 33, 65},  {9, 38, 156, 628},
                                             {18, 60, 175, 501}};
  const Transform& transform = geometry.transform;
  if (transform.depth < 1 || transform.depth > kDepths) return Magnitude::kLong;
  const int bound = kGain[static_cast<int>(transform.vertical)][transform.depth - 1]
                    << (geometry.format.bit_depth - 1);
  // A decoded DC value can reach three times the bound, and so a residual four times.
  if (with_dc_residuals) return 4 * bound < kMediumBound ? Magnitude::kMedium : Magnitude::kLong;
  // Deeper samples would seldom qualify, and would double the number of GPU kernels.
  if (geometry.format.bit_depth == 8 && bound < 1 << 15) return Magnitude::kShort;
  return bound < kMediumBound ? Magnitude::kMostlyShort : Magnitude::kLong;
}

void Coefficients::widen() {
  magnitude_ = Magnitude::kMedium;
  std::fill_n(values_.data(), values_.size(), 0);
}

Result<std::unique_ptr<Coefficients>> Coefficients::create(Stream& stream,
                                                           const SliceGeometry& geometry,
                                                           Magnitude magnitude) {
  auto result = std::make_unique<Coefficients>(stream, geometry, magnitude);
  const SliceLayout& layout = result->layout_;
  // One spare vector, for loads that run past the last block.
  const size_t count = size_t{layout.size()} + kBlockAlignment;
  result->values_ = WB_TRY(stream.allocate(count * result->room_per_value(), Memory::kDevice));
  result->tables_.lines = WB_TRY(stream.stage(layout.lines(), result->table_copies_[0]));
  result->tables_.starts = WB_TRY(stream.stage(layout.starts(), result->table_copies_[1]));
  result->tables_.blocks = WB_TRY(stream.stage(layout.blocks(), result->table_copies_[2]));
  result->tables_.bands = WB_TRY(stream.stage(layout.bands(), result->table_copies_[3]));
  WB_TRY(stream.wait());
  return result;
}

}  // namespace wavebrook
