// Does all that a receiver does with datagrams, apart from sockets and threads. It follows one
// sender until that falls silent, and keeps what others send meanwhile, so a restart loses nothing.
#pragma once

#include <deque>
#include <variant>

#include "codec/core/notes.h"
#include "codec/rtp/receive/sound_track.h"
#include "codec/rtp/sdp.h"

namespace wavebrook::rtp {

struct Origin {
  Port port;
  size_t path;
  Address source;
};

using Received = std::variant<LinkFrame, LinkSound>;

class Reception : Immovable {
 public:
  static constexpr size_t kMaxKeptBytes = 128 << 20;

  // `notify` hears of what is lost. Each line comes many times.
  Reception(Description link, Clock::duration latency, std::function<void(Received)> pass_on,
            Notify notify);

  void take(Bytes datagram, const Origin& origin, Time now);
  // Call advance() after some datagrams, and now and then without: soon if is_waiting().
  void advance(Time now);
  bool is_waiting() const { return run_ && run_->video.is_waiting(); }
  void finish(Time now);

  const ReceiveCounts& counts() const { return counts_; }
  // Returns when a sender last sent something of use.
  std::optional<Time> last_heard() const { return last_heard_; }
  // The format is known once there has been a frame, if sound is being received.
  std::optional<SoundFormat> sound_format() const {
    return sound_ ? std::optional(sound_->format()) : std::nullopt;
  }

 private:
  struct KeptDatagram {
    std::vector<uint8_t> datagram;
    Origin origin;
    Time time;
    bool is_header;
  };
  struct Peer {
    std::optional<Address> address;
    Time last_heard;
  };
  // A run lasts from one start of one sender until the next.
  struct SenderRun {
    uint32_t ssrc;
    Sequencer video;
    Depacketiser depacketiser;
    Time start, last_video;
    std::vector<std::array<Peer, kPorts>> sources;  // Each path has its own peers.
    std::optional<Sequencer> sound;
    uint32_t sound_ssrc = 0;
    bool has_other_sound = false;
    Synchronisation clocks;
  };

  bool is_valid(Bytes datagram, Port port, bool& is_header);
  // Says whether the datagram belongs to the run.
  bool offer(SenderRun& run, Bytes datagram, const Origin& origin, Time now);
  bool offer_video(SenderRun& run, Bytes datagram, const Origin& origin, Time now);
  bool offer_sound(SenderRun& run, Bytes datagram, const Origin& origin, Time now);
  bool claim_source(SenderRun& run, const Origin& origin, Time now) const;
  void forget_kept(Time before);
  void start_run(const KeptDatagram& header, Time now);
  void release(SenderRun& run, Time now, bool is_end);
  void end_run(Time now);
  void take_frame(LinkFrame frame);
  void follow_sound_format(SenderRun& run, const LinkFrame& frame);

  Description link_;
  Clock::duration latency_;
  std::function<void(Received)> pass_on_;
  Notify notify_;
  ReceiveCounts counts_;
  std::optional<Time> last_heard_;
  Clock::duration silence_;  // After this silence, a sender is taken to have stopped.
  std::deque<KeptDatagram> kept_;
  size_t kept_bytes_ = 0;
  int64_t kept_headers_ = 0;
  std::optional<SenderRun> run_;
  Concealer concealer_{[this](LinkFrame frame) { take_frame(std::move(frame)); }, counts_};
  std::optional<SoundTrack> sound_;
  bool has_had_frame_ = false;
};

}  // namespace wavebrook::rtp
