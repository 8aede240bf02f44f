// The options that say how to code, which `encode` and the viewer share.
#pragma once

#include "app/options/common_options.h"
#include "codec/jobs/encode.h"

namespace wavebrook::app {

struct CodingOptions {
  std::optional<std::string> profile, bitrate, wavelet, max_rate, buffer;
  std::optional<double> ratio;
  std::optional<int64_t> index, depth, gop, effort;
  bool is_lossless = false;
  bool skips_proof = false;
  bool is_field_coded = false;
  bool skips_checksums = false;

  Options declare();
  // Without a profile, the name of the request's output chooses one.
  Status apply(EncodeRequest& request) const;
};

// Such as "200M", "1.5G", "800k" or "6000000".
Result<uint64_t> parse_bitrate(const std::string& text, std::string_view option = "--bitrate");

// "hq", "ld" or "dirac".
std::string_view profile_of(const CodecSettings& settings);

}  // namespace wavebrook::app
