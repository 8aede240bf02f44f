// A row of blocks at a time adds its weighted samples to a band of 16-bit sums. Neighbours with the
// same motion are fetched as one.
#include "kernels/prediction/fetch.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/prediction/prediction_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// Eight rows of a plane, or one row at eight offsets.
void filter_halves(const uint8_t* const* taps, int width, uint8_t* to) {
  const hn::ScalableTag<int16_t> d;
  const hn::Rebind<uint8_t, decltype(d)> bytes;
  const uint8_t* rows[2 * kHalfSampleTaps];
  std::copy_n(taps, std::size(rows), rows);
  for_each_vector(d, width, [&](int x, int count) WB_VECTOR_LAMBDA {
    auto sum = hn::Set(d, 16);
    WB_UNROLL
    for (int i = 0; i < kHalfSampleTaps; ++i) {
      sum += hn::Set(d, half_sample_tap(i)) * (load_widened(d, rows[kHalfSampleTaps - 1 - i] + x) +
                                               load_widened(d, rows[kHalfSampleTaps + i] + x));
    }
    store_up_to(hn::DemoteTo(bytes, hn::ShiftRight<5>(sum)), bytes, to + x, count);
  });
}

void upsample_strip(PlaneView<uint8_t> from, const HalfSamples& to, int top, int bottom) {
  constexpr int kMargin = HalfSamples::kMargin;
  const int width = from.size.width;
  PaddedRows<uint8_t> rows(from, 0, 2 * kHalfSampleTaps);
  const uint8_t* taps[2 * kHalfSampleTaps];
  for (int y = top; y < bottom; ++y) {
    for (int phase = 0; phase < 4; phase += 2) {
      uint8_t* whole = to.phase(phase).row(y);
      uint8_t* halves = to.phase(phase + 1).row(y);
      if (phase == 0 || y < 0 || y >= from.size.height - 1) {
        std::copy_n(rows.row(y), width, whole);
      } else {
        for (int i = 0; i < std::ssize(taps); ++i) taps[i] = rows.row(y + 1 + i - kHalfSampleTaps);
        filter_halves(taps, width, whole);
      }
      repeat_ends(whole, width, kMargin);
      for (int i = 0; i < std::ssize(taps); ++i) taps[i] = whole + 1 + i - kHalfSampleTaps;
      filter_halves(taps, width - 1, halves);
      std::fill_n(halves - kMargin, kMargin, whole[0]);
      std::fill_n(halves + width - 1, kMargin + 1, whole[width - 1]);
    }
  }
}

// Blocks are narrow, so wider vectors would be half empty.
using D = hn::CappedTag<uint16_t, 16>;
using V = hn::Vec<D>;
constexpr D d;

// Bilinear, or with 2 taps the mean of the first and last corners.
template <int kTaps>
class Sampler {
 public:
  HWY_INLINE explicit Sampler(const Fetch& fetch) : fetch_(fetch) {
    for (int i = 0; i < 4; ++i) weights_[i] = hn::Set(d, fetch.weight(i));
  }

  HWY_INLINE V at(int offset) const {
    if (kTaps == 2) {
      const hn::Rebind<uint8_t, D> bytes;
      return hn::PromoteTo(d, hn::AverageRound(hn::LoadU(bytes, fetch_.corners[0] + offset),
                                               hn::LoadU(bytes, fetch_.corners[3] + offset)));
    }
    V sum = hn::Set(d, 8);
    for (int i = 0; i < 4; ++i) sum += weights_[i] * load(i, offset);
    return hn::ShiftRight<4>(sum);
  }

 private:
  HWY_INLINE V load(int corner, int offset) const {
    return load_widened(d, fetch_.corners[corner] + offset);
  }

  Fetch fetch_;
  V weights_[4];
};

template <class Use>
HWY_INLINE void with_sampler(const Fetch& fetch, const Use& use) {
  if ((fetch.fraction_x | fetch.fraction_y) % 2 == 0 && fetch.weight(3) == 0)
    return use(Sampler<2>(fetch));
  use(Sampler<4>(fetch));
}

class BlockRows {
 public:
  explicit BlockRows(const PredictionJob& job)
      : job_(job),
        across_(job.rules.grid.across),
        down_(job.rules.grid.down),
        stride_(across_.span(across_.blocks) + kLanesOf<D>),
        sums_(stride_ * down_.length) {
    for (int i = 0; i < across_.overlap(); ++i) ramp_[i] = across_.ramp(i);
  }

