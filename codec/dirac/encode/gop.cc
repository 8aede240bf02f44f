#include "codec/dirac/encode/gop.h"

#include <algorithm>

#include "codec/dirac/encode/tuning.h"
#include "kernels/runtime/arithmetic.h"

namespace wavebrook::dirac {
namespace {

void bisect(int before, int after, std::vector<GopEntry>& entries) {
  if (after - before < 2) return;
  const int middle = (before + after) / 2;
  entries.push_back({middle, 2, {before, after}});
  bisect(before, middle, entries);
  bisect(middle, after, entries);
}

void plan_closed_gop(int first, int last, std::vector<GopEntry>& entries) {
  entries.push_back({first});
  const int anchors = divide_up(last - first, Tuning::kMaxAnchorDistance);
  const auto anchor = [&](int i) { return first + (last - first) * std::max(i, 0) / anchors; };
  for (int i = 1; i <= anchors; ++i) {
    entries.push_back({anchor(i), i > 1 ? 2 : 1, {anchor(i - 1), anchor(i - 2)}});
    bisect(anchor(i - 1), anchor(i), entries);
  }
}

}  // namespace

// A cut stands out from the frames around it, which fast motion does not.
std::vector<int> find_scenes(std::span<const double> changes) {
  std::vector<int> scenes = {0};
  const auto frames = static_cast<int>(changes.size());
  for (int frame = 1; frame < frames; ++frame) {
    std::vector<double> around;
    const int last = std::min(frame + Tuning::kCutWindow, frames - 1);
    for (int i = std::max(frame - Tuning::kCutWindow, 1); i <= last; ++i) {
      if (i != frame) around.push_back(changes[i]);
    }
    std::sort(around.begin(), around.end());
    const double usual = around.empty() ? Tuning::kMinCutChange : around[around.size() / 2];
    if (changes[frame] > std::max(Tuning::kMinCutChange, Tuning::kMinCutRatio * usual))
      scenes.push_back(frame);
  }
  return scenes;
}

std::vector<GopEntry> plan_gop(int frames, std::span<const int> scenes) {
  std::vector<GopEntry> entries;
  for (size_t i = 0; i < scenes.size(); ++i)
    plan_closed_gop(scenes[i], (i + 1 < scenes.size() ? scenes[i + 1] : frames) - 1, entries);
  std::vector<int> last_uses(frames, -1);
  for (int i = 0; i < frames; ++i) {
    for (const int frame : std::span(entries[i].references).first(entries[i].reference_count))
      last_uses[frame] = i;
  }
  for (GopEntry& entry : entries) entry.last_use = last_uses[entry.frame];
  return entries;
}

std::vector<std::vector<int>> plan_waves(std::span<const GopEntry> entries) {
  std::vector<std::vector<int>> waves;
  std::vector<size_t> wave_of_frame(entries.size());
  size_t anchors = 0;
  for (int picture = 0; picture < std::ssize(entries); ++picture) {
    const GopEntry& entry = entries[picture];
    const auto [before, after] = entry.references;
    const size_t wave =
        entry.is_anchor() ? anchors : std::max(wave_of_frame[before], wave_of_frame[after]) + 1;
    anchors += entry.is_anchor() ? 1 : 0;
    wave_of_frame[entry.frame] = wave;
    waves.resize(std::max(waves.size(), wave + 1));
    // An anchor takes longest, so it starts first.
    waves[wave].insert(waves[wave].begin(), picture);
  }
  return waves;
}

int reorder_delay(int gop) { return ceil_log2(std::min(gop - 1, Tuning::kMaxAnchorDistance)); }

}  // namespace wavebrook::dirac
