// Turns what a user asks for into every number that a VC-2 encoder needs.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "codec/syntax/preamble.h"
#include "kernels/slices/encode/packer.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook::vc2 {

// Ratio, Bitrate and FrameBytes are a cap on every frame, headers included.
struct Ratio {
  double value = 6;  // The ratio is against the samples times their bit depth.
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
  // At index 0, a survey finds each picture's best wavelet and depth, unless they are given.
  bool surveys_transforms = false;
  AuxiliaryData auxiliary;
  // The cap bounds a High Quality slice's bytes. One that would be larger takes a coarser
  // quantiser, except at index 0, where the cap only makes the slices small enough for noise.
  std::optional<uint32_t> slice_cap;
};

// Fails for settings that suit no video at all.
Status check_settings(const Settings& settings);

struct Plan {
  Profile profile;
  std::vector<uint8_t> preamble;          // A sequence header and any labels go before each frame.
  Sequence sequence;                      // A decoder learns this from the preamble's header.
  std::vector<SliceGeometry> geometries;  // Each picture takes the one that codes it smallest.
  SliceRules rules;                       // The encoder adds each geometry's matrix.
  uint32_t slice_bytes;  // A picture's bytes are exact for Low Delay, else a cap or kUncapped.
  // The notices tell the user where the plan departs from the settings, or FFmpeg will fail.
  std::vector<std::string> notices;
  std::optional<SliceGeometry> for_graphics;  // The pictures that suit Haar take this.
  std::optional<SliceGeometry> shallower;     // Pictures whose DC FFmpeg mispredicts take this.
  Bias bias = Bias::kLeft;
  Trimming trimming = Trimming::kOff;
  bool has_checksums = false;

  int pictures_per_frame() const { return sequence.pictures_per_frame(); }
  const Transform& safest_transform() const {
    return (shallower ? *shallower : geometries[0]).transform;
  }
};

// Changes the cap on a frame, headers included, and keeps the slices. The plan must have had a cap.
Status set_frame_bytes(Plan& plan, int64_t bytes);

// The picture format must divide evenly, and have 8, 10, 12 or 16 bits.
Result<Plan> make_plan(const VideoFormat& video, const Settings& settings);

}  // namespace wavebrook::vc2
