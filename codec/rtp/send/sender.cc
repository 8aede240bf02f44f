#include "codec/rtp/send/sender.h"

#include <cmath>
#include <random>

#include "codec/rtp/secure/source_numbers.h"

namespace wavebrook::rtp {
namespace {

constexpr uint32_t kSourcesPerFlow = 3;  // The columns and the rows of parity have their own.
static_assert(kSourcesPerFlow * (1 + kMaxSoundTracks) <= kSourcesPerSender);

// RTP starts its numbers anywhere, so that a sender that starts again is told from the one before.
uint32_t random_word() { return std::random_device()(); }

// Receivers of SRTP take the first packet to lie before any wrap, so none must be near.
uint32_t first_sequence_number() { return random_word() & 0x7FFF'7FFF; }

int max_payload_bytes(const SendOptions& options) {
  constexpr int kUdpHeader = 8, kIpv4Header = 20, kIpv6Header = 40;
  const int ip_header =
      std::ranges::any_of(options.to, &Address::is_v6) ? kIpv6Header : kIpv4Header;
  const int parity = options.fec ? Parity::kHeaderSize : 0;
  const int tag = options.key ? options.key->tag_bytes() : 0;
  return options.mtu - ip_header - kUdpHeader - Header::kSize - parity - tag;
}

// Each packet holds a millisecond, as in SMPTE ST 2110-30, if that fits.
int instants_per_packet(const SoundFormat& format, const SendOptions& options) {
  return std::min(format.rate / 1000, max_payload_bytes(options) / format.bytes_per_instant());
}

}  // namespace

uint32_t SendOptions::slice_cap() const {
  return max_payload_bytes(*this) - Payload::kSlicesHeaderSize;
}

size_t SendOptions::max_sound_tracks() const {
  int ports = kMaxPorts;
  for (const Address& path : to) {
    ports = std::min(ports, UINT16_MAX + 1 - path.port());
    for (const Address& other : to) {
      if (other.has_host_of(path) && other.port() > path.port())
        ports = std::min(ports, other.port() - path.port());
    }
  }
  return track_of(Port{std::max(ports, kPorts)});
}

Status SendOptions::check_privacy() const {
  const auto exposed = std::ranges::find_if(to, &Address::is_public);
  if (key || allows_public || exposed == to.end()) return {};
  return bad_usage(
      "{} is a public address, so anyone on the way could watch; give --key FILE to encrypt, or "
      "--plain",
      exposed->host());
}

uint32_t Sender::Flow::timestamp_at(double time) const {
  return first_timestamp + static_cast<uint32_t>(std::llround(time * clock_rate));
}

Result<std::unique_ptr<Sender>> Sender::open(const SendOptions& options, const VideoFormat& video,
                                             const std::vector<SoundFormat>& sound,
                                             const Notify& notify) {
  WB_TRY(options.check_privacy());
  std::vector<Pacer::Path> paths;
  for (const Address& to : options.to) {
    Socket socket = WB_TRY(Socket::for_sending(to, options.ttl));
    paths.push_back({to, std::make_shared<Socket>(std::move(socket))});
  }
  const auto make_pacer = [&] { return std::make_unique<Pacer>(paths, options.stop, notify); };
  auto sender = std::make_unique<Sender>();
  sender->options_ = options;
  sender->video_format_ = video;
  sender->first_source_ = random_word();
  if (options.key) {
    sender->first_source_ = WB_TRY(reserve_source_numbers());
    sender->encrypter_ = WB_TRY(Encrypter::open(*options.key));
  }
  sender->add_flow(Port::kVideo, kVideoClock, kVideoType, make_pacer());
  uint32_t& video_ssrc = sender->flows_[0].report.ssrc;
  if (options.ssrc && !options.key) video_ssrc = *options.ssrc;
  sender->packetiser_ = Packetiser(
      {video_ssrc, first_sequence_number(), options.slice_cap(), options.says_version_3, sound});
  for (const SoundFormat& format : sound) {
    const size_t index = sender->tracks_.size();
    sender->add_flow(sound_port(index), format.rate, sound_type(index), make_pacer());
    const Header first{.type = sound_type(index),
                       .sequence = static_cast<uint16_t>(first_sequence_number()),
                       .ssrc = sender->flows_.back().report.ssrc};
    const size_t instants = instants_per_packet(format, options);
    sender->tracks_.push_back({format, instants * format.bytes_per_instant(), first});
  }
  return sender;
}

void Sender::add_flow(Port port, int clock_rate, uint8_t type, std::unique_ptr<Pacer> pacer) {
  const uint32_t ssrc = first_source_ + kSourcesPerFlow * flows_.size();
  Flow flow{port, clock_rate, random_word(), {ssrc}, std::nullopt, std::move(pacer)};
  // SMPTE ST 2022-1 gives all parity the source 0, which under SRTP would repeat a keystream.
  if (options_.fec && encrypter_) flow.fec.emplace(*options_.fec, type, ssrc + 1, ssrc + 2);
  if (options_.fec && !encrypter_) flow.fec.emplace(*options_.fec, type);
  flows_.push_back(std::move(flow));
}

std::string Sender::sdp() const {
  Description link{.video = options_.to, .has_fec = options_.fec.has_value(), .key = options_.key};
  for (const Track& track : tracks_) {
    link.sound.push_back({link.usual_paths(sound_port(link.sound.size())), track.format,
                          instants_per_packet(track.format, options_)});
  }
  return write_sdp(link, video_format_, options_.ttl);
}

Status Sender::send_frame(std::span<uint8_t> units, double time, std::string_view timecode) {
  // The rest of the period lets a frame that is late catch up.
  constexpr double kSpreadShare = 0.75, kMaxPeriod = 0.1;
  const double period = std::min(video_format_.frame_rate.inverse().value(), kMaxPeriod);
  WB_TRY(report_if_due(time));
  std::shared_ptr<Datagrams> video = take_empty(Port::kVideo);
  WB_TRY(packetiser_.add_frame(units, flows_[0].timestamp_at(time), *video, timecode));
  Burst burst;
  if (options_.pacing == Pacing::kTimed) burst.time = time;
  if (options_.pacing != Pacing::kNone) burst.spread = Seconds(kSpreadShare * period);
  // With a whole row, a single loss is mended without waiting for the next frame.
  return queue_video(std::move(video), options_.fec.value_or(FecShape()).columns, burst);
}

Status Sender::queue_video(std::shared_ptr<Datagrams> video, int multiple, Burst burst) {
  if (options_.fec) packetiser_.pad(multiple, *video);
  counts_.video_packets += std::ssize(video->entries());
  burst.datagrams = WB_TRY(protect(flows_[0], std::move(video)));
  flows_[0].pacer->add(std::move(burst));
  flows_[0].pacer->await_backlog(1);
  return {};
}

Status Sender::send_sound(size_t index, Bytes samples, double time) {
  // The delay evens out the first frames' sound. With further tracks, it also lets a receiver learn
  // of them from the video, and open their ports.
  const std::chrono::milliseconds first_delay(tracks_.size() > 1 ? 120 : 40);
  Track& track = tracks_[index];
  if (!track.due) {
    track.due = Clock::now() + first_delay;
    track.next.timestamp = flows_[1 + index].timestamp_at(time);
  }
  track.held.insert(track.held.end(), samples.begin(), samples.end());
  Bytes rest = track.held;
  for (; rest.size() >= track.packet_bytes; rest = rest.subspan(track.packet_bytes))
    WB_TRY(queue_sound(index, rest.first(track.packet_bytes)));
  track.held.erase(track.held.begin(), track.held.end() - std::ssize(rest));
  return {};
}

// Sound comes a frame at a time, and leaves evenly. It leaves a little faster than it plays, so no
// delay lasts that is not needed, and much faster if more than the usual amount is waiting.
Status Sender::queue_sound(size_t index, Bytes samples) {
  constexpr double kUsualPace = 0.995, kUsualWait = 0.2;
  Track& track = tracks_[index];
  Flow& flow = flows_[1 + index];
  std::shared_ptr<Datagrams> packet = take_empty(flow.port);
  packet->begin(flow.port, track.next);
  packet->add(samples);
  const size_t instants = samples.size() / track.format.bytes_per_instant();
  track.next.timestamp += instants;
  ++track.next.sequence;
  ++counts_.sound_packets;

  const Time now = Clock::now();
  const Time due = std::max(track.due.value_or(now), now);
  const double usual_wait = kUsualWait + video_format_.frame_rate.inverse().value();
  const double excess = std::max(Seconds(due - now).count() / usual_wait, 1.0);
  const Seconds length(static_cast<double>(instants) / track.format.rate);
  track.due = due + std::chrono::round<Clock::duration>(length * kUsualPace / (excess * excess));
  Burst burst{.datagrams = WB_TRY(protect(flow, std::move(packet)))};
  if (options_.pacing != Pacing::kNone) burst.due = due;
  flow.pacer->add(std::move(burst));
  return {};
}

Result<SendCounts> Sender::finish() {
  for (size_t i = 0; i < tracks_.size(); ++i) {
    if (!tracks_[i].held.empty()) WB_TRY(queue_sound(i, tracks_[i].held));
  }
  std::shared_ptr<Datagrams> end = take_empty(Port::kVideo);
  packetiser_.end_sequence(*end);
  WB_TRY(queue_video(std::move(end), options_.fec.value_or(FecShape()).packets(), {}));
  for (const Flow& flow : flows_) flow.pacer->await_backlog(0);
  return counts_;
}

std::shared_ptr<Datagrams> Sender::take_empty(Port port) {
  if (port != Port::kVideo) return std::make_shared<Datagrams>();
  std::shared_ptr<Datagrams> datagrams = frame_pool_.take();
  datagrams->clear();
  return datagrams;
}

Result<std::shared_ptr<Datagrams>> Sender::protect(Flow& flow, std::shared_ptr<Datagrams> packets) {
  const size_t count = packets->entries().size();
  flow.report.packets += count;
  flow.report.payload_bytes += packets->total_bytes() - count * Header::kSize;
  if (!flow.fec) return seal(std::move(packets));
  std::shared_ptr<Datagrams> all = take_empty(flow.port);
  flow.fec->protect(*packets, *all);
  counts_.fec_packets += static_cast<int64_t>(all->entries().size() - count);
  return seal(std::move(all));
}

// Every path gets the same encrypted bytes, so no keystream covers two different packets.
Result<std::shared_ptr<Datagrams>> Sender::seal(std::shared_ptr<Datagrams> packets) {
  if (encrypter_) {
    std::shared_ptr<Datagrams> encrypted = take_empty(packets->entries()[0].port);
    WB_TRY(encrypter_->encrypt(*packets, *encrypted));
    packets = std::move(encrypted);
  }
  counts_.bytes += static_cast<int64_t>(packets->total_bytes());
  return packets;
}

// No report says goodbye, as FFmpeg would then drop the packets that it has yet to read.
Status Sender::report_if_due(double time) {
  // A receiver that starts late can decrypt nothing until it has had a report.
  const double interval = encrypter_ ? 0.1 : 0.5;
  if (tracks_.empty() && !encrypter_) return {};
  if (last_report_ && time < *last_report_ + interval) return {};
  if (!last_report_) start_ntp_ -= std::llround(time * 0x1p32);
  last_report_ = time;
  std::shared_ptr<Datagrams> reports = take_empty(Port::kVideoReports);
  for (Flow& flow : flows_) {
    flow.report.ntp = start_ntp_ + std::llround(time * 0x1p32);
    flow.report.timestamp = flow.timestamp_at(time);
    flow.report.write(reports_of(flow.port), fmt::format("wavebrook-{:08x}", first_source_),
                      *reports);
    if (encrypter_ && flow.port == Port::kVideo)
      write_rollovers(flow.report.ssrc, encrypter_->rollovers(first_source_, kSourcesPerSender),
                      *reports);
  }
  Burst burst{.datagrams = WB_TRY(seal(std::move(reports)))};
  flows_[0].pacer->add(std::move(burst));
  return {};
}

}  // namespace wavebrook::rtp
