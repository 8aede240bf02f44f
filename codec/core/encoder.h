// The encoder of all three profiles. It owns planning, lookahead, rate control and linking.
#pragma once

#include <variant>

#include "codec/core/stage.h"
#include "codec/dirac/encode/plan.h"
#include "codec/syntax/parse_offsets.h"
#include "codec/vc2/encode/plan.h"

namespace wavebrook {

using CodecSettings = std::variant<vc2::Settings, dirac::Settings>;

inline AuxiliaryData& auxiliary_of(CodecSettings& settings) {
  return std::visit([](auto& codec) -> AuxiliaryData& { return codec.auxiliary; }, settings);
}

// All that follows from a video's format and the settings. It needs no device.
struct EncoderPlan {
  static Result<EncoderPlan> create(const VideoFormat& video, const CodecSettings& settings);
  // How many keep the device busy within bounded memory.
  int threads_for(const Stream& stream) const;

  std::variant<vc2::Plan, dirac::Plan> codec;
  VideoFormat video;    // As the sequence header has it.
  Transform transform;  // For Dirac, that of intra pictures. Lossless ones may choose another.
  int gop = 1;
  int reorder_delay = 0;  // By how many frames a picture may be coded after it is due to be shown.
  // What the user should hear: where the plan departs from the settings, or FFmpeg will fail.
  std::vector<std::string> notices;
};

// The units of one frame, in host memory. One after another, packets are a stream.
struct Packet {
  bool is_key() const { return type == "I"; }

  std::span<uint8_t> bytes;
  std::shared_ptr<void> owner;
  int64_t number = 0;
  int64_t pts = 0;
  int64_t dts = 0;  // For the k-th packet, the k-th frame's PTS. No reorder delay is taken off.
  std::string_view type = "I";
  double index = 0;          // The quantiser index that Dirac's rate control gave the GOP.
  Frame source;              // In device memory, if the encoder keeps its sources.
  Transform transform;       // Of its first picture.
  bool keeps_buffer = true;  // Whether its GOP keeps Dirac's maximum rate.
  bool is_capped = false;    // Whether VC-2's slice cap has made some slice coarser.
};
// In coding order. For VC-2 it is a single frame.
using Gop = std::vector<Packet>;

struct EncoderOptions {
  int threads = 0;  // Without any, submit() and flush() do the work on the encoder's own stream.
  bool keeps_sources = false;
  // If set, it hears of each picture of a Dirac GOP, and may fail the GOP.
  dirac::OnProgress on_progress;
};

// Frames bring their own numbers, which count up by one and start at a multiple of the GOP length.
// A GOP's bytes depend on its frames alone, or with Dirac's bit rate on the GOPs a fixed distance
// before it too. So the threads do not change them.
class Encoder final : public Stage<Gop> {
 public:
  Encoder(Stream& stream, EncoderPlan plan, EncoderOptions options = {});

  // Takes a frame in host or device memory, and waits only if the encoder is full. Borrowed
  // samples are free again when it returns.
  Status submit(const Frame& frame) override;
  // Whether a GOP must be collected before submit() could go on.
  bool is_full() const { return frames_.empty() && workers_.is_full(); }
  // Codes the frames that wait for their GOP to fill. Any further ones start a new sequence.
  Status flush() override;
  Result<std::optional<Gop>> collect(Wait wait) override;
  bool has_output(Wait wait) const { return workers_.has_output(wait); }
  void cancel() override { workers_.cancel(); }
  // The units that close the packets collected so far.
  std::vector<uint8_t> end_of_sequence() { return offsets_.end_of_sequence(); }

  const EncoderPlan& plan() const { return *plan_; }
  // For the frames from now on, of the same codec. VC-2 keeps its buffers if they will do.
  void replan(EncoderPlan plan);

 private:
  struct DiracSequence;
  // Completes a GOP with what depends on those before it, so it runs as the GOP is collected.
  using Coded = std::function<Gop()>;

  Status submit_vc2(const Frame& frame);
  Status submit_dirac_gop();

  Stream& stream_;
  std::shared_ptr<const EncoderPlan> plan_;
  EncoderOptions options_;
  FramePool pool_;
  Pool<Buffer> packets_;
  std::vector<Frame> frames_;  // Of the Dirac GOP that is filling.
  std::shared_ptr<DiracSequence> sequence_;
  ParseOffsets offsets_;
  Workers<Coded> workers_;
};

}  // namespace wavebrook
