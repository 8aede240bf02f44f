// Forward error correction as in SMPTE ST 2022-1. Packets fill a matrix row by row, and each row
// and each column gets a packet with their XOR. That mends one loss in it.
#pragma once

#include "codec/rtp/packet.h"

namespace wavebrook::rtp {

struct FecShape {
  static constexpr int kMinSide = 4, kMaxSide = 20, kMaxPackets = 100;

  int packets() const { return columns * rows; }

  int columns = 0, rows = 0;  // L and D.
};

// The XOR of the packets that are `step` apart from number `first` on.
struct Parity {
  static constexpr int kHeaderSize = 16;  // By which its packet is larger than the largest of them.

  // Nothing if the datagram is no such packet.
  static std::optional<Parity> read(Bytes datagram);
  void write(Port port, uint16_t sequence, Datagrams& to) const;

  // Adds an RTP packet to the sum, or takes it out again.
  void toggle(Bytes datagram);
  // Once all others are taken out: the packet that remains, or nothing if the sum makes no sense.
  std::optional<std::vector<uint8_t>> remainder(uint16_t sequence, uint32_t ssrc) const;

  uint16_t first = 0;
  int step = 0, count = 0;
  uint16_t flags_and_type = 0;  // The first two bytes of an RTP header.
  uint16_t length = 0;
  uint32_t timestamp = 0;
  std::vector<uint8_t> payload;
};

class FecEncoder {
 public:
  explicit FecEncoder(FecShape shape) : shape_(shape), columns_(shape.columns) {}

  // Copies the packets of video, each followed by the parity that is then due.
  void protect(const Datagrams& video, Datagrams& to);

 private:
  static void add(Parity& parity, Bytes datagram, int step);

  FecShape shape_;
  int place_ = 0;  // In the matrix.
  Parity row_;
  std::vector<Parity> columns_;
  uint16_t rows_sent_ = 0, columns_sent_ = 0;
};

}  // namespace wavebrook::rtp
