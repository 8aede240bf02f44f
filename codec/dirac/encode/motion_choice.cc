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
  static const std::vector<DecisionPass> kByEffort[] = {
      {{1, 2, false}},
      {{1, 2, false}, {2, 1, false}},
      {{1, 3, false}, {2, 2, false}, {2, 2, false}},
      {{1, 4, true}, {2, 4, true}, {2, 4, true}, {2, 4, true}},
      {{0, 6, true}, {1, 6, true}, {1, 4, true}, {2, 4, true}, {2, 4, true}, {2, 4, true}}};
  // Half of all pictures are no references, so a shorter search for those saves the most.
  static const DecisionPass kForLeaves[] = {{0, 2, false}, {2, 1, false}};
  if (effort == 2 && reuse == 1) return kForLeaves;
  const bool searches_longer = effort > 1 && reuse >= Tuning::kReuseForLongerSearch;
  return kByEffort[searches_longer ? effort : effort - 1];
}

}  // namespace wavebrook::dirac
