// Receives a link. A thread of its own empties the sockets, whatever the reader does.
#pragma once

#include <condition_variable>
#include <thread>

#include "codec/core/notes.h"
#include "codec/rtp/receive/gate.h"
#include "codec/rtp/receive/joiner.h"
#include "codec/rtp/receive/sound_meter.h"
#include "codec/rtp/socket.h"

namespace wavebrook::rtp {

struct ReceiveOptions {
  Description link;
  std::chrono::milliseconds latency{20};  // A missing packet is awaited at least this long.
  std::optional<Seconds> timeout;         // The reception ends after a silence of this length.
  std::optional<int> buffer_bytes;        // Each socket gets a buffer of this size.
  // A monitor's reader gets only the newest frame, and the sound only moves the meters.
  bool is_monitor = false;
  bool takes_sound = true;
  bool allows_public = false;  // Without a key, senders at public addresses need this.
  std::stop_token stop;        // A request to stop ends the reception.
};

class Receiver : Immovable {
 public:
  // `advise` hears at once if the system has cut the sockets' buffers.
  static Result<std::unique_ptr<Receiver>> open(ReceiveOptions options, const Notify& advise);
  explicit Receiver(ReceiveOptions options);

  // Waits for the next frame or sound. It gives nothing at the end, or after the deadline. One
  // after another, the frames are a stream, as Joiner makes it.
  Result<std::optional<Received>> take(std::optional<Time> deadline = std::nullopt);
  // Gives the frame that was taken last, without its units.
  const LinkFrame& latest_frame() const { return latest_frame_; }

  // Any thread may call the rest. After stop(), take() gives what has arrived, and then ends.
  void stop() { thread_.request_stop(); }
  ReceiveCounts counts() const;
  // Only a monitor has levels.
  std::vector<std::vector<double>> sound_levels() const;
  // Says why there has been no frame.
  Status explain_silence() const;
  // Says what has been lost since the last call. No line comes twice.
  std::vector<std::string> take_notes() { return notes_.take_new(); }
  // Says where it listens for video. The system chooses a port that is given as 0.
  Address address() const { return listeners_[0].socket.address(); }

 private:
  struct Listener {
    Socket socket;
    Port port;
    size_t path;
  };

  Status listen(std::span<const Address> paths, Port port);
  Status listen_beside_video(Port port);
  Status listen_to_stated_ports();
  void listen_to_announced_tracks();
  void serve(const std::stop_token& stop);
  bool read_sockets(int wait_ms);
  void queue(Received received);
  void publish();

  ReceiveOptions options_;
  std::vector<Listener> listeners_;
  std::vector<uint8_t> room_;
  size_t tracks_ = 0;   // The ports of so many sound tracks have been tried.
  Status first_track_;  // This says why the first track has no port, if it has none.
  NoteList notes_;
  Gate gate_;
  Reception reception_;

  mutable std::mutex mutex_;  // The mutex guards this group of members.
  std::condition_variable changed_;
  std::deque<Received> waiting_;
  size_t waiting_bytes_ = 0;
  int64_t frames_dropped_ = 0;
  ReceiveCounts counts_;
  int64_t dropped_since_take_ = 0;
  SoundMeter meter_;
  std::optional<Status> end_;

  // These two belong to the reader's thread.
  Joiner joiner_;
  LinkFrame latest_frame_;

  std::jthread thread_;
};

}  // namespace wavebrook::rtp
