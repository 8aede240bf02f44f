// A buffer of OpenGL that a GPU's stream can write, so that a picture reaches the screen without
// passing through the host.
#pragma once

#include "kernels/runtime/plane.h"

namespace wavebrook {

// Use it only on the thread whose OpenGL context has the buffer.
class GlBuffer {
 public:
  virtual ~GlBuffer() = default;

  // Queues a copy of a plane in device memory, without gaps between its rows. Later calls of OpenGL
  // wait for it. The stream is of the GPU that the buffer is shared with.
  virtual Status write(Stream& stream, const AnyPlane& plane) = 0;
};

// Null unless the stream's GPU is an NVIDIA card that OpenGL draws with.
std::unique_ptr<GlBuffer> share_gl_buffer(Stream& stream, unsigned name);

}  // namespace wavebrook
