// The rules for single suspects and spots. Few samples get this far, so all backends share them.
#pragma once

#include "kernels/despot/despot.h"

namespace wavebrook::spots {

inline constexpr int kStep = 1 << (kAlignedBits - 8);  // This is one step of an 8-bit sample.
inline constexpr int kMinExcess = 16 * kStep;
inline constexpr int kMinMargin = 4 * kStep;
inline constexpr int kMaxRadius = 24;
inline constexpr int kDirections = 8;
inline constexpr int kMaxSpeed = 48;  // A faster thing counts as a spot.
inline constexpr int kMaxTrailTolerance = 16 * kStep;
inline constexpr int kPairs = 3;
inline constexpr int kDigitRadius = 20;
inline constexpr int kMinSwitches = 2;

constexpr int distance(int a, int b) { return a > b ? a - b : b - a; }

// Positions outside the plane repeat its edge.
constexpr int sample_at(const AnyPlane& plane, int x, int y) {
  const int column = held_within(x, 0, plane.size.width - 1);
  const uint8_t* sample = plane.data + held_within(y, 0, plane.size.height - 1) * plane.stride +
                          (plane.bit_depth > 8 ? 2 * column : column);
  return plane.bit_depth > 8 ? sample[0] | sample[1] << 8 : sample[0];
}

constexpr int level_at(const AnyPlane& plane, int x, int y) {
  return sample_at(plane, x, y) << kAlignedBits >> plane.bit_depth;
}

// Returns the vector of the block at a position of luma, rounded to whole cells.
constexpr Shift whole_motion(PlaneView<Shift> motion, int x, int y, Size cell = {1, 1}) {
  const int column = held_within(x / kAlignBlock, 0, motion.size.width - 1);
  const Shift shift = motion.row(held_within(y / kAlignBlock, 0, motion.size.height - 1))[column];
  return {static_cast<int16_t>((shift.dx / cell.width + 4) >> kShiftBits),
          static_cast<int16_t>((shift.dy / cell.height + 4) >> kShiftBits)};
}

// Names two neighbours by their offsets in time.
struct Pair {
  int near, far;
};

// The best witnesses are one on each side.
constexpr Pair pair_at(int i) {
  if (i == 0) return {-1, 1};
  return i == 1 ? Pair{-1, -2} : Pair{1, 2};
}

constexpr bool is_in_scene(const SpotSearch& job, Pair pair) {
  const int near = job.from.layer(pair.near), far = job.from.layer(pair.far);
  return near != 0 && far != 0 && job.votes[near] <= 0 && job.votes[far] <= 0;
}

struct Witnesses {
  // Where no pair is in the scene, the picture is its own witness, and so has no spots.
  explicit constexpr Witnesses(const SpotSearch& job) {
    for (int i = kPairs - 1; i >= 0; --i) {
      if (!is_in_scene(job, pair_at(i))) continue;
      near = job.from.layer(pair_at(i).near);
      far = job.from.layer(pair_at(i).far);
      partner = i == 0 ? far : near;
    }
  }

  constexpr bool are_on_one_side() const { return partner == near; }

  int near = 0, far = 0;  // These are layers.
  int partner = 0;        // A filling is the mean of this layer and the near one.
};

// The greatest key of a tile is that of its suspect.
constexpr int suspect_key(int excess, int x, int y) {
  return (std::max(excess, 0) * kSpotTile + y % kSpotTile) * kSpotTile + x % kSpotTile;
}

// Sums up the mismatch just outside a suspect, over the directions in which it has an end.
struct Rim {
  int mismatch = 0, directions = 0;
};

// A team shares out the places of a long test. On a CPU it has one member.
struct Alone {
  static constexpr int kSize = 1;
  static constexpr int sum(int value) { return value; }

  int member = 0;
};

class Suspect {
 public:
  constexpr Suspect(const SpotSearch& job, int column, int row, int excess, int position)
      : luma_(job.from.planes[0].at[0]),
        x_(column * kSpotTile + position % kSpotTile),
        y_(row * kSpotTile + position / kSpotTile),
        level_(level_at(luma_, x_, y_)),
        excess_(excess) {}
  static constexpr Suspect of_key(const SpotSearch& job, int column, int row, int key) {
    return {job, column, row, key / (kSpotTile * kSpotTile), key % (kSpotTile * kSpotTile)};
  }

