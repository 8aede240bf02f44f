// This part of the Session steps, plays and sets the marks.
#include "ui/session/session.h"

namespace wavebrook::ui {

std::optional<int64_t> Session::frame_count() const {
  if (!indexed_frames_ || !cycle_) return end_found_by_reading_;
  const int64_t count = cycle_->output_at(*indexed_frames_);
  return std::min(count, end_found_by_reading_.value_or(count));
}

double Session::frame_rate() const {
  return (painted ? painted->frame->video : VideoFormat()).frame_rate.value();
}

void Session::go_to(int64_t number) {
  if (is_exporting()) return;
  frame = std::clamp<int64_t>(number, 0, frame_count().value_or(INT32_MAX) - 1);
}

FrameRange Session::marked() const {
  const FrameOptions& marks = b.settings.frames;
  const int64_t first = marks.start.value_or(0);
  if (!marks.frames) return {first, FrameRange::kEndless};
  return {first, first + std::min(*marks.frames, FrameRange::kEndless)};
}

void Session::set_marks(FrameRange range) {
  if (is_exporting() || !painted) return;
  as_marked_.reset();
  store_marks(range);
}

void Session::store_marks(FrameRange range) {
  FrameOptions& marks = b.settings.frames;
  marks.start = range.first > 0 ? std::optional(range.first) : std::nullopt;
  marks.frames =
      range.end < FrameRange::kEndless ? std::optional(range.end - range.first) : std::nullopt;
}

// Filters that change the frame rate give the same footage other numbers.
void Session::keep_times(const Cycle& cycle) {
  const auto renumbered = [&](int64_t number, const Cycle& from, bool rounds_up) {
    const int64_t parts = number * cycle.out * from.in, whole = int64_t{cycle.in} * from.out;
    return rounds_up ? divide_up(parts, whole) : parts / whole;
  };
  const Cycle before = cycle_.value_or(cycle);
  cycle_ = cycle;
  frame = renumbered(frame, before, false);
  // An export has the filters even while the file is shown without them.
  if (is_inspecting()) return;
  if (!as_marked_) as_marked_ = {marked(), before};
  const auto& [range, its_cycle] = *as_marked_;
  store_marks(
      {renumbered(range.first, its_cycle, false),
       range.end < FrameRange::kEndless ? renumbered(range.end, its_cycle, true) : range.end});
}

void Session::toggle_in_mark() {
  FrameRange range = marked();
  range.first = range.first == frame ? 0 : frame;
  if (range.end <= frame) range.end = FrameRange::kEndless;
  set_marks(range);
}

void Session::toggle_out_mark() {
  FrameRange range = marked();
  range.end = range.end == frame + 1 ? FrameRange::kEndless : frame + 1;
  if (range.first > frame) range.first = 0;
  set_marks(range);
}

void Session::toggle_playing() {
  is_playing = !is_playing && painted && !is_exporting();
  if (is_playing && is_at_end()) go_to(marked().first);
  next_frame_due_ = Clock::now();
}

void Session::play_on() {
  const Clock::time_point now = Clock::now();
  if (!is_playing || engine.is_busy || now < next_frame_due_) return;
  const auto period =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / frame_rate()));
  const int64_t steps = keeps_time ? 1 + (now - next_frame_due_) / period : 1;
  next_frame_due_ = std::max(next_frame_due_ + steps * period, now);
  if (!is_at_end()) return go_to(std::min(frame + steps, std::max(marked().end - 1, frame + 1)));
  is_playing = loops;
  if (loops) go_to(marked().first);
}

std::optional<double> Session::seconds_to_next_frame() const {
  if (is_playing && !engine.is_busy)
    return std::chrono::duration<double>(next_frame_due_ - Clock::now()).count();
  if (look.comparison == Comparison::kFlicker) return kFlickerSeconds / 5;
  return std::nullopt;
}

}  // namespace wavebrook::ui
