#include "codec/dirac/encode/gop_encoder.h"

#include "codec/dirac/encode/motion_choice.h"
#include "codec/dirac/encode/trials.h"
#include "codec/dirac/encode/tuning.h"
#include "codec/syntax/checksums.h"

namespace wavebrook::dirac {
namespace {

// Counts a picture's bytes with the units before it. The header's size depends a little on what the
// packetiser retires, and the decoder's buffer needs a bound.
int64_t bytes_in_stream(const Plan& plan, const EncodedPicture& picture) {
  constexpr int kUsualHeaderBytes = 6, kMaxHeaderBytes = 10;
  int64_t bytes = ParseInfo::kSize +
                  (plan.settings.max_rate ? kMaxHeaderBytes : kUsualHeaderBytes) +
                  std::ssize(picture.body);
  if (picture.entry.is_intra()) bytes += std::ssize(plan.preamble);
  if (plan.settings.auxiliary.has_checksums)
    bytes += checksum_list_bytes(1) - (picture.entry.is_intra() ? 0 : checksum_list_bytes(0));
  return bytes;
}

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

int gops_at_once(const Stream& stream, const Plan& plan, int64_t bytes) {
  constexpr int kThreadsEach = 4;
  const int64_t budget = std::min(bytes, int64_t{stream.has_own_memory() ? 4096 : 1100} << 20);
  const int64_t affordable = budget / (plan.format().bytes() * frames_of_memory(plan.settings.gop));
  const int64_t useful = stream.has_own_memory() ? kMaxGopsAtOnce : cpu_threads() / kThreadsEach;
  static_assert(kMaxGopsAtOnce <= RateControl::kLag);
  return static_cast<int>(std::clamp<int64_t>(std::min(affordable, useful), 1, kMaxGopsAtOnce));
}

Result<CodedGop> GopEncoder::encode(const Plan& plan, std::span<const PictureView> frames,
                                    const Target& target, const OnProgress& on_progress) {
  const Job job{plan, frames, WB_TRY(lookahead_.study(frames)), on_progress};
  GopRate rate(plan, target, job.entries, lookahead_);
  CodedGop gop = WB_TRY(code_pass(job, rate));
  while (rate.restart_if_missed()) gop = WB_TRY(code_pass(job, rate));
  return gop;
}

Result<CodedGop> GopEncoder::code_pass(const Job& job, GopRate& rate) {
  const auto count = static_cast<int>(job.entries.size());
  CodedGop gop{std::vector<EncodedPicture>(count)};
  int learnt = 0;
  const auto learn_up_to = [&](int end) {
    for (; learnt < end; ++learnt)
      rate.learn(learnt, bytes_in_stream(job.plan, gop.pictures[learnt]));
  };
  Status status;
  for (int i = 0; i < count && status.ok(); ++i) {
    learn_up_to(i - PictureEncoder::kMaxUnfinished);
    if (rate.awaits_sizes(i)) {
      pictures_.finish();
      learn_up_to(i);
    }
    gop.pictures[i].entry = job.entries[i];
    status = without_exceptions(
        [&] { return code_picture(job, i, rate.choose_step(i), rate.reuse(i), gop.pictures[i]); });
  }
  pictures_.finish();
  if (!status.ok()) references_by_frame_.clear();
  WB_TRY(status);
  learn_up_to(count);
  gop.outcome = rate.outcome();
  return gop;
}

Status GopEncoder::code_picture(const Job& job, int number, double step, double reuse,
                                EncodedPicture& coded) {
  const GopEntry& entry = job.entries[number];
  MotionJob motion{.reference_count = entry.reference_count,
                   .rules = choose_rules(job.plan.format().size,
                                         lookahead_.difficulties()[number].activity, step),
                   .passes = choose_passes(job.plan.settings.effort, reuse)};
  for (int r = 0; r < 2 && !entry.is_intra(); ++r) {
    motion.references[r] = &references_by_frame_.at(entry.references[r]);
    motion.seeds[r] = lookahead_.seeds(number, std::min(r, entry.reference_count - 1));
  }
  const PictureView source = WB_TRY(source_for(job, entry.frame, step, reuse, motion.rules));
  const PictureJob usual{job.plan, source, step, motion, entry.is_reference()};
  const bool has_trials = job.plan.settings.effort == kMaxEffort && step > 0;
  const PictureJob chosen =
      has_trials ? WB_TRY(Trials(pictures_, meter_, usual).find_best()) : usual;
  coded.transform = WB_TRY(pictures_.encode(chosen, coded.body));
  WB_TRY(update_references(job, number));
  if (!job.on_progress) return {};
  return job.on_progress({(number + 1.0) / std::ssize(job.entries), entry.frame,
                          entry.is_reference() ? &pictures_.reconstruction() : nullptr});
}

Result<PictureView> GopEncoder::source_for(const Job& job, int frame, double step, double reuse,
                                           const PredictionRules& rules) {
  const int effort = job.plan.settings.effort;
  PictureView source = job.frames[frame];
  for (const auto [distance, min_reuse] : Tuning::kFilterRounds) {
    const std::optional<std::array<int, 2>> neighbours =
        neighbours_of(frame, distance, job.entries);
    if (effort == 1 || reuse < min_reuse || !neighbours) continue;
    const auto [one, other] = *neighbours;
    source = WB_TRY(filter_.filter(
        source, {job.frames[one], job.frames[other]}, step,
        {.seeds = {lookahead_.find_seeds(frame, one, 0), lookahead_.find_seeds(frame, other, 1)},
         .rules = rules,
         .passes = choose_passes(effort - 1, 1)}));
  }
  return source;
}

Status GopEncoder::update_references(const Job& job, int number) {
  const GopEntry& entry = job.entries[number];
  for (const GopEntry& earlier : std::span(job.entries).first(number)) {
    if (earlier.last_use == number)
      spare_.push_back(std::move(references_by_frame_.extract(earlier.frame).mapped()));
  }
  if (!entry.is_reference()) return {};
  if (spare_.empty()) spare_.emplace_back();
  ReferencePicture& reference = references_by_frame_[entry.frame];
  reference = std::move(spare_.back());
  spare_.pop_back();
  return reference.assign(stream_, pictures_.reconstruction());
}

}  // namespace wavebrook::dirac
