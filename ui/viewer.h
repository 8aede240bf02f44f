// Viewer fills the window. Its dialogs are in file_actions.cc, and its keys in shortcuts.cc.
#pragma once

#include "ui/canvas/canvas.h"
#include "ui/panels/file_dialog.h"

namespace wavebrook::ui {

class Viewer {
 public:
  explicit Viewer(Session& session) : session_(session) {}

  void draw(const Events& events);
  // Saving a frame draws off screen, so it must happen between two drawings.
  void save_asked_frame();
  // A frame is saved only once the engine has finished its picture.
  bool can_save_frame() const { return frame_to_save_ && !session_.engine.is_busy; }
  // The title says what is on show, and whether work is going on.
  std::string title() const;
  bool wants_to_quit() const { return wants_to_quit_; }
  bool wants_fullscreen() const { return is_fullscreen_; }

 private:
  struct Shortcut {
    Keystroke stroke;
    std::function<void()> action;
    const char* keys = nullptr;  // A shortcut without this text has no line of its own in the list.
    const char* meaning = nullptr;
  };

  std::vector<Shortcut> shortcuts();
  void escape();
  void draw_keys(std::span<const Keystroke> keys);

  void draw_panels(ImVec2 size);
  void draw_top_bar(Rect place);
  void draw_recent_list();
  void draw_compare_list();
  void draw_stage(Rect place);
  void draw_welcome(Rect place);

  void open(const std::string& path);
  void ask_for_video(const char* title, const std::function<void(const std::string&)>& on_chosen);
  void ask_to_open() { ask_for_video("Open a video", std::bind_front(&Viewer::open, this)); }
  void ask_for_a() {
    ask_for_video("Open a video as A", std::bind_front(&Session::open_as_a, &session_));
  }
  void ask_for_original() {
    ask_for_video("Attach the original", std::bind_front(&Session::attach_original, &session_));
  }
  void ask_to_export();
  void ask_to_save(const char* title, const std::string& ending,
                   const std::function<void(const media::Destination&)>& save);
  void save_frame();
  void save_plots() {
    ask_to_save("Save the plots as CSV", "-plots.csv",
                std::bind_front(&Session::save_plots, &session_));
  }
  void copy_command();

  Session& session_;
  Canvas canvas_;
  std::optional<FileDialog> dialog_;
  std::optional<media::Destination> frame_to_save_;
  bool shows_keys_ = false;
  bool is_fullscreen_ = false;
  bool wants_to_quit_ = false;
};

}  // namespace wavebrook::ui
