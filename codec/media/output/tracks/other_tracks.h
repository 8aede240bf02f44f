// Takes an input's other tracks into a container: as they are, converted, or not at all.
#pragma once

#include <map>

#include "codec/media/output/track.h"
#include "codec/media/output/tracks/sound_watch.h"
#include "codec/media/output/tracks/track_converter.h"

namespace wavebrook::media {

class OtherTracks {
 public:
  using Write = std::function<Status(AvPacket, const AVStream&, Rational time_base)>;

  // Adds a stream for each of the input's tracks that is kept, and tells of the others.
  Status add(const Track& video, AVFormatContext& container, const Notifiers& notifiers,
             bool is_fragmented);

  bool is_empty() const { return copies_.empty(); }
  // In a MOV of fragments, FFmpeg gives such subtitles wrong times, or aborts.
  bool has_mov_text() const;
  Status take(const AVPacket& packet, const Write& write);
  // Writes silence up to this time of the input, in the tracks that must cover the video.
  Status fill_until(double seconds, const Write& write);
  // Writes what the converters hold. The video ends at this time of the input.
  Status finish(double seconds, const Write& write);

 private:
  // Matroska has no codec for closed captions, so a subtitle track holds their bytes as text.
  enum class Hex { kNone, kWritten, kRead };
  struct Copy {
    AVStream* stream;
    Rational time_base;  // A converted track has its converter's time base.
    std::unique_ptr<TrackConverter> converter;
    SoundWatch watch;
    bool must_be_steady = false;
    Hex hex = Hex::kNone;
  };

  using ConverterStep = Result<std::vector<AvPacket>> (TrackConverter::*)(double seconds);

  bool is_format(const char* names) const;
  bool must_be_steady(const AVCodecParameters& sound) const;
  Status add_track(const OtherTrack& track, const std::vector<int>& channels);
  Result<Copy*> add_copy(const OtherTrack& track, const AVCodecParameters& codec);
  Status add_converted(const OtherTrack& track, std::unique_ptr<TrackConverter> converter);
  Status add_caption_data(const OtherTrack& track, Hex hex);
  void tell_of_conversion(const OtherTrack& track, const AVCodecContext& encoder, int picked) const;
  Status write_converted(ConverterStep step, double seconds, const Write& write);
  void leave_out(const OtherTrack& track) const;
  // Gives null for a packet that is not written.
  AvPacket copy_of(const AVPacket& packet, const Copy& copy) const;

  AVFormatContext* container_ = nullptr;
  Notifiers notifiers_;
  Foresight foresight_;
  double max_lag_ = 0;
  std::optional<double> covered_from_;
  bool is_copy_ = false, is_fragmented_ = false;
  std::multimap<int, Copy> copies_;  // The copies go by the input's stream index.
};

}  // namespace wavebrook::media
