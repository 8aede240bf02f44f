// The coding controls edit the same options that the command line takes.
#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

void draw_rate(ProfileOptions& coding) {
  const auto is_offered = [&](int mode) {
    return coding.is_dirac() ? mode != kRatio : coding.profile == "hq" || mode <= kBitrate;
  };
  int mode = coding.rate_mode();
  if (choice_row("Rate", {"Ratio", "Bit rate", "Quantiser", "Lossless"}, mode, is_offered))
    coding.set_rate(static_cast<RateMode>(mode));
  if (mode == kLossless) return;
  row_label("");
  auto rate = static_cast<float>(coding.rate());
  if (mode == kRatio && slider("##ratio", rate, 1.5F, 200, "%.1f : 1", true))
    coding.set_rate(kRatio, rate);
  if (mode == kBitrate && slider("##bits", rate, 0.05F, 999, "%.2f Mbit/s", true))
    coding.set_rate(kBitrate, rate);
  if (mode == kIndex && slider("##index", rate, 1, coding.max_index(), "Index %.0f", false))
    coding.set_rate(kIndex, rate);
}

void draw_transform(ProfileOptions& coding, const preview::Painted* painted) {
  const bool is_coded = painted != nullptr && painted->frame->stats.bytes > 0;
  const Transform used = is_coded ? painted->frame->stats.transform : Transform();
  const auto automatic = [&](bool is_given, const auto& choice) {
    return is_coded && !is_given ? fmt::format("Automatic ({})", choice) : "Automatic";
  };
  // The wavelets are in the order of their enumeration. Dirac is not offered the last.
  std::vector<std::string> labels = {
      "Deslauriers-Dubuc 9/7", "LeGall 5/3", "Deslauriers-Dubuc 13/7", "Haar",
      "Haar with shift",       "Fidelity",   "Daubechies 9/7"};
  labels.insert(labels.begin(), automatic(coding.wavelet.has_value(), name_of(used.vertical)));
  const auto is_offered = [&](int entry) {
    return !coding.is_dirac() || entry + 1 < std::ssize(labels);
  };
  int wavelet = coding.wavelet ? 1 + chosen<int>(kWaveletChoices, *coding.wavelet) : 0;
  if (choice_row("Wavelet", labels, wavelet, is_offered))
    coding.wavelet = wavelet == 0 ? std::nullopt : std::optional(kWaveletChoices[wavelet - 1]);
  labels = {automatic(coding.depth.has_value(), used.depth), "1", "2", "3", "4"};
  int depth = static_cast<int>(coding.depth.value_or(0));
  if (choice_row("Depth", labels, depth))
    coding.depth = depth == 0 ? std::nullopt : std::optional<int64_t>(depth);
}

void draw_gop(ProfileOptions& coding) {
  row_label("GOP");
  auto gop = static_cast<float>(coding.gop.value_or(dirac::Settings().gop));
  if (slider("##gop", gop, 1, dirac::kMaxGop, "%.0f frames", true)) coding.gop = std::lround(gop);
}

void draw_effort(ProfileOptions& coding) {
  row_label("Effort");
  constexpr const char* kEfforts[] = {"1", "2", "3", "4"};
  int64_t entry = coding.effort.value_or(dirac::Settings().effort) - 1;
  if (segments(kEfforts, entry, ImGui::GetContentRegionAvail().x)) coding.effort = entry + 1;
}

}  // namespace

void draw_settings(Session& session) {
  SideSettings& settings = session.b.settings;
  const Disabled while_exporting(session.is_exporting());
  const float width = ImGui::GetContentRegionAvail().x;
  constexpr const char* kModes[] = {"Code it again", "As in the file"};
  if (session.can_inspect()) segments(kModes, settings.inspects, width);
  if (session.is_inspecting()) return;
  int profile = settings.coding.profile_number();
  if (segments(kProfileNames, profile, width)) settings.take_coding(settings.coding_of(profile));
  draw_rate(settings.coding);
  draw_transform(settings.coding, session.painted.get());
  if (settings.coding.is_dirac()) draw_gop(settings.coding);
  draw_effort(settings.coding);
}

void draw_backend(Session& session) {
  const Disabled while_exporting(session.is_exporting());
  std::vector<std::string> labels = {"Automatic", "Reference", "CPU", "GPU"};
  if (!session.backend && session.engine.device)
    labels[0] += fmt::format(" ({})", labels[1 + static_cast<int>(session.engine.device->backend)]);
  int entry = session.backend ? 1 + static_cast<int>(*session.backend) : 0;
  choice_row("Backend", labels, entry);
  session.backend = entry == 0 ? std::nullopt : std::optional(static_cast<Backend>(entry - 1));
}

}  // namespace wavebrook::ui
