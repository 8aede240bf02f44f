#include "codec/dirac/encode/gop_encoder.h"

#include "codec/dirac/encode/portable_math.h"
#include "codec/dirac/encode/tuning.h"
#include "codec/syntax/checksums.h"

namespace wavebrook::dirac {

int gops_at_once(const Stream& stream, const Plan& plan) {
  constexpr int kWorkingFrames = 90;  // References and coefficients take about as much as these.
  constexpr int kThreadsEach = 4;
  constexpr int kMostGops = 8;  // A launch of one fills only a third of an H100.
  const int64_t budget = int64_t{stream.has_own_memory() ? 4096 : 1100} << 20;
  const int64_t affordable =
      budget / (plan.format().bytes() * (plan.settings.gop * 5 / 4 + kWorkingFrames));
  const int64_t useful = stream.has_own_memory() ? kMostGops : cpu_threads() / kThreadsEach;
  return static_cast<int>(std::clamp<int64_t>(
      std::min(affordable, useful), 1, plan.settings.bitrate ? RateControl::kLag : kMostGops));
}

Result<CodedGop> GopEncoder::encode(const Plan& plan, std::span<const PictureView> frames,
                                    const Target& target, const Progress& on_progress) {
  const Job job{plan, frames, WB_TRY(lookahead_.study(frames)), on_progress};
  const size_t fields = target.bytes ? frames.size() : 1;
  WB_TRY(stream_.reserve(motion_, fields * plan.rules.grid.blocks().area() * sizeof(Motion),
                         Memory::kDevice));
  CodedGop best = WB_TRY(code_pass(job, target.index, false));
  if (!target.bytes) return best;

  IndexSearch search(*target.bytes);
  double motion_index = target.index;
  for (Outcome last = best.outcome; const std::optional<double> index = search.next(last);) {
    const bool keeps_motion = std::abs(*index - motion_index) <= Tuning::kMostMotionDrift;
    if (!keeps_motion) motion_index = *index;
    CodedGop gop = WB_TRY(code_pass(job, *index, keeps_motion));
    last = gop.outcome;
    if (std::abs(last.bytes - *target.bytes) < std::abs(best.outcome.bytes - *target.bytes))
      best = std::move(gop);
  }
  return best;
}

Result<CodedGop> GopEncoder::code_pass(const Job& job, double index, bool keeps_motion) {
  const Plan& plan = job.plan;
  const std::vector<GopEntry>& entries = job.entries;
  const double step = step_at(index) * std::sqrt(std::min(plan.settings.gop, Tuning::kUsualReuse));
  const std::vector<double> weights =
      step > 0 ? lookahead_.macroblock_tree(entries, step) : std::vector<double>(entries.size(), 1);
  const Size blocks = plan.rules.grid.blocks();
  const size_t fields = motion_.size() / (blocks.area() * sizeof(Motion));
  CodedGop gop{std::vector<CodedPicture>(entries.size()), {index, 0}};
  Status status;
  for (int i = 0; i < std::ssize(entries) && status.ok(); ++i) {
    gop.pictures[i].entry = entries[i];
    const PictureJob picture{
        .plan = plan,
        .source = job.frames[entries[i].frame],
        .step = step / portable_exp2(Tuning::kStepPower * portable_log2(weights[i])),
        .motion = {motion_.data<Motion>() + i % fields * blocks.area(), blocks, blocks.width},
        .keeps_motion = keeps_motion};
    status = without_exceptions([&] { return code_picture(job, i, picture, gop.pictures[i]); });
  }
  pictures_.finish();
  if (!status.ok()) held_.clear();
  WB_TRY(status);

  // The header's size depends a little on what the packetiser retires.
  constexpr int kUsualHeaderBytes = ParseInfo::kSize + 6;
  for (const CodedPicture& picture : gop.pictures) {
    gop.outcome.bytes += kUsualHeaderBytes + std::ssize(picture.body);
    if (picture.entry.is_intra()) gop.outcome.bytes += std::ssize(plan.preamble);
    if (plan.settings.auxiliary.has_checksums)
      gop.outcome.bytes +=
          checksum_list_bytes(1) - (picture.entry.is_intra() ? 0 : checksum_list_bytes(0));
  }
  return gop;
}

Status GopEncoder::code_picture(const Job& job, int number, PictureJob picture,
                                CodedPicture& coded) {
  if (job.on_progress) WB_TRY(job.on_progress(1.0 * number / std::ssize(job.entries)));
  const GopEntry& entry = job.entries[number];
  picture.reference_count = entry.reference_count;
  picture.reconstructs = entry.is_reference();
  for (int r = 0; r < 2 && !entry.is_intra(); ++r) {
    picture.references[r] = &held_.at(entry.references[r]);
    picture.seeds[r] = lookahead_.seeds(number, std::min(r, entry.reference_count - 1));
  }
  coded.transform = WB_TRY(pictures_.encode(picture, coded.body));

  for (const GopEntry& earlier : std::span(job.entries).first(number)) {
    if (earlier.last_use == number)
      spare_.push_back(std::move(held_.extract(earlier.frame).mapped()));
  }
  if (!entry.is_reference()) return {};
  if (spare_.empty()) spare_.emplace_back();
  ReferencePicture& reference = held_[entry.frame] = std::move(spare_.back());
  spare_.pop_back();
  return reference.assign(stream_, pictures_.reconstruction());
}

}  // namespace wavebrook::dirac
