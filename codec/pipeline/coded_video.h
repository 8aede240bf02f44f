// Reads an input's VC-2 or Dirac with our own decoder.
#pragma once

#include "codec/core/decoder.h"
#include "codec/core/workers.h"
#include "codec/media/decode/video_decoder.h"
#include "codec/pipeline/device_choice.h"

namespace wavebrook {

struct DecodeRules {
  const PendingDevice* device = nullptr;  // Without one, it is decoded on the CPU.
  std::optional<Backend> checker;         // If set, on that backend too.
  bool keeps_start = false;
  media::Decoding video;  // Its device and its copies follow from the above.
};

struct CodedVideoFrame : Decoded {
  Frame by_checker;
};

class CodedVideo {
 public:
  static Result<std::unique_ptr<CodedVideo>> open(media::Input& input, const DecodeRules& rules,
                                                  Notify on_damage);
  CodedVideo(media::Input& input, Notify on_damage)
      : input_(input), on_damage_(std::move(on_damage)) {}

  // In display order; nothing at the end. Fails for a stream that is beyond our limits before its
  // first frame, or if the device does.
  Result<std::optional<CodedVideoFrame>> next();

  // The input has sought. The pictures that are shown before the first from there are no loss.
  void start_midway();

  bool is_on_gpu() const { return streams_.front()->backend() == Backend::kGpu; }
  // If that was asked for: the first megabytes of the stream, with at least one whole frame.
  std::span<const uint8_t> start() const { return start_; }

 private:
  Status add_decoder(const DeviceChoice& choice);
  // Submits one packet and calls `then`, while the next is being read.
  Status feed(const std::function<Status()>& then);
  void submit(const AVPacket* packet, std::optional<double> seconds);

  media::Input& input_;
  Notify on_damage_;
  std::vector<std::unique_ptr<Stream>> streams_;
  std::deque<Decoder> decoders_;  // The second is the checker's.
  std::vector<uint8_t> start_;
  bool keeps_start_ = false;
  bool is_midway_ = false;
  bool has_given_frame_ = false;
  bool has_ended_ = false;
  // A thread of its own, as handing a task to the shared ones sets them all spinning.
  Workers<bool> prefetcher_{reference_stream(), 1};
};

}  // namespace wavebrook
