// Encoder, Decoder and Filter. The package's classes let one thread at a time use each.
#include "bindings/python/native/frames.h"
#include "bindings/python/native/keywords.h"
#include "codec/library/frame_filter.h"
#include "codec/library/packet_decoder.h"
#include "codec/library/packet_encoder.h"

namespace wavebrook::python {
namespace {

// The planes, and the timestamp.
using TimedFrames = std::vector<std::pair<std::vector<Array>, int64_t>>;
// The bytes, the timestamp, the decode timestamp, and whether it is a key.
using PacketFields = std::tuple<py::bytes, int64_t, int64_t, bool>;

Result<TimedFrames> take_frames(library::FrameOutlet& source, const PixelLayout& layout,
                                bool is_on_gpu) {
  TimedFrames frames;
  while (const std::optional<library::OutgoingFrame> next = source.next()) {
    const Size size = next->video.picture.size;
    std::vector<Array> planes = WB_TRY(frame_arrays(source.stream(), layout, size, is_on_gpu));
    const int64_t timestamp = next->frame.pts;
    WB_TRY(source.give(image_over(planes, layout, size)));
    WB_TRY(complete(source.stream(), planes));
    frames.emplace_back(std::move(planes), timestamp);
    WB_TRY(check_signals());
  }
  return frames;
}

class PythonEncoder : public Notes {
 public:
  PythonEncoder(std::pair<uint32_t, uint32_t> rate, const py::dict& keywords)
      : setup_{.video = {.frame_rate = {rate.first, rate.second}}} {
    Options options = setup_.coding.declare_for_packets();
    options.push_back({"--pix-fmt", "", &setup_.pixel_format});
    append(options, device_.declare());
    assign_keywords(keywords, options);
    value_or_raise(setup_.coding.settings());
    if (setup_.pixel_format) value_or_raise(parse_pixel_format(*setup_.pixel_format));
  }

  std::vector<PacketFields> encode(const Planes& planes, const std::string& format,
                                   int64_t timestamp) {
    const PixelLayout layout = layout_named(format);
    if (!encoder_) open(planes, layout);
    BorrowedFrame frame(planes, layout, encoder_->stream());
    return packets_after([&]() -> Status {
      return encoder_->add(WB_TRY(frame.image()), timestamp, Wait::kYes).status();
    });
  }

  std::vector<PacketFields> flush() {
    return encoder_ ? packets_after([&] { return encoder_->flush(); })
                    : std::vector<PacketFields>();
  }

 private:
  void open(const Planes& planes, const PixelLayout& layout) {
    std::unique_ptr<Stream> stream = open_stream_on(device_for(device_, gpu_of(planes.at(0))));
    const Size size = BorrowedFrame(planes, layout, *stream).size();
    setup_.video.picture.size = size;
    setup_.video.colour = usual_colour(size.width, size.height);
    setup_.layout = layout;
    setup_.on_progress = [](const dirac::GopProgress& /*progress*/) { return check_signals(); };
    encoder_ = value_or_raise(library::PacketEncoder::open(std::move(stream), setup_));
  }

  template <class Step>
  std::vector<PacketFields> packets_after(Step step) {
    const Gop packets = work([&]() -> Result<Gop> {
      const Status status = step();
      // A GOP that has failed leaves the rest of its sequence in doubt.
      if (!status.ok() && status.code() != Status::Code::kBadUsage) encoder_->reset();
      WB_TRY(status);
      Gop all;
      while (const Packet* packet = WB_TRY(encoder_->peek(Wait::kYes))) {
        all.push_back(*packet);
        encoder_->pass();
      }
      return all;
    });
    for (const std::string& line : encoder_->notes().take_new()) notifier()(line);
    std::vector<PacketFields> fields;
    for (const Packet& packet : packets)
      fields.emplace_back(
          py::bytes(reinterpret_cast<const char*>(packet.bytes.data()), packet.bytes.size()),
          packet.pts, packet.dts, packet.is_key());
    return fields;
  }

  library::EncoderSetup setup_;
  DeviceOptions device_;
  std::unique_ptr<library::PacketEncoder> encoder_;
};

class PythonDecoder : public Notes {
 public:
  PythonDecoder(const std::string& format, std::optional<int> gpu)
      : layout_(layout_named(format)),
        is_on_gpu_(gpu),
        decoder_(open_stream_on({gpu ? Backend::kGpu : Backend::kCpu, gpu.value_or(0)})) {}

