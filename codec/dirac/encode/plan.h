// Turns what a user asks for into every number that a Dirac encoder needs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "codec/syntax/preamble.h"
#include "kernels/wavelet/layout.h"

namespace wavebrook::dirac {

inline constexpr int kMaxIndex = 60;
inline constexpr int kMaxGop = 300;
inline constexpr int kMaxGopsAhead = 4;
inline constexpr int kMaxEffort = 4;
inline constexpr int kMaxDepth = 4;

struct Settings {
  double index = 14;                // A usual intra picture takes this index. 0 is lossless.
  std::optional<uint64_t> bitrate;  // An average in bits a second overrides the index.
  int gop = 48;
  int effort = 2;
  std::optional<Wavelet> wavelet;
  std::optional<int> depth;
  bool surveys_transforms = false;  // See vc2::Settings.
  AuxiliaryData auxiliary;
  // A decoder's buffer fills at this many bits a second, and holds `buffer` bits or one second.
  std::optional<uint64_t> max_rate, buffer;

  bool is_lossless() const { return index == 0 && !bitrate; }
  // No decoder agrees with another on deeper inter pictures, or on any above 10 bits.
  int max_bit_depth() const { return gop == 1 ? 10 : 8; }
};

// Fails for settings that suit no video at all.
Status check_settings(const Settings& settings);

struct Plan {
  Settings settings;
  std::vector<uint8_t> preamble;  // A sequence header and any labels go before each GOP.
  Sequence sequence;              // A decoder learns this from the preamble's header.
  Transform intra_transform;
  Transform inter_transform;  // Unless the settings fix the depth, a picture may take less.
  // If there are candidates, each picture takes the best of them instead of those two transforms.
  std::vector<Transform> candidates;
  int gops_ahead = 0;  // Rate control studies this many GOPs after the one that it gives a budget.
  // The notices tell the user where the plan departs from the settings, or FFmpeg will fail.
  std::vector<std::string> notices;
  bool measures_quality = false;  // Each picture is reconstructed, and measured against its frame.

  const PictureFormat& format() const { return sequence.video.picture; }
};

// Reports that pictures have been coded. Rate control may have them coded again.
struct GopProgress {
  double share;  // This share of the current pass is done.
  // Each reference is reported with its reconstruction, which is in device memory.
  int frame;
  const PictureView* reconstruction;
};
// An error from the callback fails the GOP.
using OnProgress = std::function<Status(const GopProgress&)>;

// The picture format must divide evenly.
Result<Plan> make_plan(const VideoFormat& video, const Settings& settings);

}  // namespace wavebrook::dirac
