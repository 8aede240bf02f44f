// The session's place in time: stepping, playing, and the marks.
#include "ui/session/session.h"

namespace wavebrook::ui {

std::optional<int64_t> Session::frame_count() const {
  if (!frames_) return end_;
  const std::optional<preview::Side>& side = query_.sides[preview::kB];
  const int64_t indexed =
      is_inspecting() || !side ? *frames_ : side->request.filters.cycle().output_at(*frames_);
  return std::min(indexed, end_.value_or(indexed));
}

double Session::frame_rate() const {
  return (painted ? painted->frame->video : VideoFormat()).frame_rate.value();
}

void Session::go_to(int64_t number) {
  if (!is_exporting())
    frame = std::clamp<int64_t>(number, 0, frame_count().value_or(INT32_MAX) - 1);
}

FrameRange Session::marked() const {
  const FrameOptions& marks = b.settings.frames;
  const int64_t first = marks.start.value_or(0);
  return {first, marks.frames ? first + std::min(*marks.frames, FrameRange::kEndless)
                              : FrameRange::kEndless};
}

void Session::set_marks(FrameRange range) {
  if (is_exporting() || !painted) return;
  FrameOptions& marks = b.settings.frames;
  marks.start = range.first > 0 ? std::optional(range.first) : std::nullopt;
  marks.frames =
      range.end < FrameRange::kEndless ? std::optional(range.end - range.first) : std::nullopt;
}

void Session::toggle_in_mark() {
  const FrameRange range = marked();
  set_marks(
      {range.first == frame ? 0 : frame, range.end > frame ? range.end : FrameRange::kEndless});
}

void Session::toggle_out_mark() {
  const FrameRange range = marked();
  set_marks({range.first <= frame ? range.first : 0,
             range.end == frame + 1 ? FrameRange::kEndless : frame + 1});
}

void Session::toggle_playing() {
  is_playing = !is_playing && painted && !is_exporting();
  if (is_playing && (frame + 1 == frame_count() || frame + 1 == marked().end))
    go_to(marked().first);
  next_frame_due_ = Clock::now();
}

// No frame is dropped: where coding is slow, so is playing.
void Session::play_on() {
  const Clock::time_point now = Clock::now();
  if (!is_playing || engine.is_busy || now < next_frame_due_) return;
  const auto period =
      std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(1 / frame_rate()));
  next_frame_due_ = std::max(next_frame_due_ + period, now);
  if (frame + 1 != frame_count() && frame + 1 != marked().end) return go_to(frame + 1);
  is_playing = loops;
  if (loops) go_to(marked().first);
}

std::optional<double> Session::seconds_to_next_frame() const {
  if (is_playing && !engine.is_busy)
    return std::chrono::duration<double>(next_frame_due_ - Clock::now()).count();
  return look.comparison == Comparison::kFlicker ? std::optional(kFlickerSeconds / 5)
                                                 : std::nullopt;
}

}  // namespace wavebrook::ui
