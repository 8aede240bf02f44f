#include "codec/dirac/encode/motion_choice.h"

#include <cmath>

#include "codec/dirac/encode/tuning.h"
#include "codec/dirac/ffmpeg_rules.h"

namespace wavebrook::dirac {
namespace {

// The most overlap hides block edges best, and a wavelet pays dearly for those.
struct BlockSizes {
  int length, separation;

  BlockGrid over(Size luma) const {
    return BlockGrid::over(luma, {length, length}, {separation, separation});
  }
};
constexpr BlockSizes kLargeBlocks{28, 16}, kMediumBlocks{24, 12}, kSmallBlocks{16, 8};

BlockGrid choose_blocks(Size luma, double detail) {
  const BlockGrid large = kLargeBlocks.over(luma), medium = kMediumBlocks.over(luma);
  // Things are larger in a larger picture.
  const double need = detail * std::sqrt(Tuning::kUsualArea / static_cast<double>(luma.area())) /
                      Tuning::kDetailForSmallBlocks;
  const double margin = ffmpeg::takes_blocks(medium) ? Tuning::kRangeOfMediumBlocks : 1;
  if (need < 1 / margin && ffmpeg::takes_blocks(large)) return large;
  if (need < margin && ffmpeg::takes_blocks(medium)) return medium;
  for (const BlockSizes sizes : {kSmallBlocks, {12, 8}}) {
    if (ffmpeg::takes_blocks(sizes.over(luma))) return sizes.over(luma);
  }
  return BlockSizes{8, 8}.over(luma);
}

}  // namespace

std::vector<BlockGrid> usual_grids(Size luma) {
  std::vector<BlockGrid> grids;
  for (const BlockSizes sizes : {kLargeBlocks, kMediumBlocks, kSmallBlocks}) {
    if (ffmpeg::takes_blocks(sizes.over(luma))) grids.push_back(sizes.over(luma));
  }
  return grids;
}

PredictionRules choose_rules(Size luma, double activity, double step) {
  const double detail = activity / std::max(step, Tuning::kMinStepForDetail);
  int precision = 0;
  if (detail >= Tuning::kDetailForHalves) precision = 1;
  if (detail >= Tuning::kDetailForQuarters) precision = 2;
  return {choose_blocks(luma, detail), std::min(precision, ffmpeg::finest_precision(luma))};
}

std::span<const DecisionPass> choose_passes(int effort, double reuse) {
  using enum DecisionPass::Kind;
  constexpr DecisionPass kLong{kRefining, 4, 0, true};
  static const std::vector<DecisionPass> kByLength[] = {
      {{kFirst, 2, 1}},
      {{kFirst, 2, 0}, {kAgain, 1, 2}, {kRefining, 1}},
      {{kFirst, 2, 1}, {kAgain, 1, 2}, {kRefining, 1, 0, true}},
      {{kFirst, 3, 1}, {kAgain, 1, 2}, {kRefining, 1, 0, true}, {kRefining, 2}},
      {{kFirst, 4, 1, true}, {kAgain, 4, 2, true}, kLong, kLong},
      {{kFirst, 6, 0, true}, {kAgain, 4, 1, true}, {kAgain, 4, 2, true}, kLong, kLong, kLong}};
  if (effort == 1) return kByLength[0];
  // Half of all pictures are no references, so a shorter search for those saves the most.
  if (effort == 2 && reuse == 1) return kByLength[1];
  return kByLength[reuse >= Tuning::kReuseForLongerSearch ? effort + 1 : effort];
}

}  // namespace wavebrook::dirac
