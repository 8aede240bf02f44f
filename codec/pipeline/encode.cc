#include "codec/pipeline/encode.h"

#include "codec/pipeline/encode_job.h"
#include "codec/pipeline/format_choice.h"

namespace wavebrook {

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
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(request, device, observer));
  const Notify notify = transcode->notifier();
  media::Track track = transcode->output_track();
  EncodeJob job{
      request, observer,
      WB_TRY(rules_for_coding(request, transcode->source().samples(), track.labels.video, notify))};
  job.rules.filters = transcode->filters();
  track.labels.video = job.rules.video;
  const std::unique_ptr<Coding> coding = WB_TRY(std::visit(
      [&](const auto& settings) { return plan_coding(job, settings); }, request.settings));
  for (const std::string& line : coding->notices) notify(line);
  job.output =
      WB_TRY(about(path, media::CodedOutput::open(request.output, track, coding->coded, notify)));

  WB_TRY(transcode->run(
      job.rules, request.is_lossless, [&](Stream& stream) { return coding->make_worker(stream); },
      coding->pacing));
  WB_TRY(job.output->write_others(transcode->last_other_packets()).about(path));
  const int64_t bytes = WB_TRY(about(path, job.output->finish()));
  EncodeReport report{transcode->report(bytes), coding->transform, job.quality};
  report.speed = WB_TRY(coding->compare_speed(*transcode));
  return report;
}

}  // namespace wavebrook
