// Codes the frames between two lines of the GOP grid as Dirac. The bytes depend on their samples
// and their target alone, so any number of GopEncoders can share a sequence.
#pragma once

#include <map>

#include "codec/dirac/encode/lookahead.h"
#include "codec/dirac/encode/picture_encoder.h"
#include "codec/dirac/encode/rate_control.h"
#include "codec/dirac/encode/temporal_filter.h"
#include "kernels/quality/quality.h"

namespace wavebrook::dirac {

struct EncodedPicture {
  GopEntry entry;
  std::vector<uint8_t> body;  // The body is all that follows the picture's header.
  Transform transform;
};

struct CodedGop {
  std::vector<EncodedPicture> pictures;  // The pictures are in coding order.
  Outcome outcome;
};

class GopEncoder {
 public:
  explicit GopEncoder(Stream& stream)
      : stream_(stream), lookahead_(stream), filter_(stream), meter_(stream), pictures_(stream) {}

  // Takes frames in device memory, laid out as in a Picture. `on_progress` may be empty.
  Result<CodedGop> encode(const Plan& plan, std::span<const PictureView> frames,
                          const Target& target, const OnProgress& on_progress);

 private:
  struct Job {
    const Plan& plan;
    std::span<const PictureView> frames;
    std::vector<GopEntry> entries;
    const OnProgress& on_progress;
  };

  Result<CodedGop> code_pass(const Job& job, GopRate& rate);
  Status code_picture(const Job& job, int number, double step, double reuse, EncodedPicture& coded);
  Result<PictureView> source_for(const Job& job, int frame, double step, double reuse,
                                 const PredictionRules& rules);
  Status update_references(const Job& job, int number);

  Stream& stream_;
  Lookahead lookahead_;
  TemporalFilter filter_;
  QualityMeter meter_;
  std::map<int, ReferencePicture> references_by_frame_;
  std::vector<ReferencePicture> spare_;
  PictureEncoder pictures_;
};

// A GopEncoder, with its sources, takes about the memory of this many frames.
constexpr int frames_of_memory(int gop) { return gop * 5 / 4 + 90; }
inline constexpr int kMaxGopsAtOnce = 8;  // One GOP's launch fills only a third of an H100.

// Returns how many GopEncoders keep the device busy, within `bytes` of its memory.
int gops_at_once(const Stream& stream, const Plan& plan, int64_t bytes);

}  // namespace wavebrook::dirac
