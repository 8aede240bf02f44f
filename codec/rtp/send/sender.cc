#include "codec/rtp/send/sender.h"

#include <cmath>
#include <random>

namespace wavebrook::rtp {
namespace {

// RTP starts its numbers anywhere, so that a sender that starts again is told from the one before.
uint32_t random_word() { return std::random_device()(); }

int max_payload_bytes(const SendOptions& options) {
  constexpr int kUdpHeader = 8, kIpv4Header = 20, kIpv6Header = 40;
  const int ip_header =
      std::ranges::any_of(options.to, &Address::is_v6) ? kIpv6Header : kIpv4Header;
  return options.mtu - ip_header - kUdpHeader - Header::kSize;
}

}  // namespace

uint32_t SendOptions::slice_cap() const {
  return max_payload_bytes(*this) - Payload::kSlicesHeaderSize - (fec ? Parity::kHeaderSize : 0);
}

uint32_t Sender::Flow::timestamp_at(double time) const {
  return first_timestamp + static_cast<uint32_t>(std::llround(time * clock_rate));
}

Result<std::unique_ptr<Sender>> Sender::open(const SendOptions& options, const VideoFormat& video,
                                             std::optional<SoundFormat> sound, Notify notify) {
  std::vector<Pacer::Path> paths;
  for (const Address& to : options.to) {
    Socket socket = WB_TRY(Socket::for_sending(to, options.ttl));
    paths.push_back({to, std::move(socket)});
  }
  return std::make_unique<Sender>(options, video, sound, std::move(paths), std::move(notify));
}

Sender::Sender(const SendOptions& options, const VideoFormat& video,
               std::optional<SoundFormat> sound, std::vector<Pacer::Path> paths, Notify notify)
    : options_(options),
      video_format_(video),
      sound_format_(sound),
      video_{kVideoClock, random_word(), {options.ssrc.value_or(random_word())}},
      sound_{sound.value_or(SoundFormat()).rate, random_word(), {random_word()}},
      sound_sequence_(random_word()),
      packetiser_({video_.report.ssrc, random_word() / 2, options.slice_cap(),
                   options.says_version_3, sound}),
      fec_(options.fec),
      pacer_(std::move(paths), options.stop, std::move(notify)) {}

std::string Sender::sdp() const {
  Description link{
      .video = options_.to, .sound_format = sound_format_, .has_fec = fec_.has_value()};
  if (sound_format_) link.add_sound_ports();
  return write_sdp(link, video_format_, options_.ttl);
}

Status Sender::send_frame(std::span<uint8_t> units, double time) {
  // The rest of the period lets a frame that is late catch up.
  constexpr double kSpreadShare = 0.75, kMaxPeriod = 0.1;
  const double period = std::min(video_format_.frame_rate.inverse().value(), kMaxPeriod);
  report_if_due(time);
  const std::shared_ptr<Datagrams> video = take_empty();
  WB_TRY(packetiser_.add_frame(units, video_.timestamp_at(time), *video));
  // With a whole row, a single loss is mended without waiting for the next frame.
  queue({protect(video, options_.fec.value_or(FecShape()).columns), time, true,
         Seconds(options_.pacing == Pacing::kNone ? 0 : kSpreadShare * period)});
  return {};
}

void Sender::send_sound(Bytes samples, double time) {
  // Sound is read before the frame that it goes with, and must not make that wait.
  const double lead = 0.1 + video_format_.frame_rate.inverse().value();
  const SoundFormat format = sound_format_.value();
  // Each packet holds a millisecond, as in SMPTE ST 2110-30.
  const size_t instants =
      std::min(format.rate / 1000, max_payload_bytes(options_) / format.bytes_per_instant());
  report_if_due(time);
  const std::shared_ptr<Datagrams> sound = take_empty();
  uint32_t timestamp = sound_.timestamp_at(time);
  while (!samples.empty()) {
    const size_t size = std::min(samples.size(), instants * format.bytes_per_instant());
    sound->begin(Port::kSound, {false, kSoundType, sound_sequence_, timestamp, sound_.report.ssrc});
    sound->add(samples.first(size));
    samples = samples.subspan(size);
    timestamp += instants;
    ++sound_sequence_;
  }
  queue({sound, time - lead});
}

SendCounts Sender::finish() {
  const std::shared_ptr<Datagrams> end = take_empty();
  packetiser_.end_sequence(*end);
  queue({protect(end, options_.fec.value_or(FecShape()).packets())});
  pacer_.drain();
  return counts_;
}

std::shared_ptr<Datagrams> Sender::take_empty() {
  std::shared_ptr<Datagrams> datagrams = pool_.take();
  datagrams->clear();
  return datagrams;
}

std::shared_ptr<Datagrams> Sender::protect(std::shared_ptr<Datagrams> video, int multiple) {
  if (!fec_) return video;
  packetiser_.pad(multiple, *video);
  std::shared_ptr<Datagrams> all = take_empty();
  fec_->protect(*video, *all);
  return all;
}

// No report says goodbye, as FFmpeg would then drop the packets that it has yet to read.
void Sender::report_if_due(double time) {
  constexpr double kInterval = 0.5;
  if (!sound_format_ || (last_report_ && time < *last_report_ + kInterval)) return;
  if (!last_report_) start_ntp_ -= std::llround(time * 0x1p32);
  last_report_ = time;
  const std::shared_ptr<Datagrams> reports = take_empty();
  for (const auto& [flow, port] :
       {std::pair{&video_, Port::kVideoReports}, {&sound_, Port::kSoundReports}}) {
    flow->report.ntp = start_ntp_ + std::llround(time * 0x1p32);
    flow->report.timestamp = flow->timestamp_at(time);
    flow->report.write(port, fmt::format("wavebrook-{:08x}", sound_.report.ssrc), *reports);
  }
  queue({reports});
}

void Sender::queue(Burst burst) {
  for (const Datagrams::Entry& entry : burst.datagrams->entries()) {
    if (entry.port == Port::kColumns || entry.port == Port::kRows) ++counts_.fec_packets;
    if (entry.port != Port::kVideo && entry.port != Port::kSound) continue;
    const bool is_video = entry.port == Port::kVideo;
    if (is_video) ++counts_.video_packets;
    if (!is_video) ++counts_.sound_packets;
    SenderReport& report = is_video ? video_.report : sound_.report;
    ++report.packets;
    report.payload_bytes += entry.size - Header::kSize;
  }
  counts_.bytes += static_cast<int64_t>(burst.datagrams->total_bytes());
  if (options_.pacing != Pacing::kTimed) burst.time.reset();
  pacer_.add(std::move(burst));
}

}  // namespace wavebrook::rtp
