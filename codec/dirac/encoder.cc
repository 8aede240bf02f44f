#include "codec/dirac/encoder.h"

#include <cmath>

#include "codec/syntax/parse_unit.h"

namespace wavebrook::dirac {

int encoders_for(Device device, const Plan& plan) {
  constexpr int kWorkingFrames = 90;  // References and coefficients take about as much as these.
  constexpr int kThreadsEach = 4;
  constexpr int kMostEncoders = 8;  // A launch of one fills only a third of an H100.
  const bool is_gpu = device.backend == Backend::kGpu;
  const int64_t budget = int64_t{is_gpu ? 4096 : 1100} << 20;
  const int64_t affordable =
      budget / (plan.format().bytes() * (plan.settings.gop * 5 / 4 + kWorkingFrames));
  const int64_t useful = is_gpu ? kMostEncoders : cpu_threads() / kThreadsEach;
  return static_cast<int>(std::clamp<int64_t>(
      std::min(affordable, useful), 1, plan.settings.bitrate ? RateControl::kLag : kMostEncoders));
}

Status Encoder::add(const PictureView& frame) {
  if (frame.format != plan_.format()) {
    return failure("the frame is {}, but the sequence is {}", describe(frame.format),
                   describe(plan_.format()));
  }
  if (count_ == frames_.size()) frames_.emplace_back();
  WB_TRY(frames_[count_++].assign(stream_, frame, Memory::kDevice));
  return stream_.wait();
}

Result<CodedCell> Encoder::encode(const Target& target) {
  const std::vector<Place> places =
      WB_TRY(lookahead_.study(std::span(frames_).first(std::exchange(count_, 0))));
  const size_t fields = target.bytes ? places.size() : 1;
  WB_TRY(stream_.reserve(motion_, fields * plan_.rules.grid.blocks().area() * sizeof(Motion),
                         Memory::kDevice));
  CodedCell best = WB_TRY(code_pass(places, target.index, false));
  if (!target.bytes) return best;

  // Motion that was chosen for a step this near is as good.
  constexpr double kMostDrift = 3;
  IndexSearch search(*target.bytes);
  double motion_index = target.index;
  for (Outcome last = best.outcome; const std::optional<double> index = search.next(last);) {
    const bool keeps_motion = std::abs(*index - motion_index) <= kMostDrift;
    if (!keeps_motion) motion_index = *index;
    CodedCell cell = WB_TRY(code_pass(places, *index, keeps_motion));
    last = cell.outcome;
    if (std::abs(last.bytes - *target.bytes) < std::abs(best.outcome.bytes - *target.bytes))
      best = std::move(cell);
  }
  return best;
}

Result<CodedCell> Encoder::code_pass(std::span<const Place> places, double index,
                                     bool keeps_motion) {
  // The index is that of an intra picture that is reused as much as in ordinary footage.
  constexpr int kUsualReuse = 8;
  const double step = step_at(index) * std::sqrt(std::min(plan_.settings.gop, kUsualReuse));
  const std::vector<double> weights =
      step > 0 ? lookahead_.weights(places, step) : std::vector<double>(places.size(), 1);
  // Theory has a half here. Weights understate what a good reference saves.
  constexpr double kStepPower = 0.55;
  const Size blocks = plan_.rules.grid.blocks();
  const size_t fields = motion_.size() / (blocks.area() * sizeof(Motion));
  CodedCell cell{std::vector<CodedPicture>(places.size()), {index, 0}};
  Status status;
  for (int i = 0; i < std::ssize(places) && status.ok(); ++i) {
    cell.pictures[i].place = places[i];
    const PictureJob job{
        .source = frame(places[i].frame),
        .step = step / std::pow(weights[i], kStepPower),
        .motion = {motion_.data<Motion>() + i % fields * blocks.area(), blocks, blocks.width},
        .keeps_motion = keeps_motion};
    status =
        without_exceptions([&] { return code_picture(places, i, job, cell.pictures[i].body); });
  }
  pictures_.finish();
  if (!status.ok()) held_.clear();
  WB_TRY(status);
  // The header's size depends a little on what the linker retires.
  constexpr int kUsualHeaderBytes = ParseInfo::kSize + 6;
  for (const CodedPicture& picture : cell.pictures) {
    cell.outcome.bytes += kUsualHeaderBytes + std::ssize(picture.body);
    if (picture.place.is_intra())
      cell.outcome.bytes += ParseInfo::kSize + std::ssize(plan_.sequence_header);
  }
  return cell;
}

Status Encoder::code_picture(std::span<const Place> places, int picture, PictureJob job,
                             std::vector<uint8_t>& body) {
  if (on_progress) WB_TRY(on_progress(picture));
  const Place& place = places[picture];
  job.reference_count = place.reference_count;
  job.reconstructs = place.is_reference();
  for (int r = 0; r < 2 && !place.is_intra(); ++r) {
    job.references[r] = &held_.at(place.references[r]);
    job.seeds[r] = lookahead_.seeds(picture, std::min(r, place.reference_count - 1));
  }
  WB_TRY(pictures_.encode(job, body));
  for (const Place& earlier : places.first(picture)) {
    if (earlier.last_use == picture)
      spare_.push_back(std::move(held_.extract(earlier.frame).mapped()));
  }
  if (!place.is_reference()) return {};
  if (on_reconstruction) on_reconstruction(place.frame, pictures_.reconstruction());
  if (spare_.empty()) spare_.emplace_back();
  ReferencePicture& reference = held_[place.frame] = std::move(spare_.back());
  spare_.pop_back();
  return reference.assign(stream_, pictures_.reconstruction());
}

}  // namespace wavebrook::dirac
