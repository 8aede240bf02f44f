#include "codec/jobs/options/link_options.h"

#include <net/if.h>

#include <cstring>
#include <fstream>

#include "codec/core/numbers.h"

namespace wavebrook {
namespace {

Result<std::vector<rtp::Address>> parse_paths(std::span<const std::string> texts) {
  if (texts.size() > rtp::Description::kMaxPaths)
    return bad_usage("a link has at most {} addresses", rtp::Description::kMaxPaths);
  std::vector<rtp::Address> paths;
  for (const std::string& text : texts) {
    const rtp::Address path = WB_TRY(rtp::Address::parse(text));
    const auto is_same = [&](const rtp::Address& other) {
      return other == path && other.interface == path.interface;
    };
    if (std::ranges::any_of(paths, is_same)) return bad_usage("{} is given twice", text);
    paths.push_back(path);
  }
  return paths;
}

Result<rtp::FecShape> parse_fec(const std::string& text) {
  using rtp::FecShape;
  const auto is_side = [](int side) {
    return side >= FecShape::kMinSide && side <= FecShape::kMaxSide;
  };
  const std::vector<int> sides = numbers_between(text, "x");
  const bool has_sides = sides.size() == 2 && std::ranges::all_of(sides, is_side);
  if (has_sides && sides[0] * sides[1] <= FecShape::kMaxPackets)
    return FecShape{sides[0], sides[1]};
  return bad_usage(
      "--fec takes columns and rows, such as 5x5: each {} to {}, and at most {} packets in all, "
      "not \"{}\"",
      FecShape::kMinSide, FecShape::kMaxSide, FecShape::kMaxPackets, text);
}

Result<rtp::Description> read_sdp_file(const std::string& path, const Notify& notify) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path);
  std::string text(rtp::kMaxSdpBytes + 1, '\0');
  file.read(text.data(), std::ssize(text));
  if (!file && !file.eof()) return failure("cannot read it: {}", std::strerror(errno));
  text.resize(file.gcount());
  const Notify tell = [&](const std::string& line) { notify(path + ": " + line); };
  rtp::Description link = WB_TRY(rtp::read_sdp(text, tell));
  if (link.key && path != "-") WB_TRY(rtp::check_is_private(path));
  return link;
}

}  // namespace

Options PrivacyOptions::declare() {
  return {
      {"--key", "FILE", &key_file, "Use SRTP with this key, which `wavebrook generate key` makes"},
      {"--plain", "", &is_plain,
       "Allow a link without a key, even if its other end has a public address"}};
}

Result<std::optional<rtp::Key>> PrivacyOptions::key() const {
  if (!key_file) return std::nullopt;
  if (is_plain) return bad_usage("give either --key or --plain");
  // The message leaves the name out, in case the key itself was given in its place.
  return WB_TRY(about("the file of --key", rtp::Key::read_file(*key_file)));
}

Options SendingOptions::declare() {
  Options options = {
      {"--to", "ADDRESS:PORT", &to_, "Where to send. With several, each gets the same packets"},
      {"--sdp", "FILE", &sdp_, "Write a file that tells a receiver what to listen for"},
      {"--mtu",
       "N",
       &mtu_,
       "The largest IP packet, in bytes (default: 1500)",
       {rtp::SendOptions::kMinMtu, rtp::SendOptions::kMaxMtu}},
      {"--fec", "LxD", &fec_,
       "Add parity for L columns and D rows of packets, as in SMPTE ST 2022-1"},
      {"--ttl",
       "N",
       &ttl_,
       "How many routers a multicast packet may pass (default: 16)",
       {0, UINT8_MAX}},
      {"--ssrc",
       "N",
       &ssrc_,
       "The video's RTP source number (default: a random one)",
       {0, UINT32_MAX}},
      {"--version-3", "", &says_version_3_,
       "Label the stream as version 3, for strict receivers. FFmpeg cannot decode that"}};
  append(options, privacy_.declare());
  return options;
}

