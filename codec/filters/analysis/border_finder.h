// Finds black borders, and the rows at the bottom that a tape's change of heads tears.
#pragma once

#include "codec/filters/analysis/findings.h"
#include "kernels/runtime/plane.h"

namespace wavebrook {

class BorderFinder {
 public:
  // Takes a frame's luma in host memory.
  void add(const AnyPlane& luma);
  void conclude(Findings& findings) const;

  // A row or column is measured in pieces, each by its mean. It has the highest of any frame.
  static constexpr int kPieces = 8;
  using Line = std::array<float, kPieces>;

 private:
  int count_torn_rows(int border) const;

  std::vector<Line> rows_, columns_;
  // Each frame leaves its lowest rows, as 8-bit samples and from the bottom up.
  std::vector<std::vector<std::vector<uint8_t>>> bottoms_;
};

}  // namespace wavebrook
