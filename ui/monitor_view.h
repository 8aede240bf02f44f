// MonitorView shows the newest frame of a pipe or a link, and how the stream is doing.
#pragma once

#include "ui/canvas/canvas.h"
#include "ui/engine/monitor.h"

namespace wavebrook::ui {

class MonitorView {
 public:
  MonitorView(preview::Monitor& monitor, std::string name, const Look& look)
      : monitor_(monitor), name_(std::move(name)), look_(look) {}

  // Each drawing calls update(), then draw(), and note_shown() once it is on the screen.
  Status update();
  void draw(const Events& events);
  void note_shown();

  std::string title() const;
  bool wants_to_quit() const { return wants_to_quit_; }
  bool wants_fullscreen() const { return is_fullscreen_; }
  // Says whether this frame or a later one is on show, or the input has ended before it.
  bool has_reached(int64_t frame) const {
    return state_.end || (painted_ && painted_->frame->number >= frame);
  }
  Status status() const { return state_.end.value_or(Status()); }

 private:
  void follow_key(Keystroke stroke);
  std::string stage_message() const;
  void draw_top_bar(Rect place);
  void draw_stage(Rect place);
  float meters_width() const;
  void draw_meters(Rect place) const;
  void draw_readings(Rect place) const;

  preview::Monitor& monitor_;
  std::string name_;
  Look look_;
  preview::Monitor::State state_;
  std::shared_ptr<const preview::Painted> painted_;
  std::optional<rtp::Time> unshown_arrival_;
  std::optional<double> delay_ms_;
  Canvas canvas_;
  Status canvas_status_;
  bool is_fullscreen_ = false;
  bool wants_to_quit_ = false;
};

}  // namespace wavebrook::ui
