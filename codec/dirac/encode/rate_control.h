// An average bit rate: each GOP gets a budget, and is coded again until its one index meets that.
#pragma once

#include "codec/dirac/encode/plan.h"

namespace wavebrook::dirac {

struct Target {
  double index;  // With a budget, only the first guess.
  std::optional<int64_t> bytes;
};

struct Outcome {
  double index = 0;
  int64_t bytes = 0;
};

class IndexSearch {
 public:
  explicit IndexSearch(int64_t budget) : budget_(budget) {}

  // Takes the latest pass. Gives nothing once that is near enough, or no other will be nearer.
  std::optional<double> next(Outcome last);

 private:
  int64_t budget_;
  int passes_ = 0;
  std::optional<Outcome> previous_, too_large_, too_small_;
};

// What a GOP leaves unspent, or overspends, goes to the GOP kLag later. So the bytes do not
// depend on how many are coded at once, up to that number. Calls for GOPs less than kLag apart may
// run side by side.
class RateControl {
 public:
  static constexpr int kLag = 4;

  explicit RateControl(const Plan& plan) : settings_(plan.settings), video_(plan.sequence.video) {}

  // Once for each GOP, which starts at frame `first`; and then with what became of it.
  Target target(int64_t first, int frames);
  void learn(int64_t first, Outcome outcome);

 private:
  struct Chain {
    int64_t credit = 0;
    std::optional<double> index;
  };

  Settings settings_;
  VideoFormat video_;
  std::array<Chain, kLag> chains_;
};

}  // namespace wavebrook::dirac
