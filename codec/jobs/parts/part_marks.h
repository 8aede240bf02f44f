// A part is an ordinary stream with lines of text in auxiliary data units, which decoders skip:
//
//   wavebrook-part 1 FIELDS        after the first picture; the fields are those of PartManifest
//   wavebrook-time PTS DTS         after each frame's pictures
//   wavebrook-end FRAMES [LENGTH]  last of all, with the last frame's duration if that is unusual
//
// Each ends in a newline and is sealed (see checksums.h). Those of the first release are neither.
#pragma once

#include <variant>

#include "codec/media/output/coded_output.h"

namespace wavebrook {

struct PartManifest {
  int number = 0, count = 0;
  uint32_t job = 0;  // A checksum of the source's video and of the options.
  int64_t first_frame = 0;
  int gop = 1;
  // What `join` needs beside the source, to write what a single run would have.
  Rational time_base;
  int64_t origin = 0;
  bool is_limited = false;  // Whether the job stops before the source does.
  bool is_upright = false;  // Whether its pictures were rotated to be so.
  VideoFormat video;
  int64_t source_bytes = 0;  // 0 unless the source is one file with a header.
  std::string source;
  std::optional<int> programme;  // If one was asked for.

  bool operator==(const PartManifest&) const = default;
};

struct PartEnd {
  int64_t frames = 0;
  std::optional<int64_t> last_duration;
};

using PartMark = std::variant<PartManifest, media::PacketTiming, PartEnd>;

// Takes an auxiliary data unit. Gives nothing for another's data.
std::optional<PartMark> read_mark(std::span<const uint8_t> unit);

class PartMarker {
 public:
  explicit PartMarker(PartManifest manifest) : manifest_(std::move(manifest)) {}

  void mark_packet(media::PacketTiming timing, std::vector<uint8_t>& units);
  std::vector<uint8_t> last_mark(std::optional<int64_t> last_duration) const;

 private:
  PartManifest manifest_;
  int64_t frames_ = 0;
};

}  // namespace wavebrook
