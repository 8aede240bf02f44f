#include "codec/dirac/encode/lookahead.h"

#include <cmath>
#include <numeric>

#include "codec/dirac/encode/tuning.h"
#include "kernels/decision/decision.h"

namespace wavebrook::dirac {
namespace {

double mean_difference(const BlockMatch& match) {
  return match.cost / double{kSeedBlock * kSeedBlock};
}

// Returns the block that a match mostly covers.
int target_of(const BlockMatch& match, int x, int y, Size blocks) {
  const auto along = [](int block, int by, int count) {
    return std::clamp((block * kSeedBlock + by + kSeedBlock / 2) / kSeedBlock, 0, count - 1);
  };
  return along(y, match.dy, blocks.height) * blocks.width + along(x, match.dx, blocks.width);
}

}  // namespace

Result<std::vector<GopEntry>> Lookahead::study(std::span<const PictureView> frames) {
  const auto count = static_cast<int>(frames.size());
  frames_ = count;
  difficulties_.assign(count, {Tuning::kUsualActivity, Tuning::kUsualActivity});
  if (frames[0].format.bit_depth > 8) return std::vector<GopEntry>(1);
  WB_TRY(shrink(frames));
  const std::vector<GopEntry> entries =
      plan_gop(count, find_scenes(WB_TRY(measure_changes(count))));
  for (int i = 0; i < count; ++i) {
    for (int r = 0; r < entries[i].reference_count; ++r)
      WB_TRY(search(entries[i].frame, entries[i].references[r], kHalf, 2 * i + r));
    measure_activity(frames[i], 2 * count + i);
  }
  WB_TRY(download(kHalf, 3 * count));
  for (int i = 0; i < count; ++i)
    difficulties_[i] = difficulty_of(entries[i], i, frames[0].format.size);
  return entries;
}

// Activity is measured by a search without any range, against the same plane one row down.
void Lookahead::measure_activity(const PictureView& frame, int field) {
  PlaneView<uint8_t> above = frame.plane<uint8_t>(0);
  const int skipped = std::min(above.size.height - 1, 1);
  above.size.height -= skipped;
  match_blocks(stream_, {above,
                         {above.row(skipped), above.size, above.stride},
                         2 * kSeedBlock,
                         0,
                         field_in(matches_, kHalf, field)});
}

Difficulty Lookahead::difficulty_of(const GopEntry& entry, int picture, Size luma) const {
  const auto costs_in = [&](int field) { return field_in(on_host_, kHalf, field).data; };
  const BlockMatch* activities = costs_in(2 * frames_ + entry.frame);
  const BlockMatch* first = costs_in(2 * picture);
  const BlockMatch* second = costs_in(2 * picture + std::max(entry.reference_count - 1, 0));
  uint64_t activity = 0, residual = 0;
  const auto count = blocks(kHalf).area();
  for (int i = 0; i < count; ++i) {
    activity += activities[i].cost;
    residual += entry.is_intra() ? activities[i].cost
                                 : std::min(Tuning::kMaxResidualPerActivity * activities[i].cost,
                                            4 * std::min(first[i].cost, second[i].cost));
  }
  const auto mean = [&](uint64_t sum) {
    return static_cast<double>(sum) / static_cast<double>(luma.area());
  };
  return {mean(activity), mean(residual)};
}

// A block passes its weight on to its references as far as it needs no residual of its own, which
// is as far as it differs from them by less than its own step.
std::vector<double> Lookahead::macroblock_tree(std::span<const GopEntry> entries,
                                               double step) const {
  if (entries.size() == 1) return {1};

  const Size size = blocks(kHalf);
  std::vector<std::vector<float>> by_frame(entries.size(), std::vector<float>(size.area(), 1));
  std::vector<double> means(entries.size());
  for (int i = static_cast<int>(entries.size()) - 1; i >= 0; --i) {
    const GopEntry& entry = entries[i];
    const std::vector<float>& own = by_frame[entry.frame];
    means[i] = std::accumulate(own.begin(), own.end(), 0.0) / static_cast<double>(own.size());
    if (entry.is_intra()) continue;
    const double scale = Tuning::kPropagationSensitivity * Tuning::kPropagationSensitivity *
                         means[i] / (step * step);
    const PlaneView<BlockMatch> fields[] = {
        field_in(on_host_, kHalf, 2 * i),
        field_in(on_host_, kHalf, 2 * i + entry.reference_count - 1)};
    for_each_position(size, [&](int x, int y) {
      const BlockMatch matches[] = {fields[0].row(y)[x], fields[1].row(y)[x]};
      const double first = mean_difference(matches[0]) + 1;
      const double second = mean_difference(matches[1]) + 1;
      const double residual = std::min(first, second) - 1;
      const double passed = own[y * size.width + x] / (1 + scale * residual * residual);
      const double share = second * second / (first * first + second * second);
      by_frame[entry.references[0]][target_of(matches[0], x, y, size)] +=
          static_cast<float>(passed * share);
      by_frame[entry.references[1]][target_of(matches[1], x, y, size)] +=
          static_cast<float>(passed * (1 - share));
    });
  }
  return means;
}

Status Lookahead::shrink(std::span<const PictureView> frames) {
  pyramids_.resize(std::max(pyramids_.size(), frames.size()));
  for (int i = 0; i < std::ssize(frames); ++i)
    WB_TRY(pyramids_[i].assign(stream_, frames[i].plane<uint8_t>(0), i));
  const size_t bytes = 3 * frames.size() * blocks(kHalf).area() * sizeof(BlockMatch);
  WB_TRY(stream_.reserve(matches_, bytes, Memory::kDevice));
  return stream_.reserve(on_host_, bytes, Memory::kHost);
}

Result<std::vector<double>> Lookahead::measure_changes(int frames) {
  for (int frame = 1; frame < frames; ++frame) WB_TRY(search(frame, frame - 1, kQuarter, frame));
  WB_TRY(download(kQuarter, frames));
  std::vector<double> changes(frames);
  const auto samples = static_cast<double>(pyramids_[0].plane(kQuarter).size.area());
  for (int frame = 1; frame < frames; ++frame) {
    const PlaneView<BlockMatch> field = field_in(on_host_, kQuarter, frame);
    for_each_position(field.size, [&](int x, int y) { changes[frame] += field.row(y)[x].cost; });
    changes[frame] /= samples;
  }
  return changes;
}

Status Lookahead::search(int frame, int reference, Scale finest, int field) {
  return search_.search(pyramids_[frame], pyramids_[reference], finest,
                        field_in(matches_, finest, field));
}

Status Lookahead::download(Scale scale, int fields) {
  stream_.copy(on_host_.data(), matches_.data(),
               fields * blocks(scale).area() * sizeof(BlockMatch));
  return stream_.wait();
}

PlaneView<BlockMatch> Lookahead::field_in(const Buffer& matches, Scale scale, int field) const {
  const Size size = blocks(scale);
  return {matches.data<BlockMatch>() + field * size.area(), size, size.width};
}

}  // namespace wavebrook::dirac
