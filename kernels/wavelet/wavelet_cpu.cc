// Each level is one sweep down the plane. Rows pass through a small ring, where every vertical
// step follows the one before it by a few rows, so nothing leaves the cache half done.
#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <atomic>

#include "kernels/runtime/threads.h"
#include "kernels/wavelet/rows_cpu.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook {
namespace {

using cpu::kRowMargin;
using cpu::SampleRow;
using cpu::SplitRow;

// Rows of a band. A thread works on one strip, and recomputes the halo around it.
struct Strip {
  int begin;
  int end;
};

template <class Function>
void for_each_strip(int band_height, Function function) {
  constexpr int kRowsPerStrip = 64;
  const int strips = divide_up(band_height, kRowsPerStrip);
  parallel_for(strips, [&](int strip) {
    function(Strip{band_height * strip / strips, band_height * (strip + 1) / strips});
  });
}

// The most recent pairs of rows: for each, the vertically low row and the high one.
template <class Value>
class RowRing {
 public:
  RowRing(int pairs_across, int rows)
      : pairs_(pairs_across),
        half_stride_(round_up(pairs_across, kRowMargin) + kRowMargin),
        rows_(rows),
        values_(hwy::AllocateAligned<Value>(size())) {
    std::fill_n(values_.get(), size(), 0);
  }

  // The oldest pair becomes the newest.
  void turn() { newest_ = slot_of(rows_ - 1); }
  SplitRow<Value> row(Half vertical, int age) const {
    const std::ptrdiff_t row = 2 * slot_of(age) + static_cast<int>(vertical);
    Value* low = values_.get() + kRowMargin + row * 2 * half_stride_;
    return {low, low + half_stride_, pairs_};
  }
  // From the start of a row's low half to the end of its high half.
  int span() const { return half_stride_ + pairs_; }

 private:
  size_t size() const { return kRowMargin + size_t{4} * rows_ * half_stride_; }
  int slot_of(int age) const { return newest_ - age + (age > newest_ ? rows_ : 0); }

  int pairs_;
  int half_stride_;
  int rows_;
  int newest_ = 0;
  hwy::AlignedFreeUniquePtr<Value[]> values_;
};

// Lifts down the columns of a strip. produce(y, low, high) fills a pair of rows, and
// consume(y, low, high) takes it when finished and may change it. The last `kept` stay in place.
template <class Value, class Produce, class Consume>
void lift_down(Wavelet wavelet, Direction direction, const cpu::RowLifting<Value>& lifting,
               Size band, Strip strip, int kept, Produce produce, Consume consume) {
  const WaveletFilter filter = filter_of(wavelet);
  // A step waits for the rows it reads, and until the step before has read the row it changes.
  LiftingStep steps[std::size(filter.synthesis)];
  int lags[std::size(steps)];
  int lag = 0;
  int reach_back = 0;
  for (int index = 0; index < filter.step_count; ++index) {
    const LiftingStep& step = steps[index] = filter.step(direction, index);
    lags[index] = lag += std::max(step.last(), reach_back);
    reach_back = -step.first;
  }
  const int delay = lag + reach_back;
  RowRing<Value> ring(band.width, delay + kept);
  const int first = std::max(strip.begin - filter.halo(direction), 0);
  const int last = std::min(strip.end + filter.halo(direction), band.height) - 1;

  for (int newest = first; newest < strip.end + delay; ++newest) {
    ring.turn();
    if (newest <= last) produce(newest, ring.row(Half::kLow, 0), ring.row(Half::kHigh, 0));
    for (int index = 0; index < filter.step_count; ++index) {
      const int y = newest - lags[index];
      if (y < first || y > last) continue;
      const LiftingStep& step = steps[index];
      const Value* sources[kMaxTaps];
      for (int i = 0; i < step.count; ++i) {
        const int age = newest - std::clamp(y + step.first + i, first, last);
        sources[i] = ring.row(cpu::opposite(step.target), age).low;
      }
      lifting.steps[index](sources, ring.row(step.target, lags[index]).low, ring.span());
    }
    if (const int done = newest - delay; done >= strip.begin)
      consume(done, ring.row(Half::kLow, delay), ring.row(Half::kHigh, delay));
  }
}

// The full-size side of a level: a plane of the picture, or the low band of the next finer level.
struct SamplePlane {
  SamplePlane(const PictureView& picture, int component, int coded_depth)
      : first{picture.planes[component], picture.format.sample_bytes(),
              picture.format.plane_size(component).width, picture.format.bit_depth, coded_depth},
        stride(picture.strides[component]),
        height(picture.format.plane_size(component).height) {}
  explicit SamplePlane(PlaneView<int32_t> band)
      : first{band.data, sizeof(int32_t), band.size.width},
        stride(band.stride * first.sample_bytes),
        height(band.size.height) {}

