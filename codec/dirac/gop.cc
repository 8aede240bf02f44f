#include "codec/dirac/gop.h"

#include <algorithm>

#include "kernels/runtime/arithmetic.h"

namespace wavebrook::dirac {
namespace {

constexpr int kMostAnchorDistance = 16;

void bisect(int before, int after, std::vector<Place>& places) {
  if (after - before < 2) return;
  const int middle = (before + after) / 2;
  places.push_back({middle, 2, {before, after}});
  bisect(before, middle, places);
  bisect(middle, after, places);
}

void plan_gop(int first, int last, std::vector<Place>& places) {
  places.push_back({first});
  const int anchors = divide_up(last - first, kMostAnchorDistance);
  const auto anchor = [&](int i) { return first + (last - first) * std::max(i, 0) / anchors; };
  for (int i = 1; i <= anchors; ++i) {
    places.push_back({anchor(i), i > 1 ? 2 : 1, {anchor(i - 1), anchor(i - 2)}});
    bisect(anchor(i - 1), anchor(i), places);
  }
}

}  // namespace

// A cut stands out from the frames around it, which fast motion does not.
std::vector<int> find_scenes(std::span<const double> changes) {
  constexpr int kAround = 3;
  constexpr double kLeastChange = 4;
  constexpr double kLeastRatio = 2.5;
  std::vector<int> scenes = {0};
  const auto frames = static_cast<int>(changes.size());
  for (int frame = 1; frame < frames; ++frame) {
    std::vector<double> around;
    for (int i = std::max(frame - kAround, 1); i <= std::min(frame + kAround, frames - 1); ++i) {
      if (i != frame) around.push_back(changes[i]);
    }
    std::sort(around.begin(), around.end());
    const double usual = around.empty() ? kLeastChange : around[around.size() / 2];
    if (changes[frame] > std::max(kLeastChange, kLeastRatio * usual)) scenes.push_back(frame);
  }
  return scenes;
}

std::vector<Place> plan_places(int frames, std::span<const int> scenes) {
  std::vector<Place> places;
  for (size_t i = 0; i < scenes.size(); ++i)
    plan_gop(scenes[i], (i + 1 < scenes.size() ? scenes[i + 1] : frames) - 1, places);
  std::vector<int> last_uses(frames, -1);
  for (int i = 0; i < frames; ++i) {
    for (const int frame : std::span(places[i].references).first(places[i].reference_count))
      last_uses[frame] = i;
  }
  for (Place& place : places) place.last_use = last_uses[place.frame];
  return places;
}

int reorder_delay(int gop) { return ceil_log2(std::min(gop - 1, kMostAnchorDistance)); }

}  // namespace wavebrook::dirac
