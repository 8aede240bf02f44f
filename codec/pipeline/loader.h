// Brings source frames to a stream's device, in the format that the work needs.
#pragma once

#include "codec/core/workers.h"
#include "codec/filters/chain.h"
#include "codec/media/output/frame_md5.h"
#include "codec/media/scaler.h"
#include "codec/pipeline/restorer.h"
#include "codec/pipeline/source.h"

namespace wavebrook {

struct LoadRules {
  VideoFormat video;  // Before the filters.
  // Whether a VC-2 or Dirac frame stays in its own picture format, whatever that of `video`.
  bool keeps_own_format = false;
  // If set, the samples come in this layout, and are only widened to the picture format.
  std::optional<SourceLayout> widens_from;
  bool proves_widening = false;  // By narrowing each frame again.
  Filters filters;
  std::shared_ptr<media::FrameMd5> md5s;  // If set, it lists the frames as they were read.
};

class Loader {
 public:
  // `threads` is how many share the loading.
  Loader(Stream& stream, const LoadRules& rules, int threads = 1)
      : stream_(stream),
        rules_(rules),
        threads_(threads),
        converter_(stream),
        restorer_(stream),
        scaler_(rules.video, Resampling::kSmooth) {}

  // Queues the work. With `is_checker`, a frame that a GPU has decoded is taken as the checker has
  // it.
  Result<Frame> load(const std::shared_ptr<const SourceFrame>& source, bool is_checker = false);

 private:
  // A frame's samples, wherever they are.
  struct Samples {
    std::optional<Image> image;  // Without one, only the scaler can read them.
    Frame frame;                 // It has the owner and the event, and is whole if it is pooled.
  };

  Result<Samples> find_samples(const std::shared_ptr<const SourceFrame>& source, bool is_checker);
  Result<Samples> read(const media::StoredSamples& stored);
  Result<Frame> convert(const Samples& samples, const SourceFrame& source);
  Result<Frame> widen(const Samples& samples, const SourceFrame& source);
  Result<Frame> scale(const Samples& samples, const SourceFrame& source);
  Result<std::shared_ptr<const AVFrame>> as_read(const Samples& samples, const SourceFrame& source);
  Status prove(const Frame& frame, const SourceLayout& layout, const Samples& samples,
               const SourceFrame& source);
  bool has_fields() const {
    return rules_.filters.field_order.value_or(rules_.video.scan) != Scan::kProgressive;
  }

  Stream& stream_;
  LoadRules rules_;
  int threads_;
  Converter converter_;
  Restorer restorer_;
  media::Scaler scaler_;
  Pool<Buffer> read_, rgb_;
  FramePool downloaded_, scaled_, loaded_;
};

}  // namespace wavebrook
