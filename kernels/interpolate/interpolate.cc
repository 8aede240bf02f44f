#include "kernels/interpolate/interpolate.h"

#include <array>
#include <numbers>

namespace wavebrook {
namespace {

// The series gives the same taps with every C library.
constexpr double sinc_by_series(double x) {
  const double angle = x * std::numbers::pi;
  double sum = 1;
  for (int n = 60; n > 0; n -= 2) sum = 1 - sum * angle * angle / (n * (n + 1));
  return sum;
}

// Lanczos's filter keeps a new picture as sharp as the ones beside it.
constexpr auto kLanczosTaps = [] {
  std::array<TweenTaps, 1 << kPathBits> table{};
  for (int fraction = 0; fraction < 1 << kPathBits; ++fraction) {
    double weights[kTweenTaps], total = 0;
    for (int i = 0; i < kTweenTaps; ++i) {
      const double x = i + 1 - kTweenTaps / 2.0 - fraction / double{1 << kPathBits};
      weights[i] = sinc_by_series(x) * sinc_by_series(2 * x / kTweenTaps);
      total += weights[i];
    }
    for (int i = 0; i < kTweenTaps; ++i) {
      const int tap = (static_cast<int>(65536 * (weights[i] / total + 1)) + 1) / 2 - 32768;
      table[fraction].at[i] = static_cast<int16_t>(std::min(tap, kWholeShare));
    }
  }
  return table;
}();

// At this size the first pass reaches across a tenth of the picture.
constexpr int kSmallestFlowSide = 64;
// The cut is judged this many sizes above the smallest, where noise and grain have been averaged.
constexpr int kVotingHeight = 3;

}  // namespace

Result<int> Interpolator::search(int level, const PlaneSet& luma) {
  Level& storage = pyramid_[level];
  const Size size = luma.at[0].size;
  const Size padded{round_up(size.width, 16) + 2 * kSearchMargin, size.height + 2 * kSearchMargin};
  FlowPass pass;
  pass.luma = WB_TRY(
      layers_in<uint8_t>(storage.padded, stream_, 2, size, padded, {kSearchMargin, kSearchMargin}));
  pad_luma(stream_, luma, pass.luma);

  int height = 0;
  if (level + 1 < kMaxLevels && std::max(size.width, size.height) > kSmallestFlowSide) {
    const Size half{divide_up(size.width, 2), divide_up(size.height, 2)};
    const auto halves = WB_TRY(layers_in<uint8_t>(storage.halves, stream_, 2, half, half));
    halve(stream_, pass.luma, halves);
    const auto plane = [&](int i) { return AnyPlane{{half}, halves[i].data, halves[i].stride}; };
    height = 1 + WB_TRY(search(level + 1, {{plane(0), plane(1)}, 2}));
    pass.before = flows_;
    pass.growth = 1;
  }

  // Passes cost little at the small sizes, and that is where a vector has far to spread.
  const int passes = 1 << std::min(level, 2);
  const bool judges_cut = height == kVotingHeight || (level == 0 && height < kVotingHeight);
  const Size nodes = flow_nodes(size);
  for (int i = 0; i < passes; ++i) {
    flows_ = WB_TRY(layers_in<Flow>(storage.flows[i % 2], stream_, 2, nodes, nodes));
    pass.after = flows_;
    pass.finds_fractions = i == passes - 1;
    if (judges_cut && i == passes - 1) pass.votes = votes_.data<int32_t>();
    improve_flow(stream_, pass);
    pass.before = flows_;
    pass.growth = 0;
  }
  return height;
}

Status Interpolator::find_motion(const PictureView& earlier, const PictureView& later) {
  if (earlier.format != later.format) return bad_usage("the two pictures differ in format");
  searched_ = {};
  if (taps_ == nullptr) taps_ = WB_TRY(stream_.stage<TweenTaps>(kLanczosTaps, tap_storage_));
  WB_TRY(stream_.reserve(votes_, sizeof(int32_t), Memory::kDevice));
  WB_TRY(search(0, {{plane_of(earlier, 0), plane_of(later, 0)}, 2}));
  searched_ = earlier.format.size;
  return {};
}

Status Interpolator::between(const PictureView& earlier, const PictureView& later, int phase,
                             const PictureView& to) {
  if (earlier.format != to.format || later.format != to.format || to.format.size != searched_)
    return bad_usage("the pictures must have one format, and the size that was searched");
  if (phase <= 0 || phase >= kPhases) {
    copy_picture(stream_, phase <= 0 ? earlier : later, to);
    return {};
  }

  const Size nodes = flows_.size();
  const auto claims = WB_TRY(layers_in<NodeClaim>(claims_, stream_, 2, nodes, nodes));
  WB_TRY(stream_.reserve(routes_, nodes.area() * sizeof(Route), Memory::kDevice));
  const PlaneView<Route> routes{routes_.data<Route>(), nodes, nodes.width};
  plan_routes(stream_, {flows_, phase, claims, routes});

  for (const int first : {0, 1}) {
    Tween job{.routes = routes,
              .cell = PictureFormat{{kFlowCell, kFlowCell}, to.format.chroma}.plane_size(first),
              .taps = taps_,
              .votes = votes_.data<int32_t>(),
              .nearer = phase > kPhases / 2 ? 1 : 0};
    for (int c = first; c < (first == 0 ? 1 : kComponents); ++c) {
      job.from.at[job.from.count++] = plane_of(earlier, c);
      job.from.at[job.from.count++] = plane_of(later, c);
      job.to.at[job.to.count++] = plane_of(to, c);
    }
    const Size size = job.size();
    const Size padded{round_up(size.width, 16) + 2 * kTweenMargin, size.height + 2 * kTweenMargin};
    job.levels = WB_TRY(layers_in<int16_t>(levels_[first], stream_, job.from.count, size, padded,
                                           {kTweenMargin, kTweenMargin}));
    tween_planes(stream_, job);
  }
  return {};
}

}  // namespace wavebrook
