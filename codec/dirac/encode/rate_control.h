// Gives each GOP its budget, in one pass. A few GOPs are studied ahead, so that hard scenes get the
// bytes that easy ones can spare.
#pragma once

#include <deque>

#include "codec/dirac/encode/gop_rate.h"
#include "codec/dirac/encode/parallelism.h"

namespace wavebrook::dirac {

// GOP n + kLag inherits the surplus or debt of GOP n, and its model. So the GOPs between them can
// wait or be coded at once, with the same bytes. Their learn() may run beside any other call.
class RateControl {
 public:
  static constexpr int kLag = kMaxGopsAtOnce + kMaxGopsAhead;

  explicit RateControl(const Plan& plan) : plan_(plan) {}

  // If the plan looks ahead, call this for each GOP's frames, which are in device memory.
  Status foresee(Lookahead& lookahead, std::span<const PictureView> frames);
  // Call target() once for the GOP that starts at frame `first`, and then learn() with its outcome.
  Target target(int64_t first, int frames);
  void learn(int64_t first, const Outcome& outcome);

 private:
  // A slot holds the latest GOP with its number modulo kLag.
  struct GopSlot {
    double budget = 0;
    std::optional<Outcome> outcome;
  };
  struct Forecast {
    double share;  // The GOP's frames bring this many bytes at the average rate.
    double need;   // At any one index, the GOPs' sizes are in proportion to this.
  };

  double share_of(int frames) const;
  double allot(double share);

  Plan plan_;
  std::deque<Forecast> forecasts_;
  double allowed_ = 0;  // All GOPs so far may take this many bytes.
  double saved_ = 0;    // Their budgets have left this many of those for harder ones.
  double credit_ = 0;   // These bytes of their budgets are unspent, and no GOP has been given them.
  std::array<GopSlot, kLag> slots_;
};

}  // namespace wavebrook::dirac
