#include "codec/rtp/receive/reception.h"

namespace wavebrook::rtp {

using namespace std::chrono_literals;

namespace {

constexpr Clock::duration kMinSilence = 500ms, kMaxSilence = 5s;
// A datagram that is kept takes about this much beside its bytes.
constexpr size_t kKeepingBytes = 128;

bool is_rtcp(Bytes datagram) {
  return datagram.size() >= 8 && datagram[0] >> 6 == 2 && datagram[1] >= 200 && datagram[1] <= 207;
}

}  // namespace

Reception::Reception(Description link, Clock::duration latency,
                     std::function<void(Received)> pass_on, Notify notify)
    : link_(std::move(link)),
      latency_(latency),
      pass_on_(std::move(pass_on)),
      notify_(std::move(notify)),
      silence_(kMinSilence) {}

void Reception::take(Bytes datagram, const Origin& origin, Time now) {
  const bool is_for_reports =
      origin.port == Port::kVideoReports || origin.port == Port::kSoundReports;
  if (is_rtcp(datagram) && (!is_for_reports || !SenderReport::read(datagram))) return;
  bool is_header = false;
  if (!is_valid(datagram, origin.port, is_header)) {
    ++counts_.invalid;
  } else if (!run_ || !offer(*run_, datagram, origin, now)) {
    kept_.push_back({{datagram.begin(), datagram.end()}, origin, now, is_header});
    kept_bytes_ += datagram.size() + kKeepingBytes;
    kept_headers_ += is_header ? 1 : 0;
    forget_kept(now - silence_ - 1s);
  }
}

// A packet that is dropped here takes no place in the order, so the true one may still come.
bool Reception::is_valid(Bytes datagram, Port port, bool& is_header) {
  if (port == Port::kVideoReports || port == Port::kSoundReports) return is_rtcp(datagram);
  if (port == Port::kColumns || port == Port::kRows)
    return datagram.size() >= Header::kSize + Parity::kHeaderSize;
  const std::optional<PacketView> packet = read_packet(datagram);
  if (!packet || port == Port::kSound) return packet.has_value();
  const std::optional<Payload> payload = read_payload(packet->payload);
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
  if (!claim_source(run, origin, now)) return false;
  if (origin.port == Port::kSound) return offer_sound(run, datagram, origin, now);
  if (origin.port == Port::kVideoReports) run.clocks.video = SenderReport::read(datagram);
  if (origin.port == Port::kSoundReports) run.clocks.sound = SenderReport::read(datagram);
  if (origin.port != Port::kColumns && origin.port != Port::kRows) return true;
  std::optional<Parity> parity = Parity::read(datagram);
  if (!parity) ++counts_.invalid;
  return !parity || run.video.add(std::move(*parity), now) != Sequencer::Verdict::kStray;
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
  if (!run.sound) {
    run.sound.emplace(Sequencer::Setup{latency_, link_.sound.size()}, counts_, now);
    run.sound_ssrc = ssrc;
  }
  if (ssrc != run.sound_ssrc ||
      run.sound->add(datagram, 0, origin.path, now) == Sequencer::Verdict::kStray)
    return false;
  last_heard_ = now;
  return true;
}

// Each port of each path keeps to one socket of the sender's. The video's own has the first claim,
// and then any other of the same host.
bool Reception::claim_source(SenderRun& run, const Origin& origin, Time now) const {
  const std::optional<Address>& of_video = run.sources[origin.path][0].address;
  Peer& source = run.sources[origin.path][static_cast<int>(origin.port)];
  const bool is_silent = now - source.last_heard > silence_;
  const bool may_move = source.address != of_video || origin.port == Port::kVideo;
  const bool is_free = !source.address || (is_silent && may_move);
  const bool may_claim =
      origin.port == Port::kVideo || (of_video && of_video->has_host_of(origin.source));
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
  run_.emplace(SenderRun{
      .ssrc = read_packet(header.datagram).value().header.ssrc,
      .video = {{latency_, link_.video.size(), link_.has_fec}, counts_, now},
      .depacketiser = {[this](WirePicture picture) { concealer_.take(std::move(picture)); },
                       counts_},
      .start = header.time,
      .last_video = header.time,
      .sources = std::vector<std::array<Peer, kPorts>>(Description::kMaxPaths)});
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
  constexpr auto kMaxWaitForReports = 1s;
  run.video.release(now, is_end, [&](const Arrival& arrival) {
    if (arrival.lost_before > 0)
      notify_("packets are lost on the way; missing slices are taken from the picture before");
    run.depacketiser.take(arrival);
  });
  if (is_end) {
    run.depacketiser.close_picture();
    concealer_.end_run();
  }
  const bool awaits_reports =
      !run.clocks.has_reports() && !is_end && now - run.start <= kMaxWaitForReports;
  if (!run.sound || !run.clocks.frame || awaits_reports) return;
  run.sound->release(now, is_end, [&](const Arrival& arrival) {
    if (arrival.lost_before > 0)
      notify_("packets of sound are lost on the way; silence takes their place");
    if (sound_ && !run.has_other_sound && !sound_->take(arrival, run.clocks)) ++counts_.invalid;
  });
}

void Reception::end_run(Time now) {
  if (run_) release(*run_, now, true);
  if (sound_) sound_->end_run();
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
  run.clocks.frame = {.pts = frame.pts, .timestamp = frame.timestamp, .arrival = frame.arrival};
  follow_sound_format(run, frame);
  if (!frame.is_concealed.empty() && counts_.lost == 0)
    notify_("some pictures are incomplete; their missing slices are taken from the picture before");
  pass_on_(std::move(frame));
}

// An output states its tracks at its start, so the first frame settles the format.
void Reception::follow_sound_format(SenderRun& run, const LinkFrame& frame) {
  const std::optional<SoundFormat> format = frame.sound ? frame.sound : link_.sound_format;
  const bool is_first = !has_had_frame_;
  has_had_frame_ = true;
  if (link_.sound.empty()) return;
  if (is_first && format)
    sound_.emplace(*format, [this](LinkSound sound) { pass_on_(std::move(sound)); });
  if (is_first && !format)
    notify_("the sender tells of no sound, so there is none; --sdp can give its format");
  run.has_other_sound = format && format != sound_format();
  if (run.has_other_sound)
    notify_("the sound starts late or changes its format, and is left out from there on");
}

}  // namespace wavebrook::rtp
