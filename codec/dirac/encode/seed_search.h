// Finds rough vectors between two frames, on copies of their luma that are halved three times.
#pragma once

#include <array>

#include "kernels/motion/block_search.h"

namespace wavebrook::dirac {

enum Scale { kHalf, kQuarter, kEighth, kScales };

class Pyramid {
 public:
  // Queues the halving of a plane in device memory.
  Status assign(Stream& stream, PlaneView<uint8_t> luma, int frame);

  int frame() const { return frame_; }
  PlaneView<uint8_t> plane(Scale scale) const { return planes_[scale].view().as<uint8_t>(); }
  Size blocks(Scale scale) const;

 private:
  std::array<Plane, kScales> planes_;
  int frame_ = 0;
};

class SeedSearch {
 public:
  explicit SeedSearch(Stream& stream) : stream_(stream) {}

  // Queues a search from kEighth up to `finest`, whose blocks get their matches in device memory.
  Status search(const Pyramid& picture, const Pyramid& reference, Scale finest,
                PlaneView<BlockMatch> matches);

 private:
  Stream& stream_;
  Buffer rough_[kScales];
};

}  // namespace wavebrook::dirac
