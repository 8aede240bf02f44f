#include "codec/pipeline/encode.h"

#include "codec/pipeline/encode_job.h"
#include "codec/pipeline/format_choice.h"
#include "codec/pipeline/parts.h"
#include "codec/pipeline/turning.h"

namespace wavebrook {
namespace {

void plan_turn(EncodeJob& job, media::Labels& labels, const Notify& notify) {
  LoadRules& rules = job.rules;
  if (labels.orientation() != media::Orientation() &&
      !media::output_holds_rotation(job.request.output.path)) {
    rules.turn = labels.orientation();
    labels.display_matrix.clear();
    notify("the picture is turned upright, as this container cannot keep its rotation; .mov can");
  }
  if (rules.turn.transposes && rules.video.picture.chroma == Chroma::k422) {
    rules.video.picture.chroma = Chroma::k444;
    notify("turned 4:2:2 cannot be coded, so chroma is widened to 4:4:4");
  }
  labels.video = turned(rules.video, rules.turn);
  job.labels = labels;
}

// Gives the size of the file.
Result<int64_t> finish(EncodeJob& job, Transcode& transcode) {
  WB_TRY(job.output->write_others(transcode.last_other_packets()));
  if (job.marker) WB_TRY(job.output->extend(job.marker->last_mark()));
  return job.output->finish();
}

}  // namespace

Result<LoadRules> rules_for_coding(const EncodeRequest& request, const media::SampleTraits& samples,
                                   VideoFormat video, const Notify& notify) {
  FormatNeeds needs{request.pixel_format, request.is_lossless, true};
  if (const auto* settings = std::get_if<dirac::Settings>(&request.settings)) {
    needs.most_bit_depth = settings->most_bit_depth();
  } else if (std::get<vc2::Settings>(request.settings).is_field_coded) {
    needs.pictures_per_frame = 2;
  }
  video.picture = WB_TRY(choose_format(samples, needs, notify));
  const bool must_repeat = request.is_lossless && !request.pixel_format;
  return LoadRules{
      .video = video,
      .resampling = must_repeat ? media::Resampling::kRepeat : media::Resampling::kSmooth};
}

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer) {
  const std::string& path = request.output.path;
  WB_TRY(about(path, media::coded_container_for(path)));
  EncodeRequest again = request;
  // A part that is there already may be this one.
  again.output.may_overwrite |= request.part.has_value();
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(again, device, observer));
  const Notify notify = transcode->notifier();
  media::Track track = transcode->output_track();
  track.stamp = request.stamp;
  EncodeJob job{
      request, observer,
      WB_TRY(rules_for_coding(request, transcode->source().samples(), track.labels.video, notify))};
  job.rules.filters = transcode->filters();
  plan_turn(job, track.labels, notify);
  const std::unique_ptr<Coding> coding = WB_TRY(std::visit(
      [&](const auto& settings) { return plan_coding(job, settings); }, request.settings));
  for (const std::string& line : coding->notices) transcode->adviser()(line);
  EncodeReport report{{.video = job.labels.video}, coding->transform};

  bool has_frames = true;
  if (request.part) {
    const PartPlan part = WB_TRY(
        plan_part(request, *request.part, *transcode, track, coding->pacing.frames_per_turn));
    report.was_done = holds_part(path, part.manifest);
    if (report.was_done) return report;
    job.marker.emplace(part.manifest);
    has_frames = part.has_frames;
    track.input = nullptr;
  }
  job.output = WB_TRY(about(path, media::CodedOutput::open(request.output, track, coding->coded,
                                                           notify, transcode->adviser())));
  if (has_frames) {
    WB_TRY(transcode->run(
        job.rules, request.is_lossless, [&](Stream& stream) { return coding->make_worker(stream); },
        coding->pacing));
  }
  static_cast<TranscodeReport&>(report) =
      transcode->report(WB_TRY(about(path, finish(job, *transcode))));
  report.video = job.labels.video;
  report.quality = job.quality;
  if (!has_frames) return report;
  report.speed = WB_TRY(coding->compare_speed(*transcode));
  return report;
}

}  // namespace wavebrook
