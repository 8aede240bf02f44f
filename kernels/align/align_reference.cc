#include <cstdlib>
#include <vector>

#include "kernels/align/align.h"

namespace wavebrook {
namespace {

struct BlockMotion {
  Shift shift;
  int vote;
};

BlockMotion match_window(const FineSearch& job, int layer, int column, int row) {
  const auto cost_in = [&](int other, int dx, int dy) {
    int sum = 0;
    for_each_position({kAlignWindow, kAlignWindow}, [&](int i, int j) {
      const int x = column * kAlignBlock - kAlignBlock / 2 + i;
      const int y = row * kAlignBlock - kAlignBlock / 2 + j;
      sum += std::abs(job.luma[0].row(y)[x] - job.luma[other].row(y + dy)[x + dx]);
    });
    return sum;
  };
  const auto cost = [&](int dx, int dy) { return cost_in(layer, dx, dy); };

  int best = INT32_MAX;
  for (int i = 0; i < FineSearch::kStarts; ++i) {
    const Shift start = job.start(layer, column, row, i);
    best = std::min(best, FineSearch::start_key(cost(start.dx, start.dy), i));
  }
  const Shift start = job.start(layer, column, row, best % 8);
  best = INT32_MAX;
  for (int i = 0; i < 9; ++i)
    best =
        std::min(best, FineSearch::step_key(cost(start.dx + i % 3 - 1, start.dy + i / 3 - 1), i));
  const int dx = start.dx + best % 16 % 3 - 1;
  const int dy = start.dy + best % 16 / 3 - 1;

  int costs[9];
  for (int i = 0; i < 9; ++i) costs[i] = cost(dx + i % 3 - 1, dy + i / 3 - 1);
  return {FineSearch::refined(dx, dy, costs),
          FineSearch::vote(costs[4], cost_in(0, FineSearch::kSelfShift, FineSearch::kSelfShift))};
}

// Each product is rounded by itself, as a CPU's 16-bit multiplication does.
int weighted(int value, int weight) { return (value * weight + 16384) >> 15; }

int shifted_sample(const AnyPlane& plane, int x, int y, Shift shift) {
  int sum = 0;
  for (int j = 0; j < Warp::kTaps; ++j) {
    int along_row = 0;
    for (int i = 0; i < Warp::kTaps; ++i) {
      const int sample =
          plane.clamped(x + (shift.dx >> kShiftBits) + i - 1, y + (shift.dy >> kShiftBits) + j - 1);
      const int wide = static_cast<uint16_t>(sample << (16 - plane.bit_depth));
      along_row += weighted(wide >> (16 - kAlignedBits), Warp::tap(i, shift.dx & 7));
    }
    sum += weighted(along_row, Warp::tap(j, shift.dy & 7));
  }
  return sum;
}

}  // namespace

void reference_blur_and_pad_luma(Stream& /*stream*/, const PlaneSet& from,
                                 const Layers<uint8_t>& to, int blur) {
  const Size padded{to.size().width + 2 * kSearchMargin, to.size().height + 2 * kSearchMargin};
  for (int layer = 0; layer < from.count; ++layer) {
    const AnyPlane& plane = from.at[layer];
    for_each_position_in_parallel(padded, [&](int i, int j) {
      const int x = i - kSearchMargin;
      const int y = j - kSearchMargin;
      int sum = 2;
      for_each_position({2, 2}, [&](int dx, int dy) {
        sum += std::min(plane.clamped(x + dx * blur, y + dy * blur) >> (plane.bit_depth - 8), 255);
      });
      to[layer].row(y)[x] = sum / 4;
    });
  }
}

void reference_match_finely(Stream& /*stream*/, const FineSearch& job) {
  parallel_for(job.motion.count - 1, [&](int neighbour) {
    const int layer = neighbour + 1;
    job.votes[layer] = 0;
    for_each_position(job.motion.size(), [&](int column, int row) {
      const BlockMotion found = match_window(job, layer, column, row);
      job.motion[layer].row(row)[column] = found.shift;
      job.votes[layer] += found.vote;
    });
  });
}

void reference_warp_planes(Stream& /*stream*/, const Warp& job) {
  const Size cell = job.cell;
  const Size whole{job.cells().width * cell.width, job.cells().height * cell.height};
  const auto blend = [](int first, int second, int share) {
    return first + weighted(second - first, share);
  };
  for (int layer = 0; layer < job.from.count; ++layer) {
    for_each_position_in_parallel(whole, [&](int i, int j) {
      const int x = i - cell.width / 2;
      const int y = j - cell.height / 2;
      const auto by = [&](int corner) {
        return shifted_sample(job.from.at[layer], x, y,
                              job.shift(layer, i / cell.width, j / cell.height, corner));
      };
      const int across = Warp::overlap(i % cell.width, cell.width);
      job.to[layer].row(y)[x] = blend(blend(by(0), by(1), across), blend(by(2), by(3), across),
                                      Warp::overlap(j % cell.height, cell.height));
    });
  }
}

}  // namespace wavebrook
