// Pixels of red, green, blue and an unused byte, where Dear ImGui can draw them.
#pragma once

#include "kernels/runtime/gl_buffer.h"

namespace wavebrook::ui {

class Texture : Immovable {
 public:
  ~Texture();

  // Pixels in a GPU's memory go straight to OpenGL if the same card draws, and else through the
  // host.
  Status assign(Stream& stream, const AnyPlane& pixels, Memory memory);
  bool is_shared_with_gpu() const { return shared_ != nullptr; }
  // Sharp shows each sample as a square.
  void* id(bool is_sharp) const;

 private:
  void resize(Size size);
  void share_buffer(Stream& stream);
  // From the host, or without data from the bound buffer.
  void unpack(const AnyPlane& pixels) const;

  unsigned name_ = 0, buffer_ = 0;
  Size size_;
  bool has_tried_sharing_ = false;
  std::unique_ptr<GlBuffer> shared_;
  Plane downloaded_;
};

}  // namespace wavebrook::ui
