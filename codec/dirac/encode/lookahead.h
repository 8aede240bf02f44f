// The lookahead studies small copies of a GOP's luma, to find where its scenes start, roughly how
// things move, and how much of each picture lives on in others.
#pragma once

#include "codec/dirac/encode/gop.h"
#include "codec/dirac/encode/seed_search.h"

namespace wavebrook::dirac {

// Both measures are mean absolute differences in a picture's luma.
struct Difficulty {
  double activity = 0;  // Each sample is compared with the one below.
  double residual = 0;  // Each block takes the better reference, and its activity limits it.
};

class Lookahead {
 public:
  explicit Lookahead(Stream& stream) : stream_(stream), search_(stream) {}

  // Takes frames in device memory, of 8 bits unless there is just one. Waits, and gives their
  // entries in coding order, in which difficulties() and all numbers of pictures count too.
  Result<std::vector<GopEntry>> study(std::span<const PictureView> frames);

  // Returns a picture's rough vectors at half the size, in device memory.
  PlaneView<BlockMatch> seeds(int picture, int reference) const {
    return field_in(matches_, kHalf, 2 * picture + reference);
  }
  const Pyramid& pyramid(int frame) const { return pyramids_[frame]; }
  const std::vector<Difficulty>& difficulties() const { return difficulties_; }
  // Returns how many times each picture's errors will be seen, if a picture that nothing reuses is
  // quantised with this step.
  std::vector<double> macroblock_tree(std::span<const GopEntry> entries, double step) const;

 private:
  Size blocks(Scale scale) const { return pyramids_[0].blocks(scale); }
  Status shrink(std::span<const PictureView> frames);
  Result<std::vector<double>> measure_changes(int frames);
  Status search(int frame, int reference, Scale finest, int field);
  void measure_activity(const PictureView& frame, int field);
  Difficulty difficulty_of(const GopEntry& entry, int picture, Size luma) const;
  Status download(Scale scale, int fields);
  PlaneView<BlockMatch> field_in(const Buffer& matches, Scale scale, int field) const;

  Stream& stream_;
  SeedSearch search_;
  std::vector<Pyramid> pyramids_;
  // The matches are two fields for each picture, and one of each frame's activity.
  Buffer matches_, on_host_;
  int frames_ = 0;
  std::vector<Difficulty> difficulties_;
};

}  // namespace wavebrook::dirac
