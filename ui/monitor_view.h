// The window as a monitor of a pipe or a link: the newest frame, and how the stream is doing.
#pragma once

#include "ui/canvas/canvas.h"
#include "ui/engine/monitor.h"

namespace wavebrook::ui {

class MonitorView {
 public:
  MonitorView(preview::Monitor& monitor, std::string name, const Look& look)
      : monitor_(monitor), name_(std::move(name)), look_(look) {}

  // For each drawing: before it, for it, and once it is on the screen.
  Status update();
  void draw(const Events& events);
  void note_shown();

  std::string title() const;
  bool wants_to_quit() const { return wants_to_quit_; }
  bool wants_fullscreen() const { return is_fullscreen_; }
  // Whether this frame or a later one is on show, or the last that will come.
  bool has_reached(int64_t frame) const {
    return state_.end || (painted_ && painted_->frame->number >= frame);
  }
  Status status() const { return state_.end.value_or(Status()); }

 private:
  void follow_key(Keystroke stroke);
  void toggle(Shading shading) {
    look_.shading = look_.shading == shading ? Shading::kNone : shading;
  }
  void draw_top_bar(Rect place);
  void draw_stage(Rect place);
  void draw_readings(Rect place) const;

  preview::Monitor& monitor_;
  std::string name_;
  Look look_;
  preview::Monitor::State state_;
  std::shared_ptr<const preview::Painted> painted_;
  std::optional<rtp::Time> unshown_arrival_;
  std::optional<double> delay_ms_;
  Canvas canvas_;
  Status drawing_;
  bool is_fullscreen_ = false;
  bool wants_to_quit_ = false;
};

}  // namespace wavebrook::ui
