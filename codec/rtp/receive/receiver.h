// The receiving end of a link. A thread of its own empties the sockets, whatever the reader does.
#pragma once

#include <condition_variable>
#include <set>
#include <thread>

#include "codec/rtp/receive/reception.h"
#include "codec/rtp/socket.h"
#include "codec/syntax/parse_offsets.h"

namespace wavebrook::rtp {

struct ReceiveOptions {
  Description link;
  std::chrono::milliseconds latency{20};  // How long a missing packet is awaited at the least.
  std::optional<Seconds> timeout;         // Of silence, after which it ends.
  std::optional<int> buffer_bytes;        // For each socket.
  bool keeps_only_newest = false;         // Of the frames that wait for the reader.
  bool wants_sound =
      false;  // If so, it is a loss if the sender has some, and the link has no ports for it.
  std::stop_token stop;  // It ends the reception.
};

class Receiver : Immovable {
 public:
  static constexpr size_t kMaxWaitingBytes = 512 << 20;

  // `advise` hears at once if the system has cut the sockets' buffers.
  static Result<std::unique_ptr<Receiver>> open(ReceiveOptions options, const Notify& advise);
  explicit Receiver(ReceiveOptions options);

  // Waits for the next frame or sound, and gives nothing at the end. One after another, the frames
  // are a stream: their pictures count up from 0, and a new format starts with an end of sequence.
  Result<std::optional<Received>> take();
  // Of the frame that was taken last, without its units.
  const LinkFrame& latest_frame() const { return latest_frame_; }

  // Any thread may call the rest. After stop(), take() gives what has arrived, and then ends.
  void stop() { thread_.request_stop(); }
  ReceiveCounts counts() const;
  // Once there has been a frame.
  std::optional<SoundFormat> sound_format() const;
  // What has been lost since the last call. No line comes twice.
  std::vector<std::string> take_notes();
  // Where it listens for video. The system chooses a port that is given as 0.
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
  void note(const std::string& line);
  void publish();
  void join_stream(LinkFrame& frame);

  ReceiveOptions options_;
  std::vector<Listener> listeners_;
  std::vector<uint8_t> room_;
  Reception reception_;

  mutable std::mutex mutex_;  // For these.
  std::condition_variable changed_;
  std::deque<Received> waiting_;
  size_t waiting_bytes_ = 0;
  int64_t frames_dropped_ = 0;
  ReceiveCounts counts_;
  std::optional<SoundFormat> sound_format_;
  std::set<std::string> said_;
  std::vector<std::string> notes_;
  std::optional<Status> end_;

  // The reader's.
  std::vector<uint8_t> header_;
  uint32_t next_number_ = 0;
  ParseOffsets offsets_;
  LinkFrame latest_frame_;

  std::jthread thread_;
};

}  // namespace wavebrook::rtp
