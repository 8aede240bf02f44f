// Receives a link. A thread of its own empties the sockets, whatever the reader does.
#pragma once

#include <condition_variable>
#include <thread>

#include "codec/core/notes.h"
#include "codec/rtp/receive/reception.h"
#include "codec/rtp/socket.h"
#include "codec/syntax/parse_offsets.h"

namespace wavebrook::rtp {

struct ReceiveOptions {
  Description link;
  std::chrono::milliseconds latency{20};  // A missing packet is awaited at least this long.
  std::optional<Seconds> timeout;         // The reception ends after a silence of this length.
  std::optional<int> buffer_bytes;        // Each socket gets a buffer of this size.
  bool keeps_only_newest = false;         // If so, only one frame waits for the reader.
  // If sound is wanted, it is a loss if the sender has some and the link has no ports for it.
  bool wants_sound = false;
  std::stop_token stop;  // A request to stop ends the reception.
};

class Receiver : Immovable {
 public:
  // `advise` hears at once if the system has cut the sockets' buffers.
  static Result<std::unique_ptr<Receiver>> open(ReceiveOptions options, const Notify& advise);
  explicit Receiver(ReceiveOptions options);

  // Waits for the next frame or sound, and gives nothing at the end. One after another, the frames
  // are a stream: their pictures count up from 0, and a new format starts with an end of sequence.
  Result<std::optional<Received>> take();
  // Gives the frame that was taken last, without its units.
  const LinkFrame& latest_frame() const { return latest_frame_; }

  // Any thread may call the rest. After stop(), take() gives what has arrived, and then ends.
  void stop() { thread_.request_stop(); }
  ReceiveCounts counts() const;
  // The format is known once there has been a frame.
  std::optional<SoundFormat> sound_format() const;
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

  Status listen(std::span<const Address> paths, Port first, std::span<const Port> ports);
  void serve(const std::stop_token& stop);
  bool read_sockets(int wait_ms);
  void queue(Received received);
  void publish();
  void join_stream(LinkFrame& frame);

  ReceiveOptions options_;
  std::vector<Listener> listeners_;
  std::vector<uint8_t> room_;
  NoteList notes_;
  Reception reception_;

  mutable std::mutex mutex_;  // The mutex guards this group of members.
  std::condition_variable changed_;
  std::deque<Received> waiting_;
  size_t waiting_bytes_ = 0;
  int64_t frames_dropped_ = 0;
  ReceiveCounts counts_;
  std::optional<SoundFormat> sound_format_;
  std::optional<Status> end_;

  // These four belong to the reader's thread.
  std::vector<uint8_t> header_;
  uint32_t next_number_ = 0;
  ParseOffsets offsets_;
  LinkFrame latest_frame_;

  std::jthread thread_;
};

}  // namespace wavebrook::rtp
