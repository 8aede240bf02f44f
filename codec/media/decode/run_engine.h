// A RunEngine is one decoder of a RunDecoder. It takes one run after another on its own thread.
#pragma once

#include <set>

#include "codec/media/decode/kept_decoders.h"
#include "codec/media/decode/run_decoder.h"

namespace wavebrook::media {

// Returns the bytes of a frame of an AVPixelFormat, and at least 1.
int64_t frame_bytes(int format, int width, int height);
// Returns the bytes that a frame takes while it waits its turn.
int64_t memory_of(const VideoFrame& frame);

class RunDecoder::RunEngine {
 public:
  explicit RunEngine(RunDecoder& owner) : owner_(owner), setup_(owner.setup_) {}

  std::optional<Fallback> decode(Run& run);
  // Leaves a decoder of the card for the next file, if that is wanted and all went well.
  void retire();

 private:
  Status open(const EntryPoint& entry);
  Status prepare(const EntryPoint& entry);
  Status decode_frames(Run& run);
  NumberedPacket next_packet(Run& run);
  bool depends_on_history(const VideoFrame& frame) const;
  bool has_lost_references(const VideoFrame& frame);
  bool submit_frame(Run& run, VideoFrame frame);
  void clear_frames(Run& run);

  RunDecoder& owner_;
  const RunSetup& setup_;
  std::unique_ptr<Nvdec> nvdec_;
  std::optional<FfmpegDecoder> decoder_;
  bool has_failed_ = false;
  int64_t next_packet_ = 0;
  int64_t last_overlap_ = -1;
  Size last_size_;
  std::set<int64_t> unchecked_;  // The frames of these packets have not come out yet.
  bool has_begun_ = false;       // The run's own first frame has come out.
  bool must_fall_back_ = false;  // Cancelling a run sets this flag too.
};

}  // namespace wavebrook::media
