#include "codec/dirac/encode/parallelism.h"

#include "kernels/runtime/threads.h"

namespace wavebrook::dirac {
namespace {

// On a CPU, all cores share the work on one picture too.
int useful_workers(const Stream& stream, int gop, int gops) {
  constexpr int kPicturesThatFillACard = 24, kFew = 3, kMany = 8;
  const int useful = stream.has_own_memory()
                         ? std::clamp(kPicturesThatFillACard / gops, kFew, kMany)
                         : std::min(cpu_threads(), kFew);
  return std::clamp(gop / 2, 1, useful);
}

int64_t frames_within(const Stream& stream, const Plan& plan, int64_t bytes) {
  const int64_t budget = int64_t{stream.has_own_memory() ? 9000 : 2200} << 20;
  return std::min(bytes, budget) / plan.format().bytes() - plan.gops_ahead * plan.settings.gop;
}

}  // namespace

int frames_of_memory(int gop, int workers) {
  constexpr int kMaxReferences = 24, kEachReference = 5, kEachWorker = 55;
  return gop * 4 / 3 + std::min(gop / 2, kMaxReferences) * kEachReference + workers * kEachWorker;
}

int gops_at_once(const Stream& stream, const Plan& plan, int64_t bytes) {
  constexpr int kThreadsEach = 4;
  const int workers = useful_workers(stream, plan.settings.gop, kMaxGopsAtOnce);
  const int64_t affordable =
      frames_within(stream, plan, bytes) / frames_of_memory(plan.settings.gop, workers);
  const int useful = stream.has_own_memory() ? kMaxGopsAtOnce : cpu_threads() / kThreadsEach;
  return static_cast<int>(
      std::clamp<int64_t>(std::min<int64_t>(affordable, useful), 1, kMaxGopsAtOnce));
}

int pictures_at_once(const Stream& stream, const Plan& plan, int64_t bytes, int gops) {
  const int64_t frames = frames_within(stream, plan, bytes) / gops;
  int workers = useful_workers(stream, plan.settings.gop, gops);
  while (workers > 1 && frames_of_memory(plan.settings.gop, workers) > frames) --workers;
  return workers;
}

}  // namespace wavebrook::dirac
