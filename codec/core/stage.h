// A stage is the last step of frames on a device: it codes, downloads or measures them.
#pragma once

#include "codec/core/workers.h"

namespace wavebrook {

// The calls mean what those of Workers do.
class FrameConsumer {
 public:
  virtual ~FrameConsumer() = default;

  virtual Status submit(const Frame& frame) = 0;
  virtual Status flush() = 0;
  virtual void cancel() = 0;
};

template <class Output>
class Stage : public FrameConsumer {
 public:
  virtual Result<std::optional<Output>> collect(Wait wait) = 0;
};

// A frame stage runs one job for each frame.
template <class Output>
class FrameStage final : public Stage<Output> {
 public:
  using MakeJob = std::function<typename Workers<Output>::Job(const Frame&)>;

  FrameStage(Stream& stream, int threads, MakeJob make_job)
      : make_job_(std::move(make_job)),
        workers_(stream, threads, stream.has_own_memory() ? kQueuedFrames : 1) {}

  Status submit(const Frame& frame) override { return workers_.submit(make_job_(frame)); }
  Status flush() override {
    workers_.flush();
    return {};
  }
  void cancel() override { workers_.cancel(); }
  Result<std::optional<Output>> collect(Wait wait) override { return workers_.collect(wait); }

 private:
  static constexpr int kQueuedFrames = 6;  // A card's filters work on these side by side.

  MakeJob make_job_;
  Workers<Output> workers_;
};

}  // namespace wavebrook
