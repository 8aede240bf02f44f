// Each end of a link has its options. The viewer shares those for receiving.
#pragma once

#include "codec/core/options.h"
#include "codec/media/output/link_output.h"
#include "codec/rtp/receive/receiver.h"

namespace wavebrook {

// Both ends take these two options.
struct PrivacyOptions {
  Options declare();
  Result<std::optional<rtp::Key>> key() const;

  std::optional<std::string> key_file;
  bool is_plain = false;
};

class SendingOptions {
 public:
  Options declare();
  Result<media::LinkDestination> destination(bool may_overwrite) const;

 private:
  std::vector<std::string> to_;
  std::optional<std::string> sdp_, fec_;
  std::optional<int64_t> mtu_, ttl_, ssrc_;
  bool says_version_3_ = false;
  PrivacyOptions privacy_;
};

class ListeningOptions {
 public:
  Options declare();
  bool is_given() const { return !addresses_.empty() || sdp_; }
  // `notify` hears of streams in an SDP file that are left out.
  Result<rtp::ReceiveOptions> options(const Notify& notify) const;

 private:
  Status choose_senders(rtp::Description& link) const;
  Status choose_interface(rtp::Description& link) const;

  std::vector<std::string> addresses_, senders_;
  std::optional<std::string> sdp_, interface_;
  std::optional<int64_t> latency_ms_, buffer_bytes_;
  bool has_fec_ = false;
  bool skips_sound_ = false;
  PrivacyOptions privacy_;
};

// Gives the name by which messages know the link.
std::string name_of_link(std::span<const rtp::Address> paths);

}  // namespace wavebrook
