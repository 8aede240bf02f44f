// Plans which pictures are predicted from which. GOPs lie on a fixed grid, and frames count from
// the start of theirs. A scene cut splits one into closed GOPs, which are still coded together.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace wavebrook::dirac {

struct GopEntry {
  int frame = 0;
  int reference_count = 0;
  std::array<int, 2> references{};  // A picture with one reference gives its frame twice.
  int last_use = -1;  // This picture, in coding order, is the last that is predicted from it.

  bool is_intra() const { return reference_count == 0; }
  bool is_anchor() const { return is_intra() || references[1] < frame; }
  bool is_reference() const { return last_use >= 0; }
  bool operator==(const GopEntry&) const = default;
};

// Returns the frames that start a scene. `changes[i]` is how badly frame i - 1 predicts frame i, as
// a mean absolute difference.
std::vector<int> find_scenes(std::span<const double> changes);

// Lists a GOP in coding order. Anchors divide it evenly, and the frames between two are bisected.
std::vector<GopEntry> plan_gop(int frames, std::span<const int> scenes);

// Groups the pictures, by their places in coding order, so that each wave is predicted only from
// those before it. A wave has at most one anchor, which bounds its size and the references in use.
std::vector<std::vector<int>> plan_waves(std::span<const GopEntry> entries);

// A picture may be coded this many frames after it is due to be shown.
int reorder_delay(int gop);

}  // namespace wavebrook::dirac
