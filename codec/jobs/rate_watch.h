// Tells the user of a Dirac rate that could not be kept.
#pragma once

#include "codec/core/encoder.h"
#include "codec/core/notes.h"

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
  // Of the GOPs that empty the buffer.
  struct Starvation {
    int64_t first_frame;
    double highest_rate = 0;
    size_t max_bits = 0;  // In one picture.
  };

  double rate_of(Span span) const;
  std::string_view cause_of(double excess) const;

  const dirac::Plan* plan_;
  Span all_;
  double finest_ = dirac::kMaxIndex, coarsest_ = 0;  // Indices of GOPs.
  std::optional<Starvation> starved_;
};

}  // namespace wavebrook
