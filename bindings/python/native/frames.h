// A frame in Python is an array for each plane of its layout, with channels where samples
// interleave.
#pragma once

#include "bindings/python/native/borrowed.h"

namespace wavebrook::python {

using Planes = std::vector<py::object>;

// By FFmpeg's name. It raises for one that arrays cannot show.
PixelLayout layout_named(const std::string& name);

// Takes the names of grey too, such as gray and gray16.
PixelLayout layout_or_grey_named(const std::string& name);

// Room for one frame, or with counts for a stack of them.
Result<std::vector<Array>> frame_arrays(Stream& stream, const PixelLayout& layout, Size size,
                                        bool is_on_gpu, const Shape& counts = {});
Image image_over(std::span<const Array> planes, const PixelLayout& layout, Size size);

class BorrowedFrame {
 public:
  // It raises unless the planes suit the layout, and lie on the host or on the stream's GPU.
  BorrowedFrame(const Planes& planes, const PixelLayout& layout, Stream& stream);

  Size size() const { return planes_[0].elements().size; }
  // Queues a copy of any plane whose samples are not side by side.
  Result<Image> image();

 private:
  Stream& stream_;
  PixelLayout layout_;
  std::optional<int> gpu_;
  std::vector<Borrowed> planes_;
  std::vector<Array> copies_;
};

}  // namespace wavebrook::python
