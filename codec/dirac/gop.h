// Which pictures are predicted from which. A cell is the frames between two lines of the GOP grid,
// and frames count from its start. It holds one closed GOP, or more if it has scene cuts.
#pragma once

#include <array>
#include <span>
#include <vector>

namespace wavebrook::dirac {

struct Place {
  int frame = 0;
  int reference_count = 0;
  std::array<int, 2> references{};  // Frames. With one reference, both are the same.
  int last_use = -1;  // In coding order, of the last picture that is predicted from it.

  bool is_intra() const { return reference_count == 0; }
  bool is_reference() const { return last_use >= 0; }
  bool operator==(const Place&) const = default;
};

// `changes[i]` is how badly frame i - 1 predicts frame i, as a mean absolute difference. Gives the
// frames that start a GOP.
std::vector<int> find_scenes(std::span<const double> changes);

// In coding order. Anchors divide a GOP evenly, and the frames between two are bisected.
std::vector<Place> plan_places(int frames, std::span<const int> scenes);

// By how many frames a picture may be coded after its turn to be shown.
int reorder_delay(int gop);

}  // namespace wavebrook::dirac
