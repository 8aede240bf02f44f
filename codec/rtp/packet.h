// Reads and writes RTP packets (RFC 3550), and names the ports to which those of a link go.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <vector>

#include "codec/syntax/parse_unit.h"

namespace wavebrook::rtp {

using Bytes = std::span<const uint8_t>;
using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Seconds = std::chrono::duration<double>;

// Each port is an offset from the one that the user names.
// Each further track of sound has the next two ports. The parity of all tracks shares its ports,
// and is told apart by its payload type.
enum class Port {
  kVideo,
  kVideoReports,
  kColumns,
  kSoundColumns,
  kRows,
  kSoundRows,
  kSound,
  kSoundReports
};
inline constexpr size_t kMaxSoundTracks = 16;
inline constexpr int kPorts = 8, kMaxPorts = 6 + 2 * kMaxSoundTracks;

constexpr int offset_of(Port port) { return static_cast<int>(port); }
constexpr Port sound_port(size_t track) {
  return Port{offset_of(Port::kSound) + 2 * static_cast<int>(track)};
}
constexpr size_t track_of(Port port) { return (offset_of(port) - offset_of(Port::kSound)) / 2; }
constexpr Port reports_of(Port port) { return Port{offset_of(port) + 1}; }
constexpr bool is_parity(Port port) { return port >= Port::kColumns && port < Port::kSound; }
constexpr bool is_reports(Port port) { return offset_of(port) % 2 == 1 && !is_parity(port); }

inline constexpr int kVideoClock = 90'000;
inline constexpr uint8_t kVideoType = 96;
constexpr uint8_t sound_type(size_t track) { return 97 + track; }

inline uint16_t load_half(const uint8_t* bytes) { return bytes[0] << 8 | bytes[1]; }

struct Header {
  static constexpr int kSize = 12;

  bool marker = false;
  uint8_t type = 0;
  uint16_t sequence = 0;
  uint32_t timestamp = 0;
  uint32_t ssrc = 0;
};

struct PacketView {
  Header header;
  Bytes payload;  // The payload has no extension or padding.
};

// Gives nothing if the datagram is not RTP, or is shorter than it says.
std::optional<PacketView> read_packet(Bytes datagram);

// Datagrams lie in one buffer, in the order of sending.
class Datagrams {
 public:
  struct Entry {
    Port port;
    size_t offset, size;
  };

  // add() and add_number() extend the datagram that was begun last.
  void begin(Port port) { entries_.push_back({port, bytes_.size(), 0}); }
  void begin(Port port, const Header& header);
  void add(Bytes bytes);
  // Adds a number with its most significant byte first.
  void add_number(uint64_t value, int bytes);

  std::span<const Entry> entries() const { return entries_; }
  Bytes bytes_of(const Entry& entry) const {
    return Bytes(bytes_).subspan(entry.offset, entry.size);
  }
  size_t total_bytes() const { return bytes_.size(); }
  void clear();

 private:
  std::vector<uint8_t> bytes_;
  std::vector<Entry> entries_;
};

}  // namespace wavebrook::rtp
