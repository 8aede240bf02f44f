#include "ui/engine/painting.h"

#include "codec/core/format_choice.h"
#include "codec/dirac/reconstruction.h"
#include "codec/jobs/matching/drawing.h"
#include "codec/jobs/study/opencv.h"
#include "codec/media/output/pictures/image.h"
#include "ui/engine/dirac_areas.h"

namespace wavebrook::preview {

Result<Pane> Painter::paint(const SharedFrame& frame, const Style& style) {
  const VideoFormat& video = frame->video;
  const Frame* picture = &frame->decoded;
  if (style.view == View::kSource) picture = &frame->source;
  if (style.view == View::kFiltered) picture = &frame->filtered;
  const PictureFormat& format = picture->picture.format;
  const int plane = style.plane.value_or(0);
  const bool is_plain = is_picture(style.view) && !style.plane;
  const std::shared_ptr<Plane> image = is_plain ? on_device_.take() : on_host_.take();
  Pane pane{frame, style, kB, {format.size, video.pixel_aspect.value(), frame->orientation}, image};
  pane.memory = is_plain ? Memory::kDevice : Memory::kHost;
  WB_TRY(image->reshape(stream_, {format.plane_size(plane), 32}, pane.memory));
  if (is_plain) {
    WB_TRY(paint_picture(converter_, picture->on(stream_), video.encoding(), image->view(),
                         conversion_between(video, tone_mapped(video)).light));
  } else if (style.view == View::kDifference) {
    WB_TRY(paint_difference(pane, image->view()));
  } else if (style.view == View::kSubbands) {
    BandMosaic bands = WB_TRY(find_bands(*frame, plane));
    bands.paint(style.gain, image->view());
    pane.bands = std::make_shared<BandMosaic>(std::move(bands));
  } else {
    const Frame here = WB_TRY(download(*picture));
    paint_plane(plane_of(here.picture, plane), image->view());
  }
  WB_TRY(stream_.wait());
  const bool finds_areas = style.wants_areas && frame->stats.motion;
  pane.areas = finds_areas ? WB_TRY(areas_of(*frame->stats.motion)) : frame->stats.slices;
  return pane;
}

Status Painter::paint_difference(const Pane& pane, const AnyPlane& to) {
  constexpr int kGrey = 128;
  const Frame decoded = WB_TRY(download(pane.frame->decoded));
  const Frame filtered = WB_TRY(download(pane.frame->filtered));
  const PictureFormat& format = decoded.picture.format;
  const double scale = std::ldexp(pane.style.gain, 8 - format.bit_depth);
  Picture difference;
  WB_TRY(difference.reshape(reference_stream(), {format.size, format.chroma, 8}, Memory::kHost));
  for (int c = 0; c < kComponents; ++c) {
    cv::addWeighted(mat_over(plane_of(decoded.picture, c)), scale,
                    mat_over(plane_of(filtered.picture, c)), -scale, kGrey,
                    mat_over(plane_of(difference.view(), c)), CV_8U);
  }
  const Encoding encoding =
      pane.frame->video.encoding() == kRgb ? kRgb : Encoding{.is_full_range = true};
  if (!pane.style.plane) return paint_on_host(difference.view(), encoding, to);
  paint_plane(plane_of(difference.view(), *pane.style.plane), to);
  return {};
}

Result<BandMosaic> Painter::find_bands(const PreviewFrame& frame, int plane) {
  const Frame decoded = WB_TRY(download(frame.decoded));
  // Video that no wavelet has coded gets the encoder's usual one.
  const Transform own = frame.stats.bytes > 0 ? frame.stats.transform
                                              : Transform{Wavelet::kDeslauriersDubuc137, {}, 4};
  const Transform transform{own.vertical, own.vertical, std::clamp(own.depth, 1, 4)};
  const auto host = WB_TRY(Stream::open({Backend::kCpu}));
  dirac::Subbands subbands;
  WB_TRY(subbands.reshape(*host, decoded.picture.format, transform));
  subbands.transform().analyse(decoded.picture);
  return BandMosaic::create(subbands.values().data(), decoded.picture.format, transform, plane);
}

Result<std::shared_ptr<const Plane>> Painter::find_motion(const PreviewFrame& frame,
                                                          const PreviewFrame& previous) {
  VideoFormat shallow = frame.video;
  shallow.picture.bit_depth = 8;
  const PictureFormat& format = shallow.picture;
  if (previous.video.picture.size != format.size) return nullptr;
  const Frame now = WB_TRY(convert(frame, frame.source, shallow));
  const Frame before = WB_TRY(convert(previous, previous.source, shallow));
  WB_TRY(matches_.reshape(stream_, search_.match_format(format.size)));
  WB_TRY(search_.search(plane_of(now.on(stream_), 0), plane_of(before.on(stream_), 0),
                        matches_.view()));
  Plane matches = WB_TRY(Plane::copy_of(stream_, matches_.view(), Memory::kHost));
  WB_TRY(stream_.wait());
  return std::make_shared<Plane>(std::move(matches));
}

Result<Frame> Painter::convert(const PreviewFrame& frame, const Frame& picture,
                               const VideoFormat& to) {
  const PictureFormat& format = to.picture;
  const Conversion how = conversion_between(frame.video, to, frame.siting);
  if (picture.picture.format == format && how.keeps_colours()) return picture;
  Frame converted = WB_TRY(converted_.take(stream_, format, Memory::kDevice));
  WB_TRY(converter_.convert(Image::of(picture.on(stream_)), Image::of(converted.picture), how));
  WB_TRY(stream_.wait());
  return converted;
}

Result<PreviewFrame> Painter::pair(const PreviewFrame& frame, const PreviewFrame& reference) {
  const bool turns = frame.orientation != reference.orientation;
  PictureFormat finer = finer_format(frame.video.picture, reference.video.picture);
  if (turns && finer.chroma == Chroma::k422) finer.chroma = Chroma::k444;
  PreviewFrame paired = frame;
  if (frame.video.encoding() == kRgb) paired.video = reference.video;
  const Colour &ours = frame.video.colour, &theirs = reference.video.colour;
  if (ours.primaries != theirs.primaries || ours.transfer != theirs.transfer)
    paired.video = tone_mapped(paired.video);
  const auto in_common_format = [&](const PreviewFrame& one) -> Result<Frame> {
    VideoFormat common = paired.video;
    common.picture = {one.video.picture.size, finer.chroma, finer.bit_depth};
    const Frame converted = WB_TRY(convert(one, one.decoded, common));
    return turns ? turn(converted, one.orientation) : converted;
  };
  paired.decoded = WB_TRY(in_common_format(frame));
  paired.filtered = WB_TRY(in_common_format(reference));
  paired.video.picture = paired.decoded.picture.format;
  paired.video.pixel_aspect = frame.video.pixel_aspect;
  if (!turns || frame.orientation == Orientation()) return paired;
  if (frame.orientation.transposes)
    std::swap(paired.video.pixel_aspect.numerator, paired.video.pixel_aspect.denominator);
  paired.orientation = {};
  paired.stats = {};
  return paired;
}

Result<Frame> Painter::turn(const Frame& picture, Orientation orientation) {
  if (orientation == Orientation()) return picture;
  PictureFormat format = picture.picture.format;
  format.size = orientation.of(format.size);
  const Frame turned = WB_TRY(converted_.take(stream_, format, Memory::kDevice));
  for (int c = 0; c < kComponents; ++c)
    orient(stream_, plane_of(picture.on(stream_), c), plane_of(turned.picture, c), orientation);
  WB_TRY(stream_.wait());
  return turned;
}

Result<Frame> Painter::download(const Frame& picture) {
  const Frame here = WB_TRY(downloaded_.stage(stream_, picture, Memory::kHost));
  WB_TRY(here.wait());
  return here;
}

Status save_png(const AnyPlane& pixels, Orientation orientation,
                const media::Destination& destination) {
  const Plane upright =
      WB_TRY(Plane::create(reference_stream(), {orientation.of(pixels.size), 32}, Memory::kHost));
  reference_orient(reference_stream(), pixels, upright.view(), orientation);
  media::RawOutput output = WB_TRY(media::RawOutput::create(destination));
  WB_TRY(media::write_png(output, upright.view()));
  return output.finish().status();
}

}  // namespace wavebrook::preview
