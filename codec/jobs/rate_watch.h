// Tells the user of a Dirac rate that could not be kept.
#pragma once

#include "codec/core/encoder.h"
#include "codec/core/notes.h"

namespace wavebrook {

class RateWatch {
 public:
  explicit RateWatch(const EncoderPlan& plan) : plan_(std::get_if<dirac::Plan>(&plan.codec)) {}

  void add(const Gop& gop);
  // The report is due after the last GOP.
  void report(const Notify& notify) const;

 private:
  struct Amount {
    int64_t bytes = 0, frames = 0;
  };
  // A starvation sums up the GOPs that empty the buffer.
  struct Starvation {
    int64_t first_frame;
    double max_rate = 0;
    size_t max_picture_bits = 0;
  };

  double rate_of(Amount amount) const;
  std::string_view cause_of(double excess) const;

  const dirac::Plan* plan_;
  Amount all_;
  double min_gop_index_ = dirac::kMaxIndex, max_gop_index_ = 0;
  double max_gop_rate_ = 0;
  std::optional<Starvation> starved_;
};

}  // namespace wavebrook