Result<media::LinkDestination> SendingOptions::destination(bool may_overwrite) const {
  if (to_.empty()) return bad_usage("--to ADDRESS:PORT is required (see --help)");
  media::LinkDestination link{{.says_version_3 = says_version_3_}};
  rtp::SendOptions& options = link.options;
  options.to = WB_TRY(parse_paths(to_));
  options.mtu = mtu_.value_or(options.mtu);
  options.ttl = ttl_.value_or(options.ttl);
  options.ssrc = ssrc_;
  options.key = WB_TRY(privacy_.key());
  options.allows_public = privacy_.is_plain;
  if (options.key && ssrc_)
    return bad_usage(
        "--ssrc does not go with --key: a source number that came twice would break the "
        "encryption");
  WB_TRY(options.check_privacy());
  if (fec_) options.fec = WB_TRY(parse_fec(*fec_));
  if (sdp_) link.sdp = {*sdp_, may_overwrite};
  return link;
}

Options ListeningOptions::declare() {
  Options options = {
      {"--listen", "ADDRESS:PORT", &addresses_,
       "Where to listen. With several, their packets are merged"},
      {"--sdp", "FILE", &sdp_, "Listen where this file says"},
      {"--from", "ADDRESS", &senders_,
       "Take packets only from this sender. Give it again for the sender's other paths"},
      {"--interface", "NAME", &interface_, "Join multicast groups on this network interface"},
      {"--no-sound", "", &skips_sound_, "Leave the sound out"},
      {"--fec", "", &has_fec_,
       "Insist on the ports for parity, which are otherwise used if they are free"},
      {"--latency",
       "MS",
       &latency_ms_,
       "How long to wait for a packet that is out of order (default: 20)",
       {0, 2000}},
      {"--receive-buffer",
       "BYTES",
       &buffer_bytes_,
       "The size of each socket's buffer (default: 32 MB, if the system allows)",
       {1 << 16, 1'000'000'000}}};
  append(options, privacy_.declare());
  return options;
}

Result<rtp::ReceiveOptions> ListeningOptions::options(const Notify& notify) const {
  if (addresses_.empty() == !sdp_)
    return bad_usage("give either --listen ADDRESS:PORT or --sdp FILE");
  rtp::ReceiveOptions options{.buffer_bytes = buffer_bytes_,
                              .takes_sound = !skips_sound_,
                              .allows_public = privacy_.is_plain};
  if (latency_ms_) options.latency = std::chrono::milliseconds(*latency_ms_);
  if (sdp_) {
    options.link = WB_TRY(about(*sdp_, read_sdp_file(*sdp_, notify)));
  } else {
    options.link.video = WB_TRY(parse_paths(addresses_));
  }
  rtp::Description& link = options.link;
  link.has_fec |= has_fec_;
  const std::optional<rtp::Key> key = WB_TRY(privacy_.key());
  if (key && link.key && key != link.key) return bad_usage("--key is not the key of the SDP file");
  if (key) link.key = key;
  WB_TRY(choose_senders(link));
  WB_TRY(choose_interface(link));
  return options;
}

Status ListeningOptions::choose_senders(rtp::Description& link) const {
  if (!senders_.empty()) link.senders.clear();
  for (const std::string& text : senders_) {
    const rtp::Address sender = WB_TRY(about("--from", rtp::Address::parse_host(text)));
    if (std::ranges::count(link.senders, sender) == 0) link.senders.push_back(sender);
  }
  for (const rtp::Address& sender : link.senders) {
    if (sender.is_multicast())
      return bad_usage("{} is a group, and cannot be a sender", sender.host());
    if (std::ranges::count(link.video, sender.is_v6(), &rtp::Address::is_v6) == 0)
      return bad_usage("{} cannot reach {}: one is IPv4, and the other IPv6", sender.host(),
                       name_of_link(link.video));
    if (sender.is_public() && !link.key && !privacy_.is_plain)
      return bad_usage("the sender {} has a public address; give --key FILE, or --plain",
                       sender.host());
  }
  return {};
}

Status ListeningOptions::choose_interface(rtp::Description& link) const {
  if (!interface_) return {};
  const unsigned index = if_nametoindex(interface_->c_str());
  if (index == 0) return bad_usage("{}: there is no such network interface", *interface_);
  const auto set = [&](std::vector<rtp::Address>& paths) {
    for (rtp::Address& path : paths) {
      if (path.interface == 0) path.set_interface(index);
    }
  };
  set(link.video);
  for (rtp::SoundStream& track : link.sound) set(track.paths);
  return {};
}

std::string name_of_link(std::span<const rtp::Address> paths) {
  std::string name;
  for (const rtp::Address& path : paths) name += (name.empty() ? "" : " and ") + path.text();
  return name;
}

}  // namespace wavebrook
