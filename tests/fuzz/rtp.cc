// Datagrams, through all that a receiver does with them. Each frame that comes out must be whole.
// A byte before each gives its port and path, one its delay, and two more its size.
#include "codec/rtp/receive/reception.h"
#include "codec/rtp/receive/sound_meter.h"
#include "codec/vc2/unit_reader.h"

namespace wavebrook::rtp {
namespace {

void check_frame(const Received& received) {
  if (const auto* sound = std::get_if<LinkSound>(&received)) SoundMeter().add(*sound, {});
  const auto* frame = std::get_if<LinkFrame>(&received);
  if (frame == nullptr) return;
  UnitReader units;
  units.append(SharedBytes::lasting(frame->units), true);
  while (const std::optional<Unit> unit = units.next()) {
    if (!unit->damage.ok()) std::abort();
  }
}

void receive_all(Bytes bytes) {
  const Address source = Address::from_numbers("127.0.0.1", 1).value();
  Description link{.video = {source, source}, .sound = {{{source, source}, {8000, 5}}}};
  link.sound[0].format.follow_channel_order("DV.LRLsRsC");
  Reception reception(link, std::chrono::milliseconds(20), true, check_frame, ignore_notice);
  Time now;
  while (bytes.size() >= 4) {
    const Origin origin{Port{bytes[0] / 2 % kMaxPorts}, bytes[0] % 2U, source};
    const Bytes datagram =
        bytes.subspan(4, std::min<size_t>(load_half(&bytes[2]), bytes.size() - 4));
    now += std::chrono::microseconds(100 * bytes[1] * bytes[1]);
    reception.take(datagram, origin, now);
    reception.advance(now);
    bytes = bytes.subspan(4 + datagram.size());
  }
  reception.finish(now);
}

}  // namespace
}  // namespace wavebrook::rtp

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  wavebrook::rtp::receive_all({data, size});
  return 0;
}
