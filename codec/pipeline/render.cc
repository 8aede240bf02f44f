#include "codec/pipeline/render.h"

#include "codec/media/picture_output.h"
#include "codec/pipeline/format_choice.h"

namespace wavebrook {
namespace {

struct RenderJob {
  const TranscodeRequest& request;
  const Observer& observer;
  std::unique_ptr<media::PictureOutput> output;
  LoadRules rules;
  FrameCache frames, reference_frames;
};

// From a shot to its picture in host memory, on one backend.
class FrameRenderer {
 public:
  FrameRenderer(Stream& stream, const LoadRules& rules, FrameCache& cache)
      : stream_(stream), loader_(stream, rules, cache) {}

  Result<PictureView> render(const Shot& shot) {
    return on_host_.fetch(stream_, WB_TRY(loader_.load(shot)));
  }

 private:
  Stream& stream_;
  ShotLoader loader_;
  Picture on_host_;
};

class RenderWorker final : public FrameWorker {
 public:
  RenderWorker(Stream& stream, RenderJob& job)
      : stream_(stream),
        job_(job),
        renderer_(stream, job.rules, job.frames),
        reference_(reference_stream(), job.rules, job.reference_frames) {}

  Status process(const Shot& shot) override {
    picture_ = WB_TRY(renderer_.render(shot));
    if (job_.observer.on_result) {
      job_.observer.on_result(
          shot.number, {picture_.planes[0], static_cast<size_t>(picture_.format.size.width)});
    }
    if (!job_.request.verifies) return {};
    return check_against_reference(stream_,
                                   first_difference(picture_, WB_TRY(reference_.render(shot))));
  }

  Status deliver(const Shot& shot, std::vector<media::Packet> other_packets) override {
    WB_TRY(job_.output->write_others(std::move(other_packets)));
    return job_.output->write(picture_, shot.timestamp);
  }

 private:
  Stream& stream_;
  const RenderJob& job_;
  FrameRenderer renderer_;
  FrameRenderer reference_;
  PictureView picture_;
};

Status prepare(RenderJob& job, Transcode& transcode) {
  const TranscodeRequest& request = job.request;
  const media::SampleTraits& samples = transcode.source().samples();
  const FormatNeeds needs{
      .asked = request.pixel_format,
      .keeps_rgb = samples.is_rgb && job.output->holds_rgb() && !request.pixel_format};
  media::Track track = transcode.output_track();
  VideoFormat& video = track.labels.video;
  video.picture = WB_TRY(choose_format(samples, needs, transcode.notifier()));
  if (needs.keeps_rgb) video.colour.matrix = ColourMatrix::kIdentity;
  job.rules = {.video = video,
               .keeps_own_format = job.output->allows_format_changes() && !request.pixel_format &&
                                   request.filters.is_empty(),
               .filters = transcode.filters()};
  return job.output->start(track).about(request.output.path);
}

// Decodes the start of a Dirac stream, round and round.
Workload long_gop_workload(Stream& stream, std::span<const uint8_t> bytes) {
  const auto reader = std::make_shared<dirac::FrameReader>(
      stream, [bytes] { return bytes; }, dirac::FrameReader::Options{[](const std::string&) {}});
  return [reader](int frames) -> Status {
    for (int i = 0; i < frames; ++i) WB_TRY(reader->next());
    return {};
  };
}

Result<TranscodeReport> run(const TranscodeRequest& request, const PendingDevice& device,
                            const Observer& observer, bool needs_dirac) {
  const std::string& path = request.output.path;
  RenderJob job{request, observer,
                WB_TRY(about(path, media::PictureOutput::create(request.output, observer.notify)))};
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(request, device, observer));
  if (needs_dirac && !transcode->source().input().holds_dirac()) {
    return failure("{}: it is not VC-2 or Dirac", request.input);
  }
  WB_TRY(prepare(job, *transcode));
  WB_TRY(transcode->run(job.rules, false, [&](Stream& stream) {
    return std::make_unique<RenderWorker>(stream, job);
  }));
  WB_TRY(job.output->write_others(transcode->last_other_packets()).about(path));

  TranscodeReport report = transcode->report(WB_TRY(about(path, job.output->finish())));
  if (const CodedVideo* video = transcode->source().long_gop(); video != nullptr && needs_dirac) {
    report.speed = WB_TRY(transcode->time_workload(
        [&](Stream& stream) { return long_gop_workload(stream, video->start()); }));
    return report;
  }
  report.speed = WB_TRY(transcode->time_shots([&](Stream& stream, FrameCache& cache) {
    return [renderer = std::make_shared<FrameRenderer>(stream, job.rules, cache)](
               const Shot& shot) { return Status(renderer->render(shot).status()); };
  }));
  return report;
}

}  // namespace

Result<TranscodeReport> render(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer) {
  return run(request, device, observer, false);
}

Result<TranscodeReport> decode(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer) {
  return run(request, device, observer, true);
}

}  // namespace wavebrook