  // The rows in which the blocks of rows `top` to `bottom` begin, and after the last all the rest.
  void predict(int top, int bottom) {
    for (int row = std::max(top - 1, 0); row < bottom && down_.start(row) < down_.samples; ++row) {
      add_row(row);
      if (row >= top) write(row, row == down_.blocks - 1 ? down_.length : down_.separation);
      const auto carried =
          std::copy(sums_.begin() + stride_ * down_.separation, sums_.end(), sums_.begin());
      std::fill(carried, sums_.end(), 0);
    }
  }

 private:
  void add_row(int row) {
    for (int j = 0; j < down_.length; ++j) weights_down_[j] = down_.weight(row, 1, j);
    const Motion* blocks = job_.blocks.row(row);
    for (int first = 0, count = 1; first < across_.blocks && across_.start(first) < across_.samples;
         first += count) {
      count = 1;
      while (first + count < across_.blocks && across_.span(count + 1) <= HalfSamples::kMaxSpan &&
             blocks[first + count].is_like(blocks[first])) {
        ++count;
      }
      add_run(blocks[first], first, count, row);
    }
  }

  void add_run(const Motion& motion, int first, int count, int row) {
    const PredictionRules& rules = job_.rules;
    const auto fetch = [&](int reference) {
      return Fetch(job_.references[reference], across_.start(first), down_.start(row),
                   motion.vectors[reference], rules.grid, rules.precision);
    };
    if (motion.references == 0) {
      const V dc = hn::Set(d, motion.dc[job_.component] + 128);
      return accumulate(first, count, [&](int /*offset*/) WB_VECTOR_LAMBDA { return dc; });
    }
    with_sampler(fetch(motion.uses(0) ? 0 : 1), [&](const auto& one) WB_VECTOR_LAMBDA {
      if (motion.references != 3) {
        return accumulate(first, count,
                          [&](int offset) WB_VECTOR_LAMBDA { return one.at(offset); });
      }
      const V weights[] = {hn::Set(d, rules.weights[0]), hn::Set(d, rules.weights[1])};
      const V rounding = hn::Set(d, (1 << rules.weight_bits) / 2);
      const int bits = rules.weight_bits;
      with_sampler(fetch(1), [&](const auto& other) WB_VECTOR_LAMBDA {
        accumulate(first, count, [&](int offset) WB_VECTOR_LAMBDA {
          return hn::ShiftRightSame(
              weights[0] * one.at(offset) + weights[1] * other.at(offset) + rounding, bits);
        });
      });
    });
  }

  template <class ValueAt>
  HWY_INLINE void accumulate(int first, int count, const ValueAt& value_at) {
    const int inner = count * across_.separation;
    const int span = across_.span(count);
    uint16_t weights[HalfSamples::kMaxSpan + kLanesOf<D>] = {};
    std::fill_n(weights, span, kFullWeight);
    for (int i = 0; i < across_.overlap(); ++i) {
      if (first > 0) weights[i] = ramp_[i];
      if (first + count < across_.blocks) weights[inner + i] = kFullWeight - ramp_[i];
    }
    const int from_stride = job_.references[0].stride;
    const int rows = down_.length;
    const int stride = stride_;
    for (int i = 0; i < span; i += kLanesOf<D>) {
      const V across = hn::LoadU(d, weights + i);
      uint16_t* sum = &sums_[first * across_.separation + i];
      for (int j = 0; j < rows; ++j, sum += stride) {
        hn::StoreU(hn::LoadU(d, sum) +
                       across * hn::Set(d, weights_down_[j]) * value_at(j * from_stride + i),
                   d, sum);
      }
    }
  }

  void write(int row, int rows) const {
    const hn::ScalableTag<int16_t> wide;
    for (int j = std::max(-down_.start(row), 0);
         j < std::min(rows, down_.samples - down_.start(row)); ++j) {
      const auto* sums = reinterpret_cast<const int16_t*>(&sums_[j * stride_ - across_.start(0)]);
      int16_t* to = job_.prediction.row(down_.start(row) + j);
      for_each_vector(wide, across_.samples, [&](int x, int count) WB_VECTOR_LAMBDA {
        store_up_to(hn::ShiftRight<6>(load_up_to(wide, sums + x, count) + hn::Set(wide, 32)), wide,
                    to + x, count);
      });
    }
  }

