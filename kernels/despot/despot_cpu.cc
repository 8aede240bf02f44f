// Vectors only sift the samples. What little they let through goes to the shared rules.
#include "kernels/despot/spot_rules.h"
#include "kernels/runtime/cpu/strips_cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/despot/despot_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

// Raises the keys of a row of tiles to those of one row of samples.
void raise_suspect_keys(const SpotSearch& job, const spots::Witnesses& witnesses, int y,
                        int* keys) {
  using D = hn::ScalableTag<int16_t>;
  const PlaneView<int16_t> near = job.aligned[witnesses.near], far = job.aligned[witnesses.far];
  const int16_t* own_row = job.aligned[0].row(y);
  for_each_vector(D(), near.size.width, [&](int x, int count) WB_VECTOR_LAMBDA {
    const auto at = [&](PlaneView<int16_t> plane, int dx, int dy) WB_VECTOR_LAMBDA {
      return load_up_to(D(), plane.row(y + dy) + x + dx, count);
    };
    const auto own = load_up_to(D(), own_row + x, count);
    auto low = hn::Min(at(near, 0, 0), at(far, 0, 0));
    auto high = hn::Max(at(near, 0, 0), at(far, 0, 0));
    if (hn::AllTrue(D(), hn::Max(own - high, low - own) < hn::Set(D(), spots::kMinExcess))) return;
    const auto doubt = hn::ShiftRight<2>(high - low);
    for (int i = 0; i < 9; ++i) {
      const auto one = at(near, i % 3 - 1, i / 3 - 1), other = at(far, i % 3 - 1, i / 3 - 1);
      low = hn::Min(low, hn::Min(one, other));
      high = hn::Max(high, hn::Max(one, other));
    }
    const auto excess = hn::Max(own - high, low - own) - doubt;
    if (hn::AllTrue(D(), excess < hn::Set(D(), spots::kMinExcess))) return;
    int16_t lanes[kLanesOf<D>];
    hn::StoreU(excess, D(), lanes);
    for (int i = 0; i < count; ++i) {
      int& key = keys[(x + i) / kSpotTile];
      key = std::max(key, spots::suspect_key(lanes[i], x + i, y));
    }
  });
}

SpotKind kind_of_spot(const SpotSearch& job, const spots::Suspect& suspect) {
  const spots::Extent extent(suspect);
  if (extent.is_streak()) return SpotKind::kStreak;
  for (int i = 0; i < spots::kPairs; ++i) {
    if (!spots::is_in_scene(job, spots::pair_at(i))) continue;
    const spots::Trail trail(job, suspect, extent, spots::pair_at(i));
    for (int dy = -spots::kMaxSpeed; dy <= spots::kMaxSpeed; ++dy) {
      for (int dx = -spots::kMaxSpeed; dx <= spots::kMaxSpeed; ++dx) {
        if (trail.passes(dx, dy)) return SpotKind::kMovingThing;
      }
    }
  }
  return SpotKind::kSpeck;
}

void find_spots_in_strip(const SpotSearch& job, int top, int bottom) {
  const spots::Witnesses witnesses(job);
  std::vector<int> keys;
  for (int row = top; row < bottom; ++row) {
    keys.assign(job.spots.size.width, 0);
    const int end = std::min((row + 1) * kSpotTile, job.aligned.size().height);
    for (int y = row * kSpotTile; y < end; ++y) raise_suspect_keys(job, witnesses, y, keys.data());
    for (int column = 0; column < job.spots.size.width; ++column) {
      const auto suspect = spots::Suspect::of_key(job, column, row, keys[column]);
      Spot spot = suspect.judge(job, witnesses);
      if (spot.kind != SpotKind::kNone) spot.kind = kind_of_spot(job, suspect);
      job.spots.row(row)[column] = spot;
    }
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(find_spots_in_strip);
}

void wavebrook::cpu_find_spots(Stream& /*stream*/, const SpotSearch& job) {
  using namespace cpu;
  for_each_strip(job.spots.size.height, 1, [&](int top, int bottom) {
    HWY_DYNAMIC_DISPATCH(find_spots_in_strip)(job, top, bottom);
  });
}

void wavebrook::cpu_fill_spots(Stream& /*stream*/, const SpotSearch& job) {
  const spots::Witnesses witnesses(job);
  const Size cell = spots::cell_size(job.from.chroma);
  for_each_position_in_parallel(job.spots.size, [&](int column, int row) {
    bool is_near_spot = false;
    for (int i = 0; i < 9; ++i)
      is_near_spot |= is_dirt(spots::spot_around(job, column, row, i).kind);
    if (!is_near_spot) return;
    for_each_position({kSpotTile / cell.width, kSpotTile / cell.height}, [&](int i, int j) {
      spots::fill_cell(job, witnesses, column * kSpotTile + i * cell.width,
                       row * kSpotTile + j * cell.height);
    });
  });
}
#endif
