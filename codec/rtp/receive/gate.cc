#include "codec/rtp/receive/gate.h"

#include <algorithm>

namespace wavebrook::rtp {

Result<Gate> Gate::open(const Description& link, bool allows_public) {
  Gate gate;
  gate.senders_ = link.senders;
  gate.allows_public_ = allows_public || link.key;
  if (!link.key) return gate;
  size_t paths = link.video.size();
  for (const SoundStream& track : link.sound) paths = std::max(paths, track.paths.size());
  while (gate.decrypters_.size() < paths)
    gate.decrypters_.push_back(WB_TRY(Decrypter::open(*link.key)));
  return gate;
}

std::optional<Bytes> Gate::admit(Bytes datagram, const Origin& origin, ReceiveCounts& counts) {
  const auto is_source = [&](const Address& sender) { return sender.has_host_of(origin.source); };
  if (!senders_.empty() && std::ranges::none_of(senders_, is_source)) {
    ++counts.foreign;
    return std::nullopt;
  }
  if (!allows_public_ && origin.source.is_public()) {
    ++counts.from_public;
    return std::nullopt;
  }
  if (decrypters_.empty()) return datagram;
  Decrypter& decrypter = decrypters_[origin.path];
  const Decrypter::Verdict verdict = decrypter.decrypt(datagram);
  if (verdict == Decrypter::Verdict::kGenuine) return decrypter.plain();
  if (verdict == Decrypter::Verdict::kReplayed) ++counts.replayed;
  if (verdict == Decrypter::Verdict::kRejected) ++counts.rejected;
  return std::nullopt;
}

}  // namespace wavebrook::rtp
