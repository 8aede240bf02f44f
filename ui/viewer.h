// The whole window: its layout, its actions and their keys.
#pragma once

#include "ui/canvas/canvas.h"
#include "ui/panels/file_dialog.h"

namespace wavebrook::ui {

class Viewer {
 public:
  explicit Viewer(Session& session) : session_(session) {}

  void draw(const Events& events);
  // It says what is on show, and whether work is going on.
  std::string title() const;
  bool wants_to_quit() const { return wants_to_quit_; }

 private:
  struct Shortcut {
    const char* keys;  // As the list shows them. Null if the entry before speaks for this one too.
    const char* meaning;
    Keystroke stroke;
    std::function<void()> action;
  };

  std::vector<Shortcut> shortcuts();
  void draw_top_bar(Rect place);
  void draw_stage(Rect place);
  void draw_welcome(Rect place);
  void draw_keys(std::span<const Keystroke> keys);

  void ask_to_open();
  void ask_to_export();
  void ask_to_save(const char* title, const std::string& ending,
                   void (Session::*save)(const media::Destination&));
  void save_frame() {
    ask_to_save("Save this view as PNG", fmt::format("-{}.png", session_.frame),
                &Session::save_frame);
  }
  void save_plots() { ask_to_save("Save the plots as CSV", "-plots.csv", &Session::save_plots); }
  void copy_command();

  Session& session_;
  Canvas canvas_;
  std::optional<FileDialog> dialog_;
  bool shows_keys_ = false;
  bool wants_to_quit_ = false;
};

}  // namespace wavebrook::ui
