#include "codec/media/output/pictures/ffv1_presets.h"

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {
namespace {

// In version 3, no slice has the chroma samples that lie across the edge of two. FFmpeg does not
// notice all such gaps, and also loses samples in slices that are only a pixel or two.
bool slices_cover(int length, int slices, int chroma_shift) {
  constexpr int kMinLength = 4;
  const auto edge = [&](int slice) { return length * slice / slices; };
  for (int slice = 0; slice < slices; ++slice) {
    const int covered =
        (edge(slice) >> chroma_shift) + AV_CEIL_RSHIFT(edge(slice + 1) - edge(slice), chroma_shift);
    const int needed =
        slice + 1 < slices ? edge(slice + 1) >> chroma_shift : AV_CEIL_RSHIFT(length, chroma_shift);
    if (covered < needed) return false;
  }
  return length >= kMinLength * slices;
}

}  // namespace

std::vector<std::string> ffv1_presets(const AVCodecParameters& video) {
  constexpr int kMinSideForSixteen = 480, kMaxAcross = 16;
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(video.format));
  const int first = std::min(video.width, video.height) >= kMinSideForSixteen ? 4 : 2;
  std::vector<std::string> presets;
  for (int step = 0; step < kMaxAcross; ++step) {
    const int across = (first - 1 + step) % kMaxAcross + 1;
    if (slices_cover(video.width, across, layout.log2_chroma_w) &&
        slices_cover(video.height, across, layout.log2_chroma_h))
      presets.push_back(fmt::format("g=1:level=3:slicecrc=1:slices={}", across * across));
  }
  presets.emplace_back("g=1:level=1");
  return presets;
}

}  // namespace wavebrook::media
