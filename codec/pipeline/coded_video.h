// Reads an input's VC-2 or Dirac with our own decoders. VC-2 frames come still coded, for the
// lanes. Dirac pictures depend on each other, so they come decoded.
#pragma once

#include <variant>

#include "codec/dirac/frame_reader.h"
#include "codec/media/input.h"
#include "codec/pipeline/device_choice.h"
#include "codec/vc2/frame_reader.h"

namespace wavebrook {

using FrameContent = std::variant<media::Frame, vc2::CodedFrame, dirac::Frame>;

struct TimedContent {
  FrameContent content;
  std::optional<int64_t> timestamp;
};

// Where and how Dirac is decoded.
struct DiracReading {
  const PendingDevice* device = nullptr;  // Without one, on the CPU.
  bool runs_reference = false;
  bool keeps_start = false;
};

class CodedVideo {
 public:
  static Result<std::unique_ptr<CodedVideo>> open(media::Input& input, const DiracReading& reading,
                                                  const Notify& on_damage);
  CodedVideo(media::Input& input, Notify on_damage)
      : input_(input), on_damage_(std::move(on_damage)) {}

  // In display order; nothing at the end.
  Result<std::optional<TimedContent>> next();

  bool is_long_gop() const { return dirac_reader_.has_value(); }
  // If that was asked for: the first megabytes of a Dirac stream, with at least one whole frame.
  std::span<const uint8_t> start() const { return start_; }

 private:
  bool starts_with_core_picture();
  std::span<const uint8_t> next_bytes();
  std::span<const uint8_t> read_packet();
  std::optional<int64_t> timestamp_at(uint64_t offset);

  media::Input& input_;
  Notify on_damage_;
  media::Packet packet_;
  uint64_t bytes_read_ = 0;
  // Where each packet that is still being read begins in the stream, and its timestamp.
  std::deque<std::pair<uint64_t, std::optional<int64_t>>> packets_;
  std::vector<uint8_t> start_;
  bool has_replayed_start_ = false;
  bool keeps_start_ = false;
  bool has_given_frame_ = false;
  std::optional<vc2::FrameReader> vc2_reader_;
  std::unique_ptr<Stream> stream_;
  std::optional<dirac::FrameReader> dirac_reader_;
};

}  // namespace wavebrook
