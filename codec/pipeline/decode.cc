#include "codec/pipeline/decode.h"

#include "codec/media/picture_output.h"
#include "codec/pipeline/format_choice.h"

namespace wavebrook {
namespace {

struct Job {
  const TranscodeRequest& request;
  const Observer& observer;
  std::unique_ptr<media::PictureOutput> output;
  LoadRules rules;
};

// From a source frame to its picture in host memory, on one backend.
class FrameRenderer {
 public:
  FrameRenderer(Stream& stream, const LoadRules& rules) : stream_(stream), loader_(stream, rules) {}

  Result<PictureView> render(const SourceFrame& frame) {
    return on_host_.fetch(stream_, WB_TRY(loader_.load(frame)));
  }

 private:
  Stream& stream_;
  FrameLoader loader_;
  Picture on_host_;
};

class DecodeWorker final : public FrameWorker {
 public:
  DecodeWorker(Stream& stream, const Job& job)
      : backend_(stream.backend()),
        job_(job),
        renderer_(stream, job.rules),
        reference_(reference_stream(), job.rules) {}

  Status process(const SourceFrame& frame) override {
    picture_ = WB_TRY(renderer_.render(frame));
    if (job_.observer.on_result) {
      job_.observer.on_result(
          frame.number, {picture_.planes[0], static_cast<size_t>(picture_.format.size.width)});
    }
    if (!job_.request.verifies) return {};
    const std::optional<std::string> difference =
        first_difference(picture_, WB_TRY(reference_.render(frame)));
    if (!difference) return {};
    return mismatch("the {} backend differs from the reference at {}", name_of(backend_),
                    *difference);
  }

  Status deliver(const SourceFrame& frame, std::vector<media::Packet> other_packets) override {
    WB_TRY(job_.output->write_others(std::move(other_packets)));
    return job_.output->write(picture_, frame.timestamp);
  }

 private:
  Backend backend_;
  const Job& job_;
  FrameRenderer renderer_;
  FrameRenderer reference_;
  PictureView picture_;
};

Workload rendering_workload(Stream& stream, const LoadRules& rules, const Transcode& transcode) {
  auto renderer = std::make_shared<FrameRenderer>(stream, rules);
  return [renderer, &transcode](int frames) -> Status {
    for (const auto& frame : transcode.held_frames().first(frames))
      WB_TRY(renderer->render(*frame));
    return {};
  };
}

}  // namespace

Result<TranscodeReport> decode(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer) {
  const std::string& path = request.output.path;
  Job job{request, observer,
          WB_TRY(about(path, media::PictureOutput::create(request.output, observer.notify)))};
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(request, observer));
  Source& source = transcode->source();
  if (!source.input().holds_dirac()) return failure("{}: it is not VC-2 or Dirac", request.input);

  media::Track track = source.track();
  track.labels.video.picture =
      WB_TRY(choose_format(source.samples(), {request.pixel_format}, transcode->notifier()));
  job.rules = {track.labels.video, job.output->allows_format_changes() && !request.pixel_format};
  WB_TRY(job.output->start(track).about(path));
  WB_TRY(transcode->run(device, job.rules, false, [&](Stream& stream) {
    return std::make_unique<DecodeWorker>(stream, job);
  }));
  WB_TRY(job.output->write_others(transcode->last_other_packets()).about(path));

  TranscodeReport report = transcode->report(WB_TRY(about(path, job.output->finish())));
  if (request.compares_speed) {
    report.speed = WB_TRY(compare_speed(
        transcode->contender(), job.rules.video.picture.size,
        static_cast<int>(transcode->held_frames().size()),
        [&](Stream& stream) { return rendering_workload(stream, job.rules, *transcode); }));
  }
  return report;
}

}  // namespace wavebrook
