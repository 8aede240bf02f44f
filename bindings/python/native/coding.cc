// Encoder, Decoder and Filter. The package's classes let one thread at a time use each.
#include "app/options/coding_options.h"
#include "bindings/python/native/frames.h"
#include "bindings/python/native/keywords.h"
#include "codec/jobs/coding_choice.h"
#include "codec/library/frame_filter.h"
#include "codec/library/packet_decoder.h"
#include "codec/library/packet_encoder.h"

namespace wavebrook::python {
namespace {

// The planes, and the timestamp.
using TimedFrames = std::vector<std::pair<std::vector<Array>, int64_t>>;
// The bytes, the timestamp, the decode timestamp, and whether it is a key.
using PacketFields = std::tuple<py::bytes, int64_t, int64_t, bool>;

Result<TimedFrames> take_frames(library::FrameSource& source, const PixelLayout& layout,
                                bool is_on_gpu) {
  TimedFrames frames;
  while (const library::OutgoingFrame* next = source.next()) {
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

class FrameEncoder : public Notes {
 public:
  FrameEncoder(std::pair<uint32_t, uint32_t> rate, const py::dict& keywords)
      : video_{.frame_rate = {rate.first, rate.second}} {
    app::CodingOptions coding;
    std::optional<std::string> pixel_format;
    app::Options options = coding.declare();
    app::remove(options, {"--no-proof"});
    options.push_back({"--pix-fmt", "", &pixel_format});
    device_.declare(options);
    assign_keywords(keywords, options);
    value_or_raise(coding.apply(request_));
    if (pixel_format)
      request_.pixel_format = value_or_raise(media::parse_pixel_format(*pixel_format));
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
    const PictureFormat given{BorrowedFrame(planes, layout, *stream).size(), layout.chroma,
                              layout.bit_depth};
    const FormatNeeds needs = format_needs(request_);
    VideoFormat video = video_;
    video.picture = value_or_raise(
        choose_format(media::traits_of(given, layout.is_rgb), needs, observer().notify));
    video.colour = media::usual_colour(given.size.width, given.size.height);
    if (layout.is_rgb) video.colour.matrix = ColourMatrix::kBt709;
    CodecSettings settings = request_.settings;
    auxiliary_of(settings).labels_colour = true;
    if (layout.is_rgb && needs.keeps_rgb) {
      video.colour.matrix = kRgb.matrix;
      video.is_full_range = true;
      auxiliary_of(settings).source = {media::traits_of(video.picture, true).name};
    }
    encoder_ = std::make_unique<library::PacketEncoder>(
        std::move(stream), video, value_or_raise(EncoderPlan::create(video, settings)),
        [](const dirac::GopProgress& /*progress*/) { return check_signals(); });
  }

  template <class Step>
  std::vector<PacketFields> packets_after(Step step) {
    const Gop packets = work([&]() -> Result<Gop> {
      const Status status = step();
      // A GOP that has failed leaves the rest of its sequence in doubt.
      if (!status.ok() && status.code() != Status::Code::kBadUsage) encoder_->reset();
      WB_TRY(status);
      Gop all;
      for (; const Packet* packet = WB_TRY(encoder_->peek(Wait::kYes)); encoder_->pass())
        all.push_back(*packet);
      return all;
    });
    for (const std::string& line : encoder_->notes()) observer().notify(line);
    std::vector<PacketFields> fields;
    for (const Packet& packet : packets)
      fields.emplace_back(
          py::bytes(reinterpret_cast<const char*>(packet.bytes.data()), packet.bytes.size()),
          packet.pts, packet.dts, packet.is_key());
    return fields;
  }

  VideoFormat video_;
  EncodeRequest request_;
  app::DeviceOptions device_;
  std::unique_ptr<library::PacketEncoder> encoder_;
};

class FrameDecoder : public Notes {
 public:
  FrameDecoder(const std::string& format, std::optional<int> gpu)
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
        if (!damage.is_discontinuity) observer().notify(damage.message);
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

class ChainFilter : public Notes {
 public:
  ChainFilter(const std::string& chain, const py::dict& keywords) {
    app::FilterOptions given{chain};
    app::Options options = given.declare();
    app::remove(options, {"-f,--filters"});
    device_.declare(options);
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
      for (const std::string& line : filter_->notes()) observer().notify(line);
      Result<TimedFrames> frames = take_frames(*filter_, layout_, is_on_gpu_);
      if (!frames.ok()) filter_->reset();
      return frames;
    });
  }

  Filters filters_;
  app::DeviceOptions device_;
  PixelLayout layout_;
  bool is_on_gpu_ = false;
  std::unique_ptr<library::FrameFilter> filter_;
};

}  // namespace

void define_coding(py::module_& module) {
  py::class_<Notes>(module, "Notes").def("take_notes", &Notes::take);
  py::class_<FrameEncoder, Notes>(module, "Encoder")
      .def(py::init<std::pair<uint32_t, uint32_t>, const py::dict&>())
      .def("encode", &FrameEncoder::encode)
      .def("flush", &FrameEncoder::flush);
  py::class_<FrameDecoder, Notes>(module, "Decoder")
      .def(py::init<const std::string&, std::optional<int>>())
      .def("decode", &FrameDecoder::decode)
      .def("flush", &FrameDecoder::flush);
  py::class_<ChainFilter, Notes>(module, "Filter")
      .def(py::init<const std::string&, const py::dict&>())
      .def("add", &ChainFilter::add)
      .def("flush", &ChainFilter::flush);
}

}  // namespace wavebrook::python
