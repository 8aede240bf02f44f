#include "codec/dirac/encode/gop_encoder.h"

#include <atomic>
#include <future>

#include "codec/syntax/checksums.h"
#include "kernels/runtime/threads.h"

namespace wavebrook::dirac {
namespace {

constexpr size_t kMaxLateWriters = 2;  // Each holds a picture's levels in pinned memory.

// Counts a picture's bytes with the units before it. The header's size depends a little on what the
// packetiser retires, and the decoder's buffer needs a bound.
int64_t bytes_in_stream(const Plan& plan, const CodedGop& gop, int number) {
  const EncodedPicture& picture = gop.pictures[number];
  constexpr int kUsualHeaderBytes = 6, kMaxHeaderBytes = 10;
  int64_t bytes = ParseInfo::kSize +
                  (plan.settings.max_rate ? kMaxHeaderBytes : kUsualHeaderBytes) +
                  std::ssize(picture.coded.body);
  if (!picture.entry.is_intra()) return bytes;
  if (plan.settings.auxiliary.has_checksums)
    bytes += checksum_list_bytes(static_cast<int>(gop.run_from(number)));
  return bytes + std::ssize(plan.preamble);
}

// Returns the function that waits for the work. A thread that mostly waits for a GPU must not take
// the place of one that could use a core.
std::function<void()> start_beside(const Stream& stream, const std::function<void()>& work) {
  if (!stream.has_own_memory()) return run_in_background(work);
  return [end = std::async(std::launch::async, work).share()] { end.wait(); };
}

}  // namespace

size_t CodedGop::run_from(size_t first) const {
  size_t end = first + 1;
  while (end < pictures.size() && !pictures[end].entry.is_intra()) ++end;
  return end - first;
}

Result<CodedGop> GopEncoder::encode(const Plan& plan, std::span<const PictureView> frames,
                                    const Target& target, const OnProgress& on_progress) {
  GopJob job{plan, frames, lookahead_, WB_TRY(lookahead_.study(frames))};
  job.references.resize(frames.size());
  GopRate rate(plan, target, job.entries, lookahead_);
  CodedGop best = WB_TRY(code_pass({job, rate, on_progress}));
  while (rate.restart_if_missed()) {
    CodedGop again = WB_TRY(code_pass({job, rate, on_progress}));
    if (again.outcome.faults < best.outcome.faults) best = std::move(again);
  }
  return best;
}

Result<CodedGop> GopEncoder::code_pass(Pass pass) {
  for (const GopEntry& entry : pass.job.entries) pass.gop.pictures.push_back({entry});
  const std::vector<std::vector<int>> waves = plan_waves(pass.job.entries);
  for (size_t i = 0; i < waves.size(); ++i) {
    exchange_references(pass.job, std::span(waves).subspan(i));
    // The workers have streams of their own, and this one may still be using what they will touch.
    WB_TRY(stream_.wait());
    WB_TRY(code_wave(pass, waves[i]));
    await_writers(pass, i + 1 < waves.size() ? kMaxLateWriters : 0);
  }
  exchange_references(pass.job, {});
  pass.gop.outcome = pass.rate.outcome();
  for (const EncodedPicture& picture : pass.gop.pictures)
    pass.gop.outcome.faults.error += picture.coded.squared_error;
  return std::move(pass.gop);
}

Status GopEncoder::code_wave(Pass& pass, std::span<const int> wave) {
  std::vector<int> pictures(wave.begin(), wave.end());
  pass.rate.choose_steps(wave);
  while (!pictures.empty()) {
    WB_TRY(code_pictures(pass, pictures));
    for (const int picture : pictures) {
      if (pass.writing.empty() || pass.writing.back().first != picture)
        pass.rate.learn(picture, bytes_in_stream(pass.job.plan, pass.gop, picture));
    }
    pictures = pass.rate.choose_again(wave);
  }
  return {};
}

// An anchor takes long to write, and a GPU would stand idle meanwhile. A wave has only one.
Status GopEncoder::code_picture(Pass& pass, PictureWorker& worker, int picture) const {
  const PictureWriter write =
      WB_TRY(worker.code(pass.job, picture, pass.rate.step(picture), pass.rate.reuse(picture)));
  if (pass.job.entries[picture].is_anchor() && stream_.has_own_memory() &&
      !pass.rate.steers_by_sizes()) {
    pass.writing.emplace_back(picture, std::async(std::launch::async, write));
  } else {
    pass.gop.pictures[picture].coded = write();
  }
  return {};
}

void GopEncoder::await_writers(Pass& pass, size_t left) {
  for (; pass.writing.size() > left; pass.writing.pop_front()) {
    auto& [picture, coded] = pass.writing.front();
    pass.gop.pictures[picture].coded = coded.get();
    pass.rate.learn(picture, bytes_in_stream(pass.job.plan, pass.gop, picture));
  }
}

Status GopEncoder::code_pictures(Pass& pass, std::span<const int> pictures) {
  const size_t count = pictures.size();
  while (workers_.size() < std::min<size_t>(count, max_workers_)) {
    std::unique_ptr<Stream> stream = WB_TRY(stream_.open_sibling());
    stream->be_patient();
    workers_.emplace_back(std::move(stream));
  }
  std::vector<Status> statuses(count);
  std::atomic<size_t> next = 0;
  const auto code_next = [&](PictureWorker& worker) {
    const size_t i = next++;
    if (i >= count) return false;
    const int picture = pictures[i];
    statuses[i] = without_exceptions([&] { return code_picture(pass, worker, picture); });
    return statuses[i].ok();
  };
  const auto report = [&](int frame, const PictureView* reconstruction) -> Status {
    if (!pass.on_progress) return {};
    const double share = std::min(1.0 * pass.reported / std::ssize(pass.job.entries), 1.0);
    return without_exceptions([&] { return pass.on_progress({share, frame, reconstruction}); });
  };

  std::vector<std::function<void()>> ends;
  for (size_t i = 1; i < std::min(count, workers_.size()); ++i) {
    ends.push_back(start_beside(stream_, [&, i] {
      while (code_next(workers_[i])) continue;
    }));
  }
  // Only this thread reports, also while the wave is under way so that it can be stopped.
  Status status;
  while (status.ok() && code_next(workers_[0])) status = report(0, nullptr);
  next = count;
  for (const std::function<void()>& end : ends) end();
  WB_TRY(status);
  for (const Status& one : statuses) WB_TRY(one);
  for (const int picture : pictures) {
    const int frame = pass.job.entries[picture].frame;
    const ReferencePicture* reference = pass.job.references[frame].get();
    const PictureView whole =
        reference != nullptr ? reference->whole_samples(pass.job.plan.format()) : PictureView();
    ++pass.reported;
    WB_TRY(report(frame, reference != nullptr ? &whole : nullptr));
  }
  return {};
}

// Takes back the references that none of these waves needs, and gives the first wave its own.
void GopEncoder::exchange_references(GopJob& job, std::span<const std::vector<int>> waves) {
  std::vector<bool> is_needed(job.entries.size());
  for (const std::vector<int>& wave : waves) {
    for (const int picture : wave) {
      const GopEntry& entry = job.entries[picture];
      for (int r = 0; r < entry.reference_count; ++r) is_needed[entry.references[r]] = true;
    }
  }
  for (size_t frame = 0; frame < is_needed.size(); ++frame) {
    if (job.references[frame] && !is_needed[frame])
      spare_.push_back(std::move(job.references[frame]));
  }
  if (waves.empty()) return;
  for (const int picture : waves.front()) {
    const GopEntry& entry = job.entries[picture];
    if (!entry.is_reference()) continue;
    if (spare_.empty()) spare_.push_back(std::make_unique<ReferencePicture>());
    job.references[entry.frame] = std::move(spare_.back());
    spare_.pop_back();
  }
}

}  // namespace wavebrook::dirac
