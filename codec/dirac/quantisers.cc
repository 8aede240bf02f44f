#include "codec/dirac/quantisers.h"

#include <cmath>
#include <numeric>

#include "codec/dirac/plan.h"
#include "kernels/runtime/plane.h"
#include "kernels/slices/dc_prediction.h"

namespace wavebrook::dirac {
namespace {

// Of the line that one coefficient becomes after `levels` of synthesis, leaving out their shifts.
double line_energy(const Filter& filter, Half half, int levels) {
  constexpr int kLength = 4 * kMaxTaps;
  std::array<std::vector<double>, 2> halves = {std::vector<double>(kLength),
                                               std::vector<double>(kLength)};
  halves[static_cast<int>(half)][kLength / 2] = 1;
  for (int level = 0; level < levels; ++level) {
    const auto length = static_cast<int>(halves[0].size());
    for (const LiftingStep& lift : std::span(filter.synthesis, filter.step_count)) {
      const int target = static_cast<int>(lift.target);
      for (int n = kMaxTaps; n < length - kMaxTaps; ++n) {
        const double sum = std::inner_product(lift.taps, lift.taps + lift.count,
                                              &halves[1 - target][n + lift.first], 0.0);
        halves[target][n] += lift.sign * sum / (1 << lift.shift);
      }
    }
    std::vector<double> line(2 * length);
    for (int n = 0; n < 2 * length; ++n) line[n] = halves[n % 2][n / 2];
    halves = {line, std::vector<double>(line.size())};
  }
  return std::inner_product(halves[0].begin(), halves[0].end(), halves[0].begin(), 0.0);
}

// How much an error in the band grows on its way to the samples.
double gain_of(const Transform& transform, const Band& band) {
  const Filter filter = filter_of(transform.vertical);
  const int levels = transform.depth + 1 - std::max(band.level, 1);
  const auto energy = [&](int high_only) {
    return line_energy(
        filter,
        band.orientation == high_only || band.orientation == kHighHigh ? Half::kHigh : Half::kLow,
        levels);
  };
  return std::sqrt(energy(kHighLow) * energy(kLowHigh)) / (1 << filter.shift * levels);
}

// Rounds by rate and distortion, with the bits that the adaptive coder tends to spend.
BandQuantiser quantiser_for(const Band& band, int index, double wanted_step, bool is_intra) {
  constexpr double kLoneBits = 9;
  constexpr double kBitsPerPoint = 1.2;
  constexpr double kLeastBits = 2.5;
  constexpr double kBitsPerLevel = 2;
  constexpr double kNotableShare = 0.55;
  constexpr double kErrorPerBit = 0.13;  // In squared steps.
  const double lambda = kErrorPerBit * wanted_step * wanted_step;
  const Dequantiser dequantiser = band_dequantiser(index, is_intra);
  const double step = dequantiser.factor / 4.0;
  const double first = dequantiser(1);
  const double offset = dequantiser(16) / step - 16;
  const auto for_bits = [&](double bits) {
    return static_cast<int>(BandQuantiser::kUnit * lambda * bits / (2 * first));
  };
  const auto halfway = static_cast<int>(BandQuantiser::kUnit * first / 2);
  const int shift = 12 + std::ilogb(step);
  return {.band = band,
          .notable = static_cast<int>(std::ceil(kNotableShare * first)),
          .lone_threshold = halfway + for_bits(kLoneBits),
          .threshold_per_point = for_bits(kBitsPerPoint),
          .least_threshold = halfway + for_bits(kLeastBits),
          .reciprocal = static_cast<int>(std::lround((1 << shift) / step)),
          .bias = static_cast<int>(std::ldexp(
              0.5 - offset - std::min(lambda * kBitsPerLevel / (2 * step * step), 0.5), shift)),
          .shift = shift,
          .dequantiser = dequantiser};
}

}  // namespace

double step_at(double index) {
  // Errors in the finest band shrink about this much, so that band gets the index itself.
  constexpr double kFinestGainInverse = 3;
  return index == 0 ? 0 : std::exp2(index / 4) / kFinestGainInverse;
}

PictureQuantisers choose_quantisers(const PictureFormat& format, const Transform& transform,
                                    bool is_intra, double step) {
  PictureQuantisers chosen;
  // Residuals of chroma are smooth and cheap, and live on through many pictures.
  constexpr double kChromaShare = 0.8;
  std::vector<double> gains;
  for (const Band& band : bands_of(format, transform)) {
    const bool is_luma = std::ssize(chosen.bands) < transform.bands();
    if (is_luma) gains.push_back(gain_of(transform, band));
    const double wanted = std::ldexp(step, format.bit_depth - 8) * (is_luma ? 1 : kChromaShare) /
                          gains[chosen.bands.size() % transform.bands()];
    const auto index = static_cast<int>(
        std::min<double>(std::round(4 * std::log2(std::max(wanted, 1.0))), kMostIndex));
    BandQuantiser how = quantiser_for(band, index, wanted, is_intra);
    if (band.level >= 2) {
      const BandQuantiser& parent = chosen.bands[chosen.bands.size() - 3];
      how.parent_start = parent.band.start;
      how.parent_notable = parent.notable;
    }
    chosen.bands.push_back(how);
    chosen.indices.push_back(index);
  }
  return chosen;
}

void quantise_predicted(const BandQuantiser& how, std::span<int32_t> values, int16_t* levels) {
  const int width = how.band.size.width;
  for_each_position(how.band.size, [&](int x, int y) {
    const int at = y * width + x;
    const auto before = [&](int distance) { return values[std::max(at - distance, 0)]; };
    const int prediction = predict_dc(x, y, before(1), before(width), before(width + 1));
    const int magnitude = std::min(std::abs(values[at] - prediction), kMostMagnitude);
    const int level =
        BandQuantiser::kUnit * magnitude < how.least_threshold ? 0 : how.level_of(magnitude);
    levels[at] = static_cast<int16_t>(values[at] < prediction ? -level : level);
    values[at] = prediction + how.dequantiser(levels[at]);
  });
}

}  // namespace wavebrook::dirac
