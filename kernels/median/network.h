// A fixed sequence of minima and maxima that finds the medians of four windows, one below another.
// It is built while compiling, and both fast backends unroll it.
//
// Each row is sorted once. The rows that all four windows have are merged once, and values that can
// no longer be a median are dropped. Each half of the windows goes on in the same way.
#pragma once

#include <algorithm>
#include <type_traits>

#include "kernels/median/median.h"

namespace wavebrook {

inline constexpr int kMedianWindows = 4;

// Values are numbered: first the samples, row by row, and then the result of each step.
class MedianNetwork {
 public:
  struct Step {
    int a, b;
    bool is_max;
  };

  constexpr explicit MedianNetwork(int window_side)
      : side(window_side), rows(side + kMedianWindows - 1), samples(rows * side) {
    for (int row = 0; row < rows; ++row) sorted_rows_[row] = sort(row * side, side);
    const Run common = merge_rows(kMedianWindows - 1, side);
    select(0, kMedianWindows, common, side * side / 2);
  }

  int side, rows, samples;
  int step_count = 0;
  Step steps[1200] = {};  // The compiler drops those that lead to no median.
  int medians[kMedianWindows] = {};

 private:
  // Values in rising order.
  struct Run {
    constexpr void add(int value) { at[size++] = value; }
    constexpr Run slice(int first, int end, int step) const {
      Run part;
      for (int i = first; i < std::min(end, size); i += step) part.add(at[i]);
      return part;
    }

    int size = 0;
    int at[kMaxMedianSide * kMaxMedianSide] = {};
  };

  constexpr void add_in_order(Run& run, int a, int b) {
    for (const bool is_max : {false, true}) {
      run.add(samples + step_count);
      steps[step_count++] = {a, b, is_max};
    }
  }

  // Batcher's odd-even merge, which works for any two lengths.
  constexpr Run merge(const Run& a, const Run& b) {
    if (a.size == 0 || b.size == 0) return a.size == 0 ? b : a;
    Run merged;
    if (a.size == 1 && b.size == 1) {
      add_in_order(merged, a.at[0], b.at[0]);
      return merged;
    }
    const Run even = merge(a.slice(0, a.size, 2), b.slice(0, b.size, 2));
    const Run odd = merge(a.slice(1, a.size, 2), b.slice(1, b.size, 2));
    merged.add(even.at[0]);
    const int pairs = std::min(odd.size, even.size - 1);
    for (int i = 0; i < pairs; ++i) add_in_order(merged, odd.at[i], even.at[i + 1]);
    if (odd.size > pairs) merged.add(odd.at[pairs]);
    if (even.size > pairs + 1) merged.add(even.at[pairs + 1]);
    return merged;
  }

  constexpr Run sort(int first, int count) {
    if (count == 1) return {1, {first}};
    const Run left = sort(first, count / 2);
    return merge(left, sort(first + count / 2, count - count / 2));
  }

  constexpr Run merge_rows(int first, int end) {
    if (end - first <= 1) return end > first ? sorted_rows_[first] : Run();
    const Run upper = merge_rows(first, (first + end) / 2);
    return merge(upper, merge_rows((first + end) / 2, end));
  }

  // `common` stands for the rows that `count` windows share. With its other rows merged in, each
  // window has its median at `rank`.
  constexpr void select(int first, int count, const Run& common, int rank) {
    const int too_low = std::max(rank - (count - 1) * side, 0);
    const Run candidates = common.slice(too_low, rank + 1, 1);
    if (count == 1) {
      medians[first] = candidates.at[0];
      return;
    }
    const int half = count / 2;
    const Run upper = merge(candidates, merge_rows(first + half - 1, first + count - 1));
    select(first, half, upper, rank - too_low);
    const Run lower = merge(candidates, merge_rows(first + side, first + side + half));
    select(first + half, half, lower, rank - too_low);
  }

  Run sorted_rows_[kMaxMedianSide + kMedianWindows - 1] = {};
};

template <int kSide>
inline constexpr MedianNetwork kMedianNetwork(kSide);

// Calls `function` with the side as a compile-time constant.
template <class Function>
void with_median_side(int side, Function function) {
  if (side == 3) return function(std::integral_constant<int, 3>());
  if (side == 5) return function(std::integral_constant<int, 5>());
  function(std::integral_constant<int, 7>());
}

}  // namespace wavebrook
