#include "codec/pipeline/loader.h"

namespace wavebrook {

Result<Frame> Loader::load(const SourceFrame& source, bool is_checker) {
  Result<Frame> frame = load_samples(source, is_checker);
  return frame.ok() ? frame : about_frame(source.number, frame.status());
}

Result<Frame> Loader::load_samples(const SourceFrame& source, bool is_checker) {
  const Samples samples = WB_TRY(find_samples(source, is_checker));
  const timeline::Span span = work_span(stream_, threads_);
  Frame frame = WB_TRY(bring_to_format(samples, source));
  if (plan_.widens_from && plan_.proves_layout)
    WB_TRY(prove(frame, *plan_.widens_from, samples, source));
  if (plan_.md5s && !is_checker)
    WB_TRY(plan_.md5s->add(source.number, source.pts, *WB_TRY(as_read(samples, source))));
  frame.number = source.number;
  frame.pts = source.pts;
  frame.scan = source.scan();
  return frame;
}

Result<Frame> Loader::bring_to_format(const Samples& samples, const SourceFrame& source) {
  if (plan_.passes_as) return pass_on(samples, source);
  const bool keeps_format = plan_.keeps_own_format && source.coded;
  if (samples.image && (keeps_format || samples.image->size == plan_.labels.video.picture.size))
    return convert(samples, source);
  return plan_.widens_from ? widen(samples, source) : scale(samples, source);
}

Result<Loader::Samples> Loader::find_samples(const SourceFrame& source, bool is_checker) {
  const auto pooled = [&](const Frame& frame) {
    return Samples{Image::of(frame.picture, source.coded && source.coded->sequence.is_rgb()),
                   frame};
  };
  if (const CodedVideoFrame* coded = source.coded.get()) {
    const Frame& frame = is_checker ? coded->by_checker : coded->frame;
    if (frame.owner) return pooled(frame);
    const timeline::Span span(Activity::kDecoding, threads_);
    return pooled(WB_TRY(vc2_.decode(coded->slices)));
  }
  const media::VideoFrame& decoded = *source.decoded;
  if (decoded.stored) return read(*decoded.stored);
  if (decoded.is_on_device() && !is_checker) return pooled(decoded.on_device);
  return Samples{decoded.image, {.owner = source.decoded}};
}

Result<Loader::Samples> Loader::read(const media::StoredSamples& stored) {
  // The frame before has long been uploaded. This lets go of its buffer, so that one is enough.
  WB_TRY(stream_.wait());
  const timeline::Span span(Activity::kReading, threads_);
  const std::shared_ptr<Buffer> buffer = read_.take();
  const size_t bytes = stored.range.size + kRowAlignment;
  if (buffer->size() < bytes) *buffer = WB_TRY(stream_.allocate(bytes, Memory::kHost));
  WB_TRY(stored.range.read(buffer->data()));
  return Samples{stored.at(buffer->data()), {.owner = buffer}};
}

Result<Frame> Loader::pass_on(const Samples& samples, const SourceFrame& source) {
  const SourceLayout& layout = plan_.passes_as.value();
  const PictureFormat& format = plan_.labels.video.picture;
  const SampleTraits own = source.samples();
  const bool fits = media::can_repack(own.name, layout.pixel_format) ||
                    media::can_repack(layout.pixel_format, own.name);
  if (!fits || own.size != format.size)
    return failure("the format changes to {}x{} {}", own.size.width, own.size.height, own.name);
  const std::shared_ptr<const AVFrame> read = WB_TRY(as_read(samples, source));
  const std::shared_ptr<const AVFrame> repacked = media::repack(*read, layout);
  if (plan_.proves_layout && own.name != layout.pixel_format) {
    if (const auto place = media::first_difference(*media::repack(*repacked, {own.name}), *read))
      return mismatch("it does not come back as {} at {}", own.name, *place);
  }
  return Frame{.picture = {.format = format}, .owner = repacked};
}

Result<Frame> Loader::convert(const Samples& samples, const SourceFrame& source) {
  const Image& image = samples.image.value();
  const VideoFormat& video = plan_.labels.video;
  const bool keeps_format = plan_.keeps_own_format && source.coded;
  const PictureFormat format = keeps_format ? image.format() : video.picture;
  Conversion how{.from = keeps_format ? video.encoding() : source.encoding,
                 .to = video.encoding(),
                 .siting = source.siting,
                 .has_fields = has_fields() || source.scan() != Scan::kProgressive,
                 .is_to_premultiplied = plan_.premultiplies};
  if (image.layout.is_rgb) how.from = kRgb;
  if (plan_.widens_from) how = reversible_conversion(has_fields());
  Frame frame = samples.frame;
  const bool is_as_planned =
      image.is_picture() && image.format() == format && how.keeps_colours() && !plan_.keeps_alpha;
  if (is_as_planned && !stream_.is_remote(image.memory, Memory::kDevice)) {
    frame.picture = image.as_picture();
    return frame;
  }
  samples.frame.on(stream_);
  frame = WB_TRY(loaded_.take(stream_, format, Memory::kDevice));
  if (plan_.keeps_alpha)
    frame.alpha = std::make_shared<Frame>(WB_TRY(alphas_.take(stream_, format, Memory::kDevice)));
  WB_TRY(converter_.convert(image, frame.image_on(stream_), how));
  WB_TRY(frame.mark_ready(stream_));
  return frame;
}

Result<Frame> Loader::widen(const Samples& samples, const SourceFrame& source) {
  if (source.samples().size != plan_.labels.video.picture.size) return scale(samples, source);
  const Frame wide = WB_TRY(scaled_.take(stream_, plan_.labels.video.picture, Memory::kHost));
  media::widen(*WB_TRY(as_read(samples, source)), wide.picture, has_fields());
  return loaded_.stage(stream_, wide, Memory::kDevice);
}

// FFmpeg's scaler takes rare formats, and frames whose size has changed.
Result<Frame> Loader::scale(const Samples& samples, const SourceFrame& source) {
  const std::shared_ptr<const AVFrame> from = WB_TRY(as_read(samples, source));
  const PictureFormat& format = plan_.labels.video.picture;
  if (const SampleTraits traits = source.samples(); traits.is_rgb || traits.has_alpha) {
    // The scaler has only one matrix for palettes and mosaics, so it goes no further than RGB.
    const media::PixelFormat packed =
        media::PixelFormat::packed_rgb(traits.bit_depth, traits.has_alpha);
    const auto at = [&](uint8_t* data) {
      return Image::packed_at(data, packed.layout, format.size, Memory::kHost);
    };
    const std::shared_ptr<Buffer> buffer = rgb_.take();
    WB_TRY(stream_.reserve(*buffer, at(nullptr).bytes() + kRowAlignment, Memory::kHost));
    WB_TRY(scaler_.convert(*from, *media::frame_over(at(buffer->data()), packed.number)));
    return convert({at(buffer->data()), {.owner = buffer}}, source);
  }
  const Frame scaled = WB_TRY(scaled_.take(stream_, format, Memory::kHost));
  WB_TRY(scaler_.convert(*from, *media::frame_over(scaled.picture, ColourMatrix::kBt709)));
  return convert({Image::of(scaled.picture), scaled}, source);
}

// Gives the samples on the host, in FFmpeg's terms. The source must outlast the result.
Result<std::shared_ptr<const AVFrame>> Loader::as_read(const Samples& samples,
                                                       const SourceFrame& source) {
  const media::VideoFrame* decoded = source.decoded.get();
  if (decoded != nullptr && !decoded->is_on_device()) {
    if (media::has_samples(*decoded->frame))
      return std::shared_ptr<const AVFrame>(samples.frame.owner, decoded->frame.get());
    return std::shared_ptr<const AVFrame>(
        media::frame_over(samples.image.value(), *decoded->frame));
  }
  Frame frame = samples.frame;
  frame.picture = samples.image.value().as_picture();
  frame = WB_TRY(downloaded_.stage(stream_, frame, Memory::kHost));
  WB_TRY(frame.wait());
  const ColourMatrix matrix = samples.image->layout.is_rgb ? kRgb.matrix : ColourMatrix::kBt709;
  return std::shared_ptr<const AVFrame>(media::frame_over(frame.picture, matrix).release(),
                                        [frame](AVFrame* borrowed) { media::Release()(borrowed); });
}

// Reading back then shows that the stream decodes to the widened frame.
Status Loader::prove(const Frame& frame, const SourceLayout& layout, const Samples& samples,
                     const SourceFrame& source) {
  if (samples.image && samples.image->layout.is_planar() &&
      samples.image->format() == frame.picture.format)
    return {};
  const std::shared_ptr<const AVFrame> restored =
      WB_TRY(restorer_.restore(frame, layout, has_fields()));
  const std::optional<std::string> place =
      media::first_difference(*restored, *WB_TRY(as_read(samples, source)));
  return place ? mismatch("it does not come back as {} at {}", layout.pixel_format, *place)
               : Status();
}

}  // namespace wavebrook
