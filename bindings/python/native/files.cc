// Reader and Writer. The package's classes let one thread at a time use each.
#include "bindings/python/native/frames.h"
#include "bindings/python/native/keywords.h"
#include "codec/jobs/frame_writer.h"
#include "codec/library/frame_port.h"

namespace wavebrook::python {
namespace {

// Ending a job waits for threads, which may need Python's lock to end.
template <class Threaded>
void close_job(std::unique_ptr<Threaded>& job) {
  const py::gil_scoped_release released;
  const auto gpu = keep_current_gpu();
  job.reset();
}

class PythonReader : public Notes {
 public:
  PythonReader(const std::string& path, const std::string& format, std::optional<int> gpu,
               const py::dict& keywords)
      : layout_(layout_named(format)), is_on_gpu_(gpu) {
    TranscodeOptions given{.input = path};
    Options options = without(given.frames.declare(), {"pix-fmt", "start", "frames", "strict"});
    options.push_back(given.declare_decoder());
    assign_keywords(keywords, options);
    const TranscodeRequest request = value_or_raise(given.request());
    const bool uses_gpu = gpu || request.decoding.choice == media::DecoderChoice::kGpu;
    const PendingDevice device(uses_gpu ? Backend::kGpu : Backend::kCpu, gpu.value_or(0));
    work([&] { return open(request.source_on(device)); });
  }
  ~PythonReader() {
    close_job(converter_);
    close_job(reader_);
  }

  std::tuple<int, int, uint32_t, uint32_t> format() const {
    const VideoFormat& video = video_;
    return {video.picture.size.width, video.picture.size.height, video.frame_rate.numerator,
            video.frame_rate.denominator};
  }
  int64_t count() {
    return work(
        [&]() -> Result<int64_t> { return WB_TRY(reader_->make_index(interruptible()))->frames; });
  }
  std::vector<double> times() {
    std::vector<double> seconds(count());
    for (size_t i = 0; i < seconds.size(); ++i)
      seconds[i] = first_time_ + reader_->seconds_at(static_cast<double>(i));
    return seconds;
  }

  // Gives a stack of these frames, or nothing if one of them is beyond the end.
  std::optional<std::vector<Array>> read(const std::vector<int64_t>& numbers) {
    return work([&]() -> Result<std::optional<std::vector<Array>>> {
      const Size size = video_.picture.size;
      std::vector<Array> stacks =
          WB_TRY(frame_arrays(reader_->stream(), layout_, size, is_on_gpu_, std::ssize(numbers)));
      Result<bool> is_there = true;
      for (size_t i = 0; i < numbers.size() && is_there.ok() && is_there.value(); ++i) {
        std::vector<Array> planes = stacks;
        for (Array& plane : planes) plane = plane.item(static_cast<int64_t>(i));
        is_there = read_into(image_over(planes, layout_, size), numbers[i]);
      }
      // Even after a failure, queued work must not outlast its memory.
      WB_TRY(complete(reader_->stream(), stacks));
      return WB_TRY(is_there) ? std::optional(stacks) : std::nullopt;
    });
  }

 private:
  Status open(const SourceRequest& request) {
    const Notify notify = notifier();
    WB_TRY(request.device.value().get());
    reader_ = WB_TRY(Reader::open(request, notify));
    const Source& source = reader_->source();
    if (source.info().has_timestamps)
      first_time_ = source.info().seconds_at(source.upcoming()->pts);
    FormatNeeds needs{.keeps_rgb = layout_.is_rgb, .keeps_alpha = layout_.has_alpha()};
    if (!layout_.is_rgb) needs.asked = {{}, layout_.chroma, layout_.bit_depth};
    LoadPlan plan = WB_TRY(LoadPlan::create(source, needs, notify));
    plan.keep_depth_of_hdr(source.samples());
    if (plan.stand_upright()) notify(kUprightAsShown);
    if (source.samples().bit_depth > layout_.bit_depth)
      notify(
          fmt::format("{} bits are reduced to {}", source.samples().bit_depth, layout_.bit_depth));
    const media::Labels labels = WB_TRY(plan.output_labels());
    video_ = video_for(layout_, labels.video);
    WB_TRY(labels.check_conversion(video_));
    plan.keeps_hdr = video_.light().is_hdr();
    how_ = conversion_between(labels.video, video_, labels.siting());
    // On a card, the loaders also decode VC-2.
    const int load_threads = is_on_gpu_ && source.info().holds_dirac() ? 2 : 1;
    WB_TRY(reader_->start(plan, {.has_threads = true,
                                 .load_threads = load_threads,
                                 .history = 1,
                                 .watches_changes = true,
                                 .notify = notify}));
    converter_ = std::make_unique<Converter>(reader_->stream());
    return {};
  }

