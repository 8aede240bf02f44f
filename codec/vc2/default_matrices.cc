#include "codec/vc2/default_matrices.h"

namespace wavebrook::vc2 {
namespace {

using enum Wavelet;

// A row also serves the smaller depths that no earlier row does, without its last levels.
struct Row {
  Wavelet vertical;
  Wavelet horizontal;
  int horizontal_only_depth;
  int max_depth;
  QuantMatrix matrix;
};

constexpr Row kRows[] = {
    {kDeslauriersDubuc97, kDeslauriersDubuc97, 0, 4, {5, 3, 3, 0, 4, 4, 1, 5, 5, 2, 6, 6, 3}},
    {kDeslauriersDubuc97, kDeslauriersDubuc97, 1, 4, {3, 0, 3, 3, 0, 4, 4, 1, 5, 5, 2, 6, 6, 3}},
    {kDeslauriersDubuc97, kDeslauriersDubuc97, 2, 3, {3, 0, 3, 5, 5, 3, 6, 6, 4, 7, 7, 5}},
    {kDeslauriersDubuc97, kDeslauriersDubuc97, 3, 2, {3, 0, 3, 5, 8, 8, 5, 9, 9, 6}},
    {kDeslauriersDubuc97, kDeslauriersDubuc97, 4, 1, {3, 0, 3, 5, 8, 10, 10, 8}},
    {kLeGall53, kLeGall53, 0, 4, {4, 2, 2, 0, 4, 4, 2, 5, 5, 3, 7, 7, 5}},
    {kLeGall53, kLeGall53, 1, 4, {2, 0, 3, 3, 1, 4, 4, 2, 6, 6, 4, 8, 8, 6}},
    {kLeGall53, kLeGall53, 2, 3, {2, 0, 3, 6, 6, 4, 7, 7, 5, 9, 9, 7}},
    {kLeGall53, kLeGall53, 3, 2, {2, 0, 3, 6, 8, 8, 6, 10, 10, 8}},
    {kLeGall53, kLeGall53, 4, 1, {2, 0, 3, 6, 8, 11, 11, 9}},
    {kDeslauriersDubuc137, kDeslauriersDubuc137, 0, 4, {5, 3, 3, 0, 4, 4, 1, 5, 5, 2, 6, 6, 3}},
    {kDeslauriersDubuc137, kDeslauriersDubuc137, 1, 4, {3, 0, 3, 3, 0, 4, 4, 1, 5, 5, 2, 6, 6, 3}},
    {kDeslauriersDubuc137, kDeslauriersDubuc137, 2, 3, {3, 0, 3, 5, 5, 2, 6, 6, 4, 7, 7, 5}},
    {kDeslauriersDubuc137, kDeslauriersDubuc137, 3, 2, {3, 0, 3, 5, 8, 8, 5, 9, 9, 6}},
    {kDeslauriersDubuc137, kDeslauriersDubuc137, 4, 1, {3, 0, 3, 5, 8, 10, 10, 8}},
    {kHaar, kHaar, 0, 1, {8, 4, 4, 0}},
    {kHaar, kHaar, 0, 2, {12, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 0, 3, {16, 12, 12, 8, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 0, 4, {20, 16, 16, 12, 12, 12, 8, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 1, 0, {4, 0}},
    {kHaar, kHaar, 1, 1, {10, 6, 4, 4, 0}},
    {kHaar, kHaar, 1, 2, {14, 10, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 1, 3, {18, 14, 12, 12, 8, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 1, 4, {22, 18, 16, 16, 12, 12, 12, 8, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 2, 0, {6, 2, 0}},
    {kHaar, kHaar, 2, 1, {12, 8, 6, 4, 4, 0}},
    {kHaar, kHaar, 2, 2, {16, 12, 10, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 2, 3, {20, 16, 14, 12, 12, 8, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 3, 0, {8, 4, 2, 0}},
    {kHaar, kHaar, 3, 1, {14, 10, 8, 6, 4, 4, 0}},
    {kHaar, kHaar, 3, 2, {18, 14, 12, 10, 8, 8, 4, 4, 4, 0}},
    {kHaar, kHaar, 4, 0, {10, 6, 4, 2, 0}},
    {kHaar, kHaar, 4, 1, {16, 12, 10, 8, 6, 4, 4, 0}},
    {kHaarWithShift, kHaarWithShift, 0, 4, {8, 4, 4, 0, 4, 4, 0, 4, 4, 0, 4, 4, 0}},
    {kHaarWithShift, kHaarWithShift, 1, 0, {4, 0}},
    {kHaarWithShift, kHaarWithShift, 1, 4, {6, 2, 4, 4, 0, 4, 4, 0, 4, 4, 0, 4, 4, 0}},
    {kHaarWithShift, kHaarWithShift, 2, 3, {4, 0, 2, 4, 4, 0, 4, 4, 0, 4, 4, 0}},
    {kHaarWithShift, kHaarWithShift, 3, 2, {4, 0, 2, 4, 6, 6, 2, 6, 6, 2}},
    {kHaarWithShift, kHaarWithShift, 4, 1, {4, 0, 2, 4, 6, 8, 8, 4}},
    {kFidelity, kFidelity, 0, 4, {0, 4, 4, 8, 8, 8, 12, 13, 13, 17, 17, 17, 21}},
    {kFidelity, kFidelity, 1, 4, {0, 4, 6, 6, 10, 11, 11, 15, 15, 15, 19, 19, 19, 23}},
    {kFidelity, kFidelity, 2, 3, {0, 4, 6, 8, 8, 12, 13, 13, 17, 17, 17, 21}},
    {kFidelity, kFidelity, 3, 2, {0, 4, 6, 8, 11, 11, 15, 15, 15, 19}},
    {kFidelity, kFidelity, 4, 1, {0, 4, 6, 8, 11, 13, 13, 17}},
    {kDaubechies97, kDaubechies97, 0, 4, {3, 1, 1, 0, 4, 4, 2, 6, 6, 5, 9, 9, 7}},
    {kDaubechies97, kDaubechies97, 1, 4, {1, 0, 3, 3, 2, 6, 6, 4, 8, 8, 7, 11, 11, 9}},
    {kDaubechies97, kDaubechies97, 2, 3, {1, 0, 3, 6, 6, 5, 9, 9, 8, 11, 11, 10}},
    {kDaubechies97, kDaubechies97, 3, 2, {1, 0, 3, 6, 10, 10, 8, 12, 12, 11}},
    {kDaubechies97, kDaubechies97, 4, 1, {1, 0, 3, 6, 10, 13, 13, 12}},
    {kHaar, kLeGall53, 0, 4, {6, 4, 2, 0, 5, 3, 1, 6, 4, 2, 6, 5, 2}},
    {kHaar, kLeGall53, 1, 0, {2, 0}},
    {kHaar, kLeGall53, 1, 4, {3, 1, 4, 2, 0, 5, 3, 1, 6, 4, 2, 6, 5, 2}},
    {kHaar, kLeGall53, 2, 3, {2, 0, 3, 6, 4, 2, 6, 5, 2, 7, 5, 3}},
    {kHaar, kLeGall53, 3, 2, {2, 0, 3, 6, 8, 7, 4, 9, 7, 5}},
    {kHaar, kLeGall53, 4, 1, {2, 0, 3, 6, 8, 11, 9, 7}},
};

}  // namespace

std::optional<QuantMatrix> default_matrix(const Transform& transform) {
  for (const Row& row : kRows) {
    if (row.vertical == transform.vertical && row.horizontal == transform.horizontal &&
        row.horizontal_only_depth == transform.horizontal_only_depth &&
        row.max_depth >= transform.depth) {
      QuantMatrix matrix{};
      if (transform.levels() > 0)
        std::copy_n(row.matrix.begin(), transform.bands(), matrix.begin());
      return matrix;
    }
  }
  return std::nullopt;
}

}  // namespace wavebrook::vc2
