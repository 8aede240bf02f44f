// Controls the rate within one GOP. Each wave of pictures takes the indices at which a model says
// that the rest will meet the GOP's budget and keep the decoder's buffer.
#pragma once

#include <tuple>

#include "codec/dirac/encode/decoder_buffer.h"
#include "codec/dirac/encode/size_model.h"

namespace wavebrook::dirac {

struct Target {
  double index;  // With a budget, the index is only a first guess.
  std::optional<int64_t> bytes;
  double tolerance = 0;  // The budget may be missed by this share.
  Corrections corrections;
};

// Of two passes the one with the lesser faults is kept. The gravest kind comes first.
struct Faults {
  double starvation = 0;  // The decoder's buffer lacks this many bytes.
  double miss = 0;        // The size is this many doublings off the budget, if that matters.
  double error = 0;       // The squared error is measured only under a maximum rate.

  bool operator<(const Faults& other) const {
    return std::tie(starvation, miss, error) < std::tie(other.starvation, other.miss, other.error);
  }
};

struct Outcome {
  double index = 0;  // The index is the mean over the GOP's pictures.
  int64_t bytes = 0;
  Faults faults;
  Corrections corrections;
};

// Pictures count in coding order.
class GopRate {
 public:
  GopRate(const Plan& plan, const Target& target, std::span<const GopEntry> entries,
          const Lookahead& lookahead);

  // Returns the picture's weight in the macroblock tree.
  double reuse(int picture) const { return reuses_[picture]; }
  double step(int picture) const { return step_of(picture, indices_[picture]); }
  // Returns the index at which the model expects the whole GOP to meet its budget.
  double expected_index() const { return index_for_budget(Floors(entries_.size(), kNoFloor)); }

  // If it does not, learn() may wait until the end of the pass.
  bool steers_by_sizes() const { return target_.bytes || buffer_; }

  void choose_steps(std::span<const int> wave);
  // Learns a picture's size with all of its units.
  void learn(int picture, int64_t bytes);
  // Gives new steps to those of the wave whose sizes do not suit the buffer, and returns them.
  std::vector<int> choose_again(std::span<const int> wave);

  // These two need the sizes of all pictures.
  Outcome outcome() const;
  // Starts another pass if the GOP has missed by too much and can do better, and says so.
  bool restart_if_missed();

 private:
  // The decoder's buffer keeps some pictures at a coarser index than the others.
  using Floors = std::vector<double>;
  static constexpr double kNoFloor = -100;
  struct Attempt {
    double index;
    double excess;  // The pass took this many doublings more than the budget.
  };

  void weigh_pictures(double index);
  void reweigh_if_far_from(double earlier_index);
  double step_of(int picture, double index) const;
  std::vector<double> indices_at(double index, const Floors& floors) const;
  std::vector<double> sizes_at(std::span<const double> indices, double margin) const;
  double repair_factor(int picture, std::span<const double> indices) const;
  double index_for_budget(const Floors& floors) const;
  double wanted_index(const Floors& floors) const;
  std::pair<double, std::vector<double>> plan_indices(double margin) const;
  double starvation() const;
  bool is_limited() const;
  double excess() const;
  bool misses_budget() const;
  bool is_uneven(std::span<const double> sizes) const;

  const Plan& plan_;
  Target target_;
  std::span<const GopEntry> entries_;
  const Lookahead& lookahead_;
  std::optional<DecoderBuffer> buffer_;
  SizeModel model_;
  int passes_ = 0, tries_ = 0;
  double margin_;
  // Earlier passes overshot and undershot the budget.
  std::optional<Attempt> too_fine_, too_coarse_;
  std::vector<double> reuses_, step_shares_;
  std::vector<int> numbers_;  // Each frame has this place in coding order.
  // The pictures of the waves so far would have had these, were there no decoder's buffer.
  std::vector<double> wanted_;
  std::vector<double> indices_;
  std::vector<std::optional<int64_t>> sizes_;
};

}  // namespace wavebrook::dirac
