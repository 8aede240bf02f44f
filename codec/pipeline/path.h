// The way of frames on one backend: source frame -> loader -> filters -> stage.
#pragma once

#include "codec/core/stage.h"
#include "codec/pipeline/loader.h"

namespace wavebrook {

struct PathSetup {
  LoadRules rules;
  int64_t frame_duration = 1;
  Siting siting;
  Notify notify = ignore_notice;
  FrameRange range;    // Of what comes out of the filters. The rest is only there for its sake.
  int64_t origin = 0;  // It is taken off the numbers.
  // Without threads, submit() and finish() do all the work. With them, workers load side by side,
  // and one more thread runs the filters and feeds the stage.
  bool has_threads = false;
  bool is_checker = false;
};

// One thread submits and finishes. The stage is flushed at the end, also after a failure.
class Path : Immovable {
 public:
  Path(Stream& stream, PathSetup setup, FrameConsumer& stage);
  ~Path() {
    if (thread_.joinable()) cancel();
  }

  Status submit(const std::shared_ptr<const SourceFrame>& frame);
  // Takes frames that are loaded already, or nothing at their end.
  Status filter(const std::optional<Frame>& frame);
  void finish();
  // Any thread may call these two. The status is final once the stage has given its flush.
  void cancel();
  Status status() const;

 private:
  // Passes on loaded frames until there is none.
  Status pass_on();
  void end(Status status);

  PathSetup setup_;
  FrameConsumer& stage_;
  FilterChain chain_;
  int threads_;
  Workers<Frame> loaders_;
  mutable std::mutex mutex_;
  Status status_;
  std::jthread thread_;
};

}  // namespace wavebrook
