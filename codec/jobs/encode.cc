#include "codec/jobs/encode.h"

#include "codec/core/read_back.h"
#include "codec/jobs/parts/parts.h"
#include "codec/media/output/coded_output.h"
#include "codec/pipeline/format_choice.h"

namespace wavebrook {
namespace {

void stand_upright(const std::string& path, LoadRules& rules, media::Labels& labels,
                   const Notify& notify) {
  const Orientation orientation = labels.orientation();
  if (orientation == Orientation() || media::output_holds_rotation(path)) return;
  rules.filters.list.push_back(make_orienter(orientation));
  labels.display_matrix.clear();
  notify("the picture is turned upright, as this container cannot keep its rotation; .mov can");
  if (orientation.transposes && rules.video.picture.chroma == Chroma::k422) {
    rules.video.picture.chroma = Chroma::k444;
    notify("turned 4:2:2 cannot be coded, so chroma is widened to 4:4:4");
  }
}

std::optional<Difference> compare_gops(const Gop& actual, const Gop& expected) {
  for (size_t i = 0; i < actual.size(); ++i) {
    const std::span<const uint8_t> ours = actual[i].bytes;
    const std::span<const uint8_t> theirs = expected.at(i).bytes;
    const auto [our_end, their_end] =
        std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end());
    if (our_end != ours.end() || their_end != theirs.end())
      return {
          {actual[i].number, fmt::format("byte {} of {}", our_end - ours.begin(), theirs.size())}};
  }
  return std::nullopt;
}

Status disprove(Stream& stream, const ReadBack::Measured& frame) {
  Picture actual, expected;
  const PictureView decoded = WB_TRY(actual.fetch(stream, frame.decoded.frame.picture));
  const PictureView source = WB_TRY(expected.fetch(stream, frame.packet->source.picture));
  return mismatch("it does not decode to the source at {}",
                  first_difference(decoded, source).value_or("some sample"));
}

// Checks packets as the request says, and writes them.
struct GopWriter {
  Status write(Gop& gop) {
    if (request.reads_back()) WB_TRY(measure(gop));
    WB_TRY(output->write_others(transcode.deliver(std::ssize(gop))).about(request.output.path));
    for (Packet& packet : gop) WB_TRY(write(packet).about(request.output.path));
    return {};
  }

  Status write(Packet& packet) {
    const media::PacketTiming timing{packet.pts, packet.dts, packet.is_key()};
    if (!marker) return output->write(packet.bytes, timing, packet.owner);
    std::vector<uint8_t> marked(packet.bytes.begin(), packet.bytes.end());
    marker->mark_packet(timing, marked);
    return output->write(marked, timing);
  }

  Status measure(const Gop& gop) {
    if (!read_back) read_back.emplace(*(stream = WB_TRY(WB_TRY(device.get()).open_stream())));
    for (const ReadBack::Measured& frame : WB_TRY(read_back->measure(gop))) {
      const Packet& packet = *frame.packet;
      if (request.proves && !frame.quality.is_exact())
        return about_frame(packet.number, disprove(*stream, frame));
      if (request.on_decoded) {
        WB_TRY(request.on_decoded(*stream, {packet.number, labels, packet.source.picture,
                                            frame.decoded.frame.picture, frame.quality}));
      }
      quality += frame.quality;
      if (request.on_quality)
        request.on_quality({packet.number, packet.bytes.size(), frame.quality, packet.type});
    }
    return {};
  }

  // Gives the size of the file.
  Result<int64_t> finish() {
    WB_TRY(output->write_others(transcode.deliver(0)));
    if (marker) WB_TRY(output->extend(marker->last_mark()));
    return output->finish();
  }

  const EncodeRequest& request;
  const PendingDevice& device;
  Transcode& transcode;
  media::Labels labels;
  std::unique_ptr<media::CodedOutput> output;
  std::optional<PartMarker> marker;
  std::unique_ptr<Stream> stream;
  std::optional<ReadBack> read_back;
  Quality quality;
};

}  // namespace

Result<LoadRules> rules_for_coding(const EncodeRequest& request, const Source& source,
                                   const Notify& notify) {
  FormatNeeds needs{request.pixel_format, request.is_lossless, true};
  if (const auto* settings = std::get_if<dirac::Settings>(&request.settings)) {
    needs.most_bit_depth = settings->most_bit_depth();
  } else if (std::get<vc2::Settings>(request.settings).is_field_coded) {
    needs.pictures_per_frame = 2;
  }
  VideoFormat video = source.track().labels.video;
  video.picture = WB_TRY(choose_format(source.samples(), needs, notify));
  const bool must_repeat = request.is_lossless && !request.pixel_format;
  return LoadRules{.video = video,
                   .resampling = must_repeat ? Resampling::kRepeat : Resampling::kSmooth,
                   .filters = request.filters};
}

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer) {
  const std::string& path = request.output.path;
  WB_TRY(about(path, media::coded_container_for(path)));
  EncodeRequest again = request;
  // A part that is there already may be this one.
  again.output.may_overwrite |= request.part.has_value();
  // Two of a card's decoders are faster than Dirac's encoder.
  if (std::holds_alternative<dirac::Settings>(request.settings)) again.decoding.most_decoders = 2;
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(again, device, observer));
  const Notify notify = transcode->notifier();
  const Notify advise = transcode->adviser();
  media::Track track = transcode->output_track();
  track.stamp = request.stamp;
  LoadRules rules = WB_TRY(rules_for_coding(request, transcode->source(), notify));
  stand_upright(path, rules, track.labels, notify);
  track.labels.video = rules.filters.output_format(rules.video, notify);
  const EncoderPlan plan = WB_TRY(EncoderPlan::create(track.labels.video, request.settings));
  for (const std::string& line : plan.notices) advise(line);
  if (std::holds_alternative<dirac::Plan>(plan.codec) && media::is_bare_output(path))
    advise(
        "FFmpeg 5.1 drops frames of a bare Dirac stream unless it is given -fps_mode passthrough");

  GopWriter writer{request, device, *transcode, track.labels};
  bool has_frames = true;
  if (request.part) {
    const PartPlan part = WB_TRY(plan_part(request, *request.part, *transcode, track, plan.gop));
    if (holds_part(path, part.manifest)) return EncodeReport{{}, plan.transform, {}, true};
    writer.marker.emplace(part.manifest);
    has_frames = part.has_frames;
    track.input = nullptr;
  }
  writer.output = WB_TRY(
      about(path, media::CodedOutput::open(request.output, track, {plan.video, plan.reorder_delay},
                                           notify, advise)));
  const Job<Gop> job{
      [&](Stream& stream, bool has_threads) {
        return std::make_unique<Encoder>(
            stream, plan,
            EncoderOptions{has_threads ? plan.threads_for(stream) : 0, request.reads_back(),
                           [&](double /*share*/) { return observer.check(); }});
      },
      compare_gops, [&](Gop& gop) { return writer.write(gop); }};
  if (has_frames) WB_TRY(transcode->run(rules, job));
  EncodeReport report{transcode->report(WB_TRY(about(path, writer.finish()))), plan.transform,
                      writer.quality};
  report.video = track.labels.video;
  if (has_frames) report.speed = WB_TRY(transcode->time(job));
  return report;
}

}  // namespace wavebrook
