// How the frame is shown.
#pragma once

#include "codec/jobs/preview/viewing/study.h"

namespace wavebrook::ui {

// All but the last are those of preview::View.
enum class View { kSource, kFiltered, kDecoded, kDifference, kSubbands, kKernel, kStereo, kCurve };
inline constexpr const char* kViewNames[] = {"Source",   "Filtered", "Decoded", "Difference",
                                             "Subbands", "Kernels",  "Stereo",  "Curve"};

enum class Comparison { kOff, kWipe, kSideBySide, kFlicker };
enum class Shading { kNone, kBlocks, kBytes, kQuantiser, kConcealed };

inline constexpr double kFlickerSeconds = 0.5;

struct Look {
  bool shades_areas() const { return shading == Shading::kBytes || shading == Shading::kQuantiser; }
  bool studies() const { return view == View::kKernel || view == View::kStereo; }

  View view = View::kDecoded;
  Comparison comparison = Comparison::kOff;
  Shading shading = Shading::kNone;
  bool shows_motion = false;
  std::optional<int> plane;
  int gain = 8;
  preview::Study study;
};

}  // namespace wavebrook::ui
