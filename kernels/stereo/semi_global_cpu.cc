// Each lane is a disparity, in a byte. The two paths along the columns are summed into a volume;
// those along a row are added to that row, which is then chosen from.
#include "kernels/runtime/cpu/strips_cpu.h"
#include "kernels/stereo/choice.h"
#include "kernels/stereo/semi_global.h"

#ifndef WAVEBROOK_CENSUS_PLANES
#define WAVEBROOK_CENSUS_PLANES
namespace wavebrook::cpu {

// A census is four planes of bytes, and the grey is a fifth. The right picture's rows are reversed,
// so that disparities count up through memory.
struct CensusPlanes {
  static constexpr int kBytes = 4, kGrey = kBytes;
  static constexpr int kMaxLanes = 64;

  uint8_t* row(int side, int plane, int y) const {
    return data + ((y * 2 + side) * (kBytes + 1) + plane) * stride;
  }
  uint8_t* sums_at(int x, int y) const {
    return sums + (int64_t{y} * job.left.size.width + x) * depth;
  }

  const StereoJob& job;
  uint8_t *data, *sums;
  int64_t stride;
  int depth;  // The disparities, rounded up to whole vectors.
};

}  // namespace wavebrook::cpu
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stereo/semi_global_cpu.cc"
#include <hwy/foreach_target.h>

#include "kernels/runtime/cpu/vectors_cpu.h"

HWY_BEFORE_NAMESPACE();
namespace wavebrook::cpu::HWY_NAMESPACE {

using PathLanes = hn::CappedTag<uint8_t, CensusPlanes::kMaxLanes>;

void grey_strip(const CensusPlanes& planes, int top, int bottom) {
  const hn::ScalableTag<int32_t> d;
  const int width = planes.job.left.size.width;
  for (int y = top; y < bottom; ++y) {
    for (int side = 0; side < 2; ++side) {
      const auto* pixels =
          reinterpret_cast<const int32_t*>((side == 0 ? planes.job.left : planes.job.right).row(y));
      uint8_t* grey = planes.row(side, CensusPlanes::kGrey, y);
      for_each_vector(d, width, [&](int x, int count) WB_VECTOR_LAMBDA {
        const auto all = load_up_to(d, pixels + x, count);
        const auto part = [&](int shift) WB_VECTOR_LAMBDA {
          return hn::ShiftRightSame(all, shift) & hn::Set(d, 0xFF);
        };
        store_narrowed(hn::ShiftRight<2>(part(0) + part(8) + part(8) + part(16)), d, grey + x);
      });
    }
  }
}

void census_strip(const CensusPlanes& planes, int top, int bottom) {
  constexpr Size kWindow = SemiGlobal::kCensus;
  const PathLanes d;
  const Size size = planes.job.left.size;
  for (int side = 0; side < 2; ++side) {
    PaddedRows<uint8_t> grey(
        {planes.row(side, CensusPlanes::kGrey, 0), size, planes.row(0, 0, 1) - planes.data},
        kWindow.width / 2, kWindow.height);
    for (int y = top; y < bottom; ++y) {
      const uint8_t* rows[kWindow.height];
      for (int j = 0; j < kWindow.height; ++j) rows[j] = grey.row(y + j - kWindow.height / 2);
      for (int x = 0; x < size.width; x += kLanesOf<PathLanes>) {
        const auto middle = hn::LoadU(d, rows[kWindow.height / 2] + x);
        hn::Vec<PathLanes> bytes[CensusPlanes::kBytes] = {hn::Zero(d), hn::Zero(d), hn::Zero(d),
                                                          hn::Zero(d)};
        int bit = 0;
        WB_UNROLL
        for (int i = 0; i < kWindow.area(); ++i) {
          const int dx = i % kWindow.width - kWindow.width / 2;
          if (!SemiGlobal::is_in_census(dx, i / kWindow.width - kWindow.height / 2)) continue;
          auto& byte = bytes[bit++ / 8];
          byte = byte + byte +
                 hn::Min(hn::SaturatedSub(middle, hn::LoadU(d, rows[i / kWindow.width] + x + dx)),
                         hn::Set(d, 1));
        }
        for (int b = 0; b < CensusPlanes::kBytes; ++b)
          hn::StoreU(bytes[b], d, planes.row(side, b, y) + x);
      }
      for (int b = 0; b < CensusPlanes::kBytes && side == 1; ++b)
        std::reverse(planes.row(side, b, y), planes.row(side, b, y) + size.width);
    }
  }
}

// The costs of one path at its latest pixel. Disparities that do not exist cost 255.
class PathCosts {
 public:
  explicit PathCosts(const CensusPlanes& planes) : planes_(planes) {
    for (auto& costs : costs_) std::fill(std::begin(costs), std::end(costs), UINT8_MAX);
    std::fill_n(costs_[0] + kGuard, planes.job.settings.disparities, 0);
  }

