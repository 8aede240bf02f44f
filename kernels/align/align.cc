#include "kernels/align/align.h"

namespace wavebrook {

Status Aligner::find_motion(const PlaneSet& luma) {
  const Size size = luma.at[0].size;
  const Size padded{round_up(size.width, 16) + 2 * kSearchMargin, size.height + 2 * kSearchMargin};
  const Size half{divide_up(size.width, 2), divide_up(size.height, 2)};
  const PlaneFormat matches = search_.match_format(half);
  const Size blocks = matches.size;
  WB_TRY(stream_.reserve(votes_, kMaxAligned * sizeof(int32_t), Memory::kDevice));
  for (Plane& plane : halves_) WB_TRY(plane.reshape(stream_, {half}));
  FineSearch fine{.votes = votes_.data<int32_t>()};
  fine.luma = WB_TRY(
      layers_in<uint8_t>(padded_, stream_, max_, size, padded, {kSearchMargin, kSearchMargin}));
  fine.coarse = WB_TRY(layers_in<BlockMatch>(coarse_, stream_, max_, blocks, blocks));
  fine.motion = motion_ = WB_TRY(layers_in<Shift>(shifts_, stream_, max_, blocks, blocks));
  fine.motion.count = luma.count;
  if (luma.count == 1) return {};

  pad_luma(stream_, luma, fine.luma);
  halve(stream_, fine.luma[0], halves_[0].view().as<uint8_t>());
  for (int layer = 1; layer < luma.count; ++layer) {
    halve(stream_, fine.luma[layer], halves_[1].view().as<uint8_t>());
    const AnyPlane found{matches, reinterpret_cast<uint8_t*>(fine.coarse[layer].data),
                         coarse_.view().stride};
    WB_TRY(search_.search(halves_[0].view(), halves_[1].view(), found));
  }
  match_finely(stream_, fine);
  return {};
}

Result<Layers<int16_t>> Aligner::align(const PlaneSet& planes, int component, Chroma chroma) {
  const Size cell = PictureFormat{{kAlignBlock, kAlignBlock}, chroma}.plane_size(component);
  Warp job{planes, motion_, cell};
  const Size whole{job.cells().width * cell.width, job.cells().height * cell.height};
  job.to = WB_TRY(layers_in<int16_t>(aligned_[std::min(component, 1)], stream_, max_,
                                     planes.at[0].size, whole, {cell.width / 2, cell.height / 2}));
  job.to.count = planes.count;
  warp_planes(stream_, job);
  return job.to;
}

}  // namespace wavebrook