  // The last row repeats.
  SampleRow row(int y) const {
    SampleRow result = first;
    result.samples = static_cast<uint8_t*>(first.samples) + std::min(y, height - 1) * stride;
    return result;
  }

  SampleRow first;
  std::ptrdiff_t stride;
  int height;
};

class CpuTransform final : public WaveletTransform {
 public:
  using WaveletTransform::WaveletTransform;

  void analyse_levels(const PictureView& picture) override {
    const Wavelet wavelet = transform().horizontal;
    parallel_for(kComponents, [&](int c) {
      for (int level = transform().levels(); level >= 1; --level) {
        const SamplePlane source = samples_of(picture, c, picture.format.bit_depth, level);
        if (level == transform().levels() &&
            cpu::has_short_analysis(wavelet, picture.format.bit_depth)) {
          analyse_level(cpu::short_analysis_rows(wavelet), source, c, level);
        } else {
          analyse_level(cpu::analysis_rows(wavelet), source, c, level);
        }
      }
    });
    if (!has_overflowed_.exchange(false)) return;
    coefficients().widen();
    analyse_levels(picture);
  }

  void synthesise(const PictureView& picture, const CodedDepths& depths) override {
    parallel_for(kComponents, [&](int c) {
      if (transform().levels() == 0) output_dc_band({picture, c, depths[c]}, c);
      for (int level = 1; level <= transform().levels(); ++level) {
        synthesise_level(samples_of(picture, c, depths[c], level), c, level);
      }
    });
  }

 private:
  SamplePlane samples_of(const PictureView& picture, int c, int coded_depth, int level) const {
    if (level == transform().levels()) return {picture, c, coded_depth};
    return SamplePlane(low_band<int32_t>(c, level + 1));
  }

  template <class Value>
  void analyse_level(const cpu::AnalysisRows<Value>& rows, const SamplePlane& source, int c,
                     int level) {
    const LevelMap map = coefficients().level_map(c, level);
    const Wavelet wavelet = transform().horizontal;
    const int shift = filter_of(wavelet).shift;
    const Size slices = coefficients().geometry().slices;
    // A slice as wide as the picture takes whole cache lines from a single row.
    const int kept = slices.width == 1 ? 1
                                       : std::min(divide_up(map.size.height, slices.height),
                                                  cpu::BandRows<Value>::kMaxRows);
    const PlaneView<int32_t> next_level = low_band<int32_t>(c, level);
    const auto load_row = [&](int y, SplitRow<Value> row) {
      rows.split(source.row(y), shift, lowering(level), row);
      rows.lift.across(row);
    };
    const auto load_rows = [&](int y, SplitRow<Value> low, SplitRow<Value> high) {
      load_row(2 * y, low);
      load_row(2 * y + 1, high);
    };
    for_each_strip(map.size.height, [&](Strip strip) {
      cpu::BandRows<Value> done{level == 1 ? kDcBeforeLevelOne : kHighLow, strip.begin};
      const auto store_bands = [&](int y, SplitRow<Value> low, SplitRow<Value> high) {
        if (level > 1) rows.copy(low.low, low.pairs, next_level.row(y));
        done.add(low, high);
        if (done.count == kept || y + 1 == strip.end || map.rows[y + 1].offset == 0) {
          scatter(rows, done, map);
          done.top += std::exchange(done.count, 0);
        }
      };
      lift_down(wavelet, Direction::kAnalysis, rows.lift, map.size, strip, kept, load_rows,
                store_bands);
    });
  }

