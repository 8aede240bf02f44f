// Each level is one sweep down the plane. Rows pass through a small ring, where every vertical
// step follows the one before it by a few rows, so nothing leaves the cache half done.
#include <hwy/aligned_allocator.h>
#include <tbb/parallel_for.h>

#include <algorithm>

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
  tbb::parallel_for(0, strips, [&](int strip) {
    function(Strip{band_height * strip / strips, band_height * (strip + 1) / strips});
  });
}

// The most recent pairs of rows: for each, the vertically low row and the high one.
class RowRing {
 public:
  RowRing(int pairs_across, int rows)
      : pairs_(pairs_across),
        half_stride_(round_up(pairs_across, kRowMargin) + kRowMargin),
        rows_(rows),
        values_(hwy::AllocateAligned<int32_t>(size())) {
    std::fill_n(values_.get(), size(), 0);
  }

  SplitRow row(Half vertical, int y) const {
    const std::ptrdiff_t slot = 2 * (y % rows_) + static_cast<int>(vertical);
    int32_t* low = values_.get() + kRowMargin + slot * 2 * half_stride_;
    return {low, low + half_stride_, pairs_};
  }
  // From the start of a row's low half to the end of its high half.
  int span() const { return half_stride_ + pairs_; }

 private:
  size_t size() const { return kRowMargin + size_t{4} * rows_ * half_stride_; }

  int pairs_;
  int half_stride_;
  int rows_;
  hwy::AlignedFreeUniquePtr<int32_t[]> values_;
};

constexpr Half opposite(Half half) { return half == Half::kLow ? Half::kHigh : Half::kLow; }

void lift_across(Wavelet wavelet, Direction direction, SplitRow row) {
  const Filter filter = filter_of(wavelet);
  for (int index = 0; index < filter.step_count; ++index) {
    const LiftingStep step = filter.step(direction, index);
    int32_t* other = row.half(opposite(step.target));
    std::fill_n(other - kMaxTaps / 2, kMaxTaps / 2, other[0]);
    std::fill_n(other + row.pairs, kMaxTaps / 2, other[row.pairs - 1]);
    const int32_t* sources[kMaxTaps];
    for (int i = 0; i < step.count; ++i) sources[i] = other + step.first + i;
    cpu::lift_row(wavelet, direction, index, sources, row.half(step.target), row.pairs);
  }
}

