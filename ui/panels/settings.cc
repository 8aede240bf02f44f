// The live controls. They edit the very options that the command line takes.
#include <imgui_stdlib.h>

#include <cmath>

#include "ui/panels/panels.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

using app::CodingOptions;

enum RateMode { kRatio, kBitrate, kIndex, kLossless };

bool is_dirac(const CodingOptions& coding) { return coding.profile == "dirac"; }
int most_index(const CodingOptions& coding) { return is_dirac(coding) ? dirac::kMostIndex : 80; }
int index_of(const CodingOptions& coding) {
  return static_cast<int>(coding.index.value_or(dirac::Settings().index));
}
double ratio_of(const CodingOptions& coding) { return coding.ratio.value_or(vc2::Ratio().value); }

double megabits_of(const CodingOptions& coding) {
  Result<uint64_t> bits = app::parse_bitrate(coding.bitrate.value_or(""));
  return bits.ok() ? static_cast<double>(bits.value()) / 1e6 : 1;
}

RateMode rate_mode(const CodingOptions& coding) {
  if (coding.is_lossless) return kLossless;
  if (coding.bitrate) return kBitrate;
  return coding.index || is_dirac(coding) ? kIndex : kRatio;
}

void set_ratio(CodingOptions& coding, double ratio) {
  coding.ratio = std::round(std::clamp(ratio, 1.5, 200.0) * 10) / 10;
}
void set_megabits(CodingOptions& coding, double megabits) {
  coding.bitrate = fmt::format("{:.3g}M", std::clamp(megabits, 0.05, 999.0));
}

void set_rate_mode(CodingOptions& coding, RateMode mode) {
  coding.ratio.reset();
  coding.bitrate.reset();
  coding.index.reset();
  coding.skips_proof = false;
  coding.is_lossless = mode == kLossless;
  if (mode == kBitrate) set_megabits(coding, is_dirac(coding) ? 5 : 100);
  if (mode == kIndex) coding.index = is_dirac(coding) ? dirac::Settings().index : 20;
}

// Says whether `chosen` has changed.
bool choice_row(const char* name, const std::vector<std::string>& labels, int& chosen,
                const std::function<bool(int)>& is_offered = {}) {
  const int before = chosen;
  row_label(name);
  if (!begin_list(fmt::format("##{}", name).c_str(), labels[chosen].c_str())) return false;
  for (int i = 0; i < std::ssize(labels); ++i) {
    if ((!is_offered || is_offered(i)) && ImGui::Selectable(labels[i].c_str(), i == before))
      chosen = i;
  }
  ImGui::EndCombo();
  return chosen != before;
}

void draw_profile(Settings& settings) {
  CodingOptions& coding = settings.coding;
  constexpr const char* kLabels[] = {"VC-2 HQ", "VC-2 LD", "Dirac"};
  constexpr const char* kProfiles[] = {"hq", "ld", "dirac"};
  int profile = is_dirac(coding) ? 2 : coding.profile == "ld";
  const char* before = kProfiles[profile];
  if (!segments(kLabels, profile, ImGui::GetContentRegionAvail().x)) return;
  settings.set_aside[before] = coding;
  coding = settings.set_aside[kProfiles[profile]];
  coding.profile = kProfiles[profile];
}

void draw_rate(CodingOptions& coding) {
  int mode = rate_mode(coding);
  const auto is_offered = [&](int one) {
    return is_dirac(coding) ? one != kRatio : coding.profile == "hq" || one <= kBitrate;
  };
  if (choice_row("Rate", {"Ratio", "Bit rate", "Quantiser", "Lossless"}, mode, is_offered))
    set_rate_mode(coding, static_cast<RateMode>(mode));
  if (mode == kLossless) return;
  row_label("");
  auto value = static_cast<float>(mode == kIndex   ? index_of(coding)
                                  : mode == kRatio ? ratio_of(coding)
                                                   : megabits_of(coding));
  if (mode == kIndex && slider("##index", value, 1, most_index(coding), "Index %.0f", false))
    coding.index = std::lround(value);
  if (mode == kRatio && slider("##ratio", value, 1.5F, 200, "%.1f : 1", true))
    set_ratio(coding, value);
  if (mode == kBitrate && slider("##bits", value, 0.05F, 999, "%.2f Mbit/s", true))
    set_megabits(coding, value);
}

