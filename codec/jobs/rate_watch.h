// Tells the user of a Dirac rate that could not be kept.
#pragma once

#include "codec/core/encoder.h"
#include "codec/core/notify.h"

namespace wavebrook {

class RateWatch {
 public:
  explicit RateWatch(const EncoderPlan& plan) : plan_(std::get_if<dirac::Plan>(&plan.codec)) {}

  void add(const Gop& gop);
  // After the last GOP.
  void report(const Notify& notify) const;

 private:
  struct Span {
    int64_t bytes = 0, frames = 0;
  };

  double rate_of(Span span) const;

  const dirac::Plan* plan_;
  Span all_;
  std::optional<int64_t> first_starved_;  // A frame.
  double highest_starved_rate_ = 0;
};

}  // namespace wavebrook
