// A texture holds pixels of red, green, blue and an unused byte, for Dear ImGui to draw.
#pragma once

#include "kernels/runtime/gl_buffer.h"

namespace wavebrook::ui {

class Texture : Immovable {
 public:
  ~Texture();

  // Pixels in a GPU's memory pass through the host only if another card draws the window.
  Status assign(Stream& stream, const AnyPlane& pixels, Memory memory);
  bool is_shared_with_gpu() const { return shared_ != nullptr; }
  // A sharp texture shows each sample as a square.
  void* id(bool is_sharp) const;

 private:
  void resize(Size size);
  void share_buffer(Stream& stream);
  // If `pixels` has no data, OpenGL reads the bound buffer instead.
  void unpack(const AnyPlane& pixels) const;

  unsigned name_ = 0, buffer_ = 0;
  Size size_;
  bool has_tried_sharing_ = false;
  std::unique_ptr<GlBuffer> shared_;
  Plane downloaded_;
};

}  // namespace wavebrook::ui
