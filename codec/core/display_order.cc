#include "codec/core/display_order.h"

namespace wavebrook {

size_t frames_to_hold(const PictureFormat& format) {
  // The minimum holds the layers of a pyramid of 32, and the maximum all its pictures and more.
  constexpr int64_t kMin = 6, kMax = 40;
  constexpr int64_t kBudget = 1 << 30;
  return std::clamp(kBudget / format.bytes(), kMin, kMax);
}

Status DisplayOrder::add(uint32_t coded_number, std::optional<Decoded> picture) {
  if (picture) max_waiting_ = frames_to_hold(picture->frame.picture.format);
  const int64_t number = unwrapped(coded_number);
  const bool starts_anew = !due_ || number < *due_ || waiting_.contains(number);
  if (starts_anew && !picture) return {};
  if (starts_anew) {
    if (due_) on_damage_({fmt::format("picture {} is out of order", coded_number)});
    WB_TRY(release(0));
    due_ = number;
  }
  if (picture) times_.insert(picture->pts);
  waiting_[number] = std::move(picture);
  return release(max_waiting_);
}

Status DisplayOrder::end_sequence() {
  WB_TRY(release(0));
  due_.reset();
  return pair_field(std::nullopt, 0);
}

Status DisplayOrder::release(size_t max_waiting) {
  while (!waiting_.empty() && (waiting_.begin()->first == due_ || waiting_.size() > max_waiting)) {
    auto entry = waiting_.extract(waiting_.begin());
    if (entry.key() != due_) report_gap(due_.value(), entry.key() - 1);
    due_ = entry.key() + 1;
    std::optional<Decoded>& picture = entry.mapped();
    if (!picture) continue;
    picture->pts = times_.extract(times_.begin()).value();
    if (picture->sequence.is_field_coded) {
      WB_TRY(pair_field(std::move(picture), entry.key()));
    } else {
      ready_.push_back(std::move(*picture));
    }
  }
  return {};
}

void DisplayOrder::report_gap(int64_t first, int64_t last) {
  const auto from = static_cast<uint32_t>(first), to = static_cast<uint32_t>(last);
  if (first == last) return on_damage_({fmt::format("picture {} is lost", from)});
  on_damage_({fmt::format("pictures {} to {} are lost", from, to)});
}

// A field whose partner is lost stands in for it.
Status DisplayOrder::pair_field(std::optional<Decoded> field, int64_t number) {
  const bool is_second = field && number % 2 != 0;
  const bool is_pair = first_field_ && is_second && number == first_field_number_ + 1;
  if (first_field_ && !is_pair) WB_TRY(weave(*first_field_, *first_field_));
  if (is_second) WB_TRY(weave(is_pair ? *first_field_ : *field, *field));
  first_field_ = is_second ? std::nullopt : std::move(field);
  first_field_number_ = number;
  return {};
}

Status DisplayOrder::weave(const Decoded& first, const Decoded& second) {
  if (&first == &second) on_damage_({"a field has lost its partner"});
  const Sequence& sequence = first.sequence;
  Frame frame = WB_TRY(woven_.take(stream_, sequence.video.picture, Memory::kDevice, first.frame));
  copy_picture(stream_, first.frame.on(stream_), sequence.picture_in(frame.picture, 0));
  copy_picture(stream_, second.frame.on(stream_), sequence.picture_in(frame.picture, 1));
  WB_TRY(frame.mark_ready(stream_));
  ready_.push_back({frame, sequence, first.pts});
  return {};
}

}  // namespace wavebrook
