#include <bit>
#include <vector>

#include "kernels/stereo/choice_reference.h"
#include "kernels/stereo/semi_global.h"

namespace wavebrook {
namespace {

int grey_at(PlaneView<uint32_t> picture, int x, int y) {
  return SemiGlobal::grey(picture.row(
      std::clamp(y, 0, picture.size.height - 1))[std::clamp(x, 0, picture.size.width - 1)]);
}

std::vector<uint32_t> census_of(PlaneView<uint32_t> picture) {
  std::vector<uint32_t> census(picture.size.area());
  for_each_position_in_parallel(picture.size, [&](int x, int y) {
    uint32_t& bits = census[y * picture.size.width + x];
    for_each_position(SemiGlobal::kCensus, [&](int i, int j) {
      const int dx = i - SemiGlobal::kCensus.width / 2;
      const int dy = j - SemiGlobal::kCensus.height / 2;
      if (SemiGlobal::is_in_census(dx, dy))
        bits = 2 * bits + (grey_at(picture, x + dx, y + dy) < grey_at(picture, x, y) ? 1 : 0);
    });
  });
  return census;
}

class PathSums {
 public:
  PathSums(const StereoJob& job, uint16_t* sums)
      : job_(job), left_(census_of(job.left)), right_(census_of(job.right)), sums_(sums) {}

  // From a pixel at the edge, across the picture.
  void add_path(int x, int y, int dx, int dy) const {
    const auto [width, height] = job_.left.size;
    const int count = job_.settings.disparities;
    std::vector<int> before(count), now(count);
    for (; x >= 0 && x < width && y >= 0 && y < height; x += dx, y += dy, before.swap(now)) {
      const int least = *std::min_element(before.begin(), before.end());
      const int jump =
          SemiGlobal::jump_penalty(grey_at(job_.left, x, y), grey_at(job_.left, x - dx, y - dy));
      for (int i = 0; i < count; ++i) {
        const int step = std::min(before[std::max(i - 1, 0)], before[std::min(i + 1, count - 1)]);
        now[i] = cost(x, y, job_.settings.min_disparity + i) - least +
                 std::min({before[i], step + SemiGlobal::kStepPenalty, least + jump});
        sums_[(int64_t{y} * width + x) * count + i] += now[i];
      }
    }
  }

 private:
  int cost(int x, int y, int d) const {
    const int at = y * job_.left.size.width + x;
    return d > x ? SemiGlobal::kCostOutside : std::popcount(left_[at] ^ right_[at - d]);
  }

  const StereoJob& job_;
  std::vector<uint32_t> left_, right_;
  uint16_t* sums_;
};

}  // namespace

Status reference_match_semi_globally(Stream& stream, const StereoJob& job, Buffer& scratch) {
  const Size size = job.left.size;
  const int64_t in_row = int64_t{size.width} * job.settings.disparities;
  WB_TRY(stream.reserve(scratch, in_row * size.height * sizeof(uint16_t), Memory::kDevice));
  auto* sums = scratch.data<uint16_t>();
  std::fill_n(sums, in_row * size.height, 0);
  const PathSums paths(job, sums);
  parallel_for(size.width, [&](int x) {
    paths.add_path(x, 0, 0, 1);
    paths.add_path(x, size.height - 1, 0, -1);
  });
  parallel_for(size.height, [&](int y) {
    paths.add_path(0, y, 1, 0);
    paths.add_path(size.width - 1, y, -1, 0);
    const RowCosts costs(job, {sums + y * in_row, sums + (y + 1) * in_row});
    for (int x = 0; x < size.width; ++x) job.disparity.row(y)[x] = costs.disparity_at(x);
  });
  return {};
}

void reference_fill_unmatched(Stream& /*stream*/, PlaneView<uint16_t> from,
                              PlaneView<uint16_t> to) {
  for_each_position_in_parallel(from.size, [&](int x, int y) {
    const auto nearest = [&](int step) {
      for (int i = x; i >= 0 && i < from.size.width; i += step) {
        if (from.row(y)[i] != 0) return int{from.row(y)[i]};
      }
      return 0;
    };
    const int left = nearest(-1);
    const int right = nearest(1);
    to.row(y)[x] = left == 0 || right == 0 ? left + right : std::min(left, right);
  });
}

}  // namespace wavebrook
