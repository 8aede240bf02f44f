// A Look says how the frame is shown.
#pragma once

#include "ui/engine/study.h"

namespace wavebrook::ui {

// All views but the curve have the numbers of preview::View.
enum class View { kSource, kFiltered, kDecoded, kDifference, kSubbands, kKernel, kStereo, kCurve };
inline constexpr const char* kViewNames[] = {"Source",   "Filtered", "Decoded", "Difference",
                                             "Subbands", "Kernels",  "Stereo",  "Curve"};
static_assert(static_cast<int>(View::kStereo) == static_cast<int>(preview::View::kStereo));

enum class Tab { kCoding, kFilters, kLabels };
enum class Comparison { kOff, kWipe, kSideBySide, kFlicker };
enum class Shading { kNone, kBlocks, kBytes, kQuantiser, kConcealed };

inline constexpr double kFlickerSeconds = 0.5;

// Choosing what is already chosen turns it off.
template <class Choice>
void toggle(Choice& chosen, Choice choice) {
  chosen = chosen == choice ? Choice() : choice;
}

struct Look {
  bool shades_areas() const { return shading == Shading::kBytes || shading == Shading::kQuantiser; }
  // The curve needs no picture, so it asks for the cheapest view.
  preview::View painted_view() const {
    return view == View::kCurve ? preview::View::kSource : static_cast<preview::View>(view);
  }
  bool studies() const { return is_study(painted_view()); }

  View view = View::kDecoded;
  Comparison comparison = Comparison::kOff;
  Shading shading = Shading::kNone;
  bool shows_motion = false;
  std::optional<int> plane;
  Tab tab = Tab::kCoding;
  int gain = 8;
  preview::Study study;
};

}  // namespace wavebrook::ui
