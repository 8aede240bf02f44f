// Sends bursts of datagrams over every path, each at its time, on a thread of its own.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "codec/core/notes.h"
#include "codec/rtp/socket.h"

namespace wavebrook::rtp {

struct Burst {
  std::shared_ptr<const Datagrams> datagrams;
  // The time counts seconds of the video, and the first burst that has one sets the clock.
  std::optional<double> time;
  std::optional<Time> due;  // A burst with neither this nor a time goes at once.
  Seconds spread{};         // The last datagram goes this long after the first.
};

class Pacer : Immovable {
 public:
  struct Path {
    Address to;
    std::shared_ptr<const Socket> socket;
    bool is_stuck = false;
  };

  // Once `hurry` is requested, no burst waits for its time.
  Pacer(std::vector<Path> paths, std::stop_token hurry, Notify notify);

  void add(Burst burst);
  // Waits until at most so many bursts are not yet sent.
  void await_backlog(size_t bursts);

 private:
  void serve(const std::stop_token& stop);
  Time due_time_of(const Burst& burst);
  void send_spread(const Burst& burst);
  void send(Path& path, const Datagrams& datagrams, std::span<const Datagrams::Entry> entries);

  std::vector<Path> paths_;
  std::stop_token hurry_;
  Notify notify_;
  std::optional<Time> start_;  // The video's time counts from here.
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Burst> bursts_;  // The first burst is being sent.
  std::jthread thread_;
};

}  // namespace wavebrook::rtp
