#include "codec/jobs/preview/frame.h"

#include "kernels/slices/decode/slice_fields.h"

namespace wavebrook::preview {

Anatomy anatomy_of(const Decoded& decoded) {
  if (const auto& coding = decoded.motion)
    return {coding->header.type(), coding->bytes, coding->transform, {}, coding};
  if (!decoded.slices) return {};
  const std::vector<vc2::CodedPicture>& pictures = decoded.slices->pictures;
  const vc2::CodedPicture& first = pictures[0];
  const SliceGeometry& geometry = first.coding.geometry;
  Anatomy anatomy{.transform = geometry.transform};
  for (const vc2::CodedPicture& picture : pictures) anatomy.bytes += picture.bytes.size();
  const Size size = geometry.format.size;
  anatomy.slices = {
      geometry.slices,
      {round_up(size.width, 1 << geometry.transform.levels()),
       round_up(size.height, 1 << geometry.transform.depth) * static_cast<int>(pictures.size())}};
  for (const SliceSpan slice : first.slices) {
    anatomy.slices.bytes.push_back(static_cast<int>(slice.size));
    anatomy.slices.indices.push_back(
        read_slice_fields(first.bytes.data(), slice, first.coding.syntax).index);
  }
  return anatomy;
}

Result<std::shared_ptr<const Picture>> keep_on_host(Stream& stream, const PictureView& picture) {
  auto copy = std::make_shared<Picture>();
  WB_TRY(copy->reshape(reference_stream(), picture.format, Memory::kHost));
  copy_picture(stream, picture, copy->view());
  WB_TRY(stream.wait());
  return copy;
}

}  // namespace wavebrook::preview