// `shown` is the frame on show, if any.
void draw_transform(CodingOptions& coding, const preview::Frame* shown) {
  const bool is_coded = shown != nullptr && !shown->is_draft;
  const Transform used = is_coded ? shown->anatomy.transform : Transform();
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
  Result<Wavelet> named = app::parse_wavelet(coding.wavelet.value_or(""));
  int wavelet = named.ok() ? 1 + static_cast<int>(named.value()) : 0;
  if (choice_row("Wavelet", labels, wavelet, [&](int one) {
        return !is_dirac(coding) || one <= static_cast<int>(Wavelet::kDaubechies97);
      })) {
    coding.wavelet =
        wavelet == 0 ? std::nullopt : std::optional<std::string>(kWaveletNames[wavelet - 1]);
  }
  int depth = static_cast<int>(coding.depth.value_or(0));
  if (choice_row("Depth", {automatic(coding.depth.has_value(), used.depth), "1", "2", "3", "4"},
                 depth))
    coding.depth = depth == 0 ? std::nullopt : std::optional<int64_t>(depth);
}

void draw_gop(CodingOptions& coding) {
  row_label("GOP");
  auto gop = static_cast<float>(coding.gop.value_or(dirac::Settings().gop));
  if (slider("##gop", gop, 1, dirac::kMostGop, "%.0f frames", true)) coding.gop = std::lround(gop);
}

void draw_effort(CodingOptions& coding) {
  row_label("Effort");
  constexpr const char* kEfforts[] = {"1", "2", "3", "4"};
  if (int effort = static_cast<int>(coding.effort.value_or(dirac::Settings().effort)) - 1;
      segments(kEfforts, effort, ImGui::GetContentRegionAvail().x))
    coding.effort = effort + 1;
}

void draw_filters(app::FilterOptions& filters, Size picture) {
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
  Settings& settings = session.settings;
  const Disabled while_exporting(session.is_exporting());
  if (session.clip && session.clip->is_coded) {
    constexpr const char* kModes[] = {"Code it again", "As in the file"};
    if (int mode = settings.inspects; segments(kModes, mode, ImGui::GetContentRegionAvail().x))
      settings.inspects = mode == 1;
  }
  if (!session.is_inspecting()) {
    draw_profile(settings);
    draw_rate(settings.coding);
    draw_transform(settings.coding, session.painted ? session.painted->frame.get() : nullptr);
    if (is_dirac(settings.coding)) draw_gop(settings.coding);
    draw_effort(settings.coding);
    draw_filters(settings.filters,
                 session.clip ? session.clip->video.picture.size : Size{1920, 1080});
  }
  int backend = settings.backend ? 1 + static_cast<int>(*settings.backend) : 0;
  if (choice_row("Backend", {"Automatic", "Reference", "CPU", "GPU"}, backend)) {
    settings.backend =
        backend == 0 ? std::nullopt : std::optional(static_cast<Backend>(backend - 1));
  }
  if (session.look.view >= View::kDifference) {
    row_label("Gain");
    auto gain = static_cast<float>(session.look.gain);
    if (slider("##gain", gain, 1, 64, "%.0f times", true))
      session.look.gain = static_cast<int>(std::lround(gain));
  }
}

void nudge_rate(CodingOptions& coding, int steps) {
  // Along a fixed scale, so that a step back undoes a step.
  const auto nudged = [](double value, double base, int by) {
    return base * std::exp2((std::round(2 * std::log2(value / base)) + by) / 2);
  };
  const RateMode mode = rate_mode(coding);
  if (mode == kRatio) set_ratio(coding, nudged(ratio_of(coding), vc2::Ratio().value, -steps));
  if (mode == kBitrate) set_megabits(coding, nudged(megabits_of(coding), 100, steps));
  if (mode == kIndex)
    coding.index = std::clamp(index_of(coding) - 2 * steps, 1, most_index(coding));
}

}  // namespace wavebrook::ui
