#include "kernels/despot/spot_rules.h"

namespace wavebrook::spots {
namespace {

// The witnesses may be a sample out of place, and count for less where they disagree.
int excess_at(const SpotSearch& job, const Witnesses& witnesses, int x, int y) {
  const PlaneView<int16_t> near = job.aligned[witnesses.near], far = job.aligned[witnesses.far];
  int low = INT32_MAX, high = INT32_MIN;
  for_each_position({3, 3}, [&](int i, int j) {
    for (const int level : {near.row(y + j - 1)[x + i - 1], far.row(y + j - 1)[x + i - 1]}) {
      low = std::min(low, level);
      high = std::max(high, level);
    }
  });
  const int own = job.aligned[0].row(y)[x];
  return std::max(own - high, low - own) - distance(near.row(y)[x], far.row(y)[x]) / 4;
}

Suspect suspect_of(const SpotSearch& job, const Witnesses& witnesses, int column, int row) {
  int key = 0;
  for_each_position({kSpotTile, kSpotTile}, [&](int i, int j) {
    const int x = column * kSpotTile + i, y = row * kSpotTile + j;
    if (x < job.aligned.size().width && y < job.aligned.size().height)
      key = std::max(key, suspect_key(excess_at(job, witnesses, x, y), x, y));
  });
  return Suspect::of_key(job, column, row, key);
}

SpotKind kind_of(const SpotSearch& job, const Suspect& suspect) {
  const Extent extent(suspect);
  if (extent.is_streak()) return SpotKind::kStreak;
  SpotKind kind = SpotKind::kSpeck;
  for (int i = 0; i < kPairs; ++i) {
    if (!is_in_scene(job, pair_at(i))) continue;
    const Trail trail(job, suspect, extent, pair_at(i));
    for_each_position({2 * kMaxSpeed + 1, 2 * kMaxSpeed + 1}, [&](int x, int y) {
      if (trail.passes(x - kMaxSpeed, y - kMaxSpeed)) kind = SpotKind::kMovingThing;
    });
  }
  return kind;
}

}  // namespace
}  // namespace wavebrook::spots

void wavebrook::reference_find_spots(Stream& /*stream*/, const SpotSearch& job) {
  using namespace spots;
  const Witnesses witnesses(job);
  for_each_position_in_parallel(job.spots.size, [&](int column, int row) {
    const Suspect suspect = suspect_of(job, witnesses, column, row);
    Spot spot = suspect.judge(job, witnesses);
    if (spot.kind != SpotKind::kNone) spot.kind = kind_of(job, suspect);
    job.spots.row(row)[column] = spot;
  });
}

void wavebrook::reference_fill_spots(Stream& /*stream*/, const SpotSearch& job) {
  using namespace spots;
  const Witnesses witnesses(job);
  const Size cell = cell_size(job.from.chroma);
  const Size cells = PictureFormat{job.aligned.size(), job.from.chroma}.plane_size(1);
  for_each_position_in_parallel(
      cells, [&](int x, int y) { fill_cell(job, witnesses, x * cell.width, y * cell.height); });
}
