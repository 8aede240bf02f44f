#include "codec/rtp/secure/srtp.h"

#include <arpa/inet.h>
#include <srtp2/srtp.h>

#include <algorithm>

namespace wavebrook::rtp {
namespace {

Status check_srtp(srtp_err_status_t result, std::string_view action) {
  if (result == srtp_err_status_ok) return {};
  return failure("libsrtp cannot {}: its error is {}", action, static_cast<int>(result));
}

srtp_policy_t policy_of(const Key& key, srtp_ssrc_t sources) {
  // A packet that is overtaken by more than this many counts as a replay.
  constexpr int kReplayWindow = 4096;
  srtp_policy_t policy{};
  if (key.is_gcm()) {
    srtp_crypto_policy_set_aes_gcm_128_16_auth(&policy.rtp);
  } else {
    srtp_crypto_policy_set_aes_cm_128_hmac_sha1_80(&policy.rtp);
  }
  policy.rtcp = policy.rtp;
  policy.ssrc = sources;
  policy.key = const_cast<uint8_t*>(key.bytes.data());
  policy.window_size = kReplayWindow;
  return policy;
}

Result<SrtpSession> open_session(const Key& key, srtp_ssrc_type_t direction) {
  static const srtp_err_status_t kStarted = srtp_init();
  WB_TRY(check_srtp(kStarted, "start"));
  const srtp_policy_t policy = policy_of(key, {direction, 0});
  srtp_t session = nullptr;
  WB_TRY(check_srtp(srtp_create(&session, &policy), "use this kind of key"));
  return SrtpSession(session, srtp_dealloc);
}

}  // namespace

Result<Encrypter> Encrypter::open(const Key& key) {
  Encrypter encrypter;
  encrypter.session_ = WB_TRY(open_session(key, ssrc_any_outbound));
  encrypter.room_.resize(UINT16_MAX + SRTP_MAX_TRAILER_LEN + sizeof(uint32_t));
  return encrypter;
}

Status Encrypter::encrypt(const Datagrams& plain, Datagrams& to) {
  for (const Datagrams::Entry& entry : plain.entries()) {
    std::ranges::copy(plain.bytes_of(entry), room_.begin());
    auto size = static_cast<int>(entry.size);
    const auto protect = is_reports(entry.port) ? srtp_protect_rtcp : srtp_protect;
    WB_TRY(check_srtp(protect(session_.get(), room_.data(), &size), "encrypt a packet"));
    to.begin(entry.port);
    to.add(Bytes(room_).first(size));
  }
  return {};
}

std::vector<Rollover> Encrypter::rollovers(uint32_t first, uint32_t count) const {
  std::vector<Rollover> all;
  for (uint32_t i = 0; i < count; ++i) {
    Rollover rollover{first + i};
    srtp_get_stream_roc(session_.get(), rollover.ssrc, &rollover.count);
    if (rollover.count > 0) all.push_back(rollover);
  }
  return all;
}

Result<Decrypter> Decrypter::open(const Key& key) {
  Decrypter decrypter;
  decrypter.key_ = key;
  decrypter.session_ = WB_TRY(open_session(key, ssrc_any_inbound));
  return decrypter;
}

Decrypter::Verdict Decrypter::decrypt(Bytes datagram) {
  if (std::ssize(datagram) < Header::kSize + key_.tag_bytes()) return Verdict::kRejected;
  Verdict verdict = unprotect(datagram);
  if (is_rtcp(datagram)) {
    if (verdict != Verdict::kGenuine) return verdict;
    remember(load_word(&datagram[4]));
    for (const Rollover& rollover : read_rollovers(room_)) follow(rollover);
    return verdict;
  }
  const uint32_t ssrc = load_word(&datagram[8]);
  const auto known = verdict != Verdict::kGenuine ? sources_.find(ssrc) : sources_.end();
  if (known != sources_.end() && known->second.told_rollovers > 0) {
    srtp_set_stream_roc(session_.get(), ssrc, known->second.told_rollovers);
    verdict = unprotect(datagram);
    // libsrtp would otherwise hold on to this count after the next wrap.
    srtp_set_stream_roc(session_.get(), ssrc, 0);
  }
  if (verdict != Verdict::kGenuine) return verdict;
  Source& source = remember(ssrc);
  source.is_followed = true;
  source.told_rollovers = 0;
  return verdict;
}

Decrypter::Verdict Decrypter::unprotect(Bytes datagram) {
  room_.assign(datagram.begin(), datagram.end());
  auto size = static_cast<int>(room_.size());
  const auto open_packet = is_rtcp(datagram) ? srtp_unprotect_rtcp : srtp_unprotect;
  switch (open_packet(session_.get(), room_.data(), &size)) {
    case srtp_err_status_ok:
      room_.resize(size);
      return Verdict::kGenuine;
    case srtp_err_status_replay_fail:
    case srtp_err_status_replay_old:
    case srtp_err_status_pkt_idx_old:
      return Verdict::kReplayed;
    default:
      return Verdict::kRejected;
  }
}

// Sources are kept long after their sender has gone, so that none of its packets can be replayed.
Decrypter::Source& Decrypter::remember(uint32_t ssrc) {
  constexpr size_t kMaxSources = 4096;
  if (sources_.size() == kMaxSources && !sources_.contains(ssrc)) {
    const auto oldest =
        std::ranges::min_element(sources_, {}, [](const auto& one) { return one.second.last_use; });
    srtp_remove_stream(session_.get(), htonl(oldest->first));
    sources_.erase(oldest);
  }
  Source& source = sources_[ssrc];
  ++uses_;
  source.last_use = uses_;
  return source;
}

// After a late start or a long outage, libsrtp cannot guess how often the numbers have wrapped.
void Decrypter::follow(const Rollover& rollover) {
  if (!sources_.contains(rollover.ssrc)) {
    const srtp_policy_t policy = policy_of(key_, {ssrc_specific, rollover.ssrc});
    if (srtp_add_stream(session_.get(), &policy) != srtp_err_status_ok) return;
  }
  Source& source = remember(rollover.ssrc);
  if (!source.is_followed) source.told_rollovers = rollover.count;
  source.is_followed = false;
}

}  // namespace wavebrook::rtp
