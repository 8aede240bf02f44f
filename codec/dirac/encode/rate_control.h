// Rate control in one pass. Each GOP gets a budget. Before each of its pictures, it takes the index
// at which a model says that the rest will meet that budget and keep the decoder's buffer.
#pragma once

#include "codec/dirac/encode/decoder_buffer.h"
#include "codec/dirac/encode/size_model.h"

namespace wavebrook::dirac {

struct Target {
  double index;  // With a budget, only a first guess.
  std::optional<int64_t> bytes;
  double tolerance = 0;  // The share by which the budget may be missed.
  Corrections corrections;
};

struct Outcome {
  double index = 0;  // The mean.
  int64_t bytes = 0;
  bool keeps_buffer = true;
  Corrections corrections;
};

// Within one GOP. Pictures count in coding order.
class GopRate {
 public:
  GopRate(const Plan& plan, const Target& target, std::span<const GopEntry> entries,
          const Lookahead& lookahead);

  // See Lookahead::macroblock_tree.
  double reuse(int picture) const { return reuses_[picture]; }
  // Whether the sizes of all pictures before this one should be learnt before its step is chosen.
  bool awaits_sizes(int picture) const;
  double choose_step(int picture);
  // With all of its units. Sizes come in order, but a few pictures late.
  void learn(int picture, int64_t bytes);

  // The rest is for after the last size.
  Outcome outcome() const;
  // Whether the GOP has missed by too much, and another pass can do better. It starts that pass.
  bool starts_again();

 private:
  void weigh_pictures(double index);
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
  std::optional<double> too_fine_, too_coarse_;  // First indices of passes that missed the budget.
  std::vector<double> reuses_, step_shares_;
  std::vector<double> wanted_, indices_;  // Before and after the buffer has had its say.
  std::vector<int> numbers_;              // By frame, in coding order.
  std::vector<int64_t> sizes_;
};

// What a GOP leaves unspent, or overspends, is settled from the GOP kLag later on, which also gets
// what its model has learnt. So the bytes do not depend on how many are coded at once, up to that
// number. Calls for GOPs less than kLag apart may run side by side.
class RateControl {
 public:
  static constexpr int kLag = 8;

  explicit RateControl(const Plan& plan)
      : settings_(plan.settings), frame_rate_(plan.sequence.video.frame_rate.value()) {}

  // Once for each GOP, which starts at frame `first`; and then with what became of it.
  Target target(int64_t first, int frames);
  void learn(int64_t first, const Outcome& outcome);

 private:
  // The latest GOP with some number, modulo kLag.
  struct Turn {
    double budget = 0;
    std::optional<Outcome> outcome;
  };

  Settings settings_;
  double frame_rate_;
  double allowed_ = 0;  // Bytes, for all GOPs so far.
  double credit_ = 0;   // Bytes left unspent that no GOP has been given yet.
  std::array<Turn, kLag> turns_;
};

}  // namespace wavebrook::dirac
