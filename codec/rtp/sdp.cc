#include "codec/rtp/sdp.h"

#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

namespace wavebrook::rtp {
namespace {

// FEC is only an attribute: FFmpeg would wait for a media section that it cannot read.
constexpr std::string_view kFecAttribute = "x-smpte-2022-1-fec";

std::string_view family_of(const Address& address) { return address.is_v6() ? "IP6" : "IP4"; }

std::string duplicates_line(std::string_view kind, size_t paths) {
  if (paths < 2) return "";
  std::string line = "a=group:DUP";
  for (size_t i = 1; i <= paths; ++i) line += fmt::format(" {}{}", kind, i);
  return line + "\r\n";
}

std::string media_sections(std::string_view kind, std::span<const Address> paths, int type, int ttl,
                           const std::string& attributes) {
  std::string text;
  for (size_t i = 0; i < paths.size(); ++i) {
    const Address& path = paths[i];
    text += fmt::format("m={} {} RTP/AVP {}\r\nc=IN {} {}{}\r\n{}", kind, path.port(), type,
                        family_of(path), path.host(),
                        path.is_multicast() && !path.is_v6() ? fmt::format("/{}", ttl) : "",
                        attributes);
    if (paths.size() > 1) text += fmt::format("a=mid:{}{}\r\n", kind, i + 1);
  }
  return text;
}

// The lines before the first media section count as a section too.
struct Section {
  std::string kind, protocol, host, name;
  int port = 0;
  std::string encoding;  // The encoding is in lower case.
  SoundFormat sound{0, 1};
  bool has_fec = false;
  std::vector<std::set<std::string>> duplicates;
};

void read_attribute(std::istream& words, Section& section) {
  std::string name, value;
  std::getline(words, name, ':');
  if (name == kFecAttribute) section.has_fec = true;
  if (name == "mid") words >> section.name;
  if (name == "group") words >> value;
  if (value == "DUP")
    section.duplicates.emplace_back(std::istream_iterator<std::string>(words),
                                    std::istream_iterator<std::string>());
  if (name != "rtpmap" || !section.encoding.empty()) return;
  std::getline(words >> value >> std::ws, section.encoding, '/');
  for (char& letter : section.encoding)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  char slash = 0;
  words >> section.sound.rate >> slash >> section.sound.channels;
}

std::vector<Section> read_sections(const std::string& text) {
  std::vector<Section> sections(1);
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    if (line.size() < 2 || line[1] != '=') continue;
    std::erase(line, '\r');
    std::istringstream words(line.substr(std::min<size_t>(2, line.size())));
    if (line[0] == 'm') sections.push_back({.host = sections[0].host});
    Section& section = sections.back();
    std::string skipped;
    if (line[0] == 'm') {
      std::getline(words >> section.kind >> section.port, skipped, ' ');
      words >> section.protocol;
    }
    if (line[0] == 'c') std::getline(words >> skipped >> skipped >> std::ws, section.host, '/');
    if (line[0] == 'a') read_attribute(words, section);
  }
  return sections;
}

// Returns the first section of this encoding, and its duplicates.
std::vector<const Section*> paths_of(std::span<const Section> sections, std::string_view encoding) {
  std::vector<const Section*> paths;
  for (const Section& section : sections.subspan(1)) {
    const auto holds_both = [&](const std::set<std::string>& group) {
      return group.contains(section.name) && group.contains(paths[0]->name);
    };
    if (section.encoding == encoding && section.protocol.starts_with("RTP/AVP") &&
        paths.size() < Description::kMaxPaths &&
        (paths.empty() || std::ranges::any_of(sections[0].duplicates, holds_both)))
      paths.push_back(&section);
  }
  return paths;
}

Result<std::vector<Address>> addresses_of(std::span<const Section* const> paths) {
  std::vector<Address> addresses;
  for (const Section* path : paths) {
    Result<Address> address = Address::from_numbers(path->host, path->port);
    if (!address.ok()) return failure("its {}: {}", path->kind, address.status().message());
    addresses.push_back(address.value());
  }
  return addresses;
}

}  // namespace

void Description::add_sound_ports() {
  for (const Address& path : video)
    sound.push_back(path.with_port(path.port() + static_cast<int>(Port::kSound)));
}

std::string write_sdp(const Description& link, const VideoFormat& video, int ttl) {
  const Rational rate = video.frame_rate;
  std::string text =
      fmt::format("v=0\r\no=- 0 0 IN {} {}\r\ns=Wavebrook\r\nt=0 0\r\n", family_of(link.video[0]),
                  link.video[0].is_v6() ? "::1" : "127.0.0.1");
  text += duplicates_line("video", link.video.size()) + duplicates_line("audio", link.sound.size());
  std::string attributes = fmt::format(
      "a=rtpmap:{0} vc2/{1}\r\n"
      "a=fmtp:{0} profile=HQ;version=3;level=0;width={2};height={3};exactframerate={4}{5}\r\n"
      "a=framerate:{6:g}\r\n",
      kVideoType, kVideoClock, video.picture.size.width, video.picture.size.height, rate.numerator,
      rate.denominator == 1 ? "" : fmt::format("/{}", rate.denominator), rate.value());
  if (link.has_fec) attributes += fmt::format("a={}\r\n", kFecAttribute);
  text += media_sections("video", link.video, kVideoType, ttl, attributes);
  if (!link.sound_format) return text;
  return text + media_sections("audio", link.sound, kSoundType, ttl,
                               fmt::format("a=rtpmap:{} L24/{}/{}\r\n", kSoundType,
                                           link.sound_format->rate, link.sound_format->channels));
}

Result<Description> read_sdp(const std::string& text, const Notify& notify) {
  if (text.size() > kMaxSdpBytes)
    return beyond_limit("an SDP file may have at most {} bytes", kMaxSdpBytes);
  const std::vector<Section> sections = read_sections(text);
  const std::vector<const Section*> video = paths_of(sections, "vc2");
  std::vector<const Section*> sound = paths_of(sections, "l24");
  if (video.empty()) return failure("it is no SDP file of VC-2 over plain RTP");
  if (!sound.empty() && !sound[0]->sound.is_possible()) sound.clear();

  Description link{.has_fec = video[0]->has_fec};
  link.video = WB_TRY(addresses_of(video));
  link.sound = WB_TRY(addresses_of(sound));
  if (!sound.empty()) link.sound_format = sound[0]->sound;
  if (const size_t others = sections.size() - 1 - video.size() - sound.size(); others > 0)
    notify(fmt::format("{} of its streams are left out: one of VC-2 and one of L24 sound are taken",
                       others));
  return link;
}

}  // namespace wavebrook::rtp
