// Brings source frames to a stream's device, in the format that the work needs.
#pragma once

#include "codec/core/workers.h"
#include "codec/filters/chain.h"
#include "codec/media/converter.h"
#include "codec/pipeline/source.h"

namespace wavebrook {

struct LoadRules {
  VideoFormat video;  // Before the filters.
  // Whether a VC-2 or Dirac frame stays in its own picture format, whatever that of `video`.
  bool keeps_own_format = false;
  media::Resampling resampling = media::Resampling::kSmooth;
  Filters filters;
};

class Loader {
 public:
  Loader(Stream& stream, const LoadRules& rules)
      : stream_(stream), rules_(rules), converter_(rules.video, rules.resampling) {}

  // Queues the work. With `is_checker`, a coded frame is taken as the checker has decoded it.
  Result<Frame> load(const std::shared_ptr<const SourceFrame>& source, bool is_checker = false);

 private:
  Result<Frame> load_coded(const Frame& decoded);
  Result<Frame> load_host(const AVFrame& frame, std::shared_ptr<const void> owner);

  Stream& stream_;
  LoadRules rules_;
  media::Converter converter_;
  FramePool downloaded_, converted_, uploaded_;
};

}  // namespace wavebrook
