// From what a user asks for to every number that an encoder needs.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "codec/syntax/preamble.h"
#include "kernels/slices/encode/packer.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

// The first three are a cap on every frame, headers included.
struct Ratio {
  double value = 6;  // Against the samples times their bit depth.
};
struct Bitrate {
  uint64_t bits_per_second;
};
struct FrameBytes {
  uint32_t bytes;
};
struct FixedIndex {
  int index;  // 0 is lossless.
};
using Rate = std::variant<Ratio, Bitrate, FrameBytes, FixedIndex>;

inline constexpr int kMaxEncoderDepth = 4;
inline constexpr int kMaxEffort = 4;
inline constexpr int kMinSliceCap = 256, kMaxSliceCap = 65535;

struct Settings {
  Profile profile = Profile::kHighQuality;
  Rate rate;
  std::optional<Wavelet> wavelet;
  std::optional<int> depth;
  bool is_field_coded = false;
  int effort = 2;  // 1 takes a shorter wavelet for every picture, and trims no High Quality block.
  // For index 0: each picture takes the wavelet and depth that suit it, unless they are given.
  bool surveys_transforms = false;
  AuxiliaryData auxiliary;
  // The most bytes of a High Quality slice. One that would be larger takes a coarser quantiser,
  // except at index 0, where the cap only makes the slices small enough for noise.
  std::optional<uint32_t> slice_cap;
};

// Whatever is wrong with them for any video.
Status check_settings(const Settings& settings);

struct Plan {
  Profile profile;
  std::vector<uint8_t> preamble;  // The units before each frame: a header, and perhaps labels.
  Sequence sequence;              // What a decoder learns from that header.
  std::vector<SliceGeometry> geometries;  // Of several, each picture takes the smallest.
  SliceRules rules;                       // With the matrix of the first.
  uint32_t slice_bytes;  // For each picture: exact for Low Delay, and otherwise a cap or kUncapped.
  // What the user should hear: where the plan departs from the settings, or FFmpeg will fail.
  std::vector<std::string> notices;
  std::optional<SliceGeometry> for_graphics;  // With Haar, for the pictures that it suits.
  std::optional<SliceGeometry> shallower;     // For those whose DC values FFmpeg would mispredict.
  Bias bias = Bias::kLeft;
  Trimming trimming = Trimming::kOff;
  bool has_checksums = false;

  int pictures_per_frame() const { return sequence.is_field_coded ? 2 : 1; }
  const Transform& safest_transform() const {
    return (shallower ? *shallower : geometries[0]).transform;
  }
};

// Changes the cap on a frame, headers included, and keeps the slices. The plan must have had a cap.
Status set_frame_bytes(Plan& plan, int64_t bytes);

// The picture format must divide evenly, and have 8, 10, 12 or 16 bits.
Result<Plan> make_plan(const VideoFormat& video, const Settings& settings);

}  // namespace wavebrook::vc2
