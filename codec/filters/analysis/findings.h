// Findings say what a video is, as far as its pictures show.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "codec/syntax/video_format.h"

namespace wavebrook {

enum class ScanKind {
  kStill,  // Too little moves to tell.
  kProgressive,
  kInterlaced,
  kMixed,          // It has both interlaced video and whole pictures, or several kinds of those.
  kShiftedFields,  // Each picture has one field in a frame, and one in the next.
  kHardTelecine,
  kSoftTelecine,
  kRepeatedFrames
};

// A cadence says how video holds a film.
struct Cadence {
  int in = 5, out = 4;
  bool pairs_fields = true;  // If not, each frame is a whole picture.
  bool is_soft = false;      // If so, the frames are the film's, and only their times are uneven.
  double noise = 0;          // A repeat has about this much of FieldMatcher::motion().
};

constexpr bool is_rate_of_pulldown(double frame_rate) { return frame_rate > 28 && frame_rate < 31; }

struct Margins {
  int left = 0, top = 0, right = 0, bottom = 0;
};

struct Questions {
  bool is_empty() const { return !scan && !borders && !noise; }
  bool includes(Questions other) const {
    return (scan || !other.scan) && (borders || !other.borders) && (noise || !other.noise);
  }

  bool scan = false, borders = false, noise = false;
};

struct Findings {
  // Gives what was asked in words, such as "interlaced, top field first; no borders".
  std::string describe(std::string_view separator = "; ") const;
  bool has_cadence() const { return kind >= ScanKind::kShiftedFields; }

  Questions asked;
  ScanKind kind = ScanKind::kStill;
  std::optional<Scan> field_order;  // It is there if the motion shows one.
  Cadence cadence;
  Margins borders;  // The bottom one includes the rows of head-switching noise.
  int head_switching_rows = 0;
  std::array<double, kComponents> noise{};  // These standard deviations are in 8-bit steps.
};

// Gives a name such as "hard_telecine".
std::string_view name_of(ScanKind kind);

}  // namespace wavebrook
