#include "ui/session/settings.h"

#include <cmath>
#include <filesystem>

namespace wavebrook::ui {

RateMode ProfileOptions::rate_mode() const {
  if (is_lossless) return kLossless;
  if (bitrate) return kBitrate;
  return index || is_dirac() ? kIndex : kRatio;
}

double ProfileOptions::rate() const {
  if (rate_mode() == kRatio) return ratio.value_or(vc2::Ratio().value);
  if (rate_mode() != kBitrate) return index ? static_cast<double>(*index) : dirac::Settings().index;
  Result<uint64_t> bits = parse_bits(bitrate.value_or(""));
  return bits.ok() ? static_cast<double>(bits.value()) / 1e6 : 1;
}

void ProfileOptions::set_rate(RateMode mode, std::optional<double> value) {
  ratio.reset();
  bitrate.reset();
  index.reset();
  is_lossless = mode == kLossless;
  skips_proof = false;
  if (mode == kRatio && value) ratio = std::round(std::clamp(*value, 1.5, 200.0) * 10) / 10;
  const double megabits = value.value_or(is_dirac() ? 5 : 100);
  if (mode == kBitrate) bitrate = fmt::format("{:.3g}M", std::clamp(megabits, 0.05, 999.0));
  const double quantiser = value.value_or(is_dirac() ? dirac::Settings().index : 20);
  if (mode == kIndex) index = std::clamp<int64_t>(std::lround(quantiser), 1, max_index());
}

void ProfileOptions::nudge_rate(int steps) {
  // The rate moves along a fixed scale, so that a step back undoes a step.
  const auto nudged = [&](double base, int by) {
    return base * std::exp2((std::round(2 * std::log2(rate() / base)) + by) / 2);
  };
  if (rate_mode() == kRatio) set_rate(kRatio, nudged(vc2::Ratio().value, -steps));
  if (rate_mode() == kBitrate) set_rate(kBitrate, nudged(100, steps));
  if (rate_mode() == kIndex) set_rate(kIndex, rate() - 2 * steps);
}

std::string ProfileOptions::rate_text() const {
  constexpr const char* kForms[] = {"{:g}:1", "{:g} Mbit/s", "index {:g}", "lossless"};
  return fmt::format(fmt::runtime(kForms[rate_mode()]), rate());
}

ProfileOptions SideSettings::coding_of(int profile) const {
  if (profile == coding.profile_number()) return coding;
  ProfileOptions other = set_aside.contains(profile) ? set_aside.at(profile) : ProfileOptions();
  other.profile = kProfileChoices[profile];
  return other;
}

void SideSettings::take_coding(const ProfileOptions& chosen) {
  set_aside[coding.profile_number()] = coding;
  coding = chosen;
}

std::string SideSettings::spelling() const {
  SideSettings copy = *this;  // Declaring options needs settings that they may change.
  Options options = copy.coding.declare();
  append(options, copy.filters.declare());
  append(options, copy.frames.declare());
  return spell(options);
}

std::string SideSettings::description(bool has_rate) const {
  SideSettings rest{coding, {}, filters, {.pixel_format = frames.pixel_format}};
  rest.coding.profile.reset();
  rest.coding.set_rate(kRatio);
  const std::string others = rest.spelling();
  return fmt::format("{}{}{}{}", kProfileNames[coding.profile_number()],
                     has_rate ? ", " + coding.rate_text() : "", others.empty() ? "" : ", ", others);
}

Result<EncodeRequest> SideSettings::request(const std::string& input,
                                            const media::Destination& output) const {
  return TranscodeOptions{input, output, coding, filters, frames}.encode_request();
}

Result<preview::Side> Subject::side(bool inspects_any) const {
  using enum preview::Treatment;
  SideSettings unmarked = settings;
  unmarked.frames.start = unmarked.frames.frames = std::nullopt;
  if (settings.list.dragged_crop)
    unmarked.filters.chain = settings.list.chain(*settings.list.dragged_crop);
  const EncodeRequest request = WB_TRY(unmarked.request(input));
  preview::Treatment treatment = kCode;
  if (settings.inspects) treatment = inspects_any ? kInspect : kInspectIfCoded;
  return preview::Side{request, spell(unmarked.filters.declare()), opening, treatment};
}

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

}  // namespace wavebrook::ui
