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

// The sections' names begin with `name`.
std::string media_sections(std::string_view kind, std::string_view name,
                           std::span<const Address> paths, int type, int ttl,
                           const std::optional<Key>& key, std::string attributes) {
  if (key) attributes += fmt::format("a=crypto:1 {}\r\n", key->sdp_text());
  std::string text;
  for (size_t i = 0; i < paths.size(); ++i) {
    const Address& path = paths[i];
    text += fmt::format("m={} {} RTP/{} {}\r\nc=IN {} {}{}\r\n{}", kind, path.port(),
                        key ? "SAVP" : "AVP", type, family_of(path), path.host(),
                        path.is_multicast() && !path.is_v6() ? fmt::format("/{}", ttl) : "",
                        attributes);
    if (paths.size() > 1) text += fmt::format("a=mid:{}{}\r\n", name, i + 1);
  }
  return text;
}

std::string name_of_track(size_t track) {
  return track == 0 ? "audio" : fmt::format("track{}-", track + 1);
}

std::string sound_attributes(const SoundStream& track, int type) {
  const SoundFormat& format = track.format;
  return fmt::format(
      "a=rtpmap:{0} L24/{1}/{2}\r\na=fmtp:{0} channel-order={3}\r\na=ptime:{4:.3g}\r\n", type,
      format.rate, format.channels, format.channel_order(),
      1000.0 * track.instants_per_packet / format.rate);
}

// The lines before the first media section count as a section too.
struct Section {
  bool is_encrypted() const { return protocol.starts_with("RTP/SAVP"); }

  std::string kind, protocol, host, name;
  int port = 0;
  std::string encoding;  // The encoding is in lower case.
  SoundFormat sound{0, 1};
  std::string channel_order;
  bool has_fec = false;
  std::optional<Key> key;
  std::vector<std::string> senders;
  std::vector<std::set<std::string>> duplicates;
};

void read_channel_order(std::istream& words, Section& section) {
  constexpr std::string_view kParameter = "channel-order=";
  for (std::string word; words >> word;) {
    const size_t start = word.find(kParameter);
    if (start == std::string::npos) continue;
    word.erase(0, start + kParameter.size());
    section.channel_order = word.substr(0, word.find(';'));
  }
}

void read_key(std::istream& words, Section& section) {
  std::string tag, suite, parameters;
  words >> tag >> suite >> parameters;
  if (!section.key) section.key = Key::from_sdp(suite, parameters);
}

// RFC 4570 has the mode, the network, its family and the destination before the senders.
void read_source_filter(std::istream& words, Section& section) {
  std::string mode, word;
  words >> mode >> word >> word >> word;
  while (mode == "incl" && words >> word) section.senders.push_back(word);
}

void read_attribute(std::istream& words, Section& section) {
  std::string name, value;
  std::getline(words, name, ':');
  if (name == kFecAttribute) section.has_fec = true;
  if (name == "fmtp") read_channel_order(words, section);
  if (name == "crypto") read_key(words, section);
  if (name == "source-filter") read_source_filter(words, section);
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
    line.erase(line.find_last_not_of(" \t\r") + 1);
    line.erase(0, line.find_first_not_of(" \t"));
    if (line.size() < 2 || line[1] != '=') continue;
    std::istringstream words(line.substr(2));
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

// A stream is a section, and its duplicates.
using Sections = std::vector<const Section*>;

std::vector<Sections> streams_of(std::span<const Section> sections, std::string_view encoding) {
  std::vector<Sections> streams;
  for (const Section& section : sections.subspan(1)) {
    const bool is_rtp = section.protocol.starts_with("RTP/AVP") || section.is_encrypted();
    if (section.encoding != encoding || !is_rtp) continue;
    const auto original = std::ranges::find_if(streams, [&](const Sections& stream) {
      return std::ranges::any_of(sections[0].duplicates, [&](const std::set<std::string>& group) {
        return group.contains(section.name) && group.contains(stream[0]->name);
      });
    });
    if (original == streams.end()) {
      streams.push_back({&section});
    } else if (original->size() < Description::kMaxPaths) {
      original->push_back(&section);
    }
  }
  return streams;
}

Status add_senders(const Section& section, std::vector<Address>& senders) {
  for (const std::string& host : section.senders) {
    Result<Address> sender = Address::from_numbers(host, 1);
    if (!sender.ok()) return failure("its source filter: {}", sender.status().message());
    if (std::ranges::count(senders, sender.value()) == 0) senders.push_back(sender.value());
  }
  return {};
}

// Also adds the senders of the stream to the link, whose key it must have.
Result<std::vector<Address>> take_stream(const Sections& paths, Description& link) {
  std::vector<Address> addresses;
  for (const Section* path : paths) {
    if (path->is_encrypted() && !path->key)
      return failure(
          "its {} is encrypted, but has no key of AEAD_AES_128_GCM or AES_CM_128_HMAC_SHA1_80",
          path->kind);
    if (path->key != link.key) return failure("its streams do not all have the same key");
    WB_TRY(add_senders(*path, link.senders));
    Result<Address> address = Address::from_numbers(path->host, path->port);
    if (!address.ok()) return failure("its {}: {}", path->kind, address.status().message());
    addresses.push_back(address.value());
  }
  return addresses;
}

}  // namespace