  template <class Value>
  void scatter(const cpu::AnalysisRows<Value>& rows, const cpu::BandRows<Value>& done,
               const LevelMap& map) {
    if (!coefficients().is_short()) return rows.scatter(done, map, coefficients().values());
    if (!rows.scatter_shorts(done, map, coefficients().values<int16_t>())) has_overflowed_ = true;
  }

  void synthesise_level(const SamplePlane& target, int c, int level) const {
    using Row = SplitRow<int32_t>;
    const LevelMap map = coefficients().level_map(c, level);
    const cpu::SynthesisRows rows = cpu::synthesis_rows(transform().horizontal);
    const int shift = filter_of(transform().horizontal).shift;
    const int32_t* values = coefficients().values();
    const PlaneView<int32_t> coarser = low_band<int32_t>(c, level);
    const auto load_low_row = [&](int y, Row low) {
      if (level == 1) {
        rows.gather(values, map, kDcBeforeLevelOne, y, low.low);
      } else {
        std::copy_n(coarser.row(y), low.pairs, low.low);
      }
      rows.gather(values, map, kHighLow, y, low.high);
    };
    const auto store_row = [&](int y, Row row) {
      if (y >= target.height) return;
      rows.lift.across(row);
      rows.merge(row, shift, target.row(y));
    };
    const auto load_bands = [&](int y, Row low, Row high) {
      load_low_row(y, low);
      rows.gather(values, map, kLowHigh, y, high.low);
      rows.gather(values, map, kHighHigh, y, high.high);
    };
    const auto store_rows = [&](int y, Row low, Row high) {
      store_row(2 * y, low);
      store_row(2 * y + 1, high);
    };
    const Wavelet down = transform().vertical;
    for_each_strip(map.size.height, [&](Strip strip) {
      if (!transform().is_horizontal_only(level)) {
        return lift_down(down, Direction::kSynthesis, cpu::synthesis_rows(down).lift, map.size,
                         strip, 1, load_bands, store_rows);
      }
      const RowRing<int32_t> ring(map.size.width, 1);
      for (int y = strip.begin; y < strip.end; ++y) {
        load_low_row(y, ring.row(Half::kLow, 0));
        store_row(y, ring.row(Half::kLow, 0));
      }
    });
  }

  // Without any level the DC band is the picture.
  void output_dc_band(const SamplePlane& target, int c) const {
    const LevelMap map = coefficients().level_map(c, 0);
    const cpu::SynthesisRows rows = cpu::synthesis_rows(transform().horizontal);
    const auto split = cpu::analysis_rows(transform().horizontal).split;
    const RowRing<int32_t> ring(map.size.width, 1);
    int32_t* whole = ring.row(Half::kLow, 0).low;
    SplitRow<int32_t> halves = ring.row(Half::kHigh, 0);
    halves.pairs = divide_up(map.size.width, 2);
    for (int y = 0; y < target.height; ++y) {
      rows.gather(coefficients().values(), map, 0, y, whole);
      split({whole, sizeof(int32_t), map.size.width}, 0, 0, halves);
      rows.merge(halves, 0, target.row(y));
    }
  }

  std::atomic<bool> has_overflowed_ = false;
};

}  // namespace

std::unique_ptr<WaveletTransform> cpu_wavelet_transform(Stream& /*stream*/,
                                                        Coefficients& coefficients) {
  return std::make_unique<CpuTransform>(coefficients);
}

}  // namespace wavebrook
