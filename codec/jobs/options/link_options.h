// Each end of a link has its options. The viewer shares those for receiving.
#pragma once

#include "codec/core/options.h"
#include "codec/media/output/link_output.h"
#include "codec/rtp/receive/receiver.h"

namespace wavebrook {

class SendingOptions {
 public:
  Options declare();
  Result<media::LinkDestination> destination(bool may_overwrite) const;

 private:
  std::vector<std::string> to_;
  std::optional<std::string> sdp_, fec_;
  std::optional<int64_t> mtu_, ttl_, ssrc_;
  bool says_version_3_ = false;
};

class ListeningOptions {
 public:
  Options declare();
  bool is_given() const { return !addresses_.empty() || sdp_; }
  // `notify` hears of streams in an SDP file that are left out.
  Result<rtp::ReceiveOptions> options(const Notify& notify) const;

 private:
  std::vector<std::string> addresses_;
  std::optional<std::string> sdp_;
  std::optional<int64_t> latency_ms_, buffer_bytes_;
  bool has_fec_ = false;
};

// Gives the name by which messages know the link.
std::string name_of_link(std::span<const rtp::Address> paths);

}  // namespace wavebrook
