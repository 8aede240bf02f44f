// One encoder writes all three profiles. It owns planning, lookahead, rate control and linking.
#pragma once

#include <variant>

#include "codec/core/stage.h"
#include "codec/dirac/encode/plan.h"
#include "codec/syntax/parse_offsets.h"
#include "codec/vc2/encode/plan.h"
#include "kernels/quality/quality.h"

namespace wavebrook {

namespace dirac {
class Lookahead;
}

using CodecSettings = std::variant<vc2::Settings, dirac::Settings>;

inline AuxiliaryData& auxiliary_of(CodecSettings& settings) {
  return std::visit([](auto& codec) -> AuxiliaryData& { return codec.auxiliary; }, settings);
}

// A plan holds all that follows from a video's format and the settings. It needs no device.
struct EncoderPlan {
  static Result<EncoderPlan> create(const VideoFormat& video, const CodecSettings& settings);
  // Says how many threads keep the device busy within `bytes` of its memory, or else within
  // what is free.
  int threads_for(Stream& stream, std::optional<int64_t> bytes = {}) const;

  std::variant<vc2::Plan, dirac::Plan> codec;
  VideoFormat video;    // This is what the sequence header says.
  Transform transform;  // Dirac's intra pictures have this. Lossless ones may choose another.
  int gop = 1;
  int frames_held = 0;    // This many later frames must be submitted before a GOP's first is coded.
  int reorder_delay = 0;  // A picture may be coded this many frames after it is due to be shown.
  // The notices say where the plan departs from the settings, or FFmpeg will fail.
  std::vector<std::string> notices;
};

// A packet holds the units of one frame, in host memory. One after another, packets are a stream.
struct Packet {
  bool is_key() const { return type == "I"; }

  std::span<uint8_t> bytes;
  std::shared_ptr<void> owner;
  int64_t number = 0;
  int64_t pts = 0;
  int64_t dts = 0;  // The k-th packet has the k-th frame's PTS, with no reorder delay taken off.
  std::string_view type = "I";
  double index = 0;          // Dirac's rate control gave the GOP this quantiser index.
  Frame source;              // The source is in device memory, if the encoder keeps its sources.
  Transform transform;       // The first picture has this transform.
  bool keeps_buffer = true;  // The packet's GOP keeps Dirac's maximum rate.
  bool is_capped = false;    // VC-2's slice cap has made some slice coarser.
  Quality quality;           // Dirac gives this if its plan asks for it.
};
// A GOP's packets are in coding order. VC-2 has a single one.
using Gop = std::vector<Packet>;

struct EncoderOptions {
  int threads = 0;  // Without any, submit() and flush() do the work on the encoder's own stream.
  bool keeps_sources = false;
  // This listener, if set, hears of each picture of a Dirac GOP, and may fail the GOP.
  dirac::OnProgress on_progress;
  std::optional<int64_t> memory;  // It is what threads_for() was given.
};

// Frames bring their own numbers, which count up by one and start at a multiple of the GOP length.
// A GOP's bytes depend on its frames alone, or with Dirac's bit rate on the GOPs at fixed
// distances from it too. So the threads do not change them.
class Encoder final : public Stage<Gop> {
 public:
  Encoder(Stream& stream, EncoderPlan plan, EncoderOptions options = {});

  // Takes a frame in host or device memory, and waits only if the encoder is full. Borrowed
  // samples are free again when it returns.
  Status submit(const Frame& frame) override;
  // Says whether a GOP must be collected before submit() could go on.
  bool is_full() const { return frames_.empty() && workers_.is_full(); }
  // Codes the frames that wait for later ones. Any further ones start a new sequence.
  Status flush() override;
  Result<std::optional<Gop>> collect(Wait wait) override;
  bool has_output(Wait wait) const { return workers_.has_output(wait); }
  void cancel() override { workers_.cancel(); }
  // Gives the units that close the packets collected so far.
  std::vector<uint8_t> end_of_sequence() { return offsets_.end_of_sequence(); }

  const EncoderPlan& plan() const { return *plan_; }
  // Later frames get the new plan, of the same codec. VC-2 keeps its buffers if they will do.
  void replan(EncoderPlan plan);

 private:
  struct DiracSequence;
  // Completes a GOP with what depends on those before it, so it runs as the GOP is collected.
  using Coded = std::function<Gop()>;

  Status submit_vc2(const Frame& frame);
  Status end_dirac_gop();
  Status submit_dirac_gop();

  Stream& stream_;
  std::shared_ptr<const EncoderPlan> plan_;
  EncoderOptions options_;
  FramePool pool_;
  Pool<Buffer> packets_;
  std::vector<Frame> frames_;            // These frames wait for their Dirac GOP to fill.
  std::deque<std::vector<Frame>> gops_;  // These wait for rate control to see later ones.
  std::shared_ptr<dirac::Lookahead> lookahead_;
  std::shared_ptr<DiracSequence> sequence_;
  ParseOffsets offsets_;
  Workers<Coded> workers_;
};

}  // namespace wavebrook
