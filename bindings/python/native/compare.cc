// Measures frames against each other on the device that holds them.
#include "bindings/python/native/frames.h"
#include "codec/library/frame_port.h"
#include "kernels/quality/quality.h"
#include "kernels/xpsnr/xpsnr.h"

namespace wavebrook::python {
namespace {

class Comparer {
 public:
  // It works where the array lies.
  Comparer(const py::object& array, const std::string& format, double rate)
      : layout_(layout_or_grey_named(format)),
        stream_(open_stream_for(gpu_of(array))),
        converter_(*stream_),
        meter_(*stream_),
        xpsnr_meter_(*stream_, rate) {}

  void add(const Planes& original, const Planes& other) {
    if (gpu_of(original.at(0)) != gpu_of(other.at(0)))
      throw py::value_error(fmt::format("one frame is on {}, and the other on {}",
                                        place_name(gpu_of(original[0])),
                                        place_name(gpu_of(other[0]))));
    BorrowedFrame first(original, layout_, *stream_), second(other, layout_, *stream_);
    if (!size_) size_ = first.size();
    work([&]() -> Status {
      Status measured = measure(first, second);
      // Even after a failure, queued work must not outlast the arrays.
      WB_TRY(stream_->wait());
      return measured;
    });
  }

  std::tuple<double, std::optional<double>, double> result() const {
    return {quality_.psnr(), quality_.ssim(), xpsnr_.of(0)};
  }

 private:
  static std::unique_ptr<Stream> open_stream_for(std::optional<int> gpu) {
    return work([&] {
      return Stream::open({gpu ? Backend::kGpu : Backend::kCpu, gpu.value_or(0)});
    });
  }

  // The meters need planes with aligned rows. Alpha is left out.
  Status load(BorrowedFrame& frame, Picture& picture) {
    const Image image = WB_TRY(frame.image()).without_alpha();
    WB_TRY(library::check_size(image, size_.value()));
    WB_TRY(picture.reshape(*stream_, image.format(), Memory::kDevice));
    return converter_.convert(image, Image::of(picture.view(), layout_.is_rgb), {});
  }

  Status measure(BorrowedFrame& first, BorrowedFrame& second) {
    WB_TRY(load(first, original_));
    WB_TRY(load(second, other_));
    quality_ += WB_TRY(meter_.measure(original_.view(), other_.view()));
    xpsnr_ += WB_TRY(xpsnr_meter_.measure(original_.view(), other_.view()));
    return {};
  }

  PixelLayout layout_;
  std::optional<Size> size_;
  std::unique_ptr<Stream> stream_;
  Converter converter_;
  QualityMeter meter_;
  XpsnrMeter xpsnr_meter_;
  Picture original_, other_;
  Quality quality_;
  Xpsnr xpsnr_;
};

}  // namespace

void define_compare(py::module_& module) {
  py::class_<Comparer>(module, "Comparer")
      .def(py::init<const py::object&, const std::string&, double>())
      .def("add", &Comparer::add)
      .def("result", &Comparer::result);
}

}  // namespace wavebrook::python
