#include "bindings/python/native/frames.h"

#include <fmt/ranges.h>

#include "codec/core/layouts.h"
#include "codec/jobs/clips/image_reader.h"

namespace wavebrook::python {
namespace {

std::vector<Shape> plane_shapes(const PixelLayout& layout, Size size) {
  std::vector<Shape> shapes;
  const Image image{layout, size};
  for (int plane = 0; plane < kComponents && image.plane_bytes(plane).area() > 0; ++plane) {
    const int step = std::ranges::find(layout.places, plane, &ComponentPlace::plane)->step;
    Shape& shape = shapes.emplace_back(
        Shape{image.plane_bytes(plane).height, image.plane_bytes(plane).width / step});
    if (step > layout.sample_bytes()) shape.push_back(step / layout.sample_bytes());
  }
  return shapes;
}

}  // namespace

PixelLayout layout_named(const std::string& name) {
  const PixelLayout& layout = named_layouts()[value_or_raise(find_layout(name))].layout;
  if (layout.is_v210 || layout.is_big_endian)
    throw py::value_error(fmt::format(
        "the samples of {} are not those of an array; use a planar or little-endian format", name));
  return layout;
}

PixelLayout layout_or_grey_named(const std::string& name) {
  if (name == "gray") return grey_layout(8);
  for (const int bits : {10, 12, 14, 16}) {
    const std::string deep = fmt::format("gray{}", bits);
    if (name == deep || name == deep + "le") return grey_layout(bits);
  }
  return layout_named(name);
}

Result<std::vector<Array>> frame_arrays(Stream& stream, const PixelLayout& layout, Size size,
                                        bool is_on_gpu, const Shape& counts) {
  std::vector<Array> planes;
  for (Shape& shape : plane_shapes(layout, size)) {
    shape.insert(shape.begin(), counts.begin(), counts.end());
    Array plane = WB_TRY(Array::create(stream, shape, {layout.sample_bytes()}, is_on_gpu));
    planes.push_back(std::move(plane));
  }
  return planes;
}

Image image_over(std::span<const Array> planes, const PixelLayout& layout, Size size) {
  Image image{layout, size, planes[0].gpu ? Memory::kDevice : Memory::kHost};
  for (size_t i = 0; i < planes.size(); ++i) {
    image.planes[i] = planes[i].data;
    image.strides[i] = planes[i].strides()[0];
  }
  return image;
}

BorrowedFrame::BorrowedFrame(const Planes& planes, const PixelLayout& layout, Stream& stream)
    : stream_(stream), layout_(layout), gpu_(gpu_of(planes.at(0))) {
  if (gpu_ && (stream.backend() != Backend::kGpu || stream.device().gpu_index != gpu_))
    throw py::value_error(
        fmt::format("the frame is on {}, but the work has started elsewhere", place_name(gpu_)));
  for (const py::object& plane : planes)
    planes_.emplace_back(plane, gpu_, number_of(stream))
        .expect_type({ElementType{layout.sample_bytes()}.name()});
  const std::vector<Shape> shapes = plane_shapes(layout, size());
  if (shapes.size() != planes.size())
    throw py::value_error(
        fmt::format("a frame of this format has {} planes, not {}", shapes.size(), planes.size()));
  for (size_t i = 0; i < shapes.size(); ++i) {
    if (planes_[i].shape() == shapes[i]) continue;
    throw py::value_error(fmt::format("this format needs the shape ({}), not ({})",
                                      fmt::join(shapes[i], ", "),
                                      fmt::join(planes_[i].shape(), ", ")));
  }
}

Result<Image> BorrowedFrame::image() {
  Image image{layout_, size(), gpu_ ? Memory::kDevice : Memory::kHost};
  for (size_t i = 0; i < planes_.size(); ++i) {
    StridedArray plane = planes_[i].elements();
    const bool is_plain = plane.channel_step == plane.element_bytes &&
                          plane.column_step == plane.channels * plane.element_bytes &&
                          plane.row_step >= plane.size.width * plane.column_step &&
                          plane.row_step <= INT32_MAX;
    if (!is_plain) {
      const StridedArray copy =
          copies_
              .emplace_back(WB_TRY(
                  Array::create(stream_, planes_[i].shape(), planes_[i].type(), gpu_.has_value())))
              .strided();
      gpu_ ? copy_strided(stream_, plane, copy) : cpu_copy_strided(stream_, plane, copy);
      plane = copy;
    }
    image.planes[i] = plane.data;
    image.strides[i] = plane.row_step;
  }
  return image;
}

}  // namespace wavebrook::python
