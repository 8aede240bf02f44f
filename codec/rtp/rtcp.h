// An RTCP sender report ties a stream's timestamps to a clock that all of a sender's streams share,
// and so keeps sound and video in step.
#pragma once

#include <string_view>

#include "codec/rtp/packet.h"

namespace wavebrook::rtp {

struct SenderReport {
  static std::optional<SenderReport> read(Bytes datagram);
  // A receiver knows the streams that belong together by the sender's `name`.
  void write(Port port, std::string_view name, Datagrams& to) const;

  double seconds_since(const SenderReport& other) const {
    return static_cast<double>(static_cast<int64_t>(ntp - other.ntp)) / 0x1p32;
  }

  uint32_t ssrc = 0;
  uint64_t ntp = 0;  // NTP time is seconds since 1900, with 32 bits of fraction.
  uint32_t timestamp = 0;
  uint32_t packets = 0, payload_bytes = 0;
};

uint64_t ntp_now();

bool is_rtcp(Bytes datagram);

// SRTP needs to know how often a source's sequence number has wrapped, and no packet says so. Our
// reports tell it in a packet of RTCP's kind for applications.
struct Rollover {
  uint32_t ssrc = 0, count = 0;
};
// Adds the packet to the report that was written last.
void write_rollovers(uint32_t ssrc, std::span<const Rollover> rollovers, Datagrams& to);
std::vector<Rollover> read_rollovers(Bytes datagram);

}  // namespace wavebrook::rtp
