// Rate control needs one pass. Each GOP gets a budget, and each picture takes the index at which a
// model says that the rest will meet that budget and keep the decoder's buffer.
#pragma once

#include "codec/dirac/encode/plan.h"
#include "codec/dirac/encode/size_model.h"

namespace wavebrook::dirac {

struct Target {
  double index;  // With a budget, the index is only a first guess.
  std::optional<int64_t> bytes;
  double tolerance = 0;  // The budget may be missed by this share.
  Corrections corrections;
};

struct Outcome {
  double index = 0;  // The index is the mean over the GOP's pictures.
  int64_t bytes = 0;
  bool keeps_buffer = true;
  Corrections corrections;
};

// Controls the rate within one GOP. Pictures count in coding order.
class GopRate {
 public:
  GopRate(const Plan& plan, const Target& target, std::span<const GopEntry> entries,
          const Lookahead& lookahead);

  // Returns the picture's weight in the macroblock tree.
  double reuse(int picture) const { return reuses_[picture]; }
  // Says whether the sizes of all earlier pictures should be learnt before this one's step is set.
  bool awaits_sizes(int picture) const;
  double choose_step(int picture);
  // Learns a picture's size with all of its units. Sizes come in order, but a few pictures late.
  void learn(int picture, int64_t bytes);

  // outcome() and restart_if_missed() need the sizes of all pictures.
  Outcome outcome() const;
  // Starts another pass if the GOP has missed by too much and can do better, and says so.
  bool restart_if_missed();

 private:
  void weigh_pictures(double index);
  void reweigh_if_far_from(double earlier_index);
  double step_of(int picture, double index) const;
  double bytes_of(int picture, int next, double index) const;
  double repair_factor(int picture, int next, double index) const;
  bool keeps_buffer(int next, double index, double margin) const;
  double wanted_index(int next) const;
  double margin() const;

  const Plan& plan_;
  Target target_;
  std::span<const GopEntry> entries_;
  const Lookahead& lookahead_;
  SizeModel model_;
  int passes_ = 0, starved_passes_ = 0;
  // Earlier passes overshot and undershot the budget at these indices.
  std::optional<double> too_fine_, too_coarse_;
  std::vector<double> reuses_, step_shares_;
  std::vector<double> wanted_, indices_;  // The decoder's buffer may raise a wanted index.
  std::vector<int> numbers_;              // Each frame has this place in coding order.
  std::vector<int64_t> sizes_;
};

// GOP n + kLag inherits the surplus or debt of GOP n, and its model. So up to kLag GOPs can be
// coded at once with the same bytes. Calls for GOPs less than kLag apart may run side by side.
class RateControl {
 public:
  static constexpr int kLag = 8;

  explicit RateControl(const Plan& plan)
      : settings_(plan.settings), frame_rate_(plan.sequence.video.frame_rate.value()) {}

  // Call target() once for the GOP that starts at frame `first`, and then learn() with its outcome.
  Target target(int64_t first, int frames);
  void learn(int64_t first, const Outcome& outcome);

 private:
  // A slot holds the latest GOP with its number modulo kLag.
  struct GopSlot {
    double budget = 0;
    std::optional<Outcome> outcome;
  };

  Settings settings_;
  double frame_rate_;
  double allowed_ = 0;  // All GOPs so far may take this many bytes.
  double credit_ = 0;   // These bytes are unspent, and no GOP has been given them yet.
  std::array<GopSlot, kLag> slots_;
};

}  // namespace wavebrook::dirac
