// Reader and Writer. The package's classes let one thread at a time use each.
#include "bindings/python/native/frames.h"
#include "bindings/python/native/keywords.h"
#include "codec/jobs/frames/frame_reader.h"
#include "codec/jobs/frames/frame_writer.h"
#include "codec/jobs/options/job_options.h"
#include "codec/library/frame_port.h"
#include "codec/media/output/coded_output.h"

namespace wavebrook::python {
namespace {

// Ending a job waits for threads, which may need Python's lock to end.
template <class Job>
void close_job(std::unique_ptr<Job>& job) {
  const py::gil_scoped_release released;
  const auto gpu = keep_current_gpu();
  job.reset();
}

class Reader : public Notes {
 public:
  Reader(const std::string& path, const std::string& format, std::optional<int> gpu,
         const py::dict& keywords)
      : layout_(layout_named(format)), is_on_gpu_(gpu) {
    TranscodeOptions given{.input = path};
    Options options = without(given.frames.declare(), {"pix-fmt", "start", "frames", "strict"});
    options.push_back(given.declare_decoder());
    assign_keywords(keywords, options);
    const TranscodeRequest request = value_or_raise(given.request());
    const bool uses_gpu = gpu || request.decoding.choice == media::DecoderChoice::kGpu;
    reader_ = work([&]() -> Result<std::unique_ptr<FrameReader>> {
      const Device device{uses_gpu ? Backend::kGpu : Backend::kCpu, gpu.value_or(0)};
      auto reader = WB_TRY(FrameReader::open(request, device, observer()));
      WB_TRY(reader->deliver_as(layout_));
      return reader;
    });
  }
  ~Reader() { close_job(reader_); }

  std::tuple<int, int, uint32_t, uint32_t> format() const {
    const VideoFormat& video = reader_->video();
    return {video.picture.size.width, video.picture.size.height, video.frame_rate.numerator,
            video.frame_rate.denominator};
  }
  int64_t count() {
    return work([&] { return reader_->frame_count(); });
  }
  std::vector<double> times() {
    return work([&] { return reader_->times(); });
  }

  // A stack of these frames, or nothing if one of them is beyond the end.
  std::optional<std::vector<Array>> read(const std::vector<int64_t>& numbers) {
    return work([&]() -> Result<std::optional<std::vector<Array>>> {
      const Size size = reader_->video().picture.size;
      std::vector<Array> stacks =
          WB_TRY(frame_arrays(reader_->stream(), layout_, size, is_on_gpu_, std::ssize(numbers)));
      Result<bool> is_there = true;
      for (size_t i = 0; i < numbers.size() && is_there.ok() && is_there.value(); ++i) {
        std::vector<Array> planes = stacks;
        for (Array& plane : planes) plane = plane.item(static_cast<int64_t>(i));
        const Status going_on = check_signals();
        is_there =
            going_on.ok() ? reader_->read(numbers[i], image_over(planes, layout_, size)) : going_on;
      }
      // Even after a failure, queued work must not outlast its memory.
      WB_TRY(complete(reader_->stream(), stacks));
      return WB_TRY(is_there) ? std::optional(stacks) : std::nullopt;
    });
  }

 private:
  PixelLayout layout_;
  bool is_on_gpu_;
  std::unique_ptr<FrameReader> reader_;
};

class Writer : public Notes {
 public:
  Writer(const std::string& path, const std::string& rate, const py::dict& keywords) {
    given_.input = "the frames";
    given_.output.path = path;
    Options own = given_.coding.declare();
    append(own, given_.filters.declare());
    append(own, {given_.declare_md5s(), given_.declare_live()});
    assign_keywords(keywords, without(given_.declare(own),
                                      {"program", "start", "frames", "size", "input-pix-fmt",
                                       "rate", "decoder", "performance"}));
    request_ = value_or_raise(given_.encode_request());
    request_.hints.rate = rate;
    value_or_raise(about(path, media::coded_container_for(path)));
    // The first frame may be long in coming, so all that can be refused is refused now.
    value_or_raise(about(path, media::StagedFile::create(request_.output)));
  }
  ~Writer() { close_job(writer_); }

  void write(const Planes& planes, const std::string& format) {
    if (!writer_) open(planes, format);
    BorrowedFrame frame(planes, layout_, writer_->stream());
    work([&]() -> Status {
      const Image image = WB_TRY(frame.image());
      WB_TRY(library::check_size(image, request_.hints.size.value()));
      return writer_->write(image);
    });
  }

  void finish() {
    if (!writer_) throw py::value_error("no frame was written, so there is no file");
    work([&] { return writer_->finish().status(); });
  }

 private:
  void open(const Planes& planes, const std::string& format) {
    layout_ = layout_named(format);
    const PendingDevice device = device_for(given_.device, gpu_of(planes.at(0)));
    const std::unique_ptr<Stream> stream = open_stream_on(device);
    request_.hints.size = BorrowedFrame(planes, layout_, *stream).size();
    request_.hints.pixel_format = format;
    writer_ = work([&] { return FrameWriter::open(request_, device, observer()); });
  }

  TranscodeOptions given_;
  EncodeRequest request_;
  PixelLayout layout_;
  std::unique_ptr<FrameWriter> writer_;
};

}  // namespace

void define_files(py::module_& module) {
  py::class_<Reader, Notes>(module, "Reader")
      .def(py::init<const std::string&, const std::string&, std::optional<int>, const py::dict&>())
      .def("format", &Reader::format)
      .def("count", &Reader::count)
      .def("times", &Reader::times)
      .def("read", &Reader::read);
  py::class_<Writer, Notes>(module, "Writer")
      .def(py::init<const std::string&, const std::string&, const py::dict&>())
      .def("write", &Writer::write)
      .def("finish", &Writer::finish);
}

}  // namespace wavebrook::python
