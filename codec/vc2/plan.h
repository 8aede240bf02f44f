// From what a user asks for to every number that an encoder needs.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "codec/syntax/sequence_header.h"
#include "kernels/slices/packer.h"

namespace wavebrook::vc2 {

// The first two are a cap on every frame, headers included.
struct Ratio {
  double value = 6;  // Against the samples times their bit depth.
};
struct Bitrate {
  uint64_t bits_per_second;
};
struct FixedIndex {
  int index;  // 0 is lossless.
};
using Rate = std::variant<Ratio, Bitrate, FixedIndex>;

inline constexpr int kMaxEncoderDepth = 4;

struct Settings {
  Profile profile = Profile::kHighQuality;
  Rate rate;
  Wavelet wavelet = Wavelet::kDeslauriersDubuc97;
  std::optional<int> depth;
  bool is_field_coded = false;
};

// Whatever is wrong with them for any video.
Status check_settings(const Settings& settings);

struct Plan {
  Profile profile;
  std::vector<uint8_t> sequence_header;
  Sequence sequence;  // What a decoder learns from that header.
  SliceGeometry geometry;
  SliceRules rules;
  uint32_t slice_bytes;  // For each picture: exact for Low Delay, and otherwise a cap or kUncapped.
  // What the user should hear: where the plan departs from the settings, or FFmpeg will fail.
  std::vector<std::string> notices;

  int pictures_per_frame() const { return sequence.is_field_coded ? 2 : 1; }
};

// The picture format must divide evenly, and have 8, 10, 12 or 16 bits.
Result<Plan> make_plan(const VideoFormat& video, const Settings& settings);

}  // namespace wavebrook::vc2
