// Window opens the system's window, and runs OpenGL and Dear ImGui in it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "codec/media/files/staged_file.h"
#include "kernels/runtime/plane.h"
#include "kernels/wavelet/layout.h"

struct GLFWwindow;

namespace wavebrook::ui {

enum KeyCode { kLeftKey = -9, kRightKey, kHomeKey, kEndKey, kEnterKey, kEscapeKey, kFullscreenKey };

// We collect keys ourselves, as Dear ImGui would miss one that is tapped between two drawings.
struct Keystroke {
  int key;  // The key is a character or a KeyCode.
  bool with_control = false;
  bool with_shift = false;

  bool operator==(const Keystroke&) const = default;
};

struct Events {
  std::vector<Keystroke> keys;
  std::optional<std::string> dropped_file;
  // Under Wayland, the first drawing after a resize may still go to a buffer of the old size.
  bool is_resized = false;
};

class Window : Immovable {
 public:
  // Without a scale, the window takes that of the screen.
  static Result<std::unique_ptr<Window>> open(std::optional<double> scale);
  ~Window();

  // Any thread may end a wait() by calling wake().
  static void wake();
  // Sleeps until an event comes or the time is up, and gives the events that are not yet drawn.
  const Events& wait(std::optional<double> seconds) const;

  Events begin_drawing();
  void finish_drawing() const;
  // A screenshot must be taken after finish_drawing() and before show().
  Status save_screenshot(const media::Destination& destination) const;
  void show() const;

  // Draws off screen, between show() and begin_drawing(). The pixels come from the bottom row up.
  static Result<Plane> draw_aside(Size size, const std::function<void()>& draw);

  void hide() const;
  void set_fullscreen(bool is_fullscreen);
  void set_title(const std::string& title);
  bool is_closing() const;

 private:
  GLFWwindow* handle_ = nullptr;
  bool has_imgui_ = false;
  Events events_;
  std::string title_;
  Area before_fullscreen_{};
};

}  // namespace wavebrook::ui
