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
    double frame_rate = 0;           // This and the bit rate cover the last second.
    std::optional<double> bit_rate;  // Only VC-2 and Dirac have one.
    std::optional<rtp::ReceiveCounts> counts;
    std::vector<std::vector<double>> sound_levels;  // Each channel of each track has one, in dB.
    std::vector<std::string> notices;
    std::optional<Status> end;
  };
  struct Shown {
    std::shared_ptr<const Painted> painted;
    rtp::Time arrival;  // The frame's first packet came then, or from a pipe its last byte.
  };

  // Any thread may call `wake`, whenever there is news.
  Monitor(SourceRequest request, PendingDevice device, std::function<void()> wake);
  ~Monitor();

  State state();
  // Paints the newest frame, unless that has been taken already.
  Result<std::optional<Shown>> take(bool wants_areas);

 private:
  struct Newest {
    LoadedFrame loaded;
    media::Labels labels;
    rtp::Time arrival;
    std::vector<bool> is_concealed;
  };

  Status read_all();
  void keep(Newest newest);

  SourceRequest request_;
  PendingDevice device_;
  std::function<void()> wake_;
  std::stop_source stop_;
  NoteList notes_{20};
  std::unique_ptr<Reader> reader_;  // The reader must outlast its frames.

  std::mutex mutex_;  // The mutex guards the next three members.
  State state_;
  std::optional<Newest> newest_;
  std::deque<std::pair<rtp::Time, size_t>> recent_;  // These are frames' arrivals and bytes.

  std::shared_ptr<Stream> stream_;
  std::optional<Painter> painter_;
  FramePool pool_;
  std::jthread thread_;
};

}  // namespace wavebrook::preview
