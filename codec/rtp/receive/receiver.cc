#include "codec/rtp/receive/receiver.h"

#include <poll.h>

namespace wavebrook::rtp {
namespace {

// The first holds a tenth of a second of 4K at 60 frames/s, and the second a frame of it.
constexpr int kWantedBufferBytes = 32 << 20, kMinBufferBytes = 4 << 20;
constexpr size_t kMaxWaitingBytes = 512 << 20;

size_t bytes_held_by(const Received& received) {
  if (const auto* frame = std::get_if<LinkFrame>(&received))
    return sizeof received + frame->units.capacity();
  return sizeof received + std::get<LinkSound>(received).samples.capacity();
}

}  // namespace

Result<std::unique_ptr<Receiver>> Receiver::open(ReceiveOptions options, const Notify& advise) {
  auto receiver = std::make_unique<Receiver>(std::move(options));
  const Description& link = receiver->options_.link;
  receiver->gate_ = WB_TRY(Gate::open(link, receiver->options_.allows_public));
  WB_TRY(receiver->listen_to_stated_ports());

  const int granted = receiver->listeners_[0].socket.buffer_bytes();
  const std::optional<int> asked = receiver->options_.buffer_bytes;
  if (granted < asked.value_or(kMinBufferBytes)) {
    advise(
        fmt::format("the system has cut the receive buffer to {} bytes, so packets may be lost; "
                    "`sysctl -w net.core.rmem_max={}` lifts the limit",
                    granted, asked.value_or(kWantedBufferBytes)));
  }
  receiver->thread_ =
      std::jthread([self = receiver.get()](const std::stop_token& stop) { self->serve(stop); });
  return receiver;
}

Receiver::Receiver(ReceiveOptions options)
    : options_(std::move(options)),
      reception_(
          options_.link, options_.latency, options_.takes_sound,
          [this](Received received) { queue(std::move(received)); }, notes_.notifier()) {}

Status Receiver::listen(std::span<const Address> paths, Port port) {
  for (size_t path = 0; path < paths.size(); ++path) {
    Socket socket = WB_TRY(Socket::listening(
        paths[path], options_.buffer_bytes.value_or(kWantedBufferBytes), options_.link.senders));
    listeners_.push_back({std::move(socket), port, path});
  }
  return {};
}

Status Receiver::listen_beside_video(Port port) {
  for (const Address& path : options_.link.video) {
    if (path.port() + offset_of(port) > UINT16_MAX)
      return failure("its port would be above {}", UINT16_MAX);
  }
  return listen(options_.link.usual_paths(port), port);
}

// A port that nobody has asked for may belong to another program, and the link works without it.
Status Receiver::listen_to_stated_ports() {
  Description& link = options_.link;
  WB_TRY(listen(link.video, Port::kVideo));
  if (link.video[0].port() == 0) link.video[0] = address();
  const Status reports = listen_beside_video(Port::kVideoReports);
  if (link.key) WB_TRY(reports);
  if (!options_.takes_sound) link.sound.clear();
  for (SoundStream track : link.sound) {
    WB_TRY(listen(track.paths, sound_port(tracks_)));
    for (Address& path : track.paths) path = path.with_port(path.port() + 1);
    WB_TRY(listen(track.paths, reports_of(sound_port(tracks_))));
    ++tracks_;
  }
  if (options_.takes_sound && tracks_ == 0) {
    first_track_ = listen_beside_video(Port::kSound);
    static_cast<void>(listen_beside_video(Port::kSoundReports));
    tracks_ = 1;
  }
  for (const Port port : {Port::kRows, Port::kColumns}) {
    const Status status = listen_beside_video(port);
    if (link.has_fec) WB_TRY(status);
  }
  if (!options_.takes_sound) return {};
  for (const Port port : {Port::kSoundRows, Port::kSoundColumns})
    static_cast<void>(listen_beside_video(port));
  return {};
}

// The ports of further tracks are left to other links until a sender tells of those tracks.
void Receiver::listen_to_announced_tracks() {
  const auto note = [&](size_t track, const Status& status) {
    if (!status.ok())
      notes_.add(fmt::format("sound track {} is left out: {}", track + 1, status.message()));
  };
  if (!options_.takes_sound || reception_.announced_tracks() == 0) return;
  note(0, first_track_);
  for (; tracks_ < reception_.announced_tracks(); ++tracks_) {
    note(tracks_, listen_beside_video(sound_port(tracks_)));
    static_cast<void>(listen_beside_video(reports_of(sound_port(tracks_))));
  }
}

void Receiver::serve(const std::stop_token& stop) {
  const Status status = without_exceptions([&] {
    constexpr int kWaitingMs = 1, kIdleMs = 20, kMaxRoundsAtEnd = 1000;
    const Time start = Clock::now();
    const auto is_over = [&] {
      return stop.stop_requested() || options_.stop.stop_requested() ||
             (options_.timeout &&
              Clock::now() - reception_.last_heard().value_or(start) > *options_.timeout);
    };
    do read_sockets(reception_.is_waiting() ? kWaitingMs : kIdleMs);
    while (!is_over());
    for (int i = 0; i < kMaxRoundsAtEnd; ++i) {
      if (!read_sockets(0)) break;
    }
    reception_.finish(Clock::now());
    return Status();
  });
  publish();
  const std::lock_guard lock(mutex_);
  end_ = status;
  changed_.notify_all();
}

// Says whether any socket had a datagram.
bool Receiver::read_sockets(int wait_ms) {
  std::vector<pollfd> sockets;
  sockets.reserve(listeners_.size());
  for (const Listener& listener : listeners_)
    sockets.push_back({listener.socket.descriptor(), POLLIN});
  const bool has_any = poll(sockets.data(), sockets.size(), wait_ms) > 0;
  const Time now = Clock::now();
  for (size_t i = 0; i < sockets.size(); ++i) {
    if (sockets[i].revents == 0) continue;
    const Listener& listener = listeners_[i];
    listener.socket.receive(room_, [&](Bytes datagram, const Address& source) {
      const Origin origin{listener.port, listener.path, source};
      if (const std::optional<Bytes> admitted = gate_.admit(datagram, origin, reception_.counts()))
        reception_.take(*admitted, origin, now);
    });
  }
  listen_to_announced_tracks();
  reception_.advance(now);
  publish();
  return has_any;
}

void Receiver::publish() {
  const std::lock_guard lock(mutex_);
  counts_ = reception_.counts();
}

void Receiver::queue(Received received) {
  const size_t bytes = bytes_held_by(received);
  const size_t max_bytes = options_.is_monitor ? 0 : kMaxWaitingBytes;
  if (const auto* sound = std::get_if<LinkSound>(&received);
      sound != nullptr && options_.is_monitor) {
    const std::lock_guard lock(mutex_);
    return meter_.add(*sound, Clock::now());
  }
  publish();
  bool has_dropped = false;
  {
    const std::lock_guard lock(mutex_);
    while (!waiting_.empty() && waiting_bytes_ + bytes > max_bytes) {
      waiting_bytes_ -= bytes_held_by(waiting_.front());
      if (const auto* frame = std::get_if<LinkFrame>(&waiting_.front())) {
        ++frames_dropped_;
        dropped_since_take_ += 1 + frame->missing_before;
      }
      waiting_.pop_front();
      has_dropped = true;
    }
    waiting_bytes_ += bytes;
    waiting_.push_back(std::move(received));
    changed_.notify_one();
  }
  if (has_dropped && !options_.is_monitor)
    notes_.add("frames are dropped, as they come faster than they can be decoded and written");
}

Result<std::optional<Received>> Receiver::take(std::optional<Time> deadline) {
  std::unique_lock lock(mutex_);
  const auto has_news = [&] { return !waiting_.empty() || end_; };
  if (deadline) changed_.wait_until(lock, *deadline, has_news);
  if (!deadline) changed_.wait(lock, has_news);
  if (waiting_.empty()) {
    WB_TRY(end_.value_or(Status()));
    return std::nullopt;
  }
  waiting_bytes_ -= bytes_held_by(waiting_.front());
  Received received = std::move(waiting_.front());
  waiting_.pop_front();
  auto* frame = std::get_if<LinkFrame>(&received);
  if (frame == nullptr) return received;
  frame->missing_before += dropped_since_take_;
  dropped_since_take_ = 0;
  lock.unlock();
  std::vector<uint8_t> units = std::exchange(frame->units, {});
  latest_frame_ = *frame;
  joiner_.join(units);
  frame->units = std::move(units);
  return received;
}

ReceiveCounts Receiver::counts() const {
  const std::lock_guard lock(mutex_);
  ReceiveCounts counts = counts_;
  counts.frames_dropped = frames_dropped_;
  return counts;
}

std::vector<std::vector<double>> Receiver::sound_levels() const {
  const std::lock_guard lock(mutex_);
  return meter_.levels(Clock::now());
}

Status Receiver::explain_silence() const {
  const ReceiveCounts all = counts();
  const int64_t packets =
      all.packets + all.invalid + all.foreign + all.rejected + all.replayed + all.from_public;
  if (packets == 0) return failure("no packet has arrived");
  const std::vector<std::string> notes = notes_.lines();
  const std::string cause = notes.empty() ? std::string(all.why_unheard()) : notes.front();
  return failure("{} packets have arrived, but no frame of High Quality VC-2{}{}", packets,
                 cause.empty() ? "" : ": ", cause);
}

}  // namespace wavebrook::rtp
