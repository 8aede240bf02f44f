// Settings say how a video is to be coded, in the same options that the command line takes.
#pragma once

#include <map>

#include "codec/jobs/options/job_options.h"
#include "ui/engine/lane.h"
#include "ui/session/filter_list.h"

namespace wavebrook::ui {

inline constexpr const char* kProfileNames[] = {"VC-2 HQ", "VC-2 LD", "Dirac"};

enum RateMode { kRatio, kBitrate, kIndex, kLossless };

struct ProfileOptions : CodingOptions {
  int profile_number() const { return chosen<int>(kProfileChoices, profile.value_or("hq")); }
  int max_index() const { return is_dirac() ? dirac::kMaxIndex : 80; }

  RateMode rate_mode() const;
  // The rate is a ratio, Mbit/s or a quantiser index, as rate_mode() says.
  double rate() const;
  // Without a value, the rate becomes the usual one for the mode.
  void set_rate(RateMode mode, std::optional<double> value = std::nullopt);
  // A positive number of steps makes the picture better and larger.
  void nudge_rate(int steps);
  // Gives a text such as "6:1".
  std::string rate_text() const;
};

struct SideSettings {
  // Each profile keeps its own options.
  ProfileOptions coding_of(int profile) const;
  void take_coding(const ProfileOptions& chosen);

  // Spells the options that are given, as the command line takes them.
  std::string spelling() const;
  // Gives a text such as "VC-2 HQ, 6:1, --wavelet haar".
  std::string description(bool has_rate = true) const;
  Result<EncodeRequest> request(const std::string& input,
                                const media::Destination& output = {}) const;

  ProfileOptions coding;
  std::map<int, ProfileOptions> set_aside;
  FilterOptions filters;
  FrameOptions frames;  // The start and the number of frames hold the In and Out marks.
  FilterList list;
  bool inspects = true;  // An inspected input is shown as it is, where that is of interest.
};

// A Subject is an open file, with the settings that the viewer applies to it.
struct Subject {
  // With `inspects_any`, a file need not be VC-2 or Dirac to be shown as it is.
  Result<preview::Side> side(bool inspects_any) const;

  std::string input;
  int opening = 0;  // The number changes whenever the input is to be opened anew.
  SideSettings settings;
};

struct ExportSettings {
  enum class Form { kCoded, kMaster, kPictures };

  Form form = Form::kCoded;
  PictureOptions pictures;
  bool takes_folder = false;
  std::string container = "mkv";
};

std::string file_name(const std::string& path);

}  // namespace wavebrook::ui