  // Moves on to a pixel, and stores its costs or adds them to `sums`.
  template <bool kAdds>
  HWY_INLINE void step(int x, int y, uint8_t* sums) {
    const PathLanes d;
    const StereoSettings& settings = planes_.job.settings;
    const int grey = planes_.row(0, CensusPlanes::kGrey, y)[x];
    const auto least = hn::Set(d, min_);
    const auto jump = hn::Set(d, SemiGlobal::jump_penalty(grey, std::exchange(grey_, grey)));
    const uint8_t* before = costs_[latest_] + kGuard;
    uint8_t* now = costs_[latest_ ^= 1] + kGuard;
    auto lowest = hn::Set(d, UINT8_MAX);
    for (int i = 0, depth = planes_.depth; i < depth; i += kLanesOf<PathLanes>) {
      const auto step =
          hn::SaturatedAdd(hn::Min(hn::LoadU(d, before + i - 1), hn::LoadU(d, before + i + 1)),
                           hn::Set(d, SemiGlobal::kStepPenalty));
      const auto way = hn::Min(hn::Min(hn::LoadU(d, before + i), step) - least, jump);
      const auto costs = hn::IfThenElse(first_lanes(settings.disparities - i),
                                        way + matching_costs(x, y, settings.min_disparity + i),
                                        hn::Set(d, UINT8_MAX));
      hn::StoreU(costs, d, now + i);
      hn::StoreU(kAdds ? costs + hn::LoadU(d, sums + i) : costs, d, sums + i);
      lowest = hn::Min(lowest, costs);
    }
    const hn::Repartition<uint32_t, PathLanes> words;
    lowest = hn::Min(lowest, hn::BitCast(d, hn::ShiftRight<16>(hn::BitCast(words, lowest))));
    lowest = hn::Min(lowest, hn::BitCast(d, hn::ShiftRight<8>(hn::BitCast(words, lowest))));
    min_ = hn::GetLane(hn::MinOfLanes(words, hn::BitCast(words, lowest) & hn::Set(words, 0xFF)));
  }

 private:
  static constexpr int kGuard = CensusPlanes::kMaxLanes;

  static HWY_INLINE hn::Mask<PathLanes> first_lanes(int count) {
    return hn::FirstN(PathLanes(), std::clamp(count, 0, kLanesOf<PathLanes>));
  }

  HWY_INLINE hn::Vec<PathLanes> matching_costs(int x, int y, int first) const {
    const PathLanes d;
    auto bits = hn::Zero(d);
    WB_UNROLL
    for (int b = 0; b < CensusPlanes::kBytes; ++b) {
      const uint8_t* partners = planes_.row(1, b, y) + planes_.job.left.size.width - 1 - x + first;
      bits +=
          hn::PopulationCount(hn::Xor(hn::Set(d, planes_.row(0, b, y)[x]), hn::LoadU(d, partners)));
    }
    return hn::IfThenElse(first_lanes(x + 1 - first), bits, hn::Set(d, SemiGlobal::kCostOutside));
  }

