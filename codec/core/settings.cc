#include "codec/core/settings.h"

#include <charconv>
#include <cmath>
#include <map>

namespace wavebrook {
namespace {

Result<vc2::Rate> vc2_rate(const CodingOptions& options) {
  if (options.bitrate) return vc2::Bitrate{WB_TRY(parse_bits(*options.bitrate))};
  if (options.ratio) return vc2::Ratio{*options.ratio};
  if (options.frame_bytes) return vc2::FrameBytes{static_cast<uint32_t>(*options.frame_bytes)};
  if (options.index || options.is_lossless)
    return vc2::FixedIndex{static_cast<int>(options.index.value_or(0))};
  return vc2::Ratio{};
}

template <class Settings>
Result<CodecSettings> with_common_settings(const CodingOptions& options, Settings settings) {
  if (options.wavelet) settings.wavelet = chosen<Wavelet>(kWaveletChoices, *options.wavelet);
  settings.depth = options.depth;
  settings.effort = options.effort.value_or(settings.effort);
  settings.surveys_transforms = options.is_lossless;
  settings.auxiliary.has_checksums = !options.skips_checksums;
  WB_TRY(check_settings(settings));
  return settings;
}

Result<CodecSettings> vc2_settings(const CodingOptions& options) {
  if (options.gop) return bad_usage("--gop goes with --profile dirac");
  if (options.max_rate || options.buffer)
    return bad_usage(
        "--max-rate and --buffer go with --profile dirac; --bitrate caps every VC-2 frame");
  const vc2::Settings settings{
      .profile = options.profile == "ld" ? Profile::kLowDelay : Profile::kHighQuality,
      .rate = WB_TRY(vc2_rate(options)),
      .is_field_coded = options.is_field_coded,
      .slice_cap = options.slice_cap};
  return with_common_settings(options, settings);
}

Result<CodecSettings> dirac_settings(const CodingOptions& options) {
  if (options.ratio)
    return bad_usage("--ratio is for VC-2; Dirac takes --qindex, --bitrate or --lossless");
  if (options.is_field_coded)
    return bad_usage("--field-coding is for VC-2; FFmpeg refuses it in Dirac");
  if (options.frame_bytes || options.slice_cap)
    return bad_usage("frame-bytes and slice-cap are for VC-2");
  WB_TRY(check_range("--qindex", options.index, 0, dirac::kMaxIndex));
  dirac::Settings settings;
  if (options.index || options.is_lossless)
    settings.index = static_cast<double>(options.index.value_or(0));
  settings.gop = options.gop.value_or(settings.gop);
  if (options.bitrate) settings.bitrate = WB_TRY(parse_bits(*options.bitrate));
  if (options.max_rate) settings.max_rate = WB_TRY(parse_bits(*options.max_rate, "--max-rate"));
  if (options.buffer) settings.buffer = WB_TRY(parse_bits(*options.buffer, "--buffer"));
  return with_common_settings(options, settings);
}

// The canonical spelling of a count of bits has the largest unit that leaves a whole number.
void respell_bits(std::optional<std::string>& text) {
  if (!text) return;
  uint64_t count = parse_bits(*text).value();
  std::string_view unit;
  for (const std::string_view larger : {"k", "M", "G"}) {
    if (count % 1000 != 0) break;
    count /= 1000;
    unit = larger;
  }
  text = fmt::format("{}{}", count, unit);
}

}  // namespace

Result<uint64_t> parse_bits(const std::string& text, std::string_view option) {
  constexpr double kMaxBits = 1e15;
  double value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const std::string_view suffix = rest;
  const std::map<std::string_view, double> units = {{"", 1},    {"k", 1e3}, {"K", 1e3}, {"m", 1e6},
                                                    {"M", 1e6}, {"g", 1e9}, {"G", 1e9}};
  value *= units.contains(suffix) ? units.at(suffix) : 0;
  const bool is_in_range = value >= 0.5 && value <= kMaxBits;
  if (error != std::errc() || !is_in_range) {
    return bad_usage("{} takes {}, such as 200M, not \"{}\"", option,
                     option == "--buffer" ? "bits" : "bits a second", text);
  }
  return static_cast<uint64_t>(std::llround(value));
}

Options CodingOptions::declare() {
  return {
      {"--profile",
       "NAME",
       &profile,
       "hq (VC-2 High Quality, the default), ld (Low Delay) or dirac (long GOP, the default for "
       ".drc)",
       {},
       kProfileChoices},
      {"--bitrate", "BITS", &bitrate,
       "Bits a second, such as 200M: a cap on each VC-2 frame, or Dirac's average"},
      {"--max-rate", "BITS", &max_rate,
       "Dirac: limit the peaks, so that it plays over a link of this rate"},
      {"--buffer", "BITS", &buffer,
       "The bits that the player buffers (default: one second of --max-rate)"},
      {"--ratio", "R", &ratio, "Cap every VC-2 frame to 1/R of its raw size (default: 6)"},
      {"--qindex",
       "N",
       &index,
       fmt::format("Constant quality, from 0, which is lossless, to {} for hq or {} for dirac "
                   "(default there: {})",
                   kMaxQuantIndex, dirac::kMaxIndex, dirac::Settings().index),
       {0, kMaxQuantIndex}},
      {"--lossless", "", &is_lossless, "Lose nothing, and prove it by decoding each frame"},
      {"--no-proof", "", &skips_proof, "With --lossless, do not decode each frame again"},
      {"--wavelet",
       "NAME",
       &wavelet,
       "dd137, dd97, legall, haar, haar-shift, fidelity or daubechies (default: dd137, or haar for "
       "VC-2 graphics, or dd97 for VC-2 at --effort 1)",
       {},
       kWaveletChoices},
      {"--depth",
       "N",
       &depth,
       "Transform levels, 1 to 4 (default: 4, or by picture for Dirac)",
       {1, vc2::kMaxEncoderDepth}},
      {"--gop",
       "N",
       &gop,
       "Dirac: most frames from one intra picture to the next (default: 48, or 12 with --live)",
       {1, dirac::kMaxGop}},
      {"--effort",
       "N",
       &effort,
       "From 1, the fastest, to 4, the best for its size (default: 2)",
       {1, vc2::kMaxEffort}},
      {"--field-coding", "", &is_field_coded, "VC-2: code each field as a picture"},
      {"--no-checksums", "", &skips_checksums, "Leave out the checksums that `verify` needs"}};
}

Options CodingOptions::declare_for_files() {
  Options options = declare();
  Option& profiles = options.front();
  profiles.choices.emplace_back("ffv1");
  profiles.help =
      "hq (VC-2 High Quality, the default), ld (Low Delay), dirac (long GOP, the default for .drc) "
      "or ffv1 (a lossless master for archives)";
  return options;
}

Options CodingOptions::declare_for_packets() {
  Options options = without(declare(), {"no-proof"});
  reword(options, "lossless", "Lose nothing");
  append(
      options,
      {{"--frame-bytes", "N", &frame_bytes, "VC-2: the most bytes of each packet", {1, UINT32_MAX}},
       {"--slice-cap",
        "N",
        &slice_cap,
        "High Quality: the most bytes of each slice",
        {vc2::kMinSliceCap, vc2::kMaxSliceCap}}});
  return options;
}

Result<CodecSettings> CodingOptions::settings() const {
  WB_TRY(check(CodingOptions(*this).declare_for_packets()));
  const bool rates[] = {bitrate.has_value(), ratio.has_value(), index.has_value(), is_lossless,
                        frame_bytes.has_value()};
  if (std::ranges::count(rates, true) > 1)
    return bad_usage("give only one of --bitrate, --ratio, --qindex{} and --lossless",
                     frame_bytes ? ", frame-bytes" : "");
  if (skips_proof && !is_lossless) return bad_usage("--no-proof goes with --lossless");
  return is_dirac() ? dirac_settings(*this) : vc2_settings(*this);
}

CodingOptions CodingOptions::canonical() const {
  const dirac::Settings usual;
  CodingOptions result = *this;
  if (profile == "hq") result.profile.reset();
  if (ratio == vc2::Ratio().value) result.ratio.reset();
  if (is_dirac() && index == usual.index) result.index.reset();
  if (gop == usual.gop) result.gop.reset();
  if (effort == usual.effort) result.effort.reset();
  respell_bits(result.bitrate);
  respell_bits(result.max_rate);
  respell_bits(result.buffer);
  if (result.buffer == result.max_rate) result.buffer.reset();
  if (is_ffv1()) result.is_lossless = false;
  result.skips_proof = false;
  return result;
}

std::string_view profile_of(const CodecSettings& settings) {
  const auto* sliced = std::get_if<vc2::Settings>(&settings);
  if (sliced == nullptr) return "dirac";
  return sliced->profile == Profile::kLowDelay ? "ld" : "hq";
}

bool is_exact(const CodecSettings& settings) {
  if (const auto* long_gop = std::get_if<dirac::Settings>(&settings))
    return long_gop->is_lossless();
  const auto* fixed = std::get_if<vc2::FixedIndex>(&std::get<vc2::Settings>(settings).rate);
  return fixed != nullptr && fixed->index == 0;
}

FormatNeeds format_needs(const CodecSettings& settings, bool is_lossless,
                         std::optional<PictureFormat> asked) {
  FormatNeeds needs{.asked = asked,
                    .is_lossless = is_lossless,
                    .is_for_coding = true,
                    .keeps_rgb = is_lossless && !asked};
  if (const auto* long_gop = std::get_if<dirac::Settings>(&settings)) {
    needs.max_bit_depth = long_gop->max_bit_depth();
  } else if (std::get<vc2::Settings>(settings).is_field_coded) {
    needs.pictures_per_frame = 2;
  }
  return needs;
}

}  // namespace wavebrook
