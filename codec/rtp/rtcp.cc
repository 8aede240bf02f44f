#include "codec/rtp/rtcp.h"

namespace wavebrook::rtp {
namespace {

constexpr uint8_t kReportType = 200, kDescriptionType = 202, kApplicationType = 204,
                  kLastType = 207;
constexpr uint32_t kRolloverName = 0x5742'726F;  // This spells "WBro".
constexpr size_t kApplicationSize = 12, kRolloverSize = 8;
constexpr size_t kReportSize = 28;

void add_rtcp_header(uint8_t type, int items, size_t size, uint32_t ssrc, Datagrams& to) {
  to.add_number((0x80U | items) << 24 | type << 16 | (size / 4 - 1), 4);
  to.add_number(ssrc, 4);
}

}  // namespace

std::optional<SenderReport> SenderReport::read(Bytes datagram) {
  if (datagram.size() < kReportSize || datagram[0] >> 6 != 2 || datagram[1] != kReportType)
    return std::nullopt;
  const auto word = [&](size_t i) { return load_word(&datagram[4 * i]); };
  return SenderReport{word(1), uint64_t{word(2)} << 32 | word(3), word(4), word(5), word(6)};
}

void SenderReport::write(Port port, std::string_view name, Datagrams& to) const {
  to.begin(port);
  add_rtcp_header(kReportType, 0, kReportSize, ssrc, to);
  to.add_number(ntp, 8);
  for (const uint32_t word : {timestamp, packets, payload_bytes}) to.add_number(word, 4);

  constexpr int kCanonicalName = 1;
  const size_t item = 2 + name.size();
  const int zeros = 4 - static_cast<int>(item % 4);
  add_rtcp_header(kDescriptionType, 1, 8 + item + zeros, ssrc, to);
  to.add_number(kCanonicalName << 8 | name.size(), 2);
  to.add({reinterpret_cast<const uint8_t*>(name.data()), name.size()});
  to.add_number(0, zeros);
}

bool is_rtcp(Bytes datagram) {
  return datagram.size() >= 8 && datagram[0] >> 6 == 2 && datagram[1] >= kReportType &&
         datagram[1] <= kLastType;
}

void write_rollovers(uint32_t ssrc, std::span<const Rollover> rollovers, Datagrams& to) {
  if (rollovers.empty()) return;
  add_rtcp_header(kApplicationType, 0, kApplicationSize + kRolloverSize * rollovers.size(), ssrc,
                  to);
  to.add_number(kRolloverName, 4);
  for (const Rollover& one : rollovers) to.add_number(uint64_t{one.ssrc} << 32 | one.count, 8);
}

std::vector<Rollover> read_rollovers(Bytes datagram) {
  std::vector<Rollover> rollovers;
  while (datagram.size() >= kApplicationSize) {
    const size_t size = std::min(4 * (load_half(&datagram[2]) + size_t{1}), datagram.size());
    if (datagram[1] == kApplicationType && load_word(&datagram[8]) == kRolloverName) {
      for (size_t at = kApplicationSize; at + kRolloverSize <= size; at += kRolloverSize)
        rollovers.push_back({load_word(&datagram[at]), load_word(&datagram[at + 4])});
    }
    datagram = datagram.subspan(size);
  }
  return rollovers;
}

uint64_t ntp_now() {
  constexpr uint64_t kFrom1900To1970 = 2'208'988'800;
  const Seconds now = std::chrono::system_clock::now().time_since_epoch();
  return (kFrom1900To1970 << 32) + static_cast<uint64_t>(now.count() * 0x1p32);
}

}  // namespace wavebrook::rtp
