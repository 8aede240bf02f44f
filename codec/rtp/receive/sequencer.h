// Puts the packets of one RTP stream in order. It keeps the first copy from any path, as in SMPTE
// ST 2022-7, and mends losses from parity. Packets that are in order never wait.
#pragma once

#include <functional>
#include <list>

#include "codec/rtp/fec.h"
#include "codec/rtp/receive/counts.h"

namespace wavebrook::rtp {

struct Arrival {
  PacketView packet;
  Time time;
  int64_t lost_before = 0;  // So many packets were lost just before this one.
};

class Sequencer {
 public:
  // One path may lag another by this much, as in class C of ST 2022-7.
  static constexpr auto kMaxSkew = std::chrono::milliseconds(450);

  struct Setup {
    Clock::duration latency;  // A missing packet is awaited at least this long.
    size_t paths = 1;
    bool has_fec = false;  // The first parity sets this too.
    size_t max_bytes = 128 << 20;
    // Packets may lie this far on either side of the next one due. It is a power of two.
    int64_t reach = 1 << 16;
  };

  Sequencer(const Setup& setup, ReceiveCounts& counts, Time now);

  // A stray packet has a number that does not belong to this run of the stream.
  enum class Verdict { kTaken, kRepeatedOrLate, kStray };
  // `high_sequence` is the upper half of the packet's number, or 0 if that is unknown.
  Verdict add(Bytes datagram, uint16_t high_sequence, size_t path, Time now);
  Verdict add(Parity parity, Time now);

  // Passes on the packets whose turn has come. At the end, it waits for none.
  void release(Time now, bool is_end, const std::function<void(const Arrival&)>& take);
  // Says whether time alone may release some packets.
  bool is_waiting() const { return held_ > 0 || !parities_.empty(); }

 private:
  // Released packets are kept for the parity that covers them.
  static constexpr int64_t kHistory = 1024;

  struct Slot {
    int64_t number = INT64_MIN;
    bool is_lost = false;
    uint32_t timestamp = 0;
    Time time;
    std::vector<uint8_t> datagram;
  };
  struct HeldParity {
    int64_t first;
    Parity parity;
    Time time;
  };
  struct PathState {
    Time last_heard;
    int64_t latest_number = INT64_MIN;
  };

  Slot& slot_of(int64_t number) { return slots_[number & (2 * setup_.reach - 1)]; }
  bool has(int64_t number) {
    return slot_of(number).number == number && !slot_of(number).datagram.empty();
  }
  int64_t nearest_number(uint16_t low, uint16_t high) const;
  bool is_open(int64_t number) const { return number >= next_ - (has_released_ ? 0 : kHistory); }
  void store(int64_t number, std::vector<uint8_t> datagram, Time now);
  void advance();

  void mend(Time now);
  // Says whether the parity is of no further use.
  bool mend_with(HeldParity& held, Time now);
  std::optional<int64_t> end_of_gap();
  bool may_yet_come(int64_t gap_end, Time now);

  Setup setup_;
  ReceiveCounts& counts_;
  std::vector<Slot> slots_ = std::vector<Slot>(2 * setup_.reach);
  std::vector<PathState> paths_;
  uint32_t ssrc_ = 0;
  bool has_started_ = false, has_released_ = false;
  int64_t next_ = 0;
  int64_t furthest_ = 0;
  int64_t held_ = 0;  // So many packets are held from next_ on.
  size_t bytes_ = 0;
  int64_t lost_ = 0;  // So many packets were lost since the last release.
  std::list<HeldParity> parities_;
  Time last_parity_;
  int matrix_packets_ = FecShape::kMaxPackets;
};

}  // namespace wavebrook::rtp
