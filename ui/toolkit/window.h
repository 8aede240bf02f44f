// The system's window, with OpenGL and Dear ImGui in it.
#pragma once

#include <memory>
#include <vector>

#include "codec/media/files/staged_file.h"
#include "kernels/runtime/plane.h"

struct GLFWwindow;

namespace wavebrook::ui {

// A character, or one of these. Dear ImGui would miss a key that is pressed and released between
// two drawings.
enum Key { kLeftKey = -9, kRightKey, kHomeKey, kEndKey, kEnterKey, kEscapeKey };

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
  void finish_drawing();
  // Between finishing and showing.
  Status save_screenshot(const media::Destination& destination) const;
  void show() const;

  void set_title(const std::string& title);
  bool is_closing() const;

 private:
  void listen();

  GLFWwindow* handle_ = nullptr;
  bool has_imgui_ = false;
  Events events_;
  std::string title_;
};

// Pixels of red, green, blue and an unused byte, where Dear ImGui can draw them.
class Texture : Immovable {
 public:
  ~Texture();

  void assign(const AnyPlane& pixels);
  // Sharp shows each sample as a square.
  void* id(bool is_sharp) const;

 private:
  unsigned name_ = 0;
  Size size_;
};

}  // namespace wavebrook::ui
