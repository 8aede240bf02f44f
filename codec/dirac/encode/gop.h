// Which pictures are predicted from which. GOPs lie on a fixed grid, and frames count from the
// start of theirs. A scene cut splits one into closed GOPs, which are still coded together.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace wavebrook::dirac {

// A picture's part in the structure.
struct GopEntry {
  int frame = 0;
  int reference_count = 0;
  std::array<int, 2> references{};  // Frames. With one reference, both are the same.
  int last_use = -1;  // In coding order, of the last picture that is predicted from it.

  bool is_intra() const { return reference_count == 0; }
  bool is_reference() const { return last_use >= 0; }
  bool operator==(const GopEntry&) const = default;
};

// `changes[i]` is how badly frame i - 1 predicts frame i, as a mean absolute difference. Gives the
// frames that start a GOP.
std::vector<int> find_scenes(std::span<const double> changes);

// In coding order. Anchors divide a GOP evenly, and the frames between two are bisected.
std::vector<GopEntry> plan_gop(int frames, std::span<const int> scenes);

// By how many frames a picture may be coded after it is due to be shown.
int reorder_delay(int gop);

}  // namespace wavebrook::dirac
