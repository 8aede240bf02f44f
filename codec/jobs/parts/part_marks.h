// A part is an ordinary stream with lines of text in auxiliary data units, which decoders skip:
//
//   wavebrook-part 1 FIELDS        after the first picture; the fields are those of PartManifest
//   wavebrook-time PTS DTS         after each frame's pictures
//   wavebrook-end FRAMES [LENGTH]  last of all, with the last frame's duration if that is unusual
//
// A manifest whose recipe was not canonical has a second line: canonical JOB IS_STRICT LACKS_PROOF.
// Each ends in a newline and is sealed (see checksums.h). Those of the first release are neither.
#pragma once

#include <variant>

#include "codec/media/output/coded_output.h"

namespace wavebrook {

struct PartManifest {
  // Says whether the two were coded from one source, with options that give the same bytes.
  bool has_job_of(const PartManifest& other) const {
    const bool is_same_job = job == other.job || canonical_job == other.canonical_job;
    return is_same_job && count == other.count && gop == other.gop && video == other.video;
  }

  int number = 0, count = 0;
  // These are checksums of the source's video, with the recipe as it was typed and in canonical
  // form.
  uint32_t job = 0, canonical_job = 0;
  bool is_strict = false, lacks_proof = false;
  int64_t first_frame = 0;
  int gop = 1;
  // `join` needs the rest beside the source, to write what a single run would have.
  Rational time_base;
  int64_t origin = 0;
  bool is_limited = false;  // The job stops before the source does.
  bool is_upright = false;  // The pictures have been turned upright.
  bool has_new_primaries =
      false;  // If not, they are the source's, which may say more than `video`.
  VideoFormat video;
  int64_t source_bytes = 0;  // The size is 0 unless the source is one file with a header.
  std::string source;
  std::optional<int> programme;  // A programme is set only if one was asked for.
};

struct PartEnd {
  int64_t frames = 0;
  std::optional<int64_t> last_duration;
};

using PartMark = std::variant<PartManifest, media::PacketTiming, PartEnd>;

// Takes an auxiliary data unit. Gives nothing for another's data.
std::optional<PartMark> read_mark(std::span<const uint8_t> unit);

// Writes packets to a file with the marks of a part.
class PartSink final : public media::PacketSink {
 public:
  PartSink(std::unique_ptr<media::CodedOutput> file, PartManifest manifest)
      : file_(std::move(file)), manifest_(std::move(manifest)) {}

  Status write(std::span<uint8_t> units, media::PacketTiming timing,
               std::shared_ptr<const void> owner) override;
  void mark_loss() override { file_->mark_loss(); }
  Status end(std::optional<int64_t> last_duration) override;
  Result<int64_t> finish() override { return file_->finish(); }

 private:
  std::unique_ptr<media::CodedOutput> file_;
  PartManifest manifest_;
  int64_t frames_ = 0;
};

}  // namespace wavebrook
