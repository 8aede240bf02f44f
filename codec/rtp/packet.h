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
enum class Port { kVideo, kVideoReports, kColumns, kRows = 4, kSound = 6, kSoundReports };
inline constexpr int kPorts = 8;

inline constexpr int kVideoClock = 90'000;
inline constexpr uint8_t kVideoType = 96, kSoundType = 97;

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

// Sound is L24, which has three bytes for each sample.
struct SoundFormat {
  static constexpr int kMaxChannels = 64, kMinRate = 1000, kMaxRate = 384'000;

  int bytes_per_instant() const { return 3 * channels; }
  bool is_possible() const {
    return rate >= kMinRate && rate <= kMaxRate && channels >= 1 && channels <= kMaxChannels;
  }
  bool operator==(const SoundFormat&) const = default;

  int rate = 0;
  int channels = 0;
};

}  // namespace wavebrook::rtp
