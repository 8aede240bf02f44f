// The live controls. They edit the very options that the command line takes.
#include <imgui_stdlib.h>

#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

void draw_profile(Settings& settings) {
  if (int profile = settings.coding.profile_number();
      segments(kProfileNames, profile, ImGui::GetContentRegionAvail().x))
    settings.take_coding(settings.coding_of(profile));
}

void draw_rate(Coding& coding) {
  int mode = coding.rate_mode();
  const auto is_offered = [&](int one) {
    return coding.is_dirac() ? one != kRatio : coding.profile == "hq" || one <= kBitrate;
  };
  if (choice_row("Rate", {"Ratio", "Bit rate", "Quantiser", "Lossless"}, mode, is_offered))
    coding.set_rate(static_cast<RateMode>(mode));
  if (mode == kLossless) return;
  row_label("");
  auto value = static_cast<float>(coding.rate());
  if (mode == kIndex   ? slider("##index", value, 1, coding.max_index(), "Index %.0f", false)
      : mode == kRatio ? slider("##ratio", value, 1.5F, 200, "%.1f : 1", true)
                       : slider("##bits", value, 0.05F, 999, "%.2f Mbit/s", true))
    coding.set_rate(static_cast<RateMode>(mode), value);
}

// `shown` is the frame on show, if any.
void draw_transform(Coding& coding, const preview::PreviewFrame* shown) {
  const bool is_coded = shown != nullptr && shown->stats.bytes > 0;
  const Transform used = is_coded ? shown->stats.transform : Transform();
  const auto automatic = [&](bool is_given, const auto& choice) {
    return is_coded && !is_given ? fmt::format("Automatic ({})", choice) : "Automatic";
  };
  // After the first, in the order of Wavelet.
  const std::vector<std::string> labels = {
      automatic(coding.wavelet.has_value(), name_of(used.vertical)),
      "Deslauriers-Dubuc 9/7",
      "LeGall 5/3",
      "Deslauriers-Dubuc 13/7",
      "Haar",
      "Haar with shift",
      "Fidelity",
      "Daubechies 9/7"};
  Result<int> named = find_name("wavelet", coding.wavelet.value_or(""), kWaveletChoices);
  int wavelet = named.ok() ? 1 + static_cast<int>(named.value()) : 0;
  if (choice_row("Wavelet", labels, wavelet, [&](int one) {
        return !coding.is_dirac() || one <= static_cast<int>(Wavelet::kDaubechies97);
      })) {
    coding.wavelet =
        wavelet == 0 ? std::nullopt : std::optional<std::string>(kWaveletNames[wavelet - 1]);
  }
  int depth = static_cast<int>(coding.depth.value_or(0));
  if (choice_row("Depth", {automatic(coding.depth.has_value(), used.depth), "1", "2", "3", "4"},
                 depth))
    coding.depth = depth == 0 ? std::nullopt : std::optional<int64_t>(depth);
}

void draw_gop(Coding& coding) {
  row_label("GOP");
  auto gop = static_cast<float>(coding.gop.value_or(dirac::Settings().gop));
  if (slider("##gop", gop, 1, dirac::kMaxGop, "%.0f frames", true)) coding.gop = std::lround(gop);
}

void draw_effort(Coding& coding) {
  row_label("Effort");
  constexpr const char* kEfforts[] = {"1", "2", "3", "4"};
  if (int effort = static_cast<int>(coding.effort.value_or(dirac::Settings().effort)) - 1;
      segments(kEfforts, effort, ImGui::GetContentRegionAvail().x))
    coding.effort = effort + 1;
}

void draw_filters(FilterOptions& filters, Size picture) {
  std::vector<std::string> ready;
  for (const FilterType& type : filter_types()) {
    ready.push_back(type.example(picture));
    if (type.argument.ends_with("|field]")) ready.push_back(ready.back() + "=field");
  }
  std::string chain = filters.chain.value_or("");
  row_label("Filters");
  ImGui::SetNextItemWidth(-ImGui::GetFrameHeight() - px(2));
  ImGui::InputTextWithHint("##chain", "None", &chain);
  ImGui::SameLine(0, px(2));
  ImGui::SetNextItemWidth(ImGui::GetFrameHeight());
  if (begin_list("##add", "")) {
    if (ImGui::Selectable("None")) chain.clear();
    for (const std::string& filter : ready) {
      if (ImGui::Selectable(fmt::format("Add {}", filter).c_str()))
        chain += fmt::format("{}{}", chain.empty() ? "" : ",", filter);
    }
    ImGui::EndCombo();
  }
  filters.chain = chain.empty() ? std::nullopt : std::optional(chain);
  if (chain.empty()) filters.field_order.reset();
}

}  // namespace

void draw_settings(Session& session) {
  Settings& settings = session.b.settings;
  const Disabled while_exporting(session.is_exporting());
  if (session.can_inspect()) {
    constexpr const char* kModes[] = {"Code it again", "As in the file"};
    if (int mode = settings.inspects; segments(kModes, mode, ImGui::GetContentRegionAvail().x))
      settings.inspects = mode == 1;
  }
  if (session.is_inspecting()) return;
  draw_profile(settings);
  draw_rate(settings.coding);
  draw_transform(settings.coding, session.painted ? session.painted->frame.get() : nullptr);
  if (settings.coding.is_dirac()) draw_gop(settings.coding);
  draw_effort(settings.coding);
  draw_filters(settings.filters,
               session.clip ? session.clip->video.picture.size : Size{1920, 1080});
}

void draw_backend(Session& session) {
  const Disabled while_exporting(session.is_exporting());
  std::vector<std::string> labels = {"Automatic", "Reference", "CPU", "GPU"};
  if (!session.backend && session.engine.device)
    labels[0] += fmt::format(" ({})", labels[1 + static_cast<int>(session.engine.device->backend)]);
  if (int backend = session.backend ? 1 + static_cast<int>(*session.backend) : 0;
      choice_row("Backend", labels, backend))
    session.backend =
        backend == 0 ? std::nullopt : std::optional(static_cast<Backend>(backend - 1));
}

}  // namespace wavebrook::ui
