// The transform as SMPTE ST 2042-1 describes it, one line at a time.
#include <algorithm>
#include <vector>

#include "kernels/runtime/plane.h"
#include "kernels/wavelet/wavelet.h"

namespace wavebrook {
namespace {

struct Array {
  explicit Array(Size array_size) : size(array_size), values(size.area()) {}
  int32_t& at(int x, int y) { return values[int64_t{y} * size.width + x]; }

  Size size;
  std::vector<int32_t> values;
};

// A row or a column, with its low and high samples interleaved.
struct Line {
  int32_t& at(Half half, int n) const {
    return data[(2 * std::clamp(n, 0, pairs - 1) + (half == Half::kHigh ? 1 : 0)) * stride];
  }

  int32_t* data;
  int pairs;
  std::ptrdiff_t stride;
};

void lift(const WaveletFilter& filter, Direction direction, Line line) {
  for (int index = 0; index < filter.step_count; ++index) {
    const LiftingStep step = filter.step(direction, index);
    const Half other = step.target == Half::kLow ? Half::kHigh : Half::kLow;
    for (int n = 0; n < line.pairs; ++n) {
      int64_t sum = step.rounding();
      for (int i = 0; i < step.count; ++i) {
        sum += int64_t{step.taps[i]} * line.at(other, n + step.first + i);
      }
      if (!step.has_wide_sum()) sum = static_cast<int32_t>(sum);
      int32_t& target = line.at(step.target, n);
      target = static_cast<int32_t>(target + step.sign * (sum >> step.shift));
    }
  }
}

void lift_rows(Wavelet wavelet, Direction direction, Array& array) {
  parallel_for(array.size.height, [&](int y) {
    lift(filter_of(wavelet), direction, {&array.at(0, y), array.size.width / 2, 1});
  });
}

void lift_columns(Wavelet wavelet, Direction direction, Array& array) {
  parallel_for(array.size.width, [&](int x) {
    lift(filter_of(wavelet), direction, {&array.at(x, 0), array.size.height / 2, array.size.width});
  });
}

class ReferenceTransform final : public WaveletTransform {
 public:
  using WaveletTransform::WaveletTransform;

  void analyse_levels(const PictureView& picture) override {
    for (int c = 0; c < kComponents; ++c) {
      Array array = centre_and_pad(picture, c);
      for (int level = transform().levels(); level >= 1; --level) {
        array = analyse_level(array, coefficients().level_map(c, level), lowering(level));
      }
      const LevelMap dc = coefficients().level_map(c, 0);
      for_each_position(dc.size, [&](int x, int y) { stored(dc, 0, x, y) = array.at(x, y); });
    }
  }

  void synthesise(const PictureView& picture, const CodedDepths& depths) override {
    for (int c = 0; c < kComponents; ++c) {
      const LevelMap dc = coefficients().level_map(c, 0);
      Array array(dc.size);
      for_each_position(dc.size, [&](int x, int y) { array.at(x, y) = stored(dc, 0, x, y); });
      for (int level = 1; level <= transform().levels(); ++level) {
        array = synthesise_level(array, coefficients().level_map(c, level),
                                 transform().is_horizontal_only(level));
      }
      const int half = 1 << (depths[c] - 1);
      for_each_position_in_parallel(picture.format.plane_size(c), [&](int x, int y) {
        const int sample = std::clamp(array.at(x, y), -half, half - 1) + half;
        picture.set_sample(c, x, y, sample << (picture.format.bit_depth - depths[c]));
      });
    }
  }

 private:
  int32_t& stored(const LevelMap& map, int band, int x, int y) const {
    return coefficients().values()[map.index(band, x, y)];
  }

  Array centre_and_pad(const PictureView& picture, int component) const {
    const Size size = picture.format.plane_size(component);
    const int half = 1 << (picture.format.bit_depth - 1);
    Array array(transform().band_size(size, transform().levels() + 1));
    for_each_position_in_parallel(array.size, [&](int x, int y) {
      const int sample =
          picture.sample(component, std::min(x, size.width - 1), std::min(y, size.height - 1));
      array.at(x, y) = std::min(sample - half, half - 1);
    });
    return array;
  }

  // Stores the level's three high bands and returns its low band.
  Array analyse_level(Array& array, const LevelMap& map, int lowered_by) const {
    const int scale = 1 << filter_of(transform().horizontal).shift;
    for (int32_t& value : array.values) value = value * scale - lowered_by;
    lift_rows(transform().horizontal, Direction::kAnalysis, array);
    lift_columns(transform().vertical, Direction::kAnalysis, array);
    Array low(map.size);
    for_each_position_in_parallel(map.size, [&](int x, int y) {
      low.at(x, y) = array.at(2 * x, 2 * y);
      stored(map, kHighLow, x, y) = array.at(2 * x + 1, 2 * y);
      stored(map, kLowHigh, x, y) = array.at(2 * x, 2 * y + 1);
      stored(map, kHighHigh, x, y) = array.at(2 * x + 1, 2 * y + 1);
    });
    return low;
  }

  Array synthesise_level(Array& low, const LevelMap& map, bool horizontal_only) const {
    const int rows = horizontal_only ? 1 : 2;
    Array array({2 * map.size.width, rows * map.size.height});
    for_each_position_in_parallel(map.size, [&](int x, int y) {
      array.at(2 * x, rows * y) = low.at(x, y);
      array.at(2 * x + 1, rows * y) = stored(map, kHighLow, x, y);
      if (horizontal_only) return;
      array.at(2 * x, 2 * y + 1) = stored(map, kLowHigh, x, y);
      array.at(2 * x + 1, 2 * y + 1) = stored(map, kHighHigh, x, y);
    });
    if (!horizontal_only) lift_columns(transform().vertical, Direction::kSynthesis, array);
    lift_rows(transform().horizontal, Direction::kSynthesis, array);
    const int shift = filter_of(transform().horizontal).shift;
    for (int32_t& value : array.values)
      value = static_cast<int32_t>(int64_t{value} + shift) >> shift;
    return array;
  }
};

}  // namespace

std::unique_ptr<WaveletTransform> reference_wavelet_transform(Stream& /*stream*/,
                                                              Coefficients& coefficients) {
  return std::make_unique<ReferenceTransform>(coefficients);
}

}  // namespace wavebrook
