// Reads frames of many videos side by side, with decoders that outlast each call. Any thread may
// use a pool.
#pragma once

#include <list>

#include "codec/jobs/clips/video.h"

namespace wavebrook {

struct Clip {
  std::shared_ptr<Video> video;
  std::vector<int64_t> frames;  // A negative number counts from the end.
};

class ClipPool : Immovable {
 public:
  static Result<std::unique_ptr<ClipPool>> open(Device device);
  explicit ClipPool(PendingDevice device);

  const PendingDevice& device() const { return device_; }
  // The requests of the videos must have these decoders, and this device.
  const std::shared_ptr<media::DecoderPool>& decoders() const { return decoders_; }

  // Lets the video keep its spare reader, until those of others need the room.
  void keep_open(const std::shared_ptr<Video>& video);

  // Opens the videos, indexes them if need be, and makes all numbers count from the start. These
  // two give the first clip that they find to be beyond an end of its video.
  Result<std::optional<size_t>> prepare(std::span<Clip> clips, const Observer& observer);
  // `place` gives the image for each frame of each clip. All are complete when the call returns.
  using Place = std::function<Image(size_t clip, size_t position)>;
  Result<std::optional<size_t>> read(std::span<const Clip> clips, const Place& place,
                                     bool is_strict, const Observer& observer);

 private:
  PendingDevice device_;
  std::shared_ptr<media::DecoderPool> decoders_;
  std::shared_ptr<void> kept_memory_;
  std::mutex mutex_;
  std::list<std::weak_ptr<Video>> open_;  // The latest comes first.
};

}  // namespace wavebrook
