// Corrects errors as in SMPTE ST 2022-1. Packets fill a matrix row by row, and each row and each
// column gets a packet with their XOR. That mends one loss in it.
#pragma once

#include "codec/rtp/packet.h"

namespace wavebrook::rtp {

struct FecShape {
  static constexpr int kMinSide = 4, kMaxSide = 20, kMaxPackets = 100;

  int packets() const { return columns * rows; }

  int columns = 0, rows = 0;  // The standard calls these L and D.
};

// A parity is the XOR of the packets that are `step` apart from number `first` on.
struct Parity {
  static constexpr int kHeaderSize = 16;  // Parity is this much larger than its largest packet.

  static std::optional<Parity> read(Bytes datagram);
  // The header gives the type, sequence number and source of the parity's own stream.
  void write(Port port, const Header& header, Datagrams& to) const;

  // Adds an RTP packet to the sum, or takes it out again.
  void toggle(Bytes datagram);
  // Returns the packet that remains once all others are taken out, if the sum makes sense.
  std::optional<std::vector<uint8_t>> remainder(uint16_t sequence, uint32_t ssrc) const;

  uint16_t first = 0;
  int step = 0, count = 0;
  uint16_t flags_and_type = 0;  // These are the first two bytes of an RTP header.
  uint16_t length = 0;
  uint32_t timestamp = 0;
  std::vector<uint8_t> payload;
};

class FecEncoder {
 public:
  // `type` is the payload type of the packets to protect.
  explicit FecEncoder(FecShape shape, uint8_t type = kVideoType, uint32_t columns_ssrc = 0,
                      uint32_t rows_ssrc = 0)
      : shape_(shape),
        columns_(shape.columns),
        next_column_{.type = type, .ssrc = columns_ssrc},
        next_row_{.type = type, .ssrc = rows_ssrc} {}

  // Copies the packets, each followed by the parity that is then due.
  void protect(const Datagrams& packets, Datagrams& to);

 private:
  FecShape shape_;
  int place_in_matrix_ = 0;
  Parity row_;
  std::vector<Parity> columns_;
  Header next_column_, next_row_;
};

}  // namespace wavebrook::rtp
