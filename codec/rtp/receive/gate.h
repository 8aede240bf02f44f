// Keeps out the datagrams of strangers, before anything else parses or stores them.
#pragma once

#include "codec/rtp/receive/reception.h"
#include "codec/rtp/secure/srtp.h"

namespace wavebrook::rtp {

class Gate {
 public:
  // Without a key, senders at public addresses are kept out unless `allows_public`.
  static Result<Gate> open(const Description& link, bool allows_public);

  // Gives the datagram in the clear, until the next call. Any other is counted.
  std::optional<Bytes> admit(Bytes datagram, const Origin& origin, ReceiveCounts& counts);

 private:
  std::vector<Address> senders_;
  bool allows_public_ = false;
  std::vector<Decrypter> decrypters_;  // With a key, each path has one.
};

}  // namespace wavebrook::rtp
