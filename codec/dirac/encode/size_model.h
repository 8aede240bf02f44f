// Predicts the sizes of a GOP's pictures from the lookahead, and learns from those that are coded.
#pragma once

#include "codec/dirac/encode/lookahead.h"

namespace wavebrook::dirac {

// The kinds are I, P, and B pictures that lie about 8, 4, 2 and 1 frames from their references.
inline constexpr int kPictureKinds = 6;

struct Corrections {
  // Pictures of each kind have come out this many times larger than predicted.
  double of_kind[kPictureKinds] = {1, 1, 1, 1, 1, 1};
  // A measured slope replaces the intra curve's own once such a picture has been coded with two
  // steps. At very low rates it is twice as steep, and quantisers chosen without it would swing.
  std::optional<double> intra_of_step;
};

class SizeModel {
 public:
  SizeModel(const PictureFormat& format, std::span<const GopEntry> entries,
            std::span<const Difficulty> difficulties, const Corrections& earlier);

  // Pictures count in coding order.
  double bytes(int picture, double step) const;
  void learn(int picture, double step, double bytes);
  // An inter picture's own slope holds only while its references stay as they are.
  void forget_slopes();
  const Corrections& corrections() const { return corrections_; }

 private:
  struct Point {
    double step, bytes;
  };
  struct PictureModel {
    int kind;
    Difficulty difficulty;
    std::optional<Point> last_coded;
    bool has_same_references = false;  // They have not been coded again since that point.
    std::optional<double> of_step;
  };
  struct Sums {
    double predicted = 0, actual = 0;
  };

  void learn_slope(PictureModel& picture, Point second);
  double uncorrected(const PictureModel& picture, double step) const;

  double samples_;
  std::vector<PictureModel> pictures_;
  Corrections earlier_, corrections_;
  Sums sums_[kPictureKinds];
};

}  // namespace wavebrook::dirac
