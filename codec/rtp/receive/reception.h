// All that a receiver does with datagrams, apart from sockets and threads. It follows one sender
// until that falls silent, and keeps what others send meanwhile, so that a restart loses nothing.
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
  // Call it after some datagrams, and now and then without: soon if it is waiting.
  void advance(Time now);
  bool is_waiting() const { return run_ && run_->video.is_waiting(); }
  // Passes on all that it holds.
  void finish(Time now);

  const ReceiveCounts& counts() const { return counts_; }
  // When a sender last sent something of use.
  std::optional<Time> last_heard() const { return last_heard_; }
  // Once there has been a frame, if sound is being received.
  std::optional<SoundFormat> sound_format() const {
    return sound_ ? std::optional(sound_->format()) : std::nullopt;
  }

 private:
  struct Kept {
    std::vector<uint8_t> datagram;
    Origin origin;
    Time time;
    bool is_header;
  };
  struct Source {
    std::optional<Address> address;
    Time last_heard;
  };
  // From one start of one sender.
  struct Run {
    uint32_t ssrc;
    Sequencer video;
    Depacketiser depacketiser;
    Time start, last_video;
    std::vector<std::array<Source, kPorts>> sources;  // By path.
    std::optional<Sequencer> sound;
    uint32_t sound_ssrc = 0;
    bool has_other_sound = false;
    Synchronisation clocks;
  };

  bool is_valid(Bytes datagram, Port port, bool& is_header);
  // Says whether the datagram belongs to the run.
  bool offer(Run& run, Bytes datagram, const Origin& origin, Time now);
  bool offer_video(Run& run, Bytes datagram, const Origin& origin, Time now);
  bool offer_sound(Run& run, Bytes datagram, const Origin& origin, Time now);
  bool claim_source(Run& run, const Origin& origin, Time now) const;
  void forget_kept(Time before);
  void start_run(const Kept& header, Time now);
  void release(Run& run, Time now, bool is_end);
  void end_run(Time now);
  void take_frame(LinkFrame frame);
  void follow_sound_format(Run& run, const LinkFrame& frame);

  Description link_;
  Clock::duration latency_;
  std::function<void(Received)> pass_on_;
  Notify notify_;
  ReceiveCounts counts_;
  std::optional<Time> last_heard_;
  Clock::duration silence_;  // After which a sender is taken to have stopped.
  std::deque<Kept> kept_;
  size_t kept_bytes_ = 0;
  int64_t kept_headers_ = 0;
  std::optional<Run> run_;
  Concealer concealer_{[this](LinkFrame frame) { take_frame(std::move(frame)); }, counts_};
  std::optional<SoundTrack> sound_;
  bool has_had_frame_ = false;
};

}  // namespace wavebrook::rtp
