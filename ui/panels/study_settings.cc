// Draws the controls of the Kernels view and of the stereo view.
#include "kernels/morphology/morphology.h"
#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

void draw_switch(const char* name, bool& is_on) {
  ImGui::SetCursorPosX(px(92));
  ImGui::Checkbox(name, &is_on);
}

void draw_either(const char* name, const std::vector<std::string>& labels, bool& is_second) {
  int chosen = is_second;
  if (choice_row(name, labels, chosen)) is_second = chosen == 1;
}

int max_window_side(const Kernel& kernel) {
  int side = kMaxMorphologySide;
  while (side > 3 && !kernel.settle({.window_side = side}).ok()) side -= 2;
  return side;
}

void draw_disparities(StereoSettings& stereo, bool has_window) {
  if (has_window) number_row("Window", stereo.window.width, 1, kMaxStereoWindow, 2);
  stereo.window.height = stereo.window.width;
  number_row("Least", stereo.min_disparity, 0, kDisparityLimit - 2);
  hint("The least disparity that is tried");
  number_row("Count", stereo.disparities, 1, kDisparityLimit - stereo.min_disparity);
  hint("How many disparities are tried");
}

void draw_search(SearchSettings& search) {
  int block = ceil_log2(search.block / 4);
  if (choice_row("Block", {"4×4", "8×8", "16×16"}, block)) search.block = 4 << block;
  draw_either("Search", {"Exhaustive", "Hierarchical"}, search.is_hierarchical);
  number_row("Range", search.range, 1,
             search.is_hierarchical ? kMaxHierarchicalRange : kMaxExhaustiveRange);
}

void draw_kernel(preview::Study& study) {
  std::vector<std::string> names;
  for (const Kernel& kernel : kernels()) names.emplace_back(kernel.name);
  if (choice_row("Kernel", names, study.kernel_number)) study.settings = {};
  const Kernel& kernel = study.kernel();
  KernelSettings& settings = study.settings;
  wrapped_text(std::string(kernel.description), kFaint);
  if (kernel.heeds("--bits")) number_row("Bits", settings.bit_depth, 8, 16, 2);
  if (kernel.heeds("--levels")) number_row("Levels", settings.levels, 1, kernel.max_levels());
  if (kernel.heeds("--wavelet")) {
    int wavelet = static_cast<int>(settings.wavelet);
    choice_row("Wavelet", {std::begin(kWaveletNames), std::end(kWaveletNames)}, wavelet);
    settings.wavelet = static_cast<Wavelet>(wavelet);
  }
  if (kernel.heeds("--inverse")) draw_switch("And its inverse", settings.inverts);
  if (kernel.heeds("--values")) draw_switch("Keys with values", settings.has_values);
  if (kernel.heeds("--search")) draw_search(settings.search);
  if (kernel.heeds("--disparities")) {
    draw_disparities(settings.stereo, kernel.heeds("--window"));
  } else if (kernel.heeds("--window")) {
    number_row("Window", settings.window_side, 3, max_window_side(kernel), 2);
  }
}

void draw_stereo(StereoSettings& stereo, bool has_two_files) {
  wrapped_text(has_two_files
                   ? "A is the left picture, and B the right."
                   : "The frame's two halves are the pair. For two files, open the left one as A.",
               kFaint);
  draw_either("Method", {"Blocks", "Semi-global"}, stereo.is_semi_global);
  draw_disparities(stereo, !stereo.is_semi_global);
  if (!stereo.is_semi_global) draw_switch("Compare gradients", stereo.uses_gradients);
  draw_switch("Fill the gaps", stereo.fills);
}

}  // namespace

void draw_study_settings(Session& session) {
  preview::Study& study = session.look.study;
  if (session.look.view == View::kKernel) return draw_kernel(study);
  draw_stereo(study.stereo, session.a && session.a->settings.inspects);
}

}  // namespace wavebrook::ui
