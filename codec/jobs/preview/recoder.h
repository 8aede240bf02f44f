// Codes a GOP of previews and decodes it again, with any settings.
#pragma once

#include "codec/core/read_back.h"
#include "codec/jobs/preview/frame.h"

namespace wavebrook::preview {

struct Totals {
  int64_t frames = 0, bytes = 0;
  Quality quality;
};

// After a failure, a recoder is of no more use.
class Recoder {
 public:
  // With `keeps_slices`, each VC-2 frame says how it was coded, which takes longer. Recoders that
  // work side by side each get their share of the device's `memory`.
  Recoder(Stream& stream, bool keeps_slices, dirac::OnProgress on_progress,
          std::optional<int64_t> memory = {})
      : stream_(stream),
        options_{0, true, std::move(on_progress), memory},
        read_back_(stream, keeps_slices) {}

  Status recode(const EncoderPlan& plan, std::span<PreviewFrame> frames);
  // Gives only the totals of what recode() would. Dirac needs no decoding for them.
  Result<Totals> appraise(EncoderPlan plan, std::span<const PreviewFrame> frames);

 private:
  Result<Gop> encode(const EncoderPlan& plan, std::span<const PreviewFrame> frames);

  Stream& stream_;
  EncoderOptions options_;
  // It outlasts a change of settings, as making one takes as long as coding a frame.
  std::optional<Encoder> encoder_;
  ReadBack read_back_;
};

}  // namespace wavebrook::preview
