#include "codec/dirac/encode/seed_search.h"

#include "codec/dirac/encode/tuning.h"
#include "kernels/decision/decision.h"

namespace wavebrook::dirac {

Status Pyramid::assign(Stream& stream, PlaneView<uint8_t> luma, int frame) {
  frame_ = frame;
  PlaneView<uint8_t> larger = luma;
  for (Plane& plane : planes_) {
    const Size size{divide_up(larger.size.width, 2), divide_up(larger.size.height, 2)};
    WB_TRY(plane.reshape(stream, {size}));
    const PlaneView<uint8_t> smaller = plane.view().as<uint8_t>();
    halve(stream, Layers<uint8_t>::of(larger), Layers<uint8_t>::of(smaller));
    larger = smaller;
  }
  return {};
}

Size Pyramid::blocks(Scale scale) const {
  const Size size = plane(scale).size;
  return {divide_up(size.width, kSeedBlock), divide_up(size.height, kSeedBlock)};
}

Status SeedSearch::search(const Pyramid& picture, const Pyramid& reference, Scale finest,
                          PlaneView<BlockMatch> matches) {
  // Things move further in a larger picture, and in a longer time.
  const int distance = std::abs(picture.frame() - reference.frame());
  int range =
      std::clamp(picture.plane(kEighth).size.width * (1 + distance) / Tuning::kWidthsPerRange,
                 Tuning::kMinRange, Tuning::kMaxRange);
  PlaneView<BlockMatch> coarser;
  for (int i = kEighth; i >= finest; --i) {
    const auto scale = static_cast<Scale>(i);
    const Size blocks = picture.blocks(scale);
    PlaneView<BlockMatch> found = matches;
    if (scale != finest) {
      WB_TRY(stream_.reserve(rough_[scale], blocks.area() * sizeof(BlockMatch), Memory::kDevice));
      found = {rough_[scale].data<BlockMatch>(), blocks, blocks.width};
    }
    match_blocks(stream_,
                 {picture.plane(scale), reference.plane(scale), kSeedBlock, range, found, coarser});
    coarser = found;
    range = 2 * range + 1;
  }
  return {};
}

}  // namespace wavebrook::dirac
