#include "codec/dirac/encode/quantisers.h"

#include <cmath>
#include <numeric>

#include "codec/dirac/band_coding.h"
#include "codec/dirac/encode/plan.h"
#include "codec/dirac/encode/tuning.h"
#include "codec/dirac/ffmpeg_rules.h"
#include "kernels/quantiser/dc_prediction.h"
#include "kernels/runtime/plane.h"
#include "kernels/runtime/portable_math.h"

namespace wavebrook::dirac {
namespace {

// Returns the energy that one coefficient has after `levels` of synthesis, without their shifts.
double line_energy(const WaveletFilter& filter, Half half, int levels) {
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

// Returns how much an error in the band grows on its way to the samples.
double gain_of(const Transform& transform, const Band& band) {
  const WaveletFilter filter = filter_of(transform.vertical);
  const int levels = band.halvings(transform);
  const auto energy = [&](int high_only) {
    const bool is_high = band.orientation == high_only || band.orientation == kHighHigh;
    return line_energy(filter, is_high ? Half::kHigh : Half::kLow, levels);
  };
  return std::sqrt(energy(kHighLow) * energy(kLowHigh)) / (1 << filter.shift * levels);
}

// A threshold, in 16ths, lies halfway to a level of 1 and further by what its bits are worth.
void set_dead_zone(BandQuantiser& how, double lambda) {
  const double first = how.dequantiser(1);
  const auto for_bits = [&](double bits) {
    return static_cast<int>(BandQuantiser::kUnit * lambda * bits / (2 * first));
  };
  const auto halfway = static_cast<int>(BandQuantiser::kUnit * first / 2);
  how.notable = static_cast<int>(std::ceil(Tuning::kNotableShare * first));
  how.lone_threshold = halfway + for_bits(Tuning::kLoneBits);
  how.threshold_per_point = for_bits(Tuning::kBitsPerPoint);
  how.min_threshold = halfway + for_bits(Tuning::kMinBits);
  how.worthless = halfway + for_bits(Tuning::kUsualBits);
  how.min_worth = for_bits(Tuning::kCodeblockBits);
}

// Above the dead zone, a division in fixed point rounds to the nearest of what levels decode to,
// and then leans down by what a further level's bits are worth.
void set_rounding(BandQuantiser& how, double lambda) {
  constexpr int kReciprocalBits = 12;
  constexpr int kSomeLevel = 16;
  const double step = how.dequantiser.factor / 4.0;
  const double decoded_above = how.dequantiser(kSomeLevel) / step - kSomeLevel;
  const double lean = std::min(lambda * Tuning::kBitsPerLevel / (2 * step * step), 0.5);
  how.shift = kReciprocalBits + std::ilogb(step);
  how.reciprocal = static_cast<int>(std::lround((1 << how.shift) / step));
  how.bias = static_cast<int>(std::ldexp(0.5 - decoded_above - lean, how.shift));
}

// The step doubles with every four indices.
int index_for(double step) {
  const double index = std::round(4 * portable_log2(std::max(step, 1.0)));
  return static_cast<int>(std::min<double>(index, kMaxIndex));
}

}  // namespace

double step_at(double index) { return portable_exp2(index / 4) / Tuning::kFinestGainInverse; }

PictureQuantisers choose_quantisers(const PictureFormat& format, const ResidualSyntax& syntax,
                                    bool is_intra, double step) {
  const Transform transform = syntax.transform();
  const std::vector<CodeblockGrid> grids = codeblock_grids(syntax);
  const bool is_capped = format.bit_depth == 8 && step > 0;
  PictureQuantisers chosen;
  std::vector<double> gains;
  for (const Band& band : bands_of(format, transform)) {
    const bool is_luma = std::ssize(chosen.bands) < transform.bands();
    if (is_luma) gains.push_back(gain_of(transform, band));
    const double wanted = std::ldexp(step, format.bit_depth - 8) *
                          (is_luma ? 1 : Tuning::kChromaStepShare) /
                          gains[chosen.bands.size() % transform.bands()];
    const int index = std::min(index_for(wanted), is_capped ? ffmpeg::kMaxNarrowIndex : kMaxIndex);
    BandQuantiser how{.band = band, .dequantiser = band_dequantiser(index, is_intra)};
    const double lambda = Tuning::kErrorPerBit * wanted * wanted;
    set_dead_zone(how, lambda);
    set_rounding(how, lambda);
    if (is_capped) {
      how.max_level = static_cast<int>((4 * ffmpeg::kMaxNarrowCoefficient - how.dequantiser.bias) /
                                       how.dequantiser.factor);
    }
    how.codeblocks = grids[chosen.bands.size()];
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

bool drop_if_worthless(const BandQuantiser& how, Codeblocked from) {
  const std::span is_kept(from.is_kept + how.codeblocks.first, how.codeblocks.counts.area());
  const double first = how.dequantiser(1);
  double worth = 0;
  bool has_any = false;
  for (int number = 0; number < std::ssize(is_kept); ++number) {
    if (is_kept[number] == 0) continue;
    has_any = true;
    const Area area = how.codeblocks.area(how.band.size, number);
    const std::span levels(from.levels + CodeblockGrid::start_of(how.band, area),
                           (area.right - area.left) * (area.bottom - area.top));
    for (const int level : levels) {
      if (level != 0) worth += BandQuantiser::kUnit * first * level * level - how.worthless;
    }
    if (worth >= how.min_worth * Tuning::kBandBits / Tuning::kCodeblockBits) return false;
  }
  std::ranges::fill(is_kept, 0);
  return has_any;
}

void quantise_predicted(const BandQuantiser& how, std::span<int32_t> values, Codeblocked to) {
  int16_t* levels = to.levels + how.band.start;
  const int width = how.band.size.width;
  for_each_position(how.band.size, [&](int x, int y) {
    const int at = y * width + x;
    const auto before = [&](int distance) { return values[std::max(at - distance, 0)]; };
    const int prediction = predict_dc(x, y, before(1), before(width), before(width + 1));
    const int magnitude = std::min(std::abs(values[at] - prediction), kMaxMagnitude);
    const int level =
        BandQuantiser::kUnit * magnitude < how.min_threshold ? 0 : how.level_of(magnitude);
    levels[at] = static_cast<int16_t>(values[at] < prediction ? -level : level);
    values[at] = prediction + how.dequantiser(levels[at]);
  });
  to.is_kept[how.codeblocks.first] = std::any_of(levels, levels + values.size(), std::identity());
}

}  // namespace wavebrook::dirac
