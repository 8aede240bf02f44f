#include "codec/jobs/options/link_options.h"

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
  return rtp::read_sdp(text, [&](const std::string& line) { notify(path + ": " + line); });
}

}  // namespace

Options SendingOptions::declare() {
  return {{"--to", "ADDRESS:PORT", &to_, "Where to send. With several, each gets the same packets"},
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
}

Result<media::LinkDestination> SendingOptions::destination(bool may_overwrite) const {
  if (to_.empty()) return bad_usage("--to ADDRESS:PORT is required (see --help)");
  media::LinkDestination link{{.says_version_3 = says_version_3_}};
  rtp::SendOptions& options = link.options;
  options.to = WB_TRY(parse_paths(to_));
  options.mtu = mtu_.value_or(options.mtu);
  options.ttl = ttl_.value_or(options.ttl);
  options.ssrc = ssrc_;
  if (fec_) options.fec = WB_TRY(parse_fec(*fec_));
  if (sdp_) link.sdp = {*sdp_, may_overwrite};
  return link;
}

Options ListeningOptions::declare() {
  return {{"--listen", "ADDRESS:PORT", &addresses_,
           "Where to listen. With several, their packets are merged"},
          {"--sdp", "FILE", &sdp_, "Listen where this file says"},
          {"--fec", "", &has_fec_,
           "Also listen for parity, on ports + 2 and + 4, and repair lost packets"},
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
}

Result<rtp::ReceiveOptions> ListeningOptions::options(const Notify& notify) const {
  if (addresses_.empty() == !sdp_)
    return bad_usage("give either --listen ADDRESS:PORT or --sdp FILE");
  rtp::ReceiveOptions options{.buffer_bytes = buffer_bytes_};
  if (latency_ms_) options.latency = std::chrono::milliseconds(*latency_ms_);
  if (sdp_) {
    options.link = WB_TRY(about(*sdp_, read_sdp_file(*sdp_, notify)));
  } else {
    options.link.video = WB_TRY(parse_paths(addresses_));
  }
  options.link.has_fec |= has_fec_;
  return options;
}

std::string name_of_link(std::span<const rtp::Address> paths) {
  std::string name;
  for (const rtp::Address& path : paths) name += (name.empty() ? "" : " and ") + path.text();
  return name;
}

}  // namespace wavebrook
