// How a video is to be coded. These are the very options that the command line takes.
#pragma once

#include <map>

#include "codec/jobs/options/job_options.h"
#include "ui/engine/lane.h"

namespace wavebrook::ui {

inline constexpr const char* kProfileNames[] = {"VC-2 HQ", "VC-2 LD", "Dirac"};

enum RateMode { kRatio, kBitrate, kIndex, kLossless };

// The options of one profile.
struct Coding : CodingOptions {
  int profile_number() const { return is_dirac() ? 2 : profile == "ld"; }
  int max_index() const { return is_dirac() ? dirac::kMaxIndex : 80; }

  RateMode rate_mode() const;
  // A ratio, Mbit/s or an index, by the mode.
  double rate() const;
  // Without a value, it is the mode's usual one.
  void set_rate(RateMode mode, std::optional<double> value = std::nullopt);
  // A positive number of steps makes the picture better and larger.
  void nudge_rate(int steps);
  // Such as "6:1".
  std::string rate_text() const;
};

struct Settings {
  // Each profile keeps its own options.
  Coding coding_of(int profile) const;
  void take_coding(const Coding& chosen);

  // All options that the export has been given.
  std::string spelling() const;
  // Such as "VC-2 HQ, 6:1, --wavelet haar".
  std::string description(bool has_rate = true) const;
  Result<EncodeRequest> request(const std::string& input,
                                const media::Destination& output = {}) const;

  Coding coding;
  std::map<int, Coding> set_aside;
  FilterOptions filters;
  FrameOptions frames;   // Its start and its number of frames are the marks.
  bool inspects = true;  // Shows the input as it is, where that is of interest.
};

// A file with the way in which it is treated.
struct Subject {
  // With `inspects_any`, a file need not be VC-2 or Dirac to be shown as it is.
  Result<preview::Side> side(bool inspects_any) const;

  std::string input;
  int opening = 0;  // As in preview::Side.
  Settings settings;
};

std::string file_name(const std::string& path);

}  // namespace wavebrook::ui
