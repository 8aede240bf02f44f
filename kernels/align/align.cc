#include "kernels/align/align.h"

namespace wavebrook {

Status Aligner::find_motion(const PlaneSet& luma) {
  const Size size = luma.at[0].size;
  const Size padded{round_up(size.width, 16) + 2 * kSearchMargin, size.height + 2 * kSearchMargin};
  const Size half{divide_up(size.width, 2), divide_up(size.height, 2)};
  const Size blocks = search_.match_format(half).size;
  WB_TRY(stream_.reserve(votes_, kMaxAligned * sizeof(int32_t), Memory::kDevice));
  Layers<uint8_t> halves = WB_TRY(layers_in<uint8_t>(halves_, stream_, max_, half, half));
  FineSearch fine{.votes = votes_.data<int32_t>()};
  fine.luma = WB_TRY(
      layers_in<uint8_t>(padded_, stream_, max_, size, padded, {kSearchMargin, kSearchMargin}));
  fine.coarse = WB_TRY(layers_in<BlockMatch>(coarse_, stream_, max_, blocks, blocks));
  fine.motion = motion_ = WB_TRY(layers_in<Shift>(shifts_, stream_, max_, blocks, blocks));
  fine.motion.count = halves.count = luma.count;
  if (luma.count == 1) return {};

  // Noise and the aliasing of fields mislead a search less in a blurred picture.
  blur_and_pad_luma(stream_, luma, fine.luma, 1);
  halve(stream_, fine.luma, halves);
  WB_TRY(search_.search(halves[0], halves.without_first(), fine.coarse.without_first()));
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
