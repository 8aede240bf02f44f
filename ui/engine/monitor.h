// Reads a pipe or a link on a thread of its own, and keeps only the newest frame.
#pragma once

#include <deque>

#include "codec/rtp/receive/receiver.h"
#include "ui/engine/query.h"

namespace wavebrook::preview {

class Monitor : Immovable {
 public:
  struct State {
    std::optional<ClipFacts> clip;
    double frame_rate = 0;           // These two are of the last second.
    std::optional<double> bit_rate;  // Of VC-2 or Dirac.
    std::optional<rtp::ReceiveCounts> counts;
    std::vector<std::string> notices;
    std::optional<Status> end;
  };
  struct Shown {
    std::shared_ptr<const Painted> painted;
    rtp::Time arrival;  // Of the frame's first packet, or from a pipe of its last byte.
  };

  // Any thread may call `wake`, whenever there is news. Destroying it stops the process's pipes.
  Monitor(SourceRequest request, PendingDevice device, std::function<void()> wake);
  ~Monitor();

  State state();
  // Paints the newest frame, unless that has been taken already.
  Result<std::optional<Shown>> take(bool wants_areas);

 private:
  struct Newest {
    std::shared_ptr<const SourceFrame> frame;
    VideoFormat video;
    Orientation orientation;
    rtp::Time arrival;
    std::vector<bool> is_concealed;
  };

  Status read_all();
  void keep(Newest newest);
  Result<PreviewFrame> load(const Newest& newest);

  SourceRequest request_;
  PendingDevice device_;
  std::function<void()> wake_;
  std::unique_ptr<Source> source_;  // Its decoder must outlast the frames.

  std::mutex mutex_;  // For the next three.
  State state_;
  std::optional<Newest> newest_;
  std::deque<std::pair<rtp::Time, size_t>> recent_;  // Frames, with their bytes.

  std::shared_ptr<Stream> stream_;
  std::optional<Loader> loader_;
  std::optional<Painter> painter_;
  FramePool pool_;
  std::jthread thread_;
};

}  // namespace wavebrook::preview
