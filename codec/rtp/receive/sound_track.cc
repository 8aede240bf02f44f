#include "codec/rtp/receive/sound_track.h"

#include <cmath>

namespace wavebrook::rtp {

bool SoundTrack::take(const Arrival& arrival, const Synchronisation& clocks) {
  constexpr int kMaxSilentSeconds = 5, kPiecesPerSecond = 50;
  const int64_t instant = format().bytes_per_instant();
  const Bytes samples = arrival.packet.payload;
  const std::optional<int64_t> position = position_of(arrival, clocks);
  if (!position || std::ssize(samples) % instant != 0) return false;
  latest_ = {arrival.packet.header.timestamp, *position};
  if (*position - held_.end() > int64_t{kMaxSilentSeconds} * format().rate) {
    pass_on();
    held_.pts = *position;
  }
  const int64_t gap = (*position - held_.end()) * instant;
  held_.samples.resize(held_.samples.size() + std::max<int64_t>(gap, 0));
  append(samples.subspan(std::clamp<int64_t>(-gap, 0, std::ssize(samples))));
  if (held_.end() - held_.pts >= format().rate / kPiecesPerSecond) pass_on();
  return true;
}

void SoundTrack::append(Bytes samples) {
  const size_t start = held_.samples.size();
  held_.samples.insert(held_.samples.end(), samples.begin(), samples.end());
  const std::vector<int>& places = format().places;
  if (places.empty()) return;
  for (size_t i = 0; i < samples.size() / 3; ++i) {
    const size_t channel = i % places.size();
    std::copy_n(&samples[3 * i], 3, &held_.samples[start + 3 * (i - channel + places[channel])]);
  }
}

// Samples follow on from the packet before, unless the reports show that they have drifted from
// the video. Without reports, the first packet goes by its time of arrival.
std::optional<int64_t> SoundTrack::position_of(const Arrival& arrival,
                                               const Synchronisation& clocks) const {
  constexpr double kMaxDrift = 0.02, kMaxOffset = 5;
  const auto seconds_from = [](uint32_t from, uint32_t to, int rate) {
    return static_cast<double>(static_cast<int32_t>(to - from)) / rate;
  };
  const LinkFrame& frame = clocks.frame.value();
  const uint32_t timestamp = arrival.packet.header.timestamp;
  const double of_frame = frame.time();
  const double by_arrival = of_frame + Seconds(arrival.time - frame.arrival).count();
  double seconds = by_arrival;
  if (latest_) {
    seconds = static_cast<double>(latest_->position) / format().rate +
              seconds_from(latest_->timestamp, timestamp, format().rate);
  }
  if (clocks.video && clocks.sound) {
    const double by_reports = of_frame +
                              seconds_from(frame.timestamp, clocks.video->timestamp, kVideoClock) +
                              clocks.sound->seconds_since(*clocks.video) +
                              seconds_from(clocks.sound->timestamp, timestamp, format().rate);
    if (std::abs(by_reports - by_arrival) < kMaxOffset &&
        (!latest_ || std::abs(by_reports - seconds) > kMaxDrift))
      seconds = by_reports;
  }
  if (std::abs(seconds - by_arrival) > kMaxOffset) return std::nullopt;
  return std::llround(seconds * format().rate);
}

void SoundTrack::end_run() {
  pass_on();
  latest_.reset();
}

void SoundTrack::pass_on() {
  if (held_.samples.empty()) return;
  LinkSound sound = std::exchange(held_, {{}, held_.end(), held_.track, held_.format});
  on_sound_(std::move(sound));
}

}  // namespace wavebrook::rtp
