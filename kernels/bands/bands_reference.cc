#include <cstdlib>

#include "kernels/bands/bands.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {
namespace {

int company_of(const QuantiseJob& job, const BandQuantiser& how, int x, int y) {
  const Size size = how.band.size;
  int points = 0;
  for (int j = std::max(y - 1, 0); j <= std::min(y + 1, size.height - 1); ++j) {
    for (int i = std::max(x - 1, 0); i <= std::min(x + 1, size.width - 1); ++i) {
      if (std::abs(job.coefficients[how.band.start + j * size.width + i]) < how.notable) continue;
      points += i == x && j == y ? 0 : i == x || j == y ? 2 : 1;
    }
  }
  if (how.band.level < 2) return points;
  const int32_t parent = job.coefficients[how.parent_start + y / 2 * (size.width / 2) + x / 2];
  return points + (std::abs(parent) >= how.parent_notable ? 2 : 0);
}

}  // namespace

void reference_quantise_bands(Stream& /*stream*/, const QuantiseJob& job) {
  for (const BandQuantiser& how : job.bands) {
    for_each_position_in_parallel(how.band.size, [&](int x, int y) {
      const uint32_t at = how.band.start + y * how.band.size.width + x;
      const int magnitude = std::min(std::abs(job.coefficients[at]), kMaxMagnitude);
      const int threshold =
          std::max(how.lone_threshold - how.threshold_per_point * company_of(job, how, x, y),
                   how.min_threshold);
      const int level = BandQuantiser::kUnit * magnitude < threshold ? 0 : how.level_of(magnitude);
      job.levels[at] = job.coefficients[at] < 0 ? -level : level;
      job.decoded[at] = how.dequantiser(job.levels[at]);
    });
  }
}

void reference_collect_codeblocks(Stream& /*stream*/, const QuantiseJob& job, Codeblocked to) {
  for (const BandQuantiser& how : job.bands) {
    for (int number = 0; number < how.codeblocks.counts.area(); ++number) {
      const Area area = how.codeblocks.area(how.band.size, number);
      std::vector<uint32_t> places;
      for_each_position({area.right - area.left, area.bottom - area.top}, [&](int x, int y) {
        places.push_back(how.band.start + (area.top + y) * how.band.size.width + area.left + x);
      });
      int64_t worth = 0;
      bool has_any = false;
      for (const uint32_t at : places) {
        if (job.levels[at] == 0) continue;
        worth += BandQuantiser::kUnit * std::min(std::abs(job.coefficients[at]), kMaxMagnitude) -
                 how.worthless;
        has_any = true;
      }
      const bool is_kept = has_any && worth >= how.min_worth;
      to.is_kept[how.codeblocks.first + number] = is_kept;
      for (size_t i = 0; i < places.size(); ++i) {
        if (is_kept) to.levels[CodeblockGrid::start_of(how.band, area) + i] = job.levels[places[i]];
        if (!is_kept) job.decoded[places[i]] = 0;
      }
    }
  }
}

void reference_dequantise_levels(Stream& /*stream*/, std::span<const CodedLevel> levels,
                                 bool is_intra, std::span<int32_t> coefficients) {
  std::fill(coefficients.begin(), coefficients.end(), 0);
  for (const CodedLevel coded : levels)
    coefficients[coded.position] = band_dequantiser(coded.index, is_intra)(coded.level);
}

}  // namespace wavebrook
