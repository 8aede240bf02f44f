#include "codec/dirac/encode/picture_worker.h"

#include "codec/dirac/encode/motion_choice.h"
#include "codec/dirac/encode/trials.h"
#include "codec/dirac/encode/tuning.h"

namespace wavebrook::dirac {
namespace {

// Finds two frames of the same scene, `distance` to either side or else once and twice that to one.
std::optional<std::array<int, 2>> neighbours_of(int frame, int distance,
                                                std::span<const GopEntry> entries) {
  int first = 0;
  auto end = static_cast<int>(entries.size());
  for (const GopEntry& entry : entries) {
    if (entry.is_intra() && entry.frame <= frame) first = entry.frame;
    if (entry.is_intra() && entry.frame > frame) end = std::min(end, entry.frame);
  }
  const int one = frame - distance >= first ? frame - distance : frame + 2 * distance;
  const int other = frame + distance < end ? frame + distance : frame - 2 * distance;
  if (one >= end || other < first) return std::nullopt;
  return std::array{one, other};
}

}  // namespace

Result<PictureWriter> PictureWorker::code(const GopJob& gop, int picture, double step,
                                          double reuse) {
  Result<PictureWriter> writer =
      without_exceptions([&] { return queue(gop, picture, step, reuse); });
  WB_TRY(stream_->wait());
  return writer;
}

Result<PictureWriter> PictureWorker::queue(const GopJob& gop, int picture, double step,
                                           double reuse) {
  const GopEntry& entry = gop.entries[picture];
  const int effort = gop.plan.settings.effort;
  const double activity = gop.lookahead.difficulties()[picture].activity;
  MotionJob motion{.reference_count = entry.reference_count,
                   .rules = choose_rules(gop.plan.format().size, activity, step),
                   .passes = choose_passes(effort, reuse)};
  for (int r = 0; r < 2 && !entry.is_intra(); ++r) {
    motion.references[r] = gop.references[entry.references[r]].get();
    motion.seeds[r] = gop.lookahead.seeds(picture, std::min(r, entry.reference_count - 1));
  }
  const PictureView source = WB_TRY(source_for(gop, entry.frame, step, reuse, motion.rules));
  const PictureJob usual{.plan = gop.plan,
                         .source = source,
                         .step = step,
                         .motion = motion,
                         .measures_error = gop.plan.settings.max_rate.has_value(),
                         .reference = gop.references[entry.frame].get(),
                         .is_reference = entry.is_reference()};
  const bool has_trials = effort == kMaxEffort && step != 0;
  PictureJob job = has_trials ? WB_TRY(Trials(encoder_, usual).find_best()) : usual;
  if (gop.plan.measures_quality) job.original = &gop.frames[entry.frame];
  return encoder_.encode(job);
}

Result<PictureView> PictureWorker::source_for(const GopJob& gop, int frame, double step,
                                              double reuse, const PredictionRules& rules) {
  const int effort = gop.plan.settings.effort;
  const auto source_at = [&](int number) {
    return SourceFrame{gop.frames[number], gop.lookahead.pyramid(number)};
  };
  PictureView source = gop.frames[frame];
  for (const auto [distance, min_reuse] : Tuning::kFilterRounds) {
    const std::optional<std::array<int, 2>> neighbours =
        neighbours_of(frame, distance, gop.entries);
    if (effort == 1 || reuse < min_reuse || !neighbours) continue;
    const auto [one, other] = *neighbours;
    source = WB_TRY(filter_.filter({source, gop.lookahead.pyramid(frame)},
                                   {source_at(one), source_at(other)}, step,
                                   {.rules = rules, .passes = choose_passes(effort - 1, 1)}));
  }
  return source;
}

}  // namespace wavebrook::dirac
