#include "codec/jobs/render.h"

#include "codec/pipeline/format_choice.h"
#include "codec/pipeline/unloader.h"

namespace wavebrook {
namespace {

std::unique_ptr<Stage<HostImage>> make_unloaders(Stream& stream, bool has_threads,
                                                 const media::PictureForm& form) {
  constexpr int kThreads = 3;  // One waits for its frame, one converts, and one's is on the bus.
  const auto make_job = [&form](const Frame& frame) {
    return [&form, frame](Worker& worker) { return worker.state<Unloader>(form).unload(frame); };
  };
  return std::make_unique<FrameStage<HostImage>>(stream, has_threads ? kThreads : 0, make_job);
}

std::optional<Difference> compare_images(const HostImage& actual, const HostImage& expected) {
  const std::optional<std::string> place = first_difference(actual.image, expected.image);
  return place ? std::optional(Difference{actual.number, *place}) : std::nullopt;
}

Result<LoadRules> prepare(const TranscodeRequest& request, Transcode& transcode,
                          media::PictureOutput& output) {
  const media::SampleTraits& samples = transcode.source().samples();
  const std::optional<media::PixelFormat>& written = request.pictures.format;
  FormatNeeds needs{.asked = request.pixel_format,
                    .keeps_rgb = samples.is_rgb && output.holds_rgb() && !request.pixel_format};
  if (written && !written->layout.is_rgb)
    needs.asked = {{}, written->layout.chroma, written->layout.bit_depth};
  LoadRules rules{.video = transcode.source().track().labels.video,
                  .keeps_own_format = output.allows_format_changes() && !request.pixel_format &&
                                      !written && request.filters.is_empty(),
                  .filters = request.filters};
  rules.video.picture = WB_TRY(choose_format(samples, needs, transcode.notifier()));
  if (needs.keeps_rgb) {
    rules.video.colour.matrix = kRgb.matrix;
    rules.video.is_full_range = kRgb.is_full_range;
  }
  media::Track track = transcode.output_track();
  track.labels.video = rules.filters.output_format(rules.video, transcode.notifier());
  WB_TRY(output.start(track).about(request.output.path));
  return rules;
}

// Decodes the start of a stream to host memory, round and round.
Workload decoding_workload(Stream& stream, std::span<const uint8_t> bytes,
                           const media::PictureForm& form) {
  const auto decoder = std::make_shared<Decoder>(stream);
  const auto unloader = std::make_shared<Unloader>(stream, form);
  return [=, at = size_t{0}](int frames) mutable -> Status {
    constexpr size_t kPieceBytes = 256 << 10;
    while (frames > 0) {
      while (decoder->wants_more()) {
        const size_t size = std::min(bytes.size() - at, kPieceBytes);
        decoder->submit({bytes.subspan(at, size)});
        at = (at + size) % bytes.size();
        if (at == 0) decoder->flush();
      }
      const std::optional<Decoded> decoded = WB_TRY(decoder->collect());
      if (decoded) WB_TRY(unloader->unload(decoded->frame));
      frames -= decoded ? 1 : 0;
    }
    return {};
  };
}

}  // namespace

Result<TranscodeReport> render(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer, bool decodes) {
  const std::string& path = request.output.path;
  const auto output = WB_TRY(
      about(path, media::PictureOutput::create(request.output, request.pictures, observer.notify)));
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(request, device, observer));
  if (decodes && !transcode->source().input().holds_dirac())
    return failure("{}: it is not VC-2 or Dirac", request.input);
  const auto make_stage = [&](Stream& stream, bool has_threads) {
    return make_unloaders(stream, has_threads, output->form());
  };
  const auto write = [&](HostImage& frame) -> Status {
    WB_TRY(output->write_others(transcode->deliver(1)).about(path));
    return output->write(frame.image, frame.pts).about(path);
  };
  const Job<HostImage> job{make_stage, compare_images, write};
  WB_TRY(transcode->run(WB_TRY(prepare(request, *transcode, *output)), job));
  WB_TRY(output->write_others(transcode->deliver(0)).about(path));
  TranscodeReport report = transcode->report(WB_TRY(about(path, output->finish())));
  if (request.pictures.format) report.layout = request.pictures.format->name;
  const CodedVideo* coded = transcode->source().coded();
  report.speed = WB_TRY(decodes ? transcode->time_workload([&](Stream& stream) {
    return decoding_workload(stream, coded->start(), output->form());
  })
                                : transcode->time(job));
  return report;
}

}  // namespace wavebrook
