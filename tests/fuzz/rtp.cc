// Datagrams, through all that a receiver does with them. Each frame that comes out must be whole.
// A byte before each gives its port, path and delay, and two more its size.
#include "codec/rtp/receive/reception.h"
#include "codec/vc2/unit_reader.h"

namespace wavebrook::rtp {
namespace {

void check_frame(const Received& received) {
  const auto* frame = std::get_if<LinkFrame>(&received);
  if (frame == nullptr) return;
  UnitReader units;
  units.append(SharedBytes::lasting(frame->units), true);
  while (const std::optional<Unit> unit = units.next()) {
    if (!unit->damage.ok()) std::abort();
  }
}

void receive_all(Bytes bytes) {
  constexpr Port kPortsToTry[] = {Port::kVideo, Port::kVideoReports, Port::kColumns,
                                  Port::kVideo, Port::kRows,         Port::kVideo,
                                  Port::kSound, Port::kSoundReports};
  const Address source = Address::from_numbers("127.0.0.1", 1).value();
  Description link{.video = {source, source}, .has_fec = true};
  link.add_sound_ports();
  Reception reception(link, std::chrono::milliseconds(20), check_frame, ignore_notice);
  Time now;
  while (bytes.size() >= 3) {
    const uint8_t how = bytes[0];
    const Bytes datagram =
        bytes.subspan(3, std::min<size_t>(load_half(&bytes[1]), bytes.size() - 3));
    now += std::chrono::milliseconds((how >> 4) * (how >> 4) * (how >> 4));
    reception.take(datagram, {kPortsToTry[how % 8], how / 8U % 2, source}, now);
    reception.advance(now);
    bytes = bytes.subspan(3 + datagram.size());
  }
  reception.finish(now);
}

}  // namespace
}  // namespace wavebrook::rtp

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  wavebrook::rtp::receive_all({data, size});
  return 0;
}
