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
  std::vector<Port> ports = {Port::kVideo};
  if (link.has_fec) ports.insert(ports.end(), {Port::kRows, Port::kColumns});
  if (!link.sound.empty()) ports.push_back(Port::kVideoReports);
  WB_TRY(receiver->listen(link.video, Port::kVideo, ports));
  WB_TRY(receiver->listen(link.sound, Port::kSound, {{Port::kSound, Port::kSoundReports}}));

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
          options_.link, options_.latency,
          [this](Received received) { queue(std::move(received)); }, notes_.notifier()) {}

// The addresses are those of the port `first`.
Status Receiver::listen(std::span<const Address> paths, Port first, std::span<const Port> ports) {
  for (const Port port : ports) {
    for (size_t path = 0; path < paths.size(); ++path) {
      const int number = paths[path].port() + static_cast<int>(port) - static_cast<int>(first);
      Socket socket = WB_TRY(Socket::listening(paths[path].with_port(number),
                                               options_.buffer_bytes.value_or(kWantedBufferBytes)));
      listeners_.push_back({std::move(socket), port, path});
    }
  }
  return {};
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
      reception_.take(datagram, {listener.port, listener.path, source}, now);
    });
  }
  reception_.advance(now);
  publish();
  return has_any;
}

void Receiver::publish() {
  const std::lock_guard lock(mutex_);
  counts_ = reception_.counts();
  sound_format_ = reception_.sound_format();
}

void Receiver::queue(Received received) {
  const size_t bytes = bytes_held_by(received);
  const size_t max_bytes = options_.keeps_only_newest ? 0 : kMaxWaitingBytes;
  const auto* frame = std::get_if<LinkFrame>(&received);
  const bool lacks_sound_ports = options_.wants_sound && options_.link.sound.empty();
  if (frame != nullptr && frame->sound && lacks_sound_ports)
    notes_.add("the sender has sound, which is left out; --sound or --sdp takes it");
  publish();
  bool has_dropped = false;
  {
    const std::lock_guard lock(mutex_);
    while (!waiting_.empty() && waiting_bytes_ + bytes > max_bytes) {
      waiting_bytes_ -= bytes_held_by(waiting_.front());
      if (std::holds_alternative<LinkFrame>(waiting_.front())) ++frames_dropped_;
      waiting_.pop_front();
      has_dropped = true;
    }
    waiting_bytes_ += bytes;
    waiting_.push_back(std::move(received));
    changed_.notify_one();
  }
  if (has_dropped && !options_.keeps_only_newest)
    notes_.add("frames are dropped, as they come faster than they can be decoded and written");
}

Result<std::optional<Received>> Receiver::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !waiting_.empty() || end_; });
  if (waiting_.empty()) {
    WB_TRY(end_.value());
    return std::nullopt;
  }
  waiting_bytes_ -= bytes_held_by(waiting_.front());
  Received received = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  if (auto* frame = std::get_if<LinkFrame>(&received)) join_stream(*frame);
  return received;
}

// FFmpeg drops pictures whose numbers start again, and lags after one that is skipped.
void Receiver::join_stream(LinkFrame& frame) {
  const std::vector<std::span<uint8_t>> units = units_of(frame.units);
  const auto is_picture_unit = [](Bytes unit) { return is_picture(code_of(unit)); };
  // A first field has an even number.
  next_number_ =
      round_up(next_number_, static_cast<uint32_t>(std::ranges::count_if(units, is_picture_unit)));
  for (const std::span<uint8_t> unit : units) {
    if (!is_picture_unit(unit)) continue;
    store_word(next_number_, &unit[ParseInfo::kSize]);
    ++next_number_;
  }
  std::vector<uint8_t> end;
  if (!header_.empty() && !std::ranges::equal(header_, units[0])) end = offsets_.end_of_sequence();
  header_.assign(units[0].begin(), units[0].end());
  offsets_.link(frame.units);
  frame.units.insert(frame.units.begin(), end.begin(), end.end());
  latest_frame_ = {{}, frame.pts, frame.timestamp, frame.arrival, frame.is_concealed, frame.sound};
}

ReceiveCounts Receiver::counts() const {
  const std::lock_guard lock(mutex_);
  ReceiveCounts counts = counts_;
  counts.frames_dropped = frames_dropped_;
  return counts;
}

std::optional<SoundFormat> Receiver::sound_format() const {
  const std::lock_guard lock(mutex_);
  return sound_format_;
}

}  // namespace wavebrook::rtp