  TimedFrames decode(const py::bytes& packet, int64_t timestamp) {
    const auto text = static_cast<std::string_view>(packet);
    const std::span bytes(reinterpret_cast<const uint8_t*>(text.data()), text.size());
    return frames_after([&] { return decoder_.add(bytes, timestamp, Wait::kYes).status(); });
  }
  TimedFrames flush() {
    return frames_after([&] { return decoder_.flush(); });
  }

 private:
  template <class Step>
  TimedFrames frames_after(Step step) {
    return work([&]() -> Result<TimedFrames> {
      WB_TRY(step());
      for (const Damage& damage : decoder_.damage()) {
        if (damage.cause.code() == Status::Code::kBeyondLimit) return damage.cause;
        if (!damage.is_discontinuity) notifier()(damage.message);
      }
      Result<TimedFrames> frames = take_frames(decoder_, layout_, is_on_gpu_);
      if (!frames.ok()) decoder_.reset();
      return frames;
    });
  }

  PixelLayout layout_;
  bool is_on_gpu_;
  library::PacketDecoder decoder_;
};

class PythonFilter : public Notes {
 public:
  PythonFilter(const std::string& chain, std::pair<uint32_t, uint32_t> rate,
               const py::dict& keywords)
      : rate_{rate.first, rate.second} {
    FilterOptions given{chain};
    Options options = without(given.declare(), {"filters"});
    append(options, device_.declare());
    assign_keywords(keywords, options);
    filters_ = value_or_raise(given.filters());
  }

  TimedFrames add(const Planes& planes, const std::string& format) {
    if (!filter_) open(planes, layout_named(format));
    BorrowedFrame frame(planes, layout_, filter_->stream());
    return frames_after(
        [&]() -> Status { return filter_->add(WB_TRY(frame.image()), 0, Wait::kYes).status(); });
  }
  TimedFrames flush() {
    return filter_ ? frames_after([&] { return filter_->flush(); }) : TimedFrames();
  }

 private:
  void open(const Planes& planes, const PixelLayout& layout) {
    const std::optional<int> gpu = gpu_of(planes.at(0));
    std::unique_ptr<Stream> stream = open_stream_on(device_for(device_, gpu));
    const VideoFormat video{
        .picture = {BorrowedFrame(planes, layout, *stream).size(), layout.chroma, layout.bit_depth},
        .frame_rate = rate_,
        .is_full_range = layout.is_rgb,
        .colour = {.matrix = layout.is_rgb ? kRgb.matrix : ColourMatrix::kBt709}};
    value_or_raise(filters_.check(video));
    layout_ = layout;
    is_on_gpu_ = gpu.has_value();
    filter_ = std::make_unique<library::FrameFilter>(std::move(stream), video, filters_);
  }

  template <class Step>
  TimedFrames frames_after(Step step) {
    return work([&]() -> Result<TimedFrames> {
      WB_TRY(step());
      for (const std::string& line : filter_->notes().take_new()) notifier()(line);
      Result<TimedFrames> frames = take_frames(*filter_, layout_, is_on_gpu_);
      if (!frames.ok()) filter_->reset();
      return frames;
    });
  }

  Rational rate_;
  Filters filters_;
  DeviceOptions device_;
  PixelLayout layout_;
  bool is_on_gpu_ = false;
  std::unique_ptr<library::FrameFilter> filter_;
};

}  // namespace

void define_coding(py::module_& module) {
  py::class_<Notes>(module, "Notes").def("take_notes", &Notes::take);
  py::class_<PythonEncoder, Notes>(module, "Encoder")
      .def(py::init<std::pair<uint32_t, uint32_t>, const py::dict&>())
      .def("encode", &PythonEncoder::encode)
      .def("flush", &PythonEncoder::flush);
  py::class_<PythonDecoder, Notes>(module, "Decoder")
      .def(py::init<const std::string&, std::optional<int>>())
      .def("decode", &PythonDecoder::decode)
      .def("flush", &PythonDecoder::flush);
  py::class_<PythonFilter, Notes>(module, "Filter")
      .def(py::init<const std::string&, std::pair<uint32_t, uint32_t>, const py::dict&>())
      .def("add", &PythonFilter::add)
      .def("flush", &PythonFilter::flush);
}

}  // namespace wavebrook::python
