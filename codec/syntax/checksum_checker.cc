#include "codec/syntax/checksum_checker.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wavebrook {

std::string time_text(double seconds) {
  const int64_t ms = std::llround(std::clamp(seconds, 0.0, 1e12) * 1000);
  return fmt::format("{}:{:02}:{:02}.{:03}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60,
                     ms % 1000);
}

void ChecksumChecker::take(const ParseInfo& info, std::span<const uint8_t> unit,
                           const std::optional<Sequence>& sequence) {
  if (sequence) {
    pictures_per_frame_ = sequence->pictures_per_frame();
    frame_seconds_ = sequence->video.frame_rate.inverse().value();
  }
  std::optional<ChecksumList> list = read_checksum_list(unit);
  follow_link(info, unit.size(), list && list->crcs.empty());
  if (info.code == ParseCode::kEndOfSequence) {
    at_.has_broken_link |= info.next_offset != 0;
    return end_sequence(Damage::Edge::kNone);
  }
  if (list) return take_list(std::move(*list));
  if (is_loss_mark(unit)) on_damage_({.message = kCodedFromDamage, .is_discontinuity = true});
  if (unit.empty() || is_sealed(unit)) return;

  const bool has_samples = is_any_picture(info.code) || is_fragment(info.code);
  if (at_.list || !has_samples) at_.crc = crc_of_unit(unit, at_.crc);
  if (has_samples && unit.size() >= ParseInfo::kSize + sizeof(uint32_t))
    take_picture(load_word(&unit[ParseInfo::kSize]));
}

// No CRC covers a previous offset, but it has only one right value. That of the first unit is 0.
void ChecksumChecker::follow_link(const ParseInfo& info, size_t size, bool is_end_mark) {
  bool is_linked = !at_.last_size || info.previous_offset == *at_.last_size;
  if (!is_linked && is_end_mark && at_.list && at_.next + 1 < at_.list->crcs.size()) {
    at_.swapped = {info.previous_offset, size};
    return;
  }
  if (const auto swapped = std::exchange(at_.swapped, std::nullopt)) {
    is_linked &= size == swapped->first;
    size = swapped->second;
  }
  if (!is_linked && at_.has_started) at_.has_broken_link = true;
  if (!is_linked && !at_.has_started) at_.lacks_start = true;
  at_.has_started = true;
  at_.last_size = size > 0 ? std::optional<uint32_t>(size) : std::nullopt;
}

void ChecksumChecker::take_list(ChecksumList list) {
  if (list.crcs.empty()) {
    at_.end = list.first;
    return;
  }
  const bool is_first = !has_listed_;
  has_listed_ = true;
  place_at(list.first);
  close_list();
  const uint32_t due = at_.list ? at_.list->end() : list.first;
  const auto gap = static_cast<int32_t>(list.first - due);
  if (!at_.list && at_.is_unlisted) {
    on_damage_({fmt::format("the checksums before {} are lost", frame_text(list.first))});
  } else if (!at_.list && at_.lacks_start) {
    using enum Damage::Edge;
    const Damage::Edge edge = list.promises_end_mark ? kCut : kSegment;
    at_.is_explained = true;
    on_damage_(
        {.message = fmt::format("the start is lost or damaged, before {}", frame_text(list.first)),
         .is_discontinuity = true,
         .precedes_start = true,
         .edge = is_first && list.first != 0 ? edge : kNone});
  } else if (gap < 0) {
    report_discontinuity(fmt::format("{} is repeated or out of order", frame_text(list.first)));
  } else if (gap > 0 && !at_.is_unlisted) {
    const uint32_t others = (gap - 1) / pictures_per_frame_;
    report_discontinuity(
        fmt::format("{} is lost or out of order{}", frame_text(due),
                    others > 0 ? fmt::format(", with the {} after it", others) : ""));
  }
  at_.list = std::move(list);
  at_.next = 0;
}

void ChecksumChecker::take_picture(uint32_t number) {
  const uint32_t crc = std::exchange(at_.crc, 0);
  const bool was_unlisted = std::exchange(at_.is_unlisted, true);
  if (!at_.list) {
    has_unlisted_ = true;
    return;
  }
  const std::vector<uint32_t>& crcs = at_.list->crcs;
  const size_t found = std::ranges::find(crcs, crc) - crcs.begin();
  const bool is_known = found < crcs.size();
  at_.is_unlisted = !is_known && at_.next == crcs.size();
  // The picture's own number may be what is damaged.
  if (!at_.is_unlisted && number - at_.list->first >= crcs.size())
    number = at_.list->first + at_.next;
  place_at(number);

  if (at_.is_unlisted) {
    if (!was_unlisted) on_damage_({fmt::format("{} has lost its checksum", frame_text(number))});
  } else if (!is_known) {
    on_damage_({fmt::format("{} does not match its checksum", frame_text(number))});
    ++at_.next;
  } else if (found < at_.next) {
    report_discontinuity(fmt::format("{} is repeated or out of order", frame_text(number)));
  } else {
    if (found > at_.next)
      report_discontinuity(
          fmt::format("a picture before {} is lost or out of order", frame_text(number)));
    if (at_.has_broken_link && !at_.is_explained)
      report_discontinuity(fmt::format("a parse offset before {} is damaged", frame_text(number)));
    at_.next = found + 1;
  }
  at_.has_broken_link = at_.is_explained = false;
}

void ChecksumChecker::close_list(Damage::Edge edge) {
  if (!at_.list || at_.next == at_.list->crcs.size()) return;
  report_discontinuity(
      fmt::format("{} of the {} pictures from {} on are lost", at_.list->crcs.size() - at_.next,
                  at_.list->crcs.size(), frame_text(at_.list->first)),
      edge);
}

void ChecksumChecker::end_sequence(Damage::Edge if_cut) {
  const Damage::Edge edge = at_.end ? Damage::Edge::kNone : if_cut;
  close_list(edge);
  if (at_.list && (at_.end || at_.list->promises_end_mark) && at_.end != at_.list->end()) {
    report_discontinuity(
        fmt::format("the stream is cut off or damaged after {}", frame_text(at_.list->end() - 1)),
        edge);
  } else if (at_.list && (at_.crc != 0 || at_.has_broken_link) && !at_.is_explained) {
    report_discontinuity(
        fmt::format("the end is damaged, after {}", frame_text(at_.list->end() - 1)));
  } else if (!at_.list && at_.end) {
    on_damage_({fmt::format("the checksums up to {} are lost", frame_text(*at_.end - 1))});
  }
  at_ = {};
}

void ChecksumChecker::place_at(uint32_t number) {
  if (!seconds_) return;
  timed_frame_ = number / pictures_per_frame_;
  timed_seconds_ = std::exchange(seconds_, std::nullopt).value();
}

std::string ChecksumChecker::frame_text(uint32_t number) const {
  const int64_t frame = number / pictures_per_frame_;
  return fmt::format(
      "frame {} at {}", frame,
      time_text(timed_seconds_ + static_cast<double>(frame - timed_frame_) * frame_seconds_));
}

void ChecksumChecker::report_discontinuity(const std::string& message, Damage::Edge edge) {
  at_.is_explained = true;
  on_damage_({.message = message, .is_discontinuity = true, .edge = edge});
}

}  // namespace wavebrook
