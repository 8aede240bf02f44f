#include "codec/rtp/receive/sequencer.h"

#include <algorithm>
#include <utility>

namespace wavebrook::rtp {

using namespace std::chrono_literals;

Sequencer::Sequencer(const Setup& setup, ReceiveCounts& counts, Time now)
    : setup_(setup), counts_(counts), paths_(setup.paths, {now}), last_parity_(now) {}

int64_t Sequencer::nearest_number(uint16_t low, uint16_t high) const {
  const uint32_t ahead = (uint32_t{high} << 16 | low) - static_cast<uint32_t>(next_);
  return next_ + (high != 0 ? static_cast<int32_t>(ahead) : static_cast<int16_t>(ahead));
}

Sequencer::Verdict Sequencer::add(Bytes datagram, uint16_t high_sequence, size_t path, Time now) {
  const Header header = read_packet(datagram).value().header;
  if (!has_started_) {
    has_started_ = true;
    next_ = furthest_ = int64_t{high_sequence} << 16 | header.sequence;
    ssrc_ = header.ssrc;
  }
  const int64_t number = nearest_number(header.sequence, high_sequence);
  Slot& slot = slot_of(number);
  const bool is_known =
      slot.number == number && (slot.is_lost || slot.timestamp == header.timestamp);
  if (std::abs(number - next_) >= setup_.reach - kHistory || (!is_open(number) && !is_known))
    return Verdict::kStray;
  paths_[path] = {now, number};
  if (is_known) {
    if (slot.is_lost) ++counts_.late;
    if (!slot.is_lost) ++counts_.repeated;
    slot.is_lost = false;
    slot.timestamp = header.timestamp;
    return Verdict::kRepeatedOrLate;
  }
  if (bytes_ > setup_.max_bytes && number != next_) return Verdict::kStray;
  // Of two packets that differ, the one that came ahead of its turn is the false one.
  if (has(number)) ++counts_.invalid;
  store(number, {datagram.begin(), datagram.end()}, now);
  ++counts_.packets;
  counts_.bytes += std::ssize(datagram);
  return Verdict::kTaken;
}

Sequencer::Verdict Sequencer::add(Parity parity, Time now) {
  constexpr size_t kMaxParities = 1024;
  const int64_t first = nearest_number(parity.first, 0);
  if (!has_started_ || parity.step * parity.count > kHistory || first < next_ - 4 * kHistory)
    return Verdict::kStray;
  setup_.has_fec = true;
  last_parity_ = now;
  if (parity.step > 1) matrix_packets_ = parity.step * parity.count;
  HeldParity held{first, std::move(parity), now};
  if (mend_with(held, now)) return Verdict::kTaken;
  if (parities_.size() == kMaxParities) parities_.pop_back();
  parities_.push_back(std::move(held));
  return Verdict::kTaken;
}

void Sequencer::store(int64_t number, std::vector<uint8_t> datagram, Time now) {
  if (!has(number)) ++held_;
  Slot& slot = slot_of(number);
  bytes_ += datagram.size() - slot.datagram.size();
  slot = {number, false, load_word(&datagram[4]), now, std::move(datagram)};
  next_ = std::min(next_, number);
  furthest_ = std::max(furthest_, number);
}

void Sequencer::advance() {
  has_released_ = true;
  Slot& oldest = slot_of(next_ - kHistory);
  bytes_ -= oldest.datagram.size();
  oldest.datagram = std::vector<uint8_t>();  // Unlike clear(), this frees the memory.
  ++next_;
}

void Sequencer::release(Time now, bool is_end, const std::function<void(const Arrival&)>& take) {
  mend(is_end ? Time::max() - 1h : now);
  while (held_ > 0) {
    if (has(next_)) {
      const Slot& slot = slot_of(next_);
      take({read_packet(slot.datagram).value(), slot.time, std::exchange(lost_, 0)});
      --held_;
      advance();
      continue;
    }
    const std::optional<int64_t> gap_end = end_of_gap();
    if (!gap_end || (!is_end && may_yet_come(*gap_end, now))) return;
    while (next_ < *gap_end) {
      if (has(next_)) --held_;
      Slot& slot = slot_of(next_);
      bytes_ -= slot.datagram.size();
      slot = {.number = next_, .is_lost = true};
      ++lost_;
      ++counts_.lost;
      advance();
    }
  }
}

// Finds the first packet after the gap that is near its start or near another. One that lies far
// ahead and alone may be false, and must not cost all those before it.
std::optional<int64_t> Sequencer::end_of_gap() {
  constexpr int64_t kNear = 4;
  int64_t previous = next_;
  for (int64_t number = next_ + 1; number <= furthest_; ++number) {
    if (!has(number)) continue;
    if (number - previous <= kNear) return previous == next_ ? number : previous;
    previous = number;
  }
  return std::nullopt;
}

bool Sequencer::may_yet_come(int64_t gap_end, Time now) {
  constexpr auto kMaxFecWait = 2s;
  const Clock::duration waited = now - slot_of(gap_end).time;
  if (bytes_ > setup_.max_bytes || held_ > setup_.reach - 4 * kHistory) return false;
  if (waited < setup_.latency) return true;
  const auto lags = [&](const PathState& path) {
    return path.latest_number < next_ && now - path.last_heard < kMaxSkew;
  };
  if (waited < kMaxSkew && std::ranges::any_of(paths_, lags)) return true;
  // A sender may spread the parity of a matrix's columns over the next matrix.
  const int64_t after_parity = gap_end + 2 * matrix_packets_;
  const bool is_parity_over = has(after_parity)
                                  ? now - slot_of(after_parity).time >= setup_.latency
                                  : furthest_ > after_parity && held_ > matrix_packets_;
  return setup_.has_fec && !is_parity_over && std::max(waited, now - last_parity_) < kMaxFecWait;
}

// A packet that a row gives back may complete a column, and the other way round.
void Sequencer::mend(Time now) {
  int64_t repaired_before = 0;
  do {
    repaired_before = counts_.repaired;
    parities_.remove_if([&](HeldParity& held) { return mend_with(held, now); });
  } while (counts_.repaired != repaired_before);
}

bool Sequencer::mend_with(HeldParity& held, Time now) {
  // Parity comes by another socket, and so may be read before the last of its packets.
  constexpr auto kMaxLead = 3ms;
  constexpr auto kMaxAge = 4s;
  Parity& parity = held.parity;
  const auto number_at = [&](int i) { return held.first + int64_t{i} * parity.step; };
  std::optional<int64_t> missing;
  for (int i = 0; i < parity.count; ++i) {
    if (has(number_at(i))) continue;
    if (!is_open(number_at(i))) return true;
    if (missing) return now - held.time > kMaxAge;
    missing = number_at(i);
  }
  if (!missing) return true;
  // A packet from before the receiver's start must not make those after it count as lost.
  if (*missing < next_ - 1) return false;
  if (*missing > furthest_ && now - held.time < kMaxLead) return false;

  for (int i = 0; i < parity.count; ++i) {
    if (number_at(i) != *missing) parity.toggle(slot_of(number_at(i)).datagram);
  }
  std::optional<std::vector<uint8_t>> datagram = parity.remainder(*missing, ssrc_);
  if (datagram && read_packet(*datagram) && bytes_ <= setup_.max_bytes) {
    store(*missing, std::move(*datagram), held.time);
    ++counts_.repaired;
  } else {
    ++counts_.invalid;
  }
  return true;
}

}  // namespace wavebrook::rtp
