#include "codec/jobs/render.h"

#include "codec/media/output/picture_output.h"
#include "codec/pipeline/format_choice.h"

namespace wavebrook {
namespace {

Result<Frame> download(Stream& stream, FramePool& pool, const Frame& frame) {
  Frame on_host = WB_TRY(pool.stage(stream, frame, Memory::kHost));
  WB_TRY(stream.wait());
  return on_host;
}

std::unique_ptr<Stage<Frame>> make_downloader(Stream& stream, bool has_threads) {
  constexpr int kThreads = 2;  // One waits for its frame while the other's is on the bus.
  return std::make_unique<FrameStage<Frame>>(stream, has_threads ? kThreads : 0,
                                             [pool = FramePool()](const Frame& frame) {
                                               return [pool = pool, frame](Worker& worker) mutable {
                                                 return download(worker.stream(), pool, frame);
                                               };
                                             });
}

std::optional<Difference> compare_frames(const Frame& actual, const Frame& expected) {
  const std::optional<std::string> place = first_difference(actual.picture, expected.picture);
  return place ? std::optional(Difference{actual.number, *place}) : std::nullopt;
}

Result<LoadRules> prepare(const TranscodeRequest& request, Transcode& transcode,
                          media::PictureOutput& output) {
  const media::SampleTraits& samples = transcode.source().samples();
  const FormatNeeds needs{
      .asked = request.pixel_format,
      .keeps_rgb = samples.is_rgb && output.holds_rgb() && !request.pixel_format};
  LoadRules rules{.video = transcode.source().track().labels.video,
                  .keeps_own_format = output.allows_format_changes() && !request.pixel_format &&
                                      request.filters.is_empty(),
                  .filters = request.filters};
  rules.video.picture = WB_TRY(choose_format(samples, needs, transcode.notifier()));
  if (needs.keeps_rgb) rules.video.colour.matrix = ColourMatrix::kIdentity;
  media::Track track = transcode.output_track();
  track.labels.video = rules.filters.output_format(rules.video, transcode.notifier());
  WB_TRY(output.start(track).about(request.output.path));
  return rules;
}

// Decodes the start of a stream to host memory, round and round.
Workload decoding_workload(Stream& stream, std::span<const uint8_t> bytes) {
  const auto decoder = std::make_shared<Decoder>(stream);
  return [=, &stream, pool = FramePool(), at = size_t{0}](int frames) mutable -> Status {
    constexpr size_t kPieceBytes = 256 << 10;
    while (frames > 0) {
      while (decoder->wants_more()) {
        const size_t size = std::min(bytes.size() - at, kPieceBytes);
        decoder->submit({bytes.subspan(at, size)});
        at = (at + size) % bytes.size();
        if (at == 0) decoder->flush();
      }
      const std::optional<Decoded> decoded = WB_TRY(decoder->collect());
      if (decoded) WB_TRY(download(stream, pool, decoded->frame));
      frames -= decoded ? 1 : 0;
    }
    return {};
  };
}

}  // namespace

Result<TranscodeReport> render(const TranscodeRequest& request, const PendingDevice& device,
                               const Observer& observer, bool decodes) {
  const std::string& path = request.output.path;
  const auto output =
      WB_TRY(about(path, media::PictureOutput::create(request.output, observer.notify)));
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(request, device, observer));
  if (decodes && !transcode->source().input().holds_dirac())
    return failure("{}: it is not VC-2 or Dirac", request.input);
  const Job<Frame> job{make_downloader, compare_frames, [&](Frame& frame) -> Status {
                         WB_TRY(output->write_others(transcode->deliver(1)).about(path));
                         return output->write(frame.picture, frame.pts).about(path);
                       }};
  WB_TRY(transcode->run(WB_TRY(prepare(request, *transcode, *output)), false, job));
  WB_TRY(output->write_others(transcode->deliver(0)).about(path));
  TranscodeReport report = transcode->report(WB_TRY(about(path, output->finish())));
  const CodedVideo* coded = transcode->source().coded();
  report.speed = WB_TRY(decodes ? transcode->time_workload([&](Stream& stream) {
    return decoding_workload(stream, coded->start());
  })
                                : transcode->time(job));
  return report;
}

}  // namespace wavebrook
