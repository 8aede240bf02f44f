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
  Reception(Description link, Clock::duration latency, bool takes_sound,
            std::function<void(Received)> pass_on, Notify notify);

  void take(Bytes datagram, const Origin& origin, Time now);
  // Call advance() after some datagrams, and now and then without: soon if is_waiting().
  void advance(Time now);
  bool is_waiting() const { return run_ && run_->video.is_waiting(); }
  void finish(Time now);

  ReceiveCounts& counts() { return counts_; }
  // Returns when a sender last sent something of use.
  std::optional<Time> last_heard() const { return last_heard_; }
  // Gives the most sound tracks that any packet has told of, which it does before they start.
  size_t announced_tracks() const { return announced_tracks_; }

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
  struct TrackRun {
    std::optional<Sequencer> packets;
    uint32_t ssrc = 0;
    Time last_heard;
    std::optional<SenderReport> report;
    // So many seconds of video have come since any of this track. A track may start a little late.
    double seconds_unheard = -2;
    double seconds_unseen = 0;  // So many seconds of this track have come since a frame.
  };
  // A run lasts from one start of one sender until the next.
  struct SenderRun {
    uint32_t ssrc;
    Sequencer video;
    Depacketiser depacketiser;
    Time start, last_video;
    std::vector<std::array<Peer, kMaxPorts>> sources;  // Each path has its own peers.
    std::array<TrackRun, kMaxSoundTracks> tracks;
    bool has_lost_sound = false;  // Some has been lost since the latest frame.
    Synchronisation clocks;
  };

  bool is_valid(Bytes datagram, Port port, bool& is_header);
  // Says whether the datagram belongs to the run.
  bool offer(SenderRun& run, Bytes datagram, const Origin& origin, Time now);
  bool offer_video(SenderRun& run, Bytes datagram, const Origin& origin, Time now);
  bool offer_sound(SenderRun& run, Bytes datagram, const Origin& origin, Time now);
  bool offer_parity(SenderRun& run, Bytes datagram, Port port, Time now);
  bool claim_source(SenderRun& run, const Origin& origin, Time now) const;
  void forget_kept(Time before);
  void start_run(const KeptDatagram& header, Time now);
  void release(SenderRun& run, Time now, bool is_end);
  void release_sound(SenderRun& run, size_t index, Time now, bool is_end);
  void end_run(Time now);
  void take_frame(LinkFrame frame);
  void follow_sound_formats(LinkFrame& frame);
  void watch_sound(SenderRun& run, LinkFrame& frame);

  Description link_;
  Clock::duration latency_;
  bool takes_sound_;
  std::function<void(Received)> pass_on_;
  Notify notify_;
  ReceiveCounts counts_;
  std::optional<Time> last_heard_;
  Clock::duration silence_;  // After this silence, a sender is taken to have stopped.
  std::deque<KeptDatagram> kept_;
  size_t kept_bytes_ = 0;
  int64_t kept_headers_ = 0;
  // On each path, this socket was the last to send video, or a report of it, that is not the run's.
  std::array<std::optional<Address>, Description::kMaxPaths> rivals_;
  std::optional<SenderRun> run_;
  Concealer concealer_{[this](LinkFrame frame) { take_frame(std::move(frame)); }, counts_};
  std::vector<SoundTrack> sound_;
  size_t announced_tracks_ = 0;
};

}  // namespace wavebrook::rtp
