#include "codec/pipeline/path.h"

namespace wavebrook {

Path::Path(Stream& stream, PathSetup setup, FrameConsumer& stage)
    : setup_(std::move(setup)),
      stage_(stage),
      chain_(stream, setup_.rules.filters,
             {setup_.rules.video, setup_.siting, setup_.frame_duration, setup_.notify}),
      threads_(setup_.has_threads ? workers_for_frames(stream, setup_.rules.video.picture) : 0),
      loaders_(stream, threads_) {
  if (setup_.has_threads)
    thread_ = std::jthread([this] { end(without_exceptions([&] { return pass_on(); })); });
}

Status Path::submit(const std::shared_ptr<const SourceFrame>& source) {
  WB_TRY(loaders_.submit([this, source](Worker& worker) -> Result<Frame> {
    Result<Frame> frame =
        worker.state<Loader>(setup_.rules, std::max(threads_, 1)).load(source, setup_.is_checker);
    return frame.ok() ? frame : about_frame(source->number - setup_.origin, frame.status());
  }));
  return setup_.has_threads ? Status() : pass_on();
}

void Path::finish() { setup_.has_threads ? loaders_.flush() : end({}); }

Status Path::pass_on() {
  while (const std::optional<Frame> frame = WB_TRY(loaders_.collect(Wait::kYes)))
    WB_TRY(filter(frame));
  return {};
}

Status Path::filter(const std::optional<Frame>& frame) {
  for (Frame& output : WB_TRY(chain_.push(frame, setup_.range))) {
    output.number -= setup_.origin;
    WB_TRY(stage_.submit(output));
  }
  return {};
}

void Path::end(Status status) {
  if (status.ok()) status = without_exceptions([&] { return filter(std::nullopt); });
  const std::lock_guard lock(mutex_);
  const Status flushed = without_exceptions([&] { return stage_.flush(); });
  status_ = status.ok() ? flushed : status;
  if (!status_.ok()) loaders_.cancel();
}

void Path::cancel() {
  loaders_.cancel();
  stage_.cancel();
}

Status Path::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

}  // namespace wavebrook
