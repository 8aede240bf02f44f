// These constants trade Dirac's size against its quality and speed. Changing one changes the bytes;
// benchmarks/measure-quality shows what it is worth.
#pragma once

namespace wavebrook::dirac {

struct Tuning {
  // A scene cut changes the mean sample by at least kMinCutChange, and by kMinCutRatio times the
  // median of the frames within kCutWindow.
  static constexpr int kMaxAnchorDistance = 16;
  static constexpr int kCutWindow = 3;
  static constexpr double kMinCutChange = 4;
  static constexpr double kMinCutRatio = 2.5;

  // From this many pixels on, the intra transform is deeper.
  static constexpr int kLargeArea = 400'000;
  static constexpr int kCodeblockSide = 16;

  // Blocks and vectors follow a picture's detail, which is its activity over its step. The figures
  // for blocks are for kUsualArea pixels. Where FFmpeg takes medium blocks, they serve
  // kRangeOfMediumBlocks times more and less than kDetailForSmallBlocks.
  static constexpr double kMinStepForDetail = 0.5;
  static constexpr double kUsualArea = 230400;
  static constexpr double kDetailForSmallBlocks = 0.33;
  static constexpr double kRangeOfMediumBlocks = 1.5;
  static constexpr double kDetailForQuarters = 0.12;
  static constexpr double kDetailForHalves = 0.03;

  // A picture that is reused so many times gets a longer search.
  static constexpr double kReuseForLongerSearch = 4;
  // Each round of the temporal filter blends in two frames at some distance.
  struct FilterRound {
    int distance;
    double min_reuse;
  };
  static constexpr FilterRound kFilterRounds[] = {{1, 4}, {3, 8}};
  static constexpr double kReachPerStep = 3.7;
  static constexpr double kFilterLambdaScale = 0.6;  // The filter's vectors are never coded.

  // At an eighth of the size, the lookahead searches one part in kWidthsPerRange of the width for
  // each frame of distance, within two limits.
  static constexpr int kWidthsPerRange = 30;
  static constexpr int kMinRange = 4;
  static constexpr int kMaxRange = 24;

  // In the macroblock tree, a block passes on half its weight if it differs from its reference by
  // its step over kPropagationSensitivity. A picture's step falls with the root of its weight. The
  // user's index is that of an intra picture that is reused kUsualReuse times.
  static constexpr double kPropagationSensitivity = 2.5;
  static constexpr int kUsualReuse = 8;

  // In the motion search a bit is worth this much, in the units of DecisionJob::lambda.
  static constexpr double kLambdaPerStep = 34;
  static constexpr int kMinLambda = 32;
  static constexpr int kMaxLambda = 1 << 16;

  // The highest effort tries these factors. It goes on with that of lambda while it pays.
  static constexpr double kTrialStepFactor = 1.15;
  static constexpr double kTrialLambdaFactor = 1.4;
  static constexpr int kMaxLambdaTrials = 3;

  // The real filters are not orthogonal, so a further level of a residual's transform must save at
  // least one part in kMinDepthGain.
  static constexpr double kDepthScalePerStep = 0.5;
  static constexpr int kMinDepthGain = 20;

  // Errors in the finest band shrink by about kFinestGainInverse, so that band gets the
  // index itself. Residuals of chroma are smooth and cheap, and live on through many pictures.
  static constexpr double kFinestGainInverse = 3;
  static constexpr double kChromaStepShare = 0.87;

  // Levels are rounded with the bits that the adaptive coder tends to spend: on a level of 1 that
  // stands alone, less for each point of company down to kMinBits, and on each further level.
  static constexpr double kErrorPerBit = 0.13;  // The unit is a squared step.
  static constexpr double kLoneBits = 9;
  static constexpr double kBitsPerPoint = 1.5;
  static constexpr double kMinBits = 2.5;
  static constexpr double kBitsPerLevel = 1.2;
  static constexpr double kUsualBits = 6;
  static constexpr double kCodeblockBits = 10;  // A codeblock's zeros take this many.
  static constexpr double kBandBits = 70;  // A band's header, its end and its flags take this many.
  static constexpr double kNotableShare = 0.55;  // The share is of what a level of 1 decodes to.

  // The model of sizes is fitted to the clips of docs/performance.md. By a picture's kind, a sample
  // takes 2^scale * residual^of_residual * step^of_step bits.
  struct SizeCurve {
    double scale, of_residual, of_step;
  };
  static constexpr SizeCurve kSizeCurves[] = {{-1.27, 1.12, -0.82}, {-1.16, 1.03, -0.97},
                                              {-0.97, 1.08, -1.09}, {-0.94, 1.09, -1.16},
                                              {-0.81, 1.0, -1.19},  {-1.04, 1.05, -1.17}};
  static constexpr unsigned kMaxResidualPerActivity = 3;
  static constexpr double kMinPictureBytes = 40;
  static constexpr double kMinResidual = 0.3;
  static constexpr double kMinStepForSize = 0.3;
  static constexpr double kUsualActivity = 4;  // Pictures too deep for the lookahead get this.
  static constexpr double kSizeMemory = 0.8;
  // A measured of_step needs steps that are this many doublings apart, and stays within two limits.
  static constexpr double kMinRunForSlope = 0.1;
  static constexpr double kSteepestSlope = -2.5;
  static constexpr double kFlattestSlope = -0.3;

  // Below index 0, even the pictures that nothing reuses come near to lossless. A picture stays
  // within kMaxIndexSwing indices of those before it, unless the decoder's buffer needs more.
  static constexpr double kMinIndex = -14;
  static constexpr double kMaxIndexSwing = 2.5;
  static constexpr double kMaxWeightDrift = 3;
  // A GOP's size halves with about four indices. It gets from kMinShares to kMaxShares times the
  // bytes of the average rate.
  static constexpr double kNeedPerIndex = 0.24;
  static constexpr double kMinShares = 0.1;
  static constexpr double kMaxShares = 4;

  // A GOP is coded again if it misses its budget by kRateTolerance, and more often if it misses by
  // kGrossMiss doublings or empties the buffer. Each empty buffer doubles kBufferMargin.
  static constexpr double kRateTolerance = 0.06;
  static constexpr double kGrossMiss = 0.25;
  static constexpr int kMaxPassesForBudget = 4;
  static constexpr int kMaxPasses = 8;
  static constexpr double kBufferMargin = 0.04;
  // Where the buffer limits them, a wave is coded again if an index should differ by kMaxRegret,
  // and a GOP if they should by half of that in the mean.
  static constexpr double kMaxRegret = 2;
  static constexpr int kMaxTries = 6;
  static constexpr int kMaxLimitedRuns = 12;
  static constexpr double kIndexResolution = 0.1;
  static constexpr double kToleratedShortage = 1.05;
  // An intra picture takes about a quarter of a GOP's bytes. To pay for one, a short last GOP may
  // add kMaxLastExcess of the video's.
  static constexpr double kUsualIntraShare = 0.25;
  static constexpr double kMaxLastExcess = 0.005;
};

}  // namespace wavebrook::dirac
