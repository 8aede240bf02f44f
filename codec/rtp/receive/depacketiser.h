// Gathers packets, which come in order, into pictures. It takes the whole slices of RFC 8450, and
// the pieces that FFmpeg cuts anywhere.
#pragma once

#include "codec/rtp/payload.h"
#include "codec/rtp/receive/sequencer.h"
#include "codec/vc2/picture_header.h"

namespace wavebrook::rtp {

// These limits bound what packets can make a receiver allocate.
inline constexpr int64_t kMaxPixels = int64_t{8192} * 4320;
inline constexpr size_t kMaxPictureBytes = 128 << 20;

struct StreamFormat {
  // Fails unless the bytes are a sequence header of High Quality VC-2 within the limits.
  static Result<StreamFormat> read(Bytes header);

  SequenceHeader header;
  Sequence sequence;
  std::vector<uint8_t> auxiliary;  // These units came after the header.
  std::vector<SoundFormat> sound;
  std::string timecode;
};

struct WirePicture {
  StreamFormat format;
  uint32_t number = 0;
  uint32_t timestamp = 0;
  Time arrival;             // The picture's first packet came then.
  int64_t lost_before = 0;  // So many packets were lost since the picture before began.
  vc2::TransformParameters parameters;
  std::vector<uint8_t> bytes;
  std::vector<SliceSpan> slices;  // Slices point into `bytes`. A missing one has size 0.
};

class Depacketiser {
 public:
  Depacketiser(std::function<void(WirePicture)> on_picture, ReceiveCounts& counts)
      : on_picture_(std::move(on_picture)), counts_(counts) {}

  // Packets before the first sequence header are ignored.
  void take(const Arrival& arrival);
  // Passes on the picture that is open, with the slices that it has.
  void close_picture();

 private:
  struct Fragment {
    Payload payload;  // The payload's own `data` is no longer valid.
    SliceSpan data;   // The data lies here among the picture's bytes.
    bool follows_loss;
  };

  // Each take method says whether the packet is valid.
  bool take_sequence_header(Bytes data);
  bool take_auxiliary(const Payload& payload, bool follows_loss);
  bool take_fragment(const Payload& payload, const Arrival& arrival);
  bool take_parameters(const Payload& payload, WirePicture& picture);

  void open_picture(const Payload& payload, const Arrival& arrival, const StreamFormat& format);
  void place_fragments(WirePicture& picture);
  void place_cut_fragments(WirePicture& picture) const;

  std::function<void(WirePicture)> on_picture_;
  ReceiveCounts& counts_;
  std::optional<StreamFormat> format_;
  std::vector<uint8_t> partial_auxiliary_;
  std::optional<StreamFormat> last_format_;
  std::optional<vc2::TransformParameters> latest_parameters_;
  int64_t lost_ = 0;  // So many packets were lost since the latest picture began.
  bool is_preamble_whole_ = true;

  std::optional<WirePicture> picture_;
  std::optional<std::pair<uint32_t, uint32_t>> closed_number_and_timestamp_;
  std::vector<Fragment> fragments_;
  bool has_parameters_ = false;
  size_t bytes_after_parameters_ = 0;
  bool sender_cuts_ = false;
  size_t usual_bytes_ = 0;
};

}  // namespace wavebrook::rtp
