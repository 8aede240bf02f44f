// A model gives the bits and the error of each histogram at any index. The wavelets are compared by
// error plus the price of their bits, at the index that the rate allows the long one.
#include "codec/vc2/encode/haar_survey.h"

#include "codec/vc2/default_matrices.h"
#include "kernels/quantiser/fast_quantiser.h"
#include "kernels/slices/encode/hq/trimming.h"

namespace wavebrook::vc2 {
namespace {

using sparsity::kBins;

constexpr int64_t kSquaredStep = 1 << 12;

struct HaarEstimate {
  int64_t bits = 0, error = 0;

  int64_t cost() const { return error + bits * kSquaredStep / trimming::kBitsPerSquaredStep; }
};

HaarEstimate estimate(const uint32_t (&counts)[kBins], int index, int64_t samples) {
  // Zeros are free in a block's tail, so about three are coded for each other value.
  constexpr int kPositionsPerValue = 4;
  HaarEstimate sum;
  int64_t nonzero = 0;
  for (int bin = 0; bin < kBins; ++bin) {
    const int64_t count = counts[bin];
    // The middle of the bin is 2^(eighths / 8) steps.
    const int eighths = 2 * (bin - index) + 1;
    if (eighths < 0) {
      constexpr int kIndexOfSquaredStep = 40;
      static_assert(quant_factor(kIndexOfSquaredStep) == kSquaredStep);
      if (kIndexOfSquaredStep + eighths >= 0)
        sum.error += count * kDequantisers[kIndexOfSquaredStep + eighths].factor;
      continue;
    }
    sum.bits += count * (2 * std::max((eighths + 1) / 8, 1) + 1);
    sum.error += count * kSquaredStep / 12;
    nonzero += count;
  }
  sum.bits += std::min(samples, kPositionsPerValue * nonzero);
  return sum;
}

}  // namespace

Status HaarSurvey::prepare() {
  WB_TRY(stream_.reserve(scratch_, sizeof(sparsity::Scratch), Memory::kDevice));
  return stream_.reserve(histograms_, sizeof(sparsity::Histograms), Memory::kHost);
}

void HaarSurvey::start(const PictureView& picture) {
  format_ = picture.format;
  const auto matrix = [](Wavelet wavelet) {
    return default_matrix({wavelet, wavelet, sparsity::kDepth}).value();
  };
  count_coefficients(stream_, {picture,
                               {matrix(sparsity::kCompared[0]), matrix(sparsity::kCompared[1])},
                               scratch_.data<sparsity::Scratch>(),
                               histograms_.data<sparsity::Histograms>()});
}

HaarVerdict HaarSurvey::judge(uint32_t bytes) const {
  // Haar lacks the other's shift, so the same error in the picture takes a lower index.
  constexpr int kHaarIndexOffset = 5;
  // On photographs Haar costs a tenth more at least, and on screens a tenth to a half less.
  constexpr int kClearGain = 16;

  const auto& [usual, haar] = histograms_.data<sparsity::Histograms>()->counts;
  const int64_t samples =
      int64_t{sparsity::Sampling(format_).count()} * sparsity::kTileSide * sparsity::kTileSide;
  const int64_t budget = 8 * samples * bytes / format_.samples();
  int index = 0;  // Bisection finds the first index that fits.
  for (int step = kBins / 2; step > 0; step /= 2) {
    if (estimate(usual, index + step - 1, samples).bits > budget) index += step;
  }
  const int64_t cost = estimate(usual, index, samples).cost();
  HaarVerdict verdict{estimate(haar, index - kHaarIndexOffset, samples).cost() <
                      cost - cost / kClearGain};

  // Up to this index Haar quantises one band, and escapes the rounding that limits the other
  // wavelet. The model's bits are up to two fifths too many there, as it knows no trimming.
  constexpr int kNearlyExact = 4, kMinLead = 3;
  const int max_index = std::clamp(index - kMinLead, 0, kNearlyExact);
  if (index > 0 && 5 * estimate(haar, max_index, samples).bits <= 7 * budget)
    verdict.max_index = max_index;
  return verdict;
}

}  // namespace wavebrook::vc2