  const PredictionJob& job_;
  BlockAxis across_, down_;
  int stride_;
  std::vector<uint16_t> sums_;
  uint16_t ramp_[kMaxBlockLength / 2] = {};
  uint16_t weights_down_[kMaxBlockLength] = {};
};

void predict_strip(const PredictionJob& job, int top, int bottom) {
  BlockRows(job).predict(top, bottom);
}

void residual_strip(ResidualJob job, bool subtracts, int top, int bottom) {
  const hn::ScalableTag<int16_t> wide;
  const hn::Rebind<uint8_t, decltype(wide)> bytes;
  const auto zero = hn::Set(wide, static_cast<int16_t>(kResidualZero));
  for (int y = top; y < bottom; ++y) {
    auto* residual =
        job.residual.data == nullptr ? nullptr : reinterpret_cast<int16_t*>(job.residual.row(y));
    uint8_t* samples = job.samples.row(y);
    const int16_t* predicted = job.prediction.row(y);
    for_each_vector(wide, job.samples.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto prediction = load_up_to(wide, predicted + x, count);
      if (subtracts) {
        const auto source = hn::PromoteTo(wide, load_up_to(bytes, samples + x, count));
        store_up_to((source - prediction) ^ zero, wide, residual + x, count);
      } else {
        const auto sum =
            residual == nullptr
                ? prediction
                : hn::SaturatedAdd(prediction, load_up_to(wide, residual + x, count) ^ zero);
        store_up_to(hn::DemoteTo(bytes, sum), bytes, samples + x, count);
      }
    });
  }
}

void pull_strip(const PullJob& job, int top, int bottom) {
  const hn::ScalableTag<int16_t> wide;
  const hn::Rebind<uint8_t, decltype(wide)> bytes;
  for (int y = top; y < bottom; ++y) {
    for_each_vector(wide, job.source.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
      const auto source = hn::PromoteTo(wide, load_up_to(bytes, job.source.row(y) + x, count));
      const auto distance = source - load_up_to(wide, job.prediction.row(y) + x, count);
      const auto sign = hn::BroadcastSignBit(distance);
      const auto pull = hn::Clamp(hn::Set(wide, job.reach) - hn::Abs(distance), hn::Zero(wide),
                                  hn::ShiftLeft<3>(hn::Abs(distance)));
      store_up_to(
          hn::DemoteTo(bytes, source - hn::ShiftRight<4>((pull ^ sign) - sign + hn::Set(wide, 8))),
          bytes, job.filtered.row(y) + x, count);
    });
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {

HWY_EXPORT(upsample_strip);
HWY_EXPORT(predict_strip);
HWY_EXPORT(residual_strip);
HWY_EXPORT(pull_strip);

// No known encoder writes anything else.
static bool has_samples_for_values(const PredictionJob& job) {
  const PredictionRules& rules = job.rules;
  return !rules.has_global && !job.has_wide_dc && rules.weight_bits <= 8 && rules.weights[0] >= 0 &&
         rules.weights[1] >= 0 && rules.weights[0] + rules.weights[1] == 1 << rules.weight_bits;
}

template <bool kSubtracts>
static void combine(Stream& /*stream*/, const ResidualJob& job) {
  for_each_strip(job.samples.size.height, 32, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(residual_strip)(job, kSubtracts, top, bottom);
  });
}

}  // namespace wavebrook::cpu

void wavebrook::cpu_upsample(Stream& /*stream*/, PlaneView<uint8_t> from, const HalfSamples& to) {
  using namespace cpu;
  constexpr int kMargin = HalfSamples::kMargin;
  for_each_strip(from.size.height + 2 * kMargin, 16, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(upsample_strip)(from, to, top - kMargin, bottom - kMargin);
  });
}

void wavebrook::cpu_predict_obmc(Stream& stream, const PredictionJob& job) {
  using namespace cpu;
  if (!has_samples_for_values(job)) return reference_predict_obmc(stream, job);
  for_each_strip(job.blocks.size.height, 2 * kSuperblock, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(predict_strip)(job, top, bottom);
  });
}

void wavebrook::cpu_subtract_obmc(Stream& stream, const ResidualJob& job) {
  cpu::combine<true>(stream, job);
}

void wavebrook::cpu_pull_towards_obmc(Stream& /*stream*/, const PullJob& job) {
  using namespace cpu;
  for_each_strip(job.source.size.height, 32, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(pull_strip)(job, top, bottom);
  });
}

void wavebrook::cpu_add_obmc(Stream& stream, const ResidualJob& job) {
  cpu::combine<false>(stream, job);
}
#endif
