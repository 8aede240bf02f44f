#include "codec/rtp/packet.h"

namespace wavebrook::rtp {

std::optional<PacketView> read_packet(Bytes datagram) {
  constexpr uint8_t kHasPadding = 0x20, kHasExtension = 0x10;
  if (datagram.size() < Header::kSize || datagram[0] >> 6 != 2) return std::nullopt;
  size_t start = Header::kSize + 4 * (datagram[0] & 0x0F);
  if ((datagram[0] & kHasExtension) != 0) {
    if (start + 4 > datagram.size()) return std::nullopt;
    start += 4 + 4 * load_half(&datagram[start + 2]);
  }
  const size_t padding = (datagram[0] & kHasPadding) != 0 ? datagram.back() : 0;
  if (start + padding > datagram.size()) return std::nullopt;
  return PacketView{{datagram[1] >> 7 != 0, static_cast<uint8_t>(datagram[1] & 0x7F),
                     load_half(&datagram[2]), load_word(&datagram[4]), load_word(&datagram[8])},
                    datagram.subspan(start, datagram.size() - start - padding)};
}

void Datagrams::begin(Port port, const Header& header) {
  constexpr uint32_t kSecondVersion = 0x8000'0000, kMarker = 0x80'0000;
  begin(port);
  add_number(kSecondVersion | (header.marker ? kMarker : 0) | header.type << 16 | header.sequence,
             4);
  add_number(uint64_t{header.timestamp} << 32 | header.ssrc, 8);
}

void Datagrams::add(Bytes bytes) {
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  entries_.back().size += bytes.size();
}

void Datagrams::add_number(uint64_t value, int bytes) {
  uint8_t all[sizeof value];
  store_word(value >> 32, all);
  store_word(value, all + 4);
  add(Bytes(all).last(bytes));
}

void Datagrams::clear() {
  bytes_.clear();
  entries_.clear();
}

}  // namespace wavebrook::rtp
