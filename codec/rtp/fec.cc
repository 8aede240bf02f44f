#include "codec/rtp/fec.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace wavebrook::rtp {
namespace {

constexpr uint16_t kVersionBits = 0xC000, kVersion2 = 0x8000, kTypeBits = 0x007F;
constexpr uint8_t kIsExtended = 0x80, kIsRow = 0x40;

void xor_into(uint8_t* __restrict to, const uint8_t* __restrict from, size_t size) {
  for (size_t i = 0; i < size; ++i) to[i] ^= from[i];
}

void add_to_parity(Parity& parity, Bytes datagram, int step) {
  if (parity.count == 0) parity.first = load_half(&datagram[2]);
  ++parity.count;
  parity.step = step;
  parity.toggle(datagram);
}

}  // namespace

// A parity packet's own flags are those of the sum, so they say nothing of its layout.
std::optional<Parity> Parity::read(Bytes datagram) {
  constexpr uint8_t kSchemeBits = 0x38;  // 0 is XOR.
  if (datagram.size() < Header::kSize + kHeaderSize) return std::nullopt;
  const uint16_t flags = load_half(datagram.data());
  const Bytes own = datagram.subspan(Header::kSize);
  if ((flags & kVersionBits) != kVersion2 || (own[12] & kSchemeBits) != 0 || own[13] == 0 ||
      own[14] == 0)
    return std::nullopt;
  return Parity{
      .first = load_half(own.data()),
      .step = own[13],
      .count = own[14],
      .flags_and_type = static_cast<uint16_t>((flags & ~kTypeBits) | (own[4] & kTypeBits)),
      .length = load_half(&own[2]),
      .timestamp = load_word(&own[8]),
      .payload = {own.begin() + kHeaderSize, own.end()}};
}

void Parity::write(Port port, const Header& header, Datagrams& to) const {
  const bool is_row = port == Port::kRows || port == Port::kSoundRows;
  to.begin(port);
  to.add_number(kVersion2 | (flags_and_type & ~(kVersionBits | kTypeBits)) | header.type, 2);
  to.add_number(header.sequence, 2);
  to.add_number(header.ssrc, 8);  // The timestamp is unused.
  to.add_number(uint32_t{first} << 16 | length, 4);
  to.add_number(uint64_t{kIsExtended} << 24 | (flags_and_type & kTypeBits) << 24, 4);
  to.add_number(timestamp, 4);
  to.add_number((is_row ? kIsRow : 0) << 24 | step << 16 | count << 8, 4);
  to.add(payload);
}

void Parity::toggle(Bytes datagram) {
  const Bytes rest = datagram.subspan(Header::kSize);
  flags_and_type ^= load_half(datagram.data());
  length ^= rest.size();
  timestamp ^= load_word(&datagram[4]);
  payload.resize(std::max(payload.size(), rest.size()));
  xor_into(payload.data(), rest.data(), rest.size());
}

std::optional<std::vector<uint8_t>> Parity::remainder(uint16_t sequence, uint32_t ssrc) const {
  if (length > payload.size()) return std::nullopt;
  std::vector<uint8_t> datagram(Header::kSize + length);
  store_word(((flags_and_type & ~uint32_t{kVersionBits}) | kVersion2) << 16 | sequence,
             datagram.data());
  store_word(timestamp, &datagram[4]);
  store_word(ssrc, &datagram[8]);
  std::copy_n(payload.begin(), length, datagram.begin() + Header::kSize);
  return datagram;
}

// A column's parity waits for a row's worth of packets, so that one burst of loss does not take it
// along with the column's last packet. It never waits for the next frame.
void FecEncoder::protect(const Datagrams& packets, Datagrams& to) {
  const bool is_video = next_row_.type == kVideoType;
  std::deque<std::pair<size_t, Parity>> waiting;
  const auto send_columns_due_at = [&](size_t position) {
    while (!waiting.empty() && waiting.front().first <= position) {
      waiting.front().second.write(is_video ? Port::kColumns : Port::kSoundColumns, next_column_,
                                   to);
      ++next_column_.sequence;
      waiting.pop_front();
    }
  };
  for (size_t i = 0; i < packets.entries().size(); ++i) {
    const Bytes datagram = packets.bytes_of(packets.entries()[i]);
    to.begin(packets.entries()[i].port);
    to.add(datagram);
    Parity& column = columns_[place_in_matrix_ % shape_.columns];
    add_to_parity(row_, datagram, 1);
    add_to_parity(column, datagram, shape_.columns);
    place_in_matrix_ = (place_in_matrix_ + 1) % shape_.packets();
    if (row_.count == shape_.columns) {
      row_.write(is_video ? Port::kRows : Port::kSoundRows, next_row_, to);
      ++next_row_.sequence;
      row_ = {};
    }
    if (column.count == shape_.rows)
      waiting.emplace_back(i + shape_.columns, std::exchange(column, {}));
    send_columns_due_at(i);
  }
  send_columns_due_at(SIZE_MAX);
}

}  // namespace wavebrook::rtp
