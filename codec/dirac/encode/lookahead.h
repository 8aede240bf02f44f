// A first look at a GOP, on small copies of its luma: where its scenes start, roughly how things
// move, and how much of each picture lives on in others.
#pragma once

#include "codec/dirac/encode/gop.h"
#include "kernels/motion/block_search.h"

namespace wavebrook::dirac {

class Lookahead {
 public:
  explicit Lookahead(Stream& stream) : stream_(stream) {}

  // Takes 8-bit frames in device memory, and gives their entries in coding order. It waits.
  Result<std::vector<GopEntry>> study(std::span<const PictureView> frames);

  // In device memory, at half the size. `picture` counts in coding order.
  PlaneView<BlockMatch> seeds(int picture, int reference) const {
    return field_in(matches_, kHalf, 2 * picture + reference);
  }
  // The macroblock tree. For each picture in coding order: how many times its errors will be seen,
  // if a picture that nothing reuses is quantised with this step.
  std::vector<double> macroblock_tree(std::span<const GopEntry> entries, double step) const;

 private:
  enum Scale { kHalf, kQuarter, kEighth, kScales };

  Status shrink(std::span<const PictureView> frames);
  Result<std::vector<double>> measure_changes(int frames);
  // From kEighth up to `finest`, whose matches become one field of matches_.
  void search(int frame, int reference, Scale finest, int field);
  Status download(Scale scale, int fields);
  PlaneView<BlockMatch> field_in(const Buffer& matches, Scale scale, int field) const;

  Stream& stream_;
  std::vector<std::array<Plane, kScales>> pyramids_;
  Size blocks_[kScales];
  Buffer rough_[kScales];
  Buffer matches_, on_host_;
};

}  // namespace wavebrook::dirac
