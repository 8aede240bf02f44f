#include "codec/pipeline/encode_job.h"

#include <algorithm>

namespace wavebrook {

Status EncodeJob::write(std::span<uint8_t> units, media::PacketTiming timing) {
  if (!marker) return output->write(units, timing);
  std::vector<uint8_t> marked(units.begin(), units.end());
  marker->mark_packet(timing, marked);
  return output->write(marked, timing);
}

void EncodeJob::report(const FrameReport& frame) {
  quality += frame.quality;
  if (request.on_quality) request.on_quality(frame);
}

Result<Quality> EncodeJob::measure(Stream& stream, QualityMeter& meter, int64_t frame,
                                   const PictureView& source, Result<PictureView> decoded) const {
  if (!decoded.ok()) return mismatch("it cannot be decoded again: {}", decoded.status().message());
  if (decoded.value().format != source.format)
    return mismatch("it decodes as {}", describe(decoded.value().format));
  const Quality measured = WB_TRY(meter.measure(source, decoded.value()));
  if (request.on_decoded)
    WB_TRY(request.on_decoded(stream, {frame, labels, source, decoded.value(), measured}));
  if (!request.proves || measured.is_exact()) return measured;
  Picture actual;
  Picture expected;
  const PictureView actual_view = WB_TRY(actual.fetch(stream, decoded.value()));
  const PictureView expected_view = WB_TRY(expected.fetch(stream, source));
  return mismatch("it does not decode to the source at {}",
                  first_difference(actual_view, expected_view).value_or("some sample"));
}

Status check_bytes(const Stream& stream, std::span<const uint8_t> actual,
                   std::span<const uint8_t> expected) {
  const auto [ours, theirs] =
      std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
  if (ours == actual.end() && theirs == expected.end()) return {};
  return check_against_reference(
      stream, fmt::format("byte {} of {}", ours - actual.begin(), expected.size()));
}

}  // namespace wavebrook