// Lifts down the columns of a strip. produce(y, low, high) fills a pair of rows, and
// consume(y, low, high) takes it when finished and may change it.
template <class Produce, class Consume>
void lift_down(Wavelet wavelet, Direction direction, Size band, Strip strip, Produce produce,
               Consume consume) {
  const Filter filter = filter_of(wavelet);
  // A step waits for the rows it reads, and until the step before has read the row it changes.
  int lags[std::size(filter.synthesis)];
  int lag = 0;
  int reach_back = 0;
  for (int index = 0; index < filter.step_count; ++index) {
    const LiftingStep step = filter.step(direction, index);
    lags[index] = lag += std::max(step.last(), reach_back);
    reach_back = -step.first;
  }
  const int delay = lag + reach_back;
  const RowRing ring(band.width, delay + 1);
  const int first = std::max(strip.begin - filter.halo(direction), 0);
  const int last = std::min(strip.end + filter.halo(direction), band.height) - 1;

  for (int newest = first; newest < strip.end + delay; ++newest) {
    if (newest <= last)
      produce(newest, ring.row(Half::kLow, newest), ring.row(Half::kHigh, newest));
    for (int index = 0; index < filter.step_count; ++index) {
      const int y = newest - lags[index];
      if (y < first || y > last) continue;
      const LiftingStep step = filter.step(direction, index);
      const int32_t* sources[kMaxTaps];
      for (int i = 0; i < step.count; ++i) {
        sources[i] =
            ring.row(opposite(step.target), std::clamp(y + step.first + i, first, last)).low;
      }
      cpu::lift_row(wavelet, direction, index, sources, ring.row(step.target, y).low, ring.span());
    }
    const int done = newest - delay;
    if (done >= strip.begin) consume(done, ring.row(Half::kLow, done), ring.row(Half::kHigh, done));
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

  void analyse(const PictureView& picture) override {
    tbb::parallel_for(0, kComponents, [&](int c) {
      for (int level = transform().levels(); level >= 1; --level) {
        const SamplePlane source = samples_of(picture, c, picture.format.bit_depth, level);
        for_each_strip(coefficients().level_map(c, level).size.height,
                       [&](Strip strip) { analyse_strip(source, c, level, strip); });
      }
    });
  }

  void synthesise(const PictureView& picture, const CodedDepths& depths) override {
    tbb::parallel_for(0, kComponents, [&](int c) {
      if (transform().levels() == 0) output_dc_band({picture, c, depths[c]}, c);
      for (int level = 1; level <= transform().levels(); ++level) {
        const SamplePlane target = samples_of(picture, c, depths[c], level);
        for_each_strip(coefficients().level_map(c, level).size.height,
                       [&](Strip strip) { synthesise_strip(target, c, level, strip); });
      }
    });
  }

 private:
  SamplePlane samples_of(const PictureView& picture, int c, int coded_depth, int level) const {
    if (level == transform().levels()) return {picture, c, coded_depth};
    return SamplePlane(low_band<int32_t>(c, level + 1));
  }

  void analyse_strip(const SamplePlane& source, int c, int level, Strip strip) const {
    const LevelMap map = coefficients().level_map(c, level);
    const Wavelet wavelet = transform().horizontal;
    const int shift = filter_of(wavelet).shift;
    int32_t* values = coefficients().values();
    const auto load_row = [&](int y, SplitRow row) {
      cpu::split_row(source.row(y), shift, row);
      lift_across(wavelet, Direction::kAnalysis, row);
    };
    const auto load_rows = [&](int y, SplitRow low, SplitRow high) {
      load_row(2 * y, low);
      load_row(2 * y + 1, high);
    };
    const auto store_bands = [&](int y, SplitRow low, SplitRow high) {
      if (level == 1) {
        cpu::scatter_row(low.low, map, kDcBeforeLevelOne, y, values);
      } else {
        std::copy_n(low.low, low.pairs, low_band<int32_t>(c, level).row(y));
      }
      cpu::scatter_row(low.high, map, kHighLow, y, values);
      cpu::scatter_row(high.low, map, kLowHigh, y, values);
      cpu::scatter_row(high.high, map, kHighHigh, y, values);
    };
    lift_down(wavelet, Direction::kAnalysis, map.size, strip, load_rows, store_bands);
  }

  void synthesise_strip(const SamplePlane& target, int c, int level, Strip strip) const {
    const LevelMap map = coefficients().level_map(c, level);
    const Wavelet across = transform().horizontal;
    const int shift = filter_of(across).shift;
    const int32_t* values = coefficients().values();
    const auto load_low_row = [&](int y, SplitRow low) {
      if (level == 1) {
        cpu::gather_row(values, map, kDcBeforeLevelOne, y, low.low);
      } else {
        std::copy_n(low_band<int32_t>(c, level).row(y), low.pairs, low.low);
      }
      cpu::gather_row(values, map, kHighLow, y, low.high);
    };
    const auto store_row = [&](int y, SplitRow row) {
      if (y >= target.height) return;
      lift_across(across, Direction::kSynthesis, row);
      cpu::merge_row(row, shift, target.row(y));
    };

    if (transform().is_horizontal_only(level)) {
      const RowRing ring(map.size.width, 1);
      for (int y = strip.begin; y < strip.end; ++y) {
        load_low_row(y, ring.row(Half::kLow, 0));
        store_row(y, ring.row(Half::kLow, 0));
      }
      return;
    }
    const auto load_bands = [&](int y, SplitRow low, SplitRow high) {
      load_low_row(y, low);
      cpu::gather_row(values, map, kLowHigh, y, high.low);
      cpu::gather_row(values, map, kHighHigh, y, high.high);
    };
    const auto store_rows = [&](int y, SplitRow low, SplitRow high) {
      store_row(2 * y, low);
      store_row(2 * y + 1, high);
    };
    lift_down(transform().vertical, Direction::kSynthesis, map.size, strip, load_bands, store_rows);
  }

  // Without any level the DC band is the picture.
  void output_dc_band(const SamplePlane& target, int c) const {
    const LevelMap map = coefficients().level_map(c, 0);
    const RowRing ring(map.size.width, 1);
    int32_t* whole = ring.row(Half::kLow, 0).low;
    SplitRow halves = ring.row(Half::kHigh, 0);
    halves.pairs = divide_up(map.size.width, 2);
    for (int y = 0; y < target.height; ++y) {
      cpu::gather_row(coefficients().values(), map, 0, y, whole);
      cpu::split_row({whole, sizeof(int32_t), map.size.width}, 0, halves);
      cpu::merge_row(halves, 0, target.row(y));
    }
  }
};

}  // namespace

std::unique_ptr<WaveletTransform> make_cpu_transform(Coefficients& coefficients) {
  return std::make_unique<CpuTransform>(coefficients);
}

}  // namespace wavebrook
