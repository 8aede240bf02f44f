#include "codec/jobs/gop_check.h"

namespace wavebrook {
namespace {

Status disprove(Stream& stream, const ReadBack::Measured& frame) {
  Picture actual, expected;
  const PictureView decoded = WB_TRY(actual.fetch(stream, frame.decoded.frame.picture));
  const PictureView source = WB_TRY(expected.fetch(stream, frame.packet->source.picture));
  return mismatch("it does not decode to the source at {}",
                  first_difference(decoded, source).value_or("some sample"));
}

}  // namespace

Status GopCheck::check(const Gop& gop) {
  if (!request_.reads_back()) return {};
  if (!stream_) {
    stream_ = WB_TRY(WB_TRY(device_.get()).open_stream());
    read_back_.emplace(*stream_);
    xpsnr_meter_.emplace(*stream_, labels_.video.frame_rate.value());
  }
  for (const ReadBack::Measured& frame : WB_TRY(read_back_.value().measure(gop)))
    WB_TRY(take(frame));
  return {};
}

Status GopCheck::take(const ReadBack::Measured& frame) {
  const Packet& packet = *frame.packet;
  const PictureView &source = packet.source.picture, &decoded = frame.decoded.frame.picture;
  if (request_.proves && !frame.quality.is_exact())
    return about_frame(packet.number, disprove(*stream_, frame));
  if (request_.on_decoded)
    WB_TRY(request_.on_decoded(*stream_, {packet.number, labels_, source, decoded, frame.quality}));
  Xpsnr xpsnr;
  if (request_.measures_xpsnr) xpsnr = WB_TRY(xpsnr_meter_.value().measure(source, decoded));
  quality_ += frame.quality;
  xpsnr_ += xpsnr;
  if (request_.on_quality)
    request_.on_quality({packet.number, packet.bytes.size(), frame.quality, xpsnr, packet.type});
  return {};
}

}  // namespace wavebrook
