// The package lets one thread at a time use a writer.
#include "bindings/python/native/keywords.h"
#include "bindings/python/native/reading.h"
#include "codec/jobs/frame_writer.h"
#include "codec/library/frame_port.h"

namespace wavebrook::python {
namespace {

class PythonWriter : public Notes {
 public:
  PythonWriter(const std::string& path, const std::string& rate, const py::dict& keywords) {
    given_.input = "the frames";
    given_.output.path = path;
    Options own = given_.coding.declare_for_files();
    append(own, given_.filters.declare());
    append(own, given_.pictures.declare());
    append(own, {given_.declare_md5s(), given_.declare_live()});
    assign_keywords(keywords, without(given_.declare(own),
                                      {"program", "start", "frames", "size", "input-pix-fmt",
                                       "rate", "decoder", "performance"}));
    format_.frame_rate = value_or_raise(media::InputHints{.rate = rate}.parsed_rate()).value();
    job_ = value_or_raise(plan_writing(given_));
  }
  ~PythonWriter() { close_job(writer_); }

  // At another rate, the frames keep only the time at which they start.
  void follow(PythonVideo& like, bool keeps_times) {
    format_.model = work([&] { return like.video->model(interruptible()); });
    std::vector<double>& times = format_.model->times;
    if (!keeps_times && !times.empty()) times.erase(times.begin() + 1, times.end());
  }

  void write(const Planes& planes, const std::string& format, std::optional<double> seconds) {
    if (!writer_) {
      format_.has_own_times = seconds.has_value();
      open(planes, format);
    }
    if (seconds && !format_.has_own_times)
      throw py::value_error("time= needs the first frame to have had one too");
    BorrowedFrame frame(planes, layout_, writer_->stream());
    work([&]() -> Status {
      const Image image = WB_TRY(frame.image());
      WB_TRY(library::check_size(image, size_));
      return writer_->write(image, seconds, interruptible());
    });
  }

  void finish() {
    if (!writer_) throw py::value_error("no frame was written, so there is no file");
    work([&] { return writer_->finish(interruptible()); });
  }

 private:
  void open(const Planes& planes, const std::string& format) {
    layout_ = layout_or_grey_named(format);
    if (!is_grey(layout_)) value_or_raise(media::PixelFormat::parse(format));
    const PendingDevice device = device_for(given_.device, gpu_of(planes.at(0)));
    std::unique_ptr<Stream> stream = open_stream_on(device);
    size_ = BorrowedFrame(planes, layout_, *stream).size();
    format_.pixel_format = media::pixel_format_named(format);
    const auto feed = std::make_shared<FrameFeed>(format_);
    // FFV1, the proof, the MD5s, the checker and the loader of grey read the samples on the host.
    const bool needs_host = given_.coding.is_ffv1() || given_.coding.proves() || given_.md5_path ||
                            given_.checks.verifies || is_grey(layout_);
    writer_ = std::make_unique<FrameWriter>(job_, feed, device, std::move(stream), needs_host,
                                            notifier());
  }

  TranscodeOptions given_;
  FeedFormat format_;
  WriteJob job_;
  Size size_;
  PixelLayout layout_;
  std::unique_ptr<FrameWriter> writer_;
};

}  // namespace

void define_writing(py::module_& module) {
  py::class_<PythonWriter, Notes>(module, "Writer")
      .def(py::init<const std::string&, const std::string&, const py::dict&>())
      .def("follow", &PythonWriter::follow)
      .def("write", &PythonWriter::write)
      .def("finish", &PythonWriter::finish);
}

}  // namespace wavebrook::python