  constexpr int x() const { return x_; }
  constexpr int y() const { return y_; }
  constexpr int tolerance() const { return excess_ / 4; }
  // Both return how far a sample's level is from the suspect's.
  constexpr int contrast(const AnyPlane& luma, int dx, int dy) const {
    return distance(level_at(luma, x_ + dx, y_ + dy), level_);
  }
  constexpr int contrast(int dx, int dy) const { return contrast(luma_, dx, dy); }
  // Returns how many samples follow in one direction that resemble the suspect.
  constexpr int radius(int dx, int dy) const {
    int steps = 1;
    while (steps <= kMaxRadius && contrast(steps * dx, steps * dy) < tolerance()) ++steps;
    return steps - 1;
  }

  // The rim leaves out one sample, which a soft edge may cover.
  constexpr Rim rim(const Layers<int16_t>& aligned, const Witnesses& witnesses,
                    int direction) const {
    if (excess_ < kMinExcess) return {};
    const int i = direction < kDirections / 2 ? direction : direction + 1;
    const int dx = i % 3 - 1, dy = i / 3 - 1;
    const int inside = radius(dx, dy);
    if (inside == kMaxRadius) return {};
    // A thing that comes in at the edge is new to witnesses that are both on one side, so an end
    // there counts as a full mismatch.
    const int end_x = x_ + (inside + 1) * dx, end_y = y_ + (inside + 1) * dy;
    const bool leaves =
        end_x < 0 || end_y < 0 || end_x >= luma_.size.width || end_y >= luma_.size.height;
    if (leaves && witnesses.are_on_one_side()) return {excess_, 0};
    const auto mismatch = [&](int steps) {
      const int x = held_within(x_ + steps * dx, 0, aligned.size().width - 1);
      const int y = held_within(y_ + steps * dy, 0, aligned.size().height - 1);
      const int own = aligned[0].row(y)[x];
      const int near = distance(own, aligned[witnesses.near].row(y)[x]);
      return (near + distance(own, aligned[witnesses.far].row(y)[x])) / 2;
    };
    // A spot in one field of a frame goes on in every other row, so its rim lies between them.
    const bool is_combed = dy != 0 && inside == 0 && contrast(2 * dx, 2 * dy) < tolerance();
    return {mismatch(is_combed ? 1 : inside + 2), 1};
  }

  WB_SHARED Spot judge(const SpotSearch& job, const Witnesses& witnesses) const {
    Rim whole;
    for (int direction = 0; direction < kDirections; ++direction) {
      const Rim part = rim(job.aligned, witnesses, direction);
      whole = {whole.mismatch + part.mismatch, whole.directions + part.directions};
    }
    const Spot spot = judge(whole, witnesses);
    return spot.margin > 0 && !is_in_counter(job, Alone()) ? spot : Spot();
  }
  // Leaves out the test for a counter.
  constexpr Spot judge(Rim rim, const Witnesses& witnesses) const {
    // What was hidden a moment ago looks like a spot to witnesses that are both on one side.
    const int min_directions = witnesses.are_on_one_side() ? 6 : 5;
    const int min_ratio = witnesses.are_on_one_side() ? 10 : 6;
    if (rim.directions < min_directions) return {};
    if (min_ratio * rim.mismatch > excess_ * rim.directions) return {};
    return {static_cast<int16_t>(level_), static_cast<int16_t>(excess_),
            static_cast<int16_t>(kMinMargin + 2 * rim.mismatch / rim.directions),
            static_cast<uint8_t>(y_ % kSpotTile * kSpotTile + x_ % kSpotTile), SpotKind::kSpeck};
  }

  // A stroke of a burnt-in timecode is in one picture only, but strokes also come and go between
  // any two of its neighbours.
  template <class Team>
  WB_SHARED bool is_in_counter(const SpotSearch& job, Team team) const {
    int comings = 0, goings = 0;
    for (int i = 0; i < kPairs; ++i) {
      if (!is_in_scene(job, pair_at(i))) continue;
      const Switches found = count_switches(job, pair_at(i), team);
      if (found.coming + found.going < kMinSwitches) return false;
      comings += found.coming;
      goings += found.going;
    }
    return std::min(comings, goings) >= kMinSwitches;
  }

