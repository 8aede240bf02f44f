// Says what is known of an input once it is open, wherever its packets come from.
#pragma once

#include <span>

#include "codec/media/handles.h"
#include "codec/media/input/images/image_list.h"
#include "codec/media/input/surprises.h"
#include "codec/media/side_data.h"
#include "codec/syntax/damage.h"
#include "codec/syntax/parse_unit.h"
#include "codec/syntax/video_format.h"

namespace wavebrook::media {

// These two are tags of the video.
inline constexpr const char* kLayoutKey = "WAVEBROOK_SOURCE_LAYOUT";
inline constexpr const char* kRateKey = "WAVEBROOK_FRAME_RATE";

// Other tracks, such as sound, go with the video. Their pointers last as long as the input.
struct OtherTrack {
  // No container has the index of the track that the captions inside the pictures become.
  static constexpr int kCaptionsIndex = 1 << 20;

  // Gives a name such as "track 1 (aac audio)".
  std::string name() const;

  int index = 0;  // Its packets have this stream index.
  const AVCodecParameters* codec = nullptr;
  Rational time_base;
  int disposition = 0;
  const AVDictionary* tags = nullptr;
  std::optional<int> steady_rate;  // DV's sound is to get this rate, if its own may change.
};

// A take was filmed without a break. Its times are timestamps of the video.
struct Take {
  int64_t start, end;
  std::string date;
};

struct InputInfo {
  // Describes video that has no container. `codec` is an AVCodecID.
  static InputInfo of_codec(int codec);
  // Describes frames that a program gives.
  static InputInfo of_frames(Rational frame_rate);

  // The packets of VC-2 and Dirac are bytes for our own reader, and may be cut anywhere.
  bool holds_dirac() const;
  bool holds_ffv1() const;
  // Says whether the codec never loses a sample.
  bool holds_lossless() const;
  bool holds(int codec) const;
  bool holds_linear_light() const;
  bool has_sound() const;
  // Says whether it has sound, subtitles or another video.
  bool has_played_tracks() const;
  // Says whether a decoder holds frames back, to give them in another order than they are stored.
  bool may_reorder() const;
  std::optional<std::string> tag(const char* key) const;
  // A timecode names the first frame, wherever the file keeps it.
  std::optional<std::string> timecode() const;
  // A master of FFV1 records the layout of its source in a tag.
  std::optional<SourceLayout> recorded_layout() const;
  // Says whether the damage only shows that the file is one part of a longer stream.
  bool explains(const Damage& damage) const;
  // Gives the time that players show for a timestamp of the video.
  double seconds_at(int64_t pts) const {
    return static_cast<double>(pts) * time_base.value() - start_seconds;
  }
  // Gives the pixels of all frames, roughly, if the input says how long it is.
  std::optional<double> stated_pixels() const;
  std::optional<double> seconds_of(const AVPacket& packet) const;
  // The packet must be of one of the other tracks.
  const OtherTrack& track_of(const AVPacket& packet) const;

  const AVCodecParameters* video = nullptr;
  Owned<AVCodecParameters> declared;  // The container said this, before a decoder could change it.
  std::optional<Rational> frame_rate, pixel_aspect;
  SideData side_data;
  bool states_centre_siting = true;  // Some formats say centre where nobody knew the siting.

  bool has_timestamps = false;  // Bare streams have none, whatever FFmpeg makes up for them.
  Rational time_base;
  double start_seconds = 0;
  int64_t clock_start = 0;  // A broadcast's clock starts anywhere. This is in microseconds.

  bool is_file = false;
  bool is_whole = false;       // The container states its length, and all of that is there.
  bool is_unfinished = false;  // It is a file of Matroska or MOV that does not state its length.
  bool is_bare = false;        // A bare input is VC-2 or Dirac without a container.
  bool is_link = false;
  bool is_cursory = false;  // Only the container has been asked about the video.
  bool is_image_sequence = false;
  bool states_image_rate = false;
  std::optional<ImageList> images;  // The list is there if images are numbered by their own names.

  std::vector<OtherTrack> tracks;     // These belong to the video's programme.
  Owned<AVCodecParameters> captions;  // The track of the pictures' captions has these.
  std::vector<Owned<AVCodecParameters>> link_sound;  // A link's tracks have these.
  std::string link_timecode;  // A link's first frame has this, unless it is empty.
  std::vector<Take> takes;    // The list grows as the input is read.
  // Tags and chapters are copied from these two, if there is a container.
  const AVFormatContext* container = nullptr;
  const AVStream* video_stream = nullptr;
  Foresight foresight;
  std::vector<std::string> losses;  // The losses name what the input holds and does not give.
};

std::span<const uint8_t> bytes_of(const AVPacket& packet);
SharedBytes shared_bytes_of(AvPacket packet);
std::optional<int64_t> pts_of(const AVPacket& packet);
// An edit list hides such a packet. A little before the start is still needed, to prime a decoder.
bool is_edited_out(const AVPacket& packet, Rational time_base);

}  // namespace wavebrook::media