std::vector<Address> Description::usual_paths(Port port) const {
  std::vector<Address> paths = video;
  for (Address& path : paths) path = path.with_port(path.port() + offset_of(port));
  return paths;
}

std::string write_sdp(const Description& link, const VideoFormat& video, int ttl) {
  const Rational rate = video.frame_rate;
  std::string text =
      fmt::format("v=0\r\no=- 0 0 IN {} {}\r\ns=Wavebrook\r\nt=0 0\r\n", family_of(link.video[0]),
                  link.video[0].is_v6() ? "::1" : "127.0.0.1");
  text += duplicates_line("video", link.video.size());
  for (size_t i = 0; i < link.sound.size(); ++i)
    text += duplicates_line(name_of_track(i), link.sound[i].paths.size());
  std::string attributes = fmt::format(
      "a=rtpmap:{0} vc2/{1}\r\n"
      "a=fmtp:{0} profile=HQ;version=3;level=0;width={2};height={3};exactframerate={4}{5}\r\n"
      "a=framerate:{6:g}\r\n",
      kVideoType, kVideoClock, video.picture.size.width, video.picture.size.height, rate.numerator,
      rate.denominator == 1 ? "" : fmt::format("/{}", rate.denominator), rate.value());
  if (link.has_fec) attributes += fmt::format("a={}\r\n", kFecAttribute);
  text += media_sections("video", "video", link.video, kVideoType, ttl, link.key, attributes);
  for (size_t i = 0; i < link.sound.size(); ++i) {
    text += media_sections("audio", name_of_track(i), link.sound[i].paths, sound_type(i), ttl,
                           link.key, sound_attributes(link.sound[i], sound_type(i)));
  }
  return text;
}

Result<Description> read_sdp(const std::string& text, const Notify& notify) {
  if (text.size() > kMaxSdpBytes)
    return beyond_limit("an SDP file may have at most {} bytes", kMaxSdpBytes);
  const std::vector<Section> sections = read_sections(text);
  const std::vector<Sections> videos = streams_of(sections, "vc2");
  if (videos.empty()) return failure("it is no SDP file of VC-2 over RTP");
  const Sections& video = videos[0];
  Description link{.has_fec = video[0]->has_fec, .key = video[0]->key};
  WB_TRY(add_senders(sections[0], link.senders));
  link.video = WB_TRY(take_stream(video, link));
  size_t others = sections.size() - 1 - video.size();
  for (const Sections& track : streams_of(sections, "l24")) {
    SoundFormat format = track[0]->sound;
    if (!format.is_possible() || link.sound.size() == kMaxSoundTracks) continue;
    format.follow_channel_order(track[0]->channel_order);
    std::vector<Address> paths = WB_TRY(take_stream(track, link));
    link.sound.push_back({std::move(paths), format});
    others -= track.size();
  }
  if (others > 0) {
    notify(fmt::format(
        "{} of its streams are left out: one of VC-2 and up to {} of L24 sound are taken", others,
        kMaxSoundTracks));
  }
  return link;
}

}  // namespace wavebrook::rtp
