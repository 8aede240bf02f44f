// Removes dropouts, dust and sparkle: things that are in one picture only.
//
// Two aligned neighbours are the witnesses. In each tile of luma, the sample that lies furthest
// outside what they show is the suspect. It is a spot if the witnesses agree with the picture all
// round it, which they do not in a flash or where the motion is wrong, and if it has left no trail
// through the neighbours, as a small fast thing does, and is no part of a running counter. The
// samples near a spot that resemble it are then filled. despot_reference.cc has the definition, and
// spot_rules.h its parts.
#pragma once

#include "kernels/align/align.h"

namespace wavebrook {

inline constexpr int kDespotReach = 2;
inline constexpr int kSpotTile = 8;

struct DespotInput {
  // Returns 0, which is the picture's own layer, for a neighbour that is missing.
  constexpr int layer(int offset) const { return layers[kDespotReach + offset]; }

  PlaneSet planes[kComponents];
  int layers[2 * kDespotReach + 1] = {};  // They say where each offset in time is in the sets.
  Chroma chroma = Chroma::k420;
};

// A sample that resembles several suspects is taken for the last of their kinds. So a trail from
// any tile of a moving thing saves all of it, but does not save a streak that crosses it.
enum class SpotKind : uint8_t { kNone, kSpeck, kMovingThing, kStreak };

constexpr bool is_dirt(SpotKind kind) {
  return kind == SpotKind::kSpeck || kind == SpotKind::kStreak;
}

// Describes the suspect of a tile. Its levels have kAlignedBits.
struct alignas(8) Spot {
  int16_t level = 0;
  int16_t excess = 0;    // The suspect lies this far outside what the witnesses show.
  int16_t margin = 0;    // Smaller differences are noise.
  uint8_t position = 0;  // It counts by rows within the tile.
  SpotKind kind = SpotKind::kNone;
};

struct SpotSearch {
  DespotInput from;
  Layers<int16_t> aligned;  // Only luma is aligned, since few samples of chroma are needed.
  Layers<Shift> motion;
  const int32_t* votes;
  PlaneView<Spot> spots;
  AnyPlane to[kComponents];
};

// It allocates only for a new size.
class Despotter {
 public:
  explicit Despotter(Stream& stream) : stream_(stream), aligner_(stream, 2 * kDespotReach + 1) {}

  // Queues the work. `to` is none of the inputs.
  Status despot(const DespotInput& from, std::span<const AnyPlane, kComponents> to);

 private:
  Stream& stream_;
  Aligner aligner_;
  Plane spots_;
};

WB_OPERATION(find_spots, void(Stream&, const SpotSearch&));
// Changes only the samples that belong to spots.
WB_OPERATION(fill_spots, void(Stream&, const SpotSearch&));

}  // namespace wavebrook
