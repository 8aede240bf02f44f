// Loads a shot's frames, and filters them without leaving the device.
#pragma once

#include "codec/pipeline/frame_cache.h"
#include "codec/pipeline/frame_loader.h"
#include "codec/pipeline/shots.h"

namespace wavebrook {

// What it returns is in device memory while the shot lasts, until the next call. The stream must
// have been waited for by then.
class ShotLoader {
 public:
  // All loaders that share a cache must have the same device and rules.
  ShotLoader(Stream& stream, const LoadRules& rules, FrameCache& cache)
      : stream_(stream),
        filters_(rules.filters),
        turn_(rules.turn),
        cache_(cache),
        loader_(stream, rules) {}

  // Queues the work.
  Result<PictureView> load(const Shot& shot);

  // After the early filters. The shot's own frame stands in for a neighbour that it lacks.
  struct Neighbours {
    PictureView previous, frame, next;
  };
  Result<Neighbours> load_neighbours(const Shot& shot);

 private:
  Result<PictureView> load_alone(const SourceFrame& frame);
  Result<PictureView> load_shared(const SourceFrame& frame);
  Result<PictureView> deinterlaced(const Shot& shot, const Deinterlacing& how);
  Result<PictureView> filtered(PictureView picture, std::span<const SpatialFilter> filters);
  Result<PictureView> upright(const PictureView& picture);
  // A picture that is not the one returned last time.
  Result<PictureView> next_target(const PictureFormat& format);

  Stream& stream_;
  Filters filters_;
  media::Orientation turn_;
  FrameCache& cache_;
  FrameLoader loader_;
  std::vector<std::shared_ptr<const Picture>> held_;
  Picture targets_[2];
  Picture unturned_, turned_, uploaded_;
};

}  // namespace wavebrook
