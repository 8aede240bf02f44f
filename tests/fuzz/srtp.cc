// Any datagram, at a gate with each kind of key. It must not get in as it is, and must come out
// unchanged once it is encrypted. That also takes whatever a report says of rollovers to libsrtp.
#include "codec/rtp/receive/gate.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace wavebrook::rtp;
  // Each rollover in a report costs a key derivation, so a long one would only be slow.
  constexpr size_t kMaxBytes = 256;
  const Bytes datagram(data, std::min(size, kMaxBytes));
  const Key key{std::vector<uint8_t>(size % 2 == 0 ? Key::kGcmBytes : Key::kCounterModeBytes, 1)};
  const Origin origin{is_rtcp(datagram) ? Port::kVideoReports : Port::kVideo, 0};
  Gate gate = Gate::open({.video = {origin.source}, .key = key}, false).value();
  ReceiveCounts counts;
  if (gate.admit(datagram, origin, counts)) std::abort();

  Datagrams plain, sealed;
  plain.begin(origin.port);
  plain.add(datagram);
  if (!read_packet(datagram) || !Encrypter::open(key).value().encrypt(plain, sealed).ok()) return 0;
  const Bytes genuine = sealed.bytes_of(sealed.entries()[0]);
  const std::optional<Bytes> admitted = gate.admit(genuine, origin, counts);
  if (!admitted || !std::ranges::equal(*admitted, datagram)) std::abort();
  if (gate.admit(genuine, origin, counts)) std::abort();
  return 0;
}
