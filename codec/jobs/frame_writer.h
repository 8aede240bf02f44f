// Runs a job on frames that another program gives it one by one.
#pragma once

#include <future>

#include "codec/jobs/options/job_options.h"
#include "codec/pipeline/frame_feed.h"

namespace wavebrook {

// The output's name chooses the job: VC-2 or Dirac where it can hold them and no other codec is
// named, and else plain pictures.
using WriteJob =
    std::function<Status(std::shared_ptr<FrameFeed>, const PendingDevice&, const Observer&)>;
Result<WriteJob> plan_writing(const TranscodeOptions& options);

class FrameWriter : Immovable {
 public:
  // The job starts on a thread of its own, from which `notify` hears. With `needs_host`, it gets
  // its frames in host memory. The stream is on the job's device.
  FrameWriter(const WriteJob& job, std::shared_ptr<FrameFeed> feed, const PendingDevice& device,
              std::unique_ptr<Stream> stream, bool needs_host, const Notify& notify);
  // Without finish(), the frames that are coded already are kept.
  ~FrameWriter();

  // Work that fills the next frame goes on this stream.
  Stream& stream() const { return *stream_; }
  // The image is free again when it returns. It fails once the job has. The observers of these two
  // calls hear from their waits, and may cancel those.
  Status write(const Image& image, std::optional<double> seconds, const Observer& observer);
  Status finish(const Observer& observer);

 private:
  std::shared_ptr<FrameFeed> feed_;
  std::unique_ptr<Stream> stream_;
  bool needs_host_;
  Pool<Buffer> buffers_[2];  // There is a pool for each kind of memory.
  std::stop_source abandon_;
  std::shared_future<Status> job_;
};

}  // namespace wavebrook
