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
  // The time counts seconds of the video. The first burst that sets the clock goes at once, and so
  // does any that has no time.
  std::optional<double> time;
  bool sets_clock = false;
  Seconds spread{};  // The last datagram goes this long after the first.
};

class Pacer : Immovable {
 public:
  struct Path {
    Address to;
    Socket socket;
    bool is_stuck = false;
  };

  // Once `hurry` is requested, no burst waits for its time.
  Pacer(std::vector<Path> paths, std::stop_token hurry, Notify notify);

  // Waits until all but the latest burst are sent, so one is made while another goes out.
  void add(Burst burst);
  // Waits until all are sent.
  void drain();

 private:
  void serve(const std::stop_token& stop);
  void await_time_of(const Burst& burst, const std::stop_token& stop);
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