 private:
  struct Switches {
    int coming = 0, going = 0;
  };

  // Counts the places nearby where one of a pair has the suspect's level and the other is far from
  // it. Every other sample of every other row is looked at.
  template <class Team>
  WB_SHARED Switches count_switches(const SpotSearch& job, Pair pair, Team team) const {
    const auto switches = [&](int before, int after) {
      return distance(before, level_) < tolerance() && distance(after, level_) > excess_ / 2;
    };
    const int near = job.from.layer(pair.near), far = job.from.layer(pair.far);
    const int left = std::max(x_ - kDigitRadius, 0), top = std::max(y_ - kDigitRadius, 0);
    const int across = divide_up(std::min(x_ + kDigitRadius, job.aligned.size().width) - left, 2);
    const int down = divide_up(std::min(y_ + kDigitRadius, job.aligned.size().height) - top, 2);
    int still = 0;
    Switches in_place, along_motion;
    for (int i = team.member; i < kDigitRadius * down; i += Team::kSize) {
      if (i % kDigitRadius >= across) continue;
      const int x = left + i % kDigitRadius * 2, y = top + i / kDigitRadius * 2;
      const int in_near = level_at(job.from.planes[0].at[near], x, y);
      const int in_far = level_at(job.from.planes[0].at[far], x, y);
      const int moved_near = job.aligned[near].row(y)[x], moved_far = job.aligned[far].row(y)[x];
      still += distance(in_near, in_far) < kMinMargin ? 1 : 0;
      if (switches(in_far, in_near)) {
        ++in_place.coming;
        along_motion.coming += switches(moved_far, moved_near) ? 1 : 0;
      } else if (switches(in_near, in_far)) {
        ++in_place.going;
        along_motion.going += switches(moved_near, moved_far) ? 1 : 0;
      }
    }
    // Where little moves, aligning only lays one digit over another.
    const Switches own = 3 * Team::sum(still) > 2 * across * down ? in_place : along_motion;
    return {Team::sum(own.coming), Team::sum(own.going)};
  }

  AnyPlane luma_;
  int x_, y_, level_, excess_;
};

// Says how far the samples that resemble a suspect reach from it.
struct Extent {
  explicit constexpr Extent(const Suspect& suspect)
      : left(suspect.radius(-1, 0)),
        right(suspect.radius(1, 0)),
        up(suspect.radius(0, -1)),
        down(suspect.radius(0, 1)) {}

  // Dropouts of one or two rows are so alike that they would often line up by chance.
  constexpr bool is_streak() const { return up + down < 2 && left + right >= 8; }

  int left, right, up, down;
};

// Looks for a thing of the suspect's level and size that moves steadily through two neighbours.
// They are taken as they are, since aligning tends to smear or hide such a thing.
class Trail {
 public:
  constexpr Trail(const SpotSearch& job, const Suspect& suspect, Extent extent, Pair pair)
      : suspect_(suspect),
        near_(neighbour(job, pair.near)),
        far_(neighbour(job, pair.far)),
        times_(pair.near * pair.far),
        extent_(extent) {}

  // The thing would lie at (dx, dy) from the suspect in the near neighbour.
  constexpr bool passes(int dx, int dy) const {
    if (!shows(near_, dx, dy)) return false;
    for (int i = 0; i < 9; ++i) {
      if (shows(far_, times_ * dx + i % 3 - 1, times_ * dy + i / 3 - 1)) return true;
    }
    return false;
  }

 private:
  struct Neighbour {
    AnyPlane luma;
    PlaneView<Shift> motion;
  };

  static constexpr Neighbour neighbour(const SpotSearch& job, int offset) {
    const int layer = job.from.layer(offset);
    return {job.from.planes[0].at[layer], job.motion[layer]};
  }

