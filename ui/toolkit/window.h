// The system's window, with OpenGL and Dear ImGui in it.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "codec/media/files/staged_file.h"
#include "kernels/runtime/plane.h"
#include "kernels/wavelet/layout.h"

struct GLFWwindow;

namespace wavebrook::ui {

// A character, or one of these. Dear ImGui would miss a key that is pressed and released between
// two drawings.
enum Key { kLeftKey = -9, kRightKey, kHomeKey, kEndKey, kEnterKey, kEscapeKey, kFullscreenKey };

struct Keystroke {
  int key;
  bool with_control = false;
  bool with_shift = false;

  bool operator==(const Keystroke&) const = default;
};

struct Events {
  std::vector<Keystroke> keys;
  std::optional<std::string> dropped_file;
};

class Window : Immovable {
 public:
  // Without a scale, it takes the screen's.
  static Result<std::unique_ptr<Window>> open(std::optional<double> scale);
  ~Window();

  // Any thread may call it.
  static void wake();
  // Sleeps until there is an event, or for at most this long. Gives those not yet drawn.
  const Events& wait(std::optional<double> seconds) const;

  Events begin_drawing();
  void finish_drawing() const;
  // Between finishing and showing.
  Status save_screenshot(const media::Destination& destination) const;
  void show() const;

  // Between showing and beginning. It makes a drawing of this size that is not shown, and gives its
  // pixels from the bottom row up.
  static Result<Plane> draw_aside(Size size, const std::function<void()>& draw);

  void hide() const;
  void set_fullscreen(bool is_fullscreen);
  void set_title(const std::string& title);
  bool is_closing() const;

 private:
  void listen();

  GLFWwindow* handle_ = nullptr;
  bool has_imgui_ = false;
  Events events_;
  std::string title_;
  Area windowed_{};  // Its place before it took the whole screen.
};

}  // namespace wavebrook::ui