  // Queues the work, and says whether there is such a frame.
  Result<bool> read_into(const Image& image, int64_t number) {
    WB_TRY(check_signals());
    const Observer observer = interruptible();
    const bool jumps = number != latest_ && number != latest_ + 1;
    if (jumps && !reader_->source().request().is_pipe()) WB_TRY(reader_->make_index(observer));
    latest_ = number;
    const std::optional<ReadFrame> read = WB_TRY(reader_->at(number, observer));
    if (!read) return false;
    WB_TRY(converter_->convert(read->frame.image_on(reader_->stream()), image, how_));
    return true;
  }

  PixelLayout layout_;
  bool is_on_gpu_;
  std::unique_ptr<Reader> reader_;
  std::unique_ptr<Converter> converter_;
  VideoFormat video_;
  Conversion how_;
  double first_time_ = 0;
  int64_t latest_ = -1;
};

class PythonWriter : public Notes {
 public:
  PythonWriter(const std::string& path, const std::string& rate, const py::dict& keywords) {
    given_.input = "the frames";
    given_.output.path = path;
    Options own = given_.coding.declare_for_files();
    append(own, given_.filters.declare());
    append(own, without(given_.pictures.declare(), {"channels", "keep-location"}));
    append(own, {given_.declare_md5s(), given_.declare_live()});
    assign_keywords(keywords, without(given_.declare(own),
                                      {"program", "start", "frames", "size", "input-pix-fmt",
                                       "rate", "decoder", "performance"}));
    rate_ = value_or_raise(media::InputHints{.rate = rate}.parsed_rate()).value();
    job_ = value_or_raise(plan_writing(given_));
  }
  ~PythonWriter() { close_job(writer_); }

  void write(const Planes& planes, const std::string& format) {
    if (!writer_) open(planes, format);
    BorrowedFrame frame(planes, layout_, writer_->stream());
    work([&]() -> Status {
      const Image image = WB_TRY(frame.image());
      WB_TRY(library::check_size(image, size_));
      return writer_->write(image, interruptible());
    });
  }

  void finish() {
    if (!writer_) throw py::value_error("no frame was written, so there is no file");
    work([&] { return writer_->finish(interruptible()); });
  }

 private:
  void open(const Planes& planes, const std::string& format) {
    layout_ = layout_named(format);
    const PendingDevice device = device_for(given_.device, gpu_of(planes.at(0)));
    std::unique_ptr<Stream> stream = open_stream_on(device);
    size_ = BorrowedFrame(planes, layout_, *stream).size();
    const auto feed = std::make_shared<FrameFeed>(
        value_or_raise(media::PixelFormat::parse(format)).number, rate_);
    // FFV1, the proof, the MD5s and the checker read the samples on the host.
    const bool needs_host = given_.coding.is_ffv1() || given_.coding.proves() || given_.md5_path ||
                            given_.checks.verifies;
    writer_ = std::make_unique<FrameWriter>(job_, feed, device, std::move(stream), needs_host,
                                            notifier());
  }

  TranscodeOptions given_;
  Rational rate_;
  WriteJob job_;
  Size size_;
  PixelLayout layout_;
  std::unique_ptr<FrameWriter> writer_;
};

}  // namespace

void define_files(py::module_& module) {
  py::class_<PythonReader, Notes>(module, "Reader")
      .def(py::init<const std::string&, const std::string&, std::optional<int>, const py::dict&>())
      .def("format", &PythonReader::format)
      .def("count", &PythonReader::count)
      .def("times", &PythonReader::times)
      .def("read", &PythonReader::read);
  py::class_<PythonWriter, Notes>(module, "Writer")
      .def(py::init<const std::string&, const std::string&, const py::dict&>())
      .def("write", &PythonWriter::write)
      .def("finish", &PythonWriter::finish);
}

}  // namespace wavebrook::python
