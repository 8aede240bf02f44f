// The constants that trade Dirac's size against its quality and speed. Changing one changes the
// bytes; scripts/measure-quality shows what it is worth.
#pragma once

namespace wavebrook::dirac {

struct Tuning {
  // GOP structure. A scene cut changes the mean sample by at least kLeastCutChange, and by
  // kLeastCutRatio times the median of the frames within kCutWindow.
  static constexpr int kMostAnchorDistance = 16;
  static constexpr int kCutWindow = 3;
  static constexpr double kLeastCutChange = 4;
  static constexpr double kLeastCutRatio = 2.5;

  // From this many pixels on, blocks are larger and the intra transform is deeper.
  static constexpr int kLargeArea = 400'000;
  static constexpr int kCodeblockSide = 20;

  // Lookahead. At an eighth of the size it searches this share of the width for each frame of
  // distance, within two limits.
  static constexpr int kWidthsPerRange = 30;
  static constexpr int kLeastRange = 4;
  static constexpr int kMostRange = 24;

  // Macroblock tree. A block passes on half its weight if it differs from its reference by its step
  // over kPropagationSensitivity. A picture's step falls with its weight to kStepPower: theory has
  // a half there, but weights understate what a good reference saves. The user's index is that of
  // an intra picture that is reused kUsualReuse times.
  static constexpr double kPropagationSensitivity = 2.5;
  static constexpr double kStepPower = 0.55;
  static constexpr int kUsualReuse = 8;

  // RDO of motion: what a bit is worth, in the units of DecisionJob::lambda.
  static constexpr double kLambdaPerStep = 16;
  static constexpr int kLeastLambda = 16;
  static constexpr int kMostLambda = 1 << 15;

  // The depth of a residual's transform. The real filters are not orthogonal, so a level must save
  // at least one part in kLeastDepthGain.
  static constexpr double kDepthScalePerStep = 0.5;
  static constexpr int kLeastDepthGain = 20;

  // Steps. Errors in the finest band shrink by about kFinestGainInverse, so that band gets the
  // index itself. Residuals of chroma are smooth and cheap, and live on through many pictures.
  static constexpr double kFinestGainInverse = 3;
  static constexpr double kChromaStepShare = 0.8;

  // RDO of levels, with the bits that the adaptive coder tends to spend: on a level of 1 that
  // stands alone, less for each point of company down to a least, and on each further level.
  static constexpr double kErrorPerBit = 0.13;  // In squared steps.
  static constexpr double kLoneBits = 9;
  static constexpr double kBitsPerPoint = 1.2;
  static constexpr double kLeastBits = 2.5;
  static constexpr double kBitsPerLevel = 2;
  static constexpr double kNotableShare = 0.55;  // Of what a level of 1 decodes to.

  // Rate control. Below index 0, even the pictures that nothing reuses come near to lossless.
  // Motion that was chosen within kMostMotionDrift of an index is as good there.
  static constexpr double kUsualSamplesPerByte = 80;  // At the default index.
  static constexpr double kIndicesPerDoubling = 4.5;
  static constexpr double kLeastIndex = -14;
  static constexpr int kMostPasses = 7;
  static constexpr double kRateTolerance = 0.02;  // In doublings.
  static constexpr double kMostMotionDrift = 3;
};

}  // namespace wavebrook::dirac
