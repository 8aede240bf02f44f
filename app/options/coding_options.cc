#include "app/options/coding_options.h"

#include <charconv>
#include <cmath>

#include "codec/media/files/raw_output.h"

namespace wavebrook::app {
namespace {

Result<vc2::Rate> vc2_rate(const CodingOptions& options) {
  WB_TRY(check_range("--qindex", options.index, 0, kMaxQuantIndex));
  if (options.bitrate) return vc2::Bitrate{WB_TRY(parse_bitrate(*options.bitrate))};
  if (options.ratio) return vc2::Ratio{*options.ratio};
  if (options.index || options.is_lossless)
    return vc2::FixedIndex{static_cast<int>(options.index.value_or(0))};
  return vc2::Ratio{};
}

template <class Settings>
Result<CodecSettings> with_common_settings(const CodingOptions& options, Settings settings,
                                           int most_depth, int most_effort) {
  if (options.wavelet) settings.wavelet = WB_TRY(parse_wavelet(*options.wavelet));
  WB_TRY(check_range("--depth", options.depth, 1, most_depth));
  if (options.depth) settings.depth = static_cast<int>(*options.depth);
  WB_TRY(assign_in_range(settings.effort, "--effort", options.effort, 1, most_effort));
  settings.surveys_transforms = options.is_lossless;
  settings.auxiliary.has_checksums = !options.skips_checksums;
  WB_TRY(check_settings(settings));
  return settings;
}

Result<CodecSettings> vc2_settings(const CodingOptions& options, Profile profile) {
  if (options.gop) return bad_usage("--gop goes with --profile dirac");
  if (options.max_rate || options.buffer)
    return bad_usage(
        "--max-rate and --buffer go with --profile dirac; --bitrate caps every VC-2 frame");
  return with_common_settings(
      options, vc2::Settings{profile, WB_TRY(vc2_rate(options)), {}, {}, options.is_field_coded},
      vc2::kMaxEncoderDepth, vc2::kMaxEffort);
}

Result<CodecSettings> dirac_settings(const CodingOptions& options) {
  if (options.ratio)
    return bad_usage("--ratio is for VC-2; Dirac takes --qindex, --bitrate or --lossless");
  if (options.is_field_coded)
    return bad_usage("--field-coding is for VC-2; FFmpeg refuses it in Dirac");
  dirac::Settings settings;
  WB_TRY(check_range("--qindex", options.index, 0, dirac::kMostIndex));
  if (options.index || options.is_lossless)
    settings.index = static_cast<double>(options.index.value_or(0));
  WB_TRY(assign_in_range(settings.gop, "--gop", options.gop, 1, dirac::kMostGop));

  if (options.bitrate) settings.bitrate = WB_TRY(parse_bitrate(*options.bitrate));
  if (options.max_rate) settings.max_rate = WB_TRY(parse_bitrate(*options.max_rate, "--max-rate"));
  if (options.buffer) settings.buffer = WB_TRY(parse_bitrate(*options.buffer, "--buffer"));
  return with_common_settings(options, settings, dirac::kMostDepth, dirac::kMostEffort);
}

}  // namespace

Result<uint64_t> parse_bitrate(const std::string& text, std::string_view option) {
  constexpr double kMost = 1e15;
  double value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string_view suffix = rest;
  const size_t unit =
      suffix.size() == 1 ? std::string_view("kKmMgG").find(suffix) : std::string_view::npos;
  if (unit != std::string_view::npos) value *= std::pow(1000, 1 + unit / 2);
  if (error != std::errc() || (!suffix.empty() && unit == std::string_view::npos) ||
      !(std::round(value) > 0 && value <= kMost)) {
    return bad_usage("{} takes {}, such as 200M, not \"{}\"", option,
                     option == "--buffer" ? "bits" : "bits a second", text);
  }
  return static_cast<uint64_t>(std::llround(value));
}

Options CodingOptions::declare() {
  return {
      {"--profile", "NAME", &profile,
       "hq (VC-2 High Quality, the default), ld (Low Delay) or dirac (long GOP, the default for "
       ".drc)"},
      {"--bitrate", "BITS", &bitrate,
       "Bits a second, such as 200M: a cap on each VC-2 frame, or Dirac's average"},
      {"--max-rate", "BITS", &max_rate,
       "Dirac: limit the peaks, so that it plays over a link of this rate"},
      {"--buffer", "BITS", &buffer,
       "The bits that the player buffers (default: one second of --max-rate)"},
      {"--ratio", "R", &ratio, "Cap every VC-2 frame to 1/R of its raw size (default: 6)"},
      {"--qindex", "N", &index,
       fmt::format("Constant quality, from 0, which is lossless, to 115 for hq or {} for dirac "
                   "(default there: {})",
                   dirac::kMostIndex, static_cast<int>(dirac::Settings().index))},
      {"--lossless", "", &is_lossless, "Lose nothing, and prove it by decoding each frame"},
      {"--no-proof", "", &skips_proof, "With --lossless, do not decode each frame again"},
      {"--wavelet", "NAME", &wavelet,
       "dd137, dd97, legall, haar, haar-shift, fidelity or daubechies (default: dd137, or haar for "
       "VC-2 graphics, or dd97 for VC-2 at --effort 1)"},
      {"--depth", "N", &depth, "Transform levels, 1 to 4 (default: 4, or by picture for Dirac)"},
      {"--gop", "N", &gop,
       "Dirac: most frames from one intra picture to the next (default: 48, or 12 with --live)"},
      {"--effort", "N", &effort, "From 1, the fastest, to 4, the best for its size (default: 2)"},
      {"--field-coding", "", &is_field_coded, "VC-2: code each field as a picture"},
      {"--no-checksums", "", &skips_checksums, "Leave out the checksums that `verify` needs"}};
}

Status CodingOptions::apply(EncodeRequest& request) const {
  const bool given[] = {bitrate.has_value(), ratio.has_value(), index.has_value(), is_lossless};
  if (std::count(std::begin(given), std::end(given), true) > 1) {
    return bad_usage("give only one of --bitrate, --ratio, --qindex and --lossless");
  }
  if (skips_proof && !is_lossless) return bad_usage("--no-proof goes with --lossless");
  const std::string name =
      profile.value_or(media::has_extension(request.output.path, "drc") ? "dirac" : "hq");
  WB_TRY(find_name("profile", name, {"hq", "ld", "dirac"}));
  request.settings =
      WB_TRY(name == "dirac"
                 ? dirac_settings(*this)
                 : vc2_settings(*this, name == "ld" ? Profile::kLowDelay : Profile::kHighQuality));
  // The frames of a GOP that is filling are lost if the process is killed.
  constexpr int kLiveGop = 12;
  if (auto* long_gop = std::get_if<dirac::Settings>(&request.settings);
      long_gop != nullptr && request.output.is_live && !gop)
    long_gop->gop = kLiveGop;
  request.is_lossless = is_lossless;
  request.proves = is_lossless && !skips_proof;
  return {};
}

std::string_view profile_of(const CodecSettings& settings) {
  const auto* sliced = std::get_if<vc2::Settings>(&settings);
  if (sliced == nullptr) return "dirac";
  return sliced->profile == Profile::kLowDelay ? "ld" : "hq";
}

}  // namespace wavebrook::app
