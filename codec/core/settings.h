// The command line, the viewer, C, GStreamer and Python all set this one table of coding options.
#pragma once

#include "codec/core/encoder.h"
#include "codec/core/format_choice.h"
#include "codec/core/options.h"

namespace wavebrook {

inline const Names kProfileChoices = {"hq", "ld", "dirac"};
inline const Names kWaveletChoices(std::begin(kWaveletNames), std::end(kWaveletNames));

// Each member holds an option as it was given.
struct CodingOptions {
  Options declare();
  // A job that writes a file can make an FFV1 master too, which has no settings.
  Options declare_for_files();
  // A caller that takes the packets itself can cap them, and gets no proof.
  Options declare_for_packets();

  // Fails for options that contradict each other.
  Result<CodecSettings> settings() const;
  // Options that give the same bytes have the same canonical form. They must be valid.
  CodingOptions canonical() const;
  bool is_dirac() const { return profile == "dirac"; }
  bool is_ffv1() const { return profile == "ffv1"; }
  bool proves() const { return (is_lossless || is_ffv1()) && !skips_proof; }

  std::optional<std::string> profile, bitrate, wavelet, max_rate, buffer;
  std::optional<double> ratio;
  std::optional<int64_t> index, depth, gop, effort, frame_bytes, slice_cap;
  bool is_lossless = false;
  bool skips_proof = false;
  bool is_field_coded = false;
  bool skips_checksums = false;
};

// Takes a count of bits such as "200M", "1.5G", "800k" or "6000000".
Result<uint64_t> parse_bits(const std::string& text, std::string_view option = "--bitrate");

// Gives "hq", "ld" or "dirac".
std::string_view profile_of(const CodecSettings& settings);

// Says whether the settings quantise nothing.
bool is_exact(const CodecSettings& settings);
// Says what the settings demand of the pictures' format. `asked` is the format of --pix-fmt.
FormatNeeds format_needs(const CodecSettings& settings, bool is_lossless,
                         std::optional<PictureFormat> asked);

}  // namespace wavebrook