  constexpr bool shows(const Neighbour& other, int dx, int dy) const {
    // The thing may stand out less from its background there than it does here.
    const int tolerance = held_within(suspect_.tolerance(), 0, kMaxTrailTolerance);
    if (suspect_.contrast(other.luma, dx, dy) > tolerance) return false;
    // The background has the same look in the picture itself, but a thing that moves has left.
    const Shift shift = whole_motion(other.motion, suspect_.x() + dx, suspect_.y() + dy);
    if (suspect_.contrast(dx - shift.dx, dy - shift.dy) < 2 * tolerance) return false;
    // Each of the four ends should lie where that of the suspect does.
    const auto faults = [&](int across, int down, int radius) {
      const int inner = suspect_.contrast(other.luma, dx + radius * across, dy + radius * down);
      const int outer =
          suspect_.contrast(other.luma, dx + (radius + 2) * across, dy + (radius + 2) * down);
      return (inner > 2 * tolerance ? 1 : 0) + (outer < 2 * tolerance ? 1 : 0);
    };
    return faults(-1, 0, extent_.left) + faults(1, 0, extent_.right) + faults(0, -1, extent_.up) +
               faults(0, 1, extent_.down) <=
           kMaxFaults;
  }

  static constexpr int kMaxFaults = 1;

  Suspect suspect_;
  Neighbour near_, far_;
  int times_;  // The thing lies this many times as far away in the far neighbour.
  Extent extent_;
};

// A spot reaches into the nine tiles around its suspect.
constexpr Spot spot_around(const SpotSearch& job, int column, int row, int i) {
  const Size tiles = job.spots.size;
  const int x = held_within(column + i % 3 - 1, 0, tiles.width - 1);
  return job.spots.row(held_within(row + i / 3 - 1, 0, tiles.height - 1))[x];
}

// A sample of luma is spoilt if it is more like dirt nearby than like the witnesses.
constexpr bool is_spoilt(const SpotSearch& job, const Witnesses& witnesses, int x, int y) {
  const int own = job.aligned[0].row(y)[x];
  const int near = job.aligned[witnesses.near].row(y)[x];
  const int far = job.aligned[witnesses.far].row(y)[x];
  const int excess = std::max(own - std::max(near, far), std::min(near, far) - own);
  SpotKind kind = SpotKind::kNone;
  for (int i = 0; i < 9 && excess > kMinMargin; ++i) {
    const Spot spot = spot_around(job, x / kSpotTile, y / kSpotTile, i);
    if (excess <= std::max<int>(spot.margin, distance(own, spot.level))) continue;
    kind = std::max(kind, spot.kind);
  }
  return is_dirt(kind);
}

constexpr void set_sample(const AnyPlane& plane, int x, int y, int value) {
  uint8_t* sample = plane.data + y * plane.stride + (plane.bit_depth > 8 ? 2 * x : x);
  sample[0] = static_cast<uint8_t>(value);
  if (plane.bit_depth > 8) sample[1] = static_cast<uint8_t>(value >> 8);
}

// A cell is a sample of chroma with the luma that it covers.
constexpr Size cell_size(Chroma chroma) {
  return {chroma == Chroma::k444 ? 1 : 2, chroma == Chroma::k420 ? 2 : 1};
}

// Fills the spoilt luma of the cell at (left, top), and its chroma if there is any such luma.
constexpr void fill_cell(const SpotSearch& job, const Witnesses& witnesses, int left, int top) {
  const Size cell = cell_size(job.from.chroma), size = job.aligned.size();
  const int bit_depth = job.to[0].bit_depth;
  bool has_spot = false;
  for (int y = top; y < std::min(top + cell.height, size.height); ++y) {
    for (int x = left; x < std::min(left + cell.width, size.width); ++x) {
      if (!is_spoilt(job, witnesses, x, y)) continue;
      has_spot = true;
      const int mean =
          (job.aligned[witnesses.near].row(y)[x] + job.aligned[witnesses.partner].row(y)[x]) / 2;
      const int sample = ((mean << bit_depth) + (1 << (kAlignedBits - 1))) >> kAlignedBits;
      set_sample(job.to[0], x, y, held_within(sample, 0, (1 << bit_depth) - 1));
    }
  }
  const int x = left / cell.width, y = top / cell.height;
  if (!has_spot || y >= job.to[1].size.height) return;
  for (int c = 1; c < kComponents; ++c) {
    const auto moved = [&](int layer) {
      const Shift shift = whole_motion(job.motion[layer], left, top, cell);
      return sample_at(job.from.planes[c].at[layer], x + shift.dx, y + shift.dy);
    };
    set_sample(job.to[c], x, y, (moved(witnesses.near) + moved(witnesses.partner) + 1) / 2);
  }
}

}  // namespace wavebrook::spots
