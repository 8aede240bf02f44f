#include "codec/pipeline/loader.h"

namespace wavebrook {

Result<Frame> Loader::load(const std::shared_ptr<const SourceFrame>& source, bool is_checker) {
  const Samples samples = WB_TRY(find_samples(source, is_checker));
  const timeline::Span span = work_span(stream_, threads_);
  const bool fits = samples.image && ((rules_.keeps_own_format && source->coded() != nullptr) ||
                                      samples.image->size == rules_.video.picture.size);
  Frame frame = WB_TRY(fits ? convert(samples, *source) : scale(samples, *source));
  frame.number = source->number;
  frame.pts = source->pts;
  frame.scan = source->scan();
  return frame;
}

Result<Loader::Samples> Loader::find_samples(const std::shared_ptr<const SourceFrame>& source,
                                             bool is_checker) {
  const auto pooled = [](const Frame& frame) { return Samples{Image::of(frame.picture), frame}; };
  if (const CodedVideoFrame* coded = source->coded())
    return pooled(is_checker ? coded->by_checker : coded->frame);
  const media::VideoFrame& decoded = *source->decoded();
  if (decoded.stored) return read(*decoded.stored);
  if (decoded.is_on_device() && !is_checker) return pooled(decoded.on_device);
  return Samples{decoded.image, {.owner = source}};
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

Result<Frame> Loader::convert(const Samples& samples, const SourceFrame& source) {
  const Image& image = samples.image.value();
  const VideoFormat& video = rules_.video;
  const PictureFormat format =
      rules_.keeps_own_format && source.coded() != nullptr ? image.format() : video.picture;
  const Conversion how{.from = image.layout.is_rgb ? kRgb : video.encoding(),
                       .to = video.encoding(),
                       .siting = source.siting,
                       .has_fields = video.scan != Scan::kProgressive ||
                                     source.scan() != Scan::kProgressive ||
                                     rules_.filters.field_order,
                       .resampling = rules_.resampling};
  Frame frame = samples.frame;
  if (image.is_picture() && image.format() == format && how.from == how.to &&
      !stream_.is_remote(image.memory, Memory::kDevice)) {
    frame.picture = image.as_picture();
    return frame;
  }
  samples.frame.on(stream_);
  frame = WB_TRY(loaded_.take(stream_, format, Memory::kDevice));
  WB_TRY(converter_.convert(image, Image::of(frame.picture), how));
  WB_TRY(frame.mark_ready(stream_));
  return frame;
}

// For rare formats, and for frames whose size has changed.
Result<Frame> Loader::scale(Samples samples, const SourceFrame& source) {
  const media::VideoFrame* decoded = source.decoded();
  media::Frame borrowed;
  if (decoded == nullptr || decoded->is_on_device()) {
    samples.frame.picture = samples.image.value().as_picture();
    samples.frame = WB_TRY(downloaded_.stage(stream_, samples.frame, Memory::kHost));
    WB_TRY(samples.frame.wait());
    borrowed = media::frame_over(samples.frame.picture);
  }
  const Frame scaled = WB_TRY(scaled_.take(stream_, rules_.video.picture, Memory::kHost));
  const ColourMatrix matrix = source.samples().is_rgb || rules_.video.encoding() == kRgb
                                  ? rules_.video.colour.matrix
                                  : ColourMatrix::kBt709;
  WB_TRY(scaler_.convert(
      borrowed ? *borrowed : *decoded->frame,
      *media::frame_over(scaled.picture, borrowed ? ColourMatrix::kBt709 : matrix)));
  return loaded_.stage(stream_, scaled, Memory::kDevice);
}

}  // namespace wavebrook
