// Brings source frames to a stream's device, in the format that the work needs. A card gets VC-2 as
// slices, and decodes it here.
#pragma once

#include "codec/core/decoder.h"
#include "codec/core/workers.h"
#include "codec/media/scaler.h"
#include "codec/pipeline/load_plan.h"
#include "codec/pipeline/restorer.h"

namespace wavebrook {

class Loader {
 public:
  // `threads` is how many share the loading.
  Loader(Stream& stream, const LoadPlan& plan, int threads = 1)
      : stream_(stream),
        plan_(plan),
        threads_(threads),
        vc2_(stream),
        converter_(stream),
        restorer_(stream),
        scaler_(plan.labels.video, Resampling::kSmooth) {}

  // Queues the work. With `is_checker`, a frame that a GPU has decoded is taken as the checker has
  // it.
  Result<Frame> load(const SourceFrame& source, bool is_checker = false);

 private:
  // A frame's samples, wherever they are.
  struct Samples {
    std::optional<Image> image;  // Without one, only the scaler can read the samples.
    Frame frame;                 // It has the owner and the event, and is whole if it is pooled.
  };

  Result<Frame> load_samples(const SourceFrame& source, bool is_checker);
  Result<Samples> find_samples(const SourceFrame& source, bool is_checker);
  Result<Samples> read(const media::StoredSamples& stored);
  Result<Frame> bring_to_format(const Samples& samples, const SourceFrame& source);
  Result<Frame> pass_on(const Samples& samples, const SourceFrame& source);
  Result<Frame> convert(const Samples& samples, const SourceFrame& source);
  Result<Frame> widen(const Samples& samples, const SourceFrame& source);
  Result<Frame> scale(const Samples& samples, const SourceFrame& source);
  Result<std::shared_ptr<const AVFrame>> as_read(const Samples& samples, const SourceFrame& source);
  Status prove(const Frame& frame, const SourceLayout& layout, const Samples& samples,
               const SourceFrame& source);
  bool has_fields() const {
    return plan_.filters.field_order.value_or(plan_.labels.video.scan) != Scan::kProgressive;
  }

  Stream& stream_;
  LoadPlan plan_;
  int threads_;
  Decoder::Buffers vc2_;
  Converter converter_;
  Restorer restorer_;
  media::Scaler scaler_;
  Pool<Buffer> read_, rgb_;
  FramePool downloaded_, scaled_, loaded_, alphas_;
};

}  // namespace wavebrook
