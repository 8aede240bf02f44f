// Encrypts and authenticates packets as SRTP (RFC 3711 and RFC 7714). libsrtp does all of that.
#pragma once

#include <map>
#include <memory>

#include "codec/rtp/rtcp.h"
#include "codec/rtp/secure/key.h"

struct srtp_ctx_t_;

namespace wavebrook::rtp {

using SrtpSession = std::shared_ptr<srtp_ctx_t_>;

class Encrypter {
 public:
  static Result<Encrypter> open(const Key& key);

  // Each source's packets must come in order, and only once.
  Status encrypt(const Datagrams& plain, Datagrams& to);
  // Tells of those among `count` sources from `first` on whose sequence numbers have wrapped.
  std::vector<Rollover> rollovers(uint32_t first, uint32_t count) const;

 private:
  SrtpSession session_;
  std::vector<uint8_t> room_;
};

// Each path needs a decrypter of its own, as the copy of a packet would otherwise be a replay.
class Decrypter {
 public:
  enum class Verdict { kGenuine, kReplayed, kRejected };

  static Result<Decrypter> open(const Key& key);

  // Only a genuine packet makes the decrypter remember anything.
  Verdict decrypt(Bytes datagram);
  // Gives the genuine packet that was decrypted last.
  Bytes plain() const { return room_; }

 private:
  struct Source {
    int64_t last_use = 0;
    bool is_followed = false;  // A packet has come since its sender last told of its rollovers.
    uint32_t told_rollovers = 0;
  };

  Verdict unprotect(Bytes datagram);
  Source& remember(uint32_t ssrc);
  void follow(const Rollover& rollover);

  Key key_;
  SrtpSession session_;
  std::vector<uint8_t> room_;
  std::map<uint32_t, Source> sources_;
  int64_t uses_ = 0;
};

}  // namespace wavebrook::rtp
