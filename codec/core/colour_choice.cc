#include "codec/core/colour_choice.h"

#include <fmt/ranges.h>

namespace wavebrook {

Colour usual_colour(int width, int height) {
  // IMX keeps lines of the vertical blanking above the picture.
  if (width == 720 && (height == 608 || height == 512)) height -= 32;
  if (width >= 1280 || height > 576) return {};
  if (height == 576 || height == 288) return {Primaries::kBt601With625Lines, ColourMatrix::kBt601};
  if (height == 480 || height == 486) return {Primaries::kBt601With525Lines, ColourMatrix::kBt601};
  return {Primaries::kBt709, ColourMatrix::kBt601};
}

VideoFormat tone_mapped(VideoFormat video) {
  if (!video.light().exceeds_bt709()) return video;
  video.colour = {.matrix = video.is_rgb() ? kRgb.matrix : ColourMatrix::kBt709};
  video.peak_nits = 0;
  return video;
}

VideoFormat video_in(const PixelLayout& layout, VideoFormat video) {
  if (layout.is_rgb != video.is_rgb()) video.set_encoding(layout.is_rgb ? kRgb : Encoding());
  video.picture = {video.picture.size, layout.chroma, layout.bit_depth};
  return video;
}

VideoFormat video_for(const PixelLayout& layout, const VideoFormat& video) {
  const VideoFormat converted = video_in(layout, video);
  const bool is_converted = video.picture.bit_depth > 8 || layout.is_rgb != video.is_rgb();
  const bool is_cut = video.light().is_hdr() && layout.bit_depth == 8 && is_converted;
  return is_cut ? tone_mapped(converted) : converted;
}

VideoFormat video_for_coding(const VideoFormat& video, int bit_depth, bool keeps_samples,
                             const Notifiers& notifiers) {
  constexpr int kMaxDepthInFfmpeg = 12;
  const VideoFormat cut =
      video_for(PixelLayout::planar(video.picture.chroma, bit_depth, video.is_rgb()), video);
  if (cut.colour != video.colour)
    notifiers.loss("HDR is tone-mapped to BT.709, as 8 bits cannot hold it");
  if (keeps_samples || bit_depth > kMaxDepthInFfmpeg) return cut;

  VideoFormat coded = cut;
  ColourMatrix& matrix = coded.colour.matrix;
  // Whoever restores HDR's labels for FFmpeg will assume BT.2020's matrix too.
  const bool is_usual_hdr = matrix == ColourMatrix::kBt2020 && coded.light().is_hdr();
  if (matrix != ColourMatrix::kBt601 && !is_usual_hdr) matrix = ColourMatrix::kBt709;
  if (bit_depth > 8) coded.is_full_range = false;
  if (coded != cut) notifiers.advice(describe_change(cut, coded) + ", as FFmpeg would misread it");
  return coded;
}

Conversion conversion_between(const VideoFormat& from, const VideoFormat& to, Siting siting) {
  Conversion how{from.encoding(), to.encoding(), siting, from.scan != Scan::kProgressive};
  if (from.light().exceeds_bt709() && !to.light().exceeds_bt709()) how.light = from.light();
  return how;
}

std::string describe_colour(const VideoFormat& video, const VideoFormat& other) {
  std::vector<std::string> parts;
  if (video.is_full_range != other.is_full_range)
    parts.emplace_back(video.is_full_range ? "full range" : "video range");
  const auto add = [&](auto Colour::*label, std::string_view what) {
    if (video.colour.*label != other.colour.*label)
      parts.push_back(fmt::format("the {} {}", name_of(video.colour.*label), what));
  };
  add(&Colour::matrix, "matrix");
  add(&Colour::primaries, "primaries");
  add(&Colour::transfer, "transfer");
  return fmt::format("{}", fmt::join(parts, " with "));
}

std::string describe_change(const VideoFormat& from, const VideoFormat& to) {
  return fmt::format("{} is converted to {}", describe_colour(from, to), describe_colour(to, from));
}

}  // namespace wavebrook
