#include "codec/filters/analysis/analyser.h"

namespace wavebrook {

int Analyser::runs_for(Size size) {
  constexpr int64_t kPixels = 8'400'000, kMinRuns = 4, kMaxRuns = 20;
  return static_cast<int>(std::clamp(kPixels / size.area(), kMinRuns, kMaxRuns));
}

// These frames are in no output yet, so a recording that is killed early loses them.
int Analyser::first_frames_for(Size size) {
  constexpr int64_t kPixels = 4'200'000, kMaxRuns = 3;
  return kRunFrames * static_cast<int>(std::clamp<int64_t>(kPixels / size.area(), 1, kMaxRuns));
}

Status Analyser::add(const Frame& frame) {
  window_.push_back(WB_TRY(on_device_.adopt(stream_, frame)));
  if (window_.size() > 3) window_.pop_front();
  if (window_.size() > 1) WB_TRY(look_at(static_cast<int>(window_.size()) - 2));
  return times_.size() + 1 == kRunFrames ? end_run() : Status();
}

Status Analyser::end_run() {
  if (window_.empty()) return {};
  WB_TRY(look_at(static_cast<int>(window_.size()) - 1));
  // Soft pulldown makes every second frame long, so only an even number of frames has its mean.
  const size_t frames = (times_.size() - 1) / 2 * 2;
  const auto length = static_cast<double>(times_[frames] - times_[0]);
  scan_.end_run(frames > 0 ? length / (static_cast<double>(frames) * frame_duration_) : 1);
  window_.clear();
  times_.clear();
  return {};
}

Status Analyser::look_at(int place) {
  constexpr size_t kBorderStep = 6;
  const int last = static_cast<int>(window_.size()) - 1;
  std::vector<PictureView> pictures;
  for (const int offset : {-1, 0, 1})
    pictures.push_back(window_[std::clamp(place + offset, 0, last)].on(stream_));
  const FilterInput from{pictures, 1};
  if (questions_.scan) WB_TRY(scan_.add(stream_, from));
  if (questions_.borders && times_.size() % kBorderStep == 0) {
    const Frame on_host = WB_TRY(on_host_.stage(stream_, window_[place], Memory::kHost));
    WB_TRY(on_host.wait());
    borders_.add(plane_of(on_host.picture, 0));
  }
  if (questions_.noise && times_.size() == 1) WB_TRY(measure_noise(from));
  times_.push_back(window_[place].pts);
  return {};
}

// One field has the same noise as a frame, whatever the scan.
Status Analyser::measure_noise(const FilterInput& from) {
  const Frame unused = WB_TRY(on_device_.take(stream_, from.at(0).format, Memory::kDevice));
  DenoiseInput input{.earlier = 1, .chroma = unused.picture.format.chroma};
  AnyPlane outputs[kComponents];
  for (int c = 0; c < kComponents; ++c) {
    for (const int offset : {0, -1, 1})
      input.planes[c].at[input.planes[c].count++] = field_of(from.plane(offset, c), 0);
    outputs[c] = field_of(plane_of(unused.picture, c), 0);
  }
  WB_TRY(denoiser_.denoise(input, outputs));
  const auto noise = WB_TRY(denoiser_.measured_noise());
  for (int c = 0; c < kComponents; ++c) noises_[c].push_back(noise[c]);
  return {};
}

Result<Findings> Analyser::conclude() {
  WB_TRY(end_run());
  Findings findings{questions_};
  scan_.conclude(frame_rate_.value(), findings);
  borders_.conclude(findings);
  for (int c = 0; c < kComponents && !noises_[c].empty(); ++c) {
    std::ranges::sort(noises_[c]);
    findings.noise[c] = noises_[c][noises_[c].size() / 2];
  }
  return findings;
}

}  // namespace wavebrook
