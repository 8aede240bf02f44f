#include "codec/rtp/receive/reception.h"

#include <cmath>

namespace wavebrook::rtp {

using namespace std::chrono_literals;

namespace {

constexpr Clock::duration kMinSilence = 500ms, kMaxSilence = 5s;
// A datagram that is kept takes about this much beside its bytes.
constexpr size_t kKeepingBytes = 128;
constexpr size_t kMaxTrackBytes = 16 << 20;
constexpr int64_t kTrackReach = 1 << 14;

// Video and sound come in turns, so one has stopped only when the other has gone on for this long.
double patience_with(const LinkFrame& frame) { return 1 + 2 * frame.seconds; }

}  // namespace

Reception::Reception(Description link, Clock::duration latency, bool takes_sound,
                     std::function<void(Received)> pass_on, Notify notify)
    : link_(std::move(link)),
      latency_(latency),
      takes_sound_(takes_sound),
      pass_on_(std::move(pass_on)),
      notify_(std::move(notify)),
      silence_(kMinSilence) {}

void Reception::take(Bytes datagram, const Origin& origin, Time now) {
  if (is_rtcp(datagram) && (!is_reports(origin.port) || !SenderReport::read(datagram))) return;
  bool is_header = false;
  if (!is_valid(datagram, origin.port, is_header)) {
    ++counts_.invalid;
  } else if (!run_ || !offer(*run_, datagram, origin, now)) {
    if (run_ && origin.port <= Port::kVideoReports) rivals_[origin.path] = origin.source;
    kept_.push_back({{datagram.begin(), datagram.end()}, origin, now, is_header});
    kept_bytes_ += datagram.size() + kKeepingBytes;
    kept_headers_ += is_header ? 1 : 0;
    forget_kept(now - silence_ - 1s);
  }
}

// A packet that is dropped here takes no place in the order, so the true one may still come.
bool Reception::is_valid(Bytes datagram, Port port, bool& is_header) {
  if (is_reports(port)) return is_rtcp(datagram);
  if (is_parity(port)) return datagram.size() >= Header::kSize + Parity::kHeaderSize;
  const std::optional<PacketView> packet = read_packet(datagram);
  if (!packet || port != Port::kVideo) return packet.has_value();
  const std::optional<Payload> payload = read_payload(packet->payload);
  if (payload && payload->code == ParseCode::kAuxiliaryData)
    announced_tracks_ = std::max(announced_tracks_, read_sound_label(payload->data).size());
  if (!payload || payload->code != ParseCode::kSequenceHeader) return payload.has_value();
  const Status status = StreamFormat::read(payload->data).status();
  if (status.code() == Status::Code::kBeyondLimit && !run_)
    notify_(
        fmt::format("a stream is ignored, as a link takes at most {} pixels a frame", kMaxPixels));
  is_header = status.ok();
  return is_header;
}

bool Reception::offer(SenderRun& run, Bytes datagram, const Origin& origin, Time now) {
  if (origin.port == Port::kVideo) return offer_video(run, datagram, origin, now);
  if (origin.port == Port::kVideoReports && load_word(&datagram[4]) != run.ssrc) return false;
  if (!claim_source(run, origin, now)) return false;
  if (is_parity(origin.port)) return offer_parity(run, datagram, origin.port, now);
  if (!is_reports(origin.port)) return offer_sound(run, datagram, origin, now);
  std::optional<SenderReport>& report = origin.port == Port::kVideoReports
                                            ? run.clocks.video
                                            : run.tracks[track_of(origin.port)].report;
  report = SenderReport::read(datagram);
  return true;
}

bool Reception::offer_parity(SenderRun& run, Bytes datagram, Port port, Time now) {
  const bool is_of_video = port == Port::kColumns || port == Port::kRows;
  const size_t track = (datagram[1] & 0x7F) - sound_type(0);
  std::optional<Parity> parity = Parity::read(datagram);
  if (!parity || (!is_of_video && track >= kMaxSoundTracks)) {
    ++counts_.invalid;
    return true;
  }
  if (is_of_video) return run.video.add(std::move(*parity), now) != Sequencer::Verdict::kStray;
  std::optional<Sequencer>& sound = run.tracks[track].packets;
  return sound && sound->add(std::move(*parity), now) != Sequencer::Verdict::kStray;
}

bool Reception::offer_video(SenderRun& run, Bytes datagram, const Origin& origin, Time now) {
  const PacketView packet = read_packet(datagram).value();
  // GStreamer gives the packets that it repairs an SSRC of 0.
  const bool may_be_repaired =
      packet.header.ssrc == 0 && run.sources[origin.path][0].address == origin.source;
  if ((packet.header.ssrc != run.ssrc && !may_be_repaired) || !claim_source(run, origin, now))
    return false;
  const ReceiveCounts before = counts_;
  const Sequencer::Verdict verdict =
      run.video.add(datagram, load_half(packet.payload.data()), origin.path, now);
  if (verdict == Sequencer::Verdict::kTaken) last_heard_ = run.last_video = now;
  // After a silence, an old packet is from a sender that starts again with the same numbers.
  if (verdict == Sequencer::Verdict::kRepeatedOrLate && now - run.last_video > silence_) {
    counts_ = before;
    return false;
  }
  return verdict != Sequencer::Verdict::kStray;
}

bool Reception::offer_sound(SenderRun& run, Bytes datagram, const Origin& origin, Time now) {
  const uint32_t ssrc = read_packet(datagram).value().header.ssrc;
  const size_t index = track_of(origin.port);
  TrackRun& track = run.tracks[index];
  if (track.packets && ssrc != track.ssrc) return false;
  const bool fits = track.packets &&
                    track.packets->add(datagram, 0, origin.path, now) != Sequencer::Verdict::kStray;
  if (track.packets && !fits && now - track.last_heard <= silence_) return false;
  // After a long outage the numbers may have wrapped, and so they are followed afresh.
  if (!fits) {
    const size_t paths =
        index < link_.sound.size() ? link_.sound[index].paths.size() : link_.video.size();
    track.packets.emplace(
        Sequencer::Setup{latency_, paths, link_.has_fec, kMaxTrackBytes, kTrackReach}, counts_,
        now);
    track.packets->add(datagram, 0, origin.path, now);
    track.ssrc = ssrc;
  }
  track.seconds_unheard = 0;
  last_heard_ = track.last_heard = now;
  return true;
}

// Each port of each path keeps to one socket of the sender's. The video's own has the first claim,
// and then any other of the same host, unless that has video of its own.
bool Reception::claim_source(SenderRun& run, const Origin& origin, Time now) const {
  const std::optional<Address>& of_video = run.sources[origin.path][0].address;
  Peer& source = run.sources[origin.path][offset_of(origin.port)];
  const bool is_silent = now - source.last_heard > silence_;
  const bool may_move = source.address != of_video || origin.port == Port::kVideo;
  const bool is_free = !source.address || (is_silent && may_move);
  const bool may_claim =
      origin.port == Port::kVideo ||
      (of_video && of_video->has_host_of(origin.source) && rivals_[origin.path] != origin.source);
  if (source.address != origin.source && of_video != origin.source && !(is_free && may_claim))
    return false;
  source = {origin.source, now};
  return true;
}

void Reception::forget_kept(Time before) {
  while (!kept_.empty() && (kept_.front().time < before || kept_bytes_ > kMaxKeptBytes)) {
    kept_bytes_ -= kept_.front().datagram.size() + kKeepingBytes;
    kept_headers_ -= kept_.front().is_header ? 1 : 0;
    kept_.pop_front();
    ++counts_.foreign;
  }
}

void Reception::advance(Time now) {
  if (run_) forget_kept(run_->last_video);
  const bool is_silent = !run_ || now - run_->last_video > silence_;
  if (is_silent && kept_headers_ > 0)
    start_run(KeptDatagram(*std::ranges::find(kept_, true, &KeptDatagram::is_header)), now);
  if (!run_) return;
  release(*run_, now, false);
  if (now - run_->last_video > silence_ && !run_->video.is_waiting())
    run_->depacketiser.close_picture();
}

void Reception::start_run(const KeptDatagram& header, Time now) {
  end_run(now);
  ++counts_.senders;
  rivals_ = {};
  run_.emplace(SenderRun{
      .ssrc = read_packet(header.datagram).value().header.ssrc,
      .video = {{latency_, link_.video.size(), link_.has_fec}, counts_, now},
      .depacketiser = {[this](WirePicture picture) { concealer_.take(std::move(picture)); },
                       counts_},
      .start = header.time,
      .last_video = header.time,
      .sources = std::vector<std::array<Peer, kMaxPorts>>(Description::kMaxPaths)});
  offer(*run_, header.datagram, header.origin, header.time);
  // Video goes first, as that shows whose the rest is.
  std::deque<KeptDatagram> kept = std::exchange(kept_, {});
  kept.erase(std::ranges::find(kept, true, &KeptDatagram::is_header));
  std::stable_partition(kept.begin(), kept.end(),
                        [](const KeptDatagram& one) { return one.origin.port == Port::kVideo; });
  for (const KeptDatagram& one : kept)
    if (!offer(*run_, one.datagram, one.origin, one.time)) ++counts_.foreign;
  last_heard_ = run_->last_video = std::max(run_->last_video, header.time);
  kept_bytes_ = kept_headers_ = 0;
}

void Reception::release(SenderRun& run, Time now, bool is_end) {
  run.video.release(now, is_end, [&](const Arrival& arrival) {
    if (arrival.lost_before > 0)
      notify_("packets are lost on the way; missing slices are taken from the picture before");
    run.depacketiser.take(arrival);
  });
  if (is_end) {
    run.depacketiser.close_picture();
    concealer_.end_run();
  }
  for (size_t i = 0; i < run.tracks.size(); ++i) release_sound(run, i, now, is_end);
}

void Reception::release_sound(SenderRun& run, size_t index, Time now, bool is_end) {
  constexpr auto kMaxWaitForReports = 1s;
  constexpr auto kMaxPause = 100ms;
  TrackRun& track = run.tracks[index];
  if (!track.packets || !run.clocks.frame) return;
  run.clocks.sound = track.report;
  if (!run.clocks.has_reports() && !is_end && now - run.start <= kMaxWaitForReports) return;
  const double patience = patience_with(*run.clocks.frame);
  track.packets->release(now, is_end, [&](const Arrival& arrival) {
    if (arrival.lost_before > 0) {
      notify_("packets of sound are lost on the way; silence takes their place");
      counts_.sound_lost += arrival.lost_before;
      run.has_lost_sound = true;
    }
    if (index >= sound_.size())
      return notify_(
          "sound is left out, as its sender does not tell its format; --sdp can give that");
    if (!sound_[index].take(arrival, run.clocks)) ++counts_.invalid;
    // Sound that was held up is released at once, although it came among the frames.
    if (arrival.time < run.last_video) return;
    const SoundFormat& format = sound_[index].format();
    track.seconds_unseen += static_cast<double>(arrival.packet.payload.size()) /
                            format.bytes_per_instant() / format.rate;
    if (track.seconds_unseen > patience)
      notify_("the picture has stopped, while the sound goes on");
  });
  if (index < sound_.size() && now - track.last_heard > kMaxPause) sound_[index].pass_on();
}

void Reception::end_run(Time now) {
  if (run_) release(*run_, now, true);
  for (SoundTrack& track : sound_) track.end_run();
  run_.reset();
}

void Reception::finish(Time now) {
  end_run(now);
  forget_kept(Time::max());
}

void Reception::take_frame(LinkFrame frame) {
  SenderRun& run = run_.value();
  if (run.clocks.frame) {
    const Seconds period(static_cast<double>(frame.pts - run.clocks.frame->pts) / kVideoClock);
    silence_ = std::clamp(
        std::chrono::round<Clock::duration>(2.5 * std::min<Seconds>(period, kMaxSilence)),
        kMinSilence, kMaxSilence);
  }
  run.clocks.frame = {.pts = frame.pts,
                      .timestamp = frame.timestamp,
                      .arrival = frame.arrival,
                      .seconds = frame.seconds};
  follow_sound_formats(frame);
  watch_sound(run, frame);
  if (frame.missing_before > 0) notify_("frames are missing, as the link or its sender was down");
  if (!frame.is_concealed.empty() && counts_.lost == 0)
    notify_("some pictures are incomplete; their missing slices are taken from the picture before");
  pass_on_(std::move(frame));
}

// The sender's own label counts for more than an SDP file, which may be an old one.
void Reception::follow_sound_formats(LinkFrame& frame) {
  if (frame.sound.empty()) {
    for (const SoundStream& track : link_.sound) frame.sound.push_back(track.format);
  }
  if (!takes_sound_) frame.sound.clear();
  if (std::ranges::equal(frame.sound, sound_, {}, {}, &SoundTrack::format)) return;
  if (frame.sound.empty()) notify_("the sender has started again without sound");
  for (SoundTrack& track : sound_) track.pass_on();
  sound_.clear();
  for (const SoundFormat& format : frame.sound) {
    sound_.emplace_back(
        LinkSound{{}, std::llround(frame.time() * format.rate), sound_.size(), format},
        [this](LinkSound sound) { pass_on_(std::move(sound)); });
  }
}

void Reception::watch_sound(SenderRun& run, LinkFrame& frame) {
  frame.lacks_sound = run.has_lost_sound;
  run.has_lost_sound = false;
  for (TrackRun& track : std::span(run.tracks).first(sound_.size())) {
    track.seconds_unseen = 0;
    track.seconds_unheard += frame.seconds;
    if (track.seconds_unheard <= patience_with(frame)) continue;
    notify_("the sound has stopped, while the picture goes on");
    frame.lacks_sound = true;
  }
}

}  // namespace wavebrook::rtp