  const CensusPlanes& planes_;
  alignas(64) uint8_t costs_[2][kDisparityLimit + 2 * kGuard];
  int latest_ = 0, min_ = 0, grey_ = 0;
};

void sum_column_paths(const CensusPlanes& planes, int left, int right) {
  const int height = planes.job.left.size.height;
  std::vector<PathCosts> down(right - left, PathCosts(planes)), up = down;
  for (int y = 0; y < height; ++y) {
    for (int x = left; x < right; ++x) down[x - left].step<false>(x, y, planes.sums_at(x, y));
  }
  for (int y = height - 1; y >= 0; --y) {
    for (int x = left; x < right; ++x) up[x - left].step<true>(x, y, planes.sums_at(x, y));
  }
}

// `along` has the sums of the row's own two paths.
void choose_in_row(const CensusPlanes& planes, int y, const uint8_t* along) {
  const hn::ScalableTag<int32_t> d;
  const StereoSettings& settings = planes.job.settings;
  const int width = planes.job.left.size.width;
  const uint8_t* down = planes.sums_at(0, y);
  std::vector<int32_t> left_keys(width),
      right_keys(width + kDisparityLimit + kSlackBytes, kNoMatch);
  for (int x = settings.min_disparity; x < width; ++x) {
    const int count = std::min(settings.disparities, x + 1 - settings.min_disparity);
    auto best = hn::Set(d, kNoMatch);
    for (int i = 0; i < count; i += kLanesOf<decltype(d)>) {
      const int at = x * planes.depth + i;
      const auto sums = load_widened(d, down + at) + load_widened(d, along + at);
      const auto keys = hn::IfThenElse(
          hn::FirstN(d, std::min(count - i, kLanesOf<decltype(d)>)),
          hn::ShiftLeft<kDisparityBits>(sums) + hn::Iota(d, settings.min_disparity + i),
          hn::Set(d, kNoMatch));
      int32_t* reversed = &right_keys[width - 1 - x + settings.min_disparity + i];
      hn::StoreU(hn::Min(hn::LoadU(d, reversed), keys), d, reversed);
      best = hn::Min(best, keys);
    }
    left_keys[x] = hn::GetLane(hn::MinOfLanes(d, best));
  }
  std::reverse(right_keys.begin(), right_keys.begin() + width);
  for (int x = 0; x < width; ++x) {
    planes.job.disparity.row(y)[x] =
        checked_disparity(settings, left_keys.data(), right_keys.data(), x, [&](int disparity) {
          const int at = x * planes.depth + disparity - settings.min_disparity;
          return down[at] + along[at];
        });
  }
}

void sum_row_paths(const CensusPlanes& planes, int top, int bottom) {
  const int width = planes.job.left.size.width;
  std::vector<uint8_t> along(static_cast<size_t>(width) * planes.depth);
  for (int y = top; y < bottom; ++y) {
    // Each step waits for the one before, so the two paths take turns.
    PathCosts forward(planes), backward(planes);
    std::fill(along.begin(), along.end(), 0);
    for (int x = 0, back = width - 1; x < width; ++x, --back) {
      forward.step<true>(x, y, &along[x * planes.depth]);
      backward.step<true>(back, y, &along[back * planes.depth]);
    }
    choose_in_row(planes, y, along.data());
  }
}

}  // namespace wavebrook::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wavebrook::cpu {
HWY_EXPORT(grey_strip);
HWY_EXPORT(census_strip);
HWY_EXPORT(sum_column_paths);
HWY_EXPORT(sum_row_paths);
}  // namespace wavebrook::cpu

wavebrook::Status wavebrook::cpu_match_semi_globally(Stream& stream, const StereoJob& job,
                                                     Buffer& scratch) {
  using namespace cpu;
  constexpr int kColumnsAtOnce = 32;
  const Size size = job.left.size;
  CensusPlanes planes{
      .job = job,
      .stride = round_up(size.width + kDisparityLimit, 64) + CensusPlanes::kMaxLanes,
      .depth = round_up(job.settings.disparities, CensusPlanes::kMaxLanes)};
  const int64_t census_bytes = 2 * (CensusPlanes::kBytes + 1) * planes.stride * size.height;
  WB_TRY(stream.reserve(scratch, census_bytes + size.area() * planes.depth, Memory::kDevice));
  planes.data = scratch.data();
  planes.sums = planes.data + census_bytes;
  const auto on_rows = [&](auto work) {
    for_each_strip(size.height, 1, [&](int top, int bottom) { work(planes, top, bottom); });
  };
  on_rows([](auto&&... strip) { HWY_DYNAMIC_DISPATCH(grey_strip)(strip...); });
  on_rows([](auto&&... strip) { HWY_DYNAMIC_DISPATCH(census_strip)(strip...); });
  parallel_for(divide_up(size.width, kColumnsAtOnce), [&](int i) {
    HWY_DYNAMIC_DISPATCH(sum_column_paths)
    (planes, i * kColumnsAtOnce, std::min((i + 1) * kColumnsAtOnce, size.width));
  });
  on_rows([](auto&&... strip) { HWY_DYNAMIC_DISPATCH(sum_row_paths)(strip...); });
  return {};
}

void wavebrook::cpu_fill_unmatched(Stream& /*stream*/, PlaneView<uint16_t> from,
                                   PlaneView<uint16_t> to) {
  parallel_for(from.size.height, [&](int y) {
    uint16_t* const first = to.row(y);
    uint16_t* const last = std::copy_n(from.row(y), from.size.width, first);
    for (uint16_t* gap = std::find(first, last, 0); gap != last;) {
      uint16_t* const end = std::find_if(gap, last, [](uint16_t value) { return value != 0; });
      if (gap == first && end == last) return;
      std::fill(gap, end, std::min(gap == first ? *end : gap[-1], end == last ? gap[-1] : *end));
      gap = std::find(end, last, 0);
    }
  });
}
#endif
