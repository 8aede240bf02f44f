#include "codec/jobs/preview/frame.h"

#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook::preview {

CodingStats coding_stats_of(const Decoded& decoded) {
  if (const auto& coding = decoded.motion)
    return {coding->header.type(), coding->bytes, coding->transform, {}, coding};
  if (!decoded.slices) return {};
  const std::vector<CodedPicture>& pictures = decoded.slices->pictures;
  const CodedPicture& first = pictures[0];
  const SliceGeometry& geometry = first.coding.geometry;
  CodingStats stats{.transform = geometry.transform};
  for (const CodedPicture& picture : pictures) stats.bytes += picture.bytes.size();
  const Size size = geometry.format.size;
  stats.slices = {
      geometry.slices,
      {round_up(size.width, 1 << geometry.transform.levels()),
       round_up(size.height, 1 << geometry.transform.depth) * static_cast<int>(pictures.size())}};
  for (const SliceSpan slice : first.slices) {
    stats.slices.bits.push_back(static_cast<int>(8 * slice.size));
    stats.slices.indices.push_back(
        read_slice_fields(first.bytes.data(), slice, first.coding.syntax).index);
  }
  return stats;
}

Result<std::array<int, kComponents>> samples_at(Stream& stream, const Frame& frame, int x, int y) {
  const PictureView& picture = frame.on(stream);
  const PictureFormat up_to_there{{x + 1, y + 1}, picture.format.chroma};
  const int bytes = picture.format.sample_bytes();
  std::array<int, kComponents> samples{};
  for (int c = 0; c < kComponents; ++c) {
    const auto [columns, rows] = up_to_there.plane_size(c);
    stream.copy(&samples[c],
                picture.planes[c] + (rows - 1) * picture.strides[c] + (columns - 1) * bytes, bytes);
  }
  WB_TRY(stream.wait());
  return samples;
}

}  // namespace wavebrook::preview
