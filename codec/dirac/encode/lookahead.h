// A first look at a GOP, on small copies of its luma: where its scenes start, roughly how things
// move, and how much of each picture lives on in others.
#pragma once

#include "codec/dirac/encode/gop.h"
#include "kernels/motion/block_search.h"

namespace wavebrook::dirac {

// Mean absolute differences in a picture's luma.
struct Difficulty {
  double activity = 0;  // From each sample to the one below.
  double residual = 0;  // From the better reference, but limited by each block's activity.
};

class Lookahead {
 public:
  explicit Lookahead(Stream& stream) : stream_(stream) {}

  // Takes frames in device memory, of 8 bits unless there is just one, and gives their entries in
  // coding order. It waits.
  Result<std::vector<GopEntry>> study(std::span<const PictureView> frames);

  // In device memory, at half the size. `picture` counts in coding order.
  PlaneView<BlockMatch> seeds(int picture, int reference) const {
    return field_in(matches_, kHalf, 2 * picture + reference);
  }
  // Queues a search between any two frames, into one of two spare fields.
  PlaneView<BlockMatch> find_seeds(int frame, int reference, int spare);
  // In coding order.
  const std::vector<Difficulty>& difficulties() const { return difficulties_; }
  // The macroblock tree. For each picture in coding order: how many times its errors will be seen,
  // if a picture that nothing reuses is quantised with this step.
  std::vector<double> macroblock_tree(std::span<const GopEntry> entries, double step) const;

 private:
  enum Scale { kHalf, kQuarter, kEighth, kScales };

  Status shrink(std::span<const PictureView> frames);
  Result<std::vector<double>> measure_changes(int frames);
  // From kEighth up to `finest`, whose matches become one field of matches_.
  void search(int frame, int reference, Scale finest, int field);
  void measure_activity(const PictureView& frame, int field);
  Difficulty difficulty_of(const GopEntry& entry, int picture, Size luma) const;
  Status download(Scale scale, int fields);
  PlaneView<BlockMatch> field_in(const Buffer& matches, Scale scale, int field) const;

  Stream& stream_;
  std::vector<std::array<Plane, kScales>> pyramids_;
  Size blocks_[kScales];
  Buffer rough_[kScales];
  // Two fields for each picture, then one of each frame's activity, and then the two spare ones.
  Buffer matches_, on_host_;
  int frames_ = 0;
  std::vector<Difficulty> difficulties_;
};

}  // namespace wavebrook::dirac
