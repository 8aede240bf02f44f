// A frame is a picture on its way from one stage to the next.
#pragma once

#include <mutex>
#include <vector>

#include "codec/syntax/video_format.h"
#include "kernels/runtime/pool.h"

namespace wavebrook {

// Copies share the samples, which nobody changes once the frame is marked ready.
struct Frame {
  // Gives the picture for work that is about to be queued on `stream`. That work will wait for the
  // samples, and they will outlast it.
  const PictureView& on(Stream& stream) const;
  // Gives the picture with its alpha, as on() does.
  Image image_on(Stream& stream) const;
  // Makes the host wait for the samples.
  Status wait() const { return ready ? ready->wait() : Status(); }
  // The samples are complete once the stream has done what it has been given so far.
  Status mark_ready(Stream& stream);

  PictureView picture;
  int64_t number = 0;
  int64_t pts = 0;
  Scan scan = Scan::kProgressive;      // This is the frame's own label, not its video's.
  std::shared_ptr<const void> owner;   // Without an owner, the samples are only borrowed.
  std::shared_ptr<const Event> ready;  // Without an event, the samples are complete.
  bool is_pooled = false;              // Pooled rows are aligned and padded as in a Picture.
  // If the frame keeps its alpha, that is the first plane of this picture, which has its format and
  // is ready when it is. A copy in another memory has none.
  std::shared_ptr<const Frame> alpha = nullptr;
};

inline Status about_frame(int64_t number, const Status& status) {
  return status.ok() ? status : status.about(fmt::format("frame {}", number));
}

// A frame pool works best for one format and memory. Frames may outlast it.
class FramePool {
 public:
  // Gives a frame for the stream to fill, with the number, time and scan of `like`.
  Result<Frame> take(Stream& stream, const PictureFormat& format, Memory memory,
                     const Frame& like = {});
  // Queues the copy.
  Result<Frame> copy(Stream& stream, const Frame& frame, Memory memory);
  // Gives the frame itself if code that runs in `memory` can use it, and otherwise a copy.
  Result<Frame> stage(Stream& stream, const Frame& frame, Memory memory) {
    return stream.is_remote(frame.picture.memory, memory) ? copy(stream, frame, memory) : frame;
  }
  // Stages on the device a frame that is to be kept or that every kernel must accept.
  Result<Frame> adopt(Stream& stream, const Frame& frame) {
    return frame.is_pooled ? stage(stream, frame, Memory::kDevice)
                           : copy(stream, frame, Memory::kDevice);
  }

 private:
  Pool<Picture> pictures_;
};

}  // namespace wavebrook
