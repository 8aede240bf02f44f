#include "codec/jobs/encode.h"

#include "codec/core/read_back.h"
#include "codec/jobs/coding_choice.h"
#include "codec/jobs/parts/parts.h"
#include "codec/jobs/rate_watch.h"
#include "codec/media/files/stop.h"
#include "codec/media/output/coded_output.h"

namespace wavebrook {
namespace {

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
    if (!first_transform) first_transform = gop.front().transform;
    rates.add(gop);
    if (gop[0].is_capped && has_fixed_index())
      transcode.notifier()("some slices are coarser than --qindex, so that they fit a packet");
    if (request.reads_back()) WB_TRY(measure(gop));
    WB_TRY(output->write_others(transcode.deliver(std::ssize(gop))).about(request.output.path));
    for (Packet& packet : gop) WB_TRY(write(packet).about(request.output.path));
    return {};
  }

  bool has_fixed_index() const {
    return std::holds_alternative<vc2::FixedIndex>(std::get<vc2::Settings>(request.settings).rate);
  }

  Status write(Packet& packet) {
    const media::PacketTiming timing{packet.pts, packet.dts, packet.is_key()};
    if (!marker) return output->write(packet.bytes, timing, packet.owner);
    std::vector<uint8_t> marked(packet.bytes.begin(), packet.bytes.end());
    marker->mark_packet(timing, marked);
    return output->write(marked, timing, nullptr);
  }

  Status measure(const Gop& gop) {
    if (!stream) {
      stream = WB_TRY(WB_TRY(device.get()).open_stream());
      read_back.emplace(*stream);
      xpsnr_meter.emplace(*stream, labels.video.frame_rate.value());
    }
    for (const ReadBack::Measured& frame : WB_TRY(read_back->measure(gop))) {
      const Packet& packet = *frame.packet;
      if (request.proves && !frame.quality.is_exact())
        return about_frame(packet.number, disprove(*stream, frame));
      if (request.on_decoded) {
        WB_TRY(request.on_decoded(*stream, {packet.number, labels, packet.source.picture,
                                            frame.decoded.frame.picture, frame.quality}));
      }
      quality += frame.quality;
      Xpsnr weighted;
      if (request.measures_xpsnr)
        weighted = WB_TRY(xpsnr_meter->measure(packet.source.picture, frame.decoded.frame.picture));
      xpsnr += weighted;
      if (request.on_quality)
        request.on_quality(
            {packet.number, packet.bytes.size(), frame.quality, weighted, packet.type});
    }
    return {};
  }

  Status open(const media::Destination& destination, const media::Track& track,
              const media::CodedStream& coded) {
    const Notify notify = transcode.notifier();
    if (request.link) {
      link = WB_TRY(media::LinkOutput::open(*request.link, track, notify, transcode.adviser()));
      output = link.get();
    } else {
      file = WB_TRY(about(destination.path, media::CodedOutput::open(destination, track, coded,
                                                                     notify, transcode.adviser())));
      output = file.get();
    }
    return {};
  }

  Status end() {
    if (marker) WB_TRY(file->extend(marker->last_mark(transcode.last_duration())));
    WB_TRY(output->end(marker ? std::nullopt : transcode.last_duration()));
    return output->write_others(transcode.deliver(0));
  }

  const EncodeRequest& request;
  const PendingDevice& device;
  Transcode& transcode;
  media::Labels labels;
  RateWatch rates;
  std::unique_ptr<media::CodedOutput> file;
  std::unique_ptr<media::LinkOutput> link;
  media::PacketSink* output = nullptr;  // One of those two.
  std::optional<PartMarker> marker;
  std::unique_ptr<Stream> stream;
  std::optional<ReadBack> read_back;
  std::optional<XpsnrMeter> xpsnr_meter;
  Quality quality;
  Xpsnr xpsnr;
  std::optional<Transform> first_transform;
};

Job<Gop> coding_job(const EncoderPlan& plan, GopWriter& writer, const Observer& observer) {
  const auto make_encoder = [&](Stream& stream, bool has_threads) {
    return std::make_unique<Encoder>(
        stream, plan,
        EncoderOptions{has_threads ? plan.threads_for(stream) : 0, writer.request.reads_back(),
                       [&](const dirac::GopProgress& /*progress*/) { return observer.check(); }});
  };
  return {make_encoder, compare_gops, [&](Gop& gop) { return writer.write(gop); }};
}

Result<std::unique_ptr<Transcode>> open_source(EncodeRequest& request, const PendingDevice& device,
                                               const Observer& observer) {
  // A part that is there already may be this one.
  request.output.may_overwrite |= request.part.has_value();
  // Two of a card's decoders are faster than Dirac's encoder.
  if (std::holds_alternative<dirac::Settings>(request.settings)) request.decoding.max_decoders = 2;
  return Transcode::open(request, device, observer);
}

Result<EncodeReport> encode_once(EncodeRequest request, const PendingDevice& device,
                                 const Observer& observer) {
  media::Destination destination = request.output;
  const std::string& path = request.output.path;
  const std::unique_ptr<Transcode> transcode = WB_TRY(open_source(request, device, observer));
  const Notify notify = transcode->notifier();
  const Notify advise = transcode->adviser();
  CodingChoice choice = WB_TRY(choose_coding(request, transcode->source(),
                                             media::output_holds_rotation(path), notify, advise));
  const EncoderPlan plan = WB_TRY(EncoderPlan::create(choice.labels.video, choice.settings));
  for (const std::string& line : plan.notices) advise(line);
  if (std::holds_alternative<dirac::Plan>(plan.codec) && media::is_bare_output(path))
    advise(
        "FFmpeg 5.1 drops frames of a bare Dirac stream unless it is given -fps_mode passthrough");

  media::Track track = transcode->output_track();
  track.labels = choice.labels;
  GopWriter writer{request, device, *transcode, track.labels, RateWatch(plan)};
  bool has_frames = true;
  if (request.part) {
    const PartPlan part = WB_TRY(plan_part(request, *request.part, *transcode, track, plan.gop));
    const std::optional<Status> earlier = check_part(path, part.manifest);
    if (earlier && earlier->ok() && !lacks_md5s(request))
      return EncodeReport{{}, plan.transform, {}, true};
    if (earlier && !earlier->ok())
      advise(fmt::format("{} is coded again, as {}", path, earlier->message()));
    destination.may_overwrite |= earlier.has_value();
    writer.marker.emplace(part.manifest);
    has_frames = part.has_frames;
    track.input = nullptr;
  }
  const media::CodedStream coded{plan.video, plan.reorder_delay, choice.is_rgb,
                                 auxiliary_of(choice.settings).labels_colour};
  WB_TRY(writer.open(destination, track, coded));
  choice.rules.md5s = WB_TRY(transcode->open_md5s(true));

  const Job<Gop> job = coding_job(plan, writer, observer);
  const auto write_all = [&]() -> Status {
    if (has_frames) WB_TRY(transcode->run(choice.rules, job));
    WB_TRY(writer.end().about(path));
    writer.rates.report(notify);
    return transcode->check();
  };
  WB_TRY(keep_if_live(request, *writer.output, write_all()));
  EncodeReport report{transcode->report(WB_TRY(about(path, writer.output->finish()))),
                      writer.first_transform.value_or(plan.transform),
                      writer.quality,
                      false,
                      choice.fidelity,
                      writer.xpsnr};
  if (choice.rules.md5s) WB_TRY(choice.rules.md5s->finish());
  if (writer.link) report.sent = writer.link->counts();
  report.video = track.labels.video;
  if (choice.is_rgb) report.layout = media::traits_of(report.video.picture, true).name;
  if (has_frames) report.speed = WB_TRY(transcode->time(job));
  return report;
}

// A pipe sets its own pace. Waiting for its timestamps would turn every early burst into a lasting
// delay.
EncodeRequest for_link(EncodeRequest request, media::LinkDestination link) {
  auto& settings = std::get<vc2::Settings>(request.settings);
  settings.slice_cap = link.options.slice_cap();
  settings.auxiliary.labels_colour = true;
  link.options.pacing = media::is_pipe(request.input) ? rtp::Pacing::kSpread : rtp::Pacing::kTimed;
  link.options.is_stopping = media::is_stopping;
  request.hints.other_tracks = media::OtherTracks::kCopied;
  request.link = std::move(link);
  return request;
}

}  // namespace

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer) {
  if (request.link) return encode_once(for_link(request, *request.link), device, observer);
  WB_TRY(about(request.output.path, media::coded_container_for(request.output.path)));
  int64_t unreported = 0;
  const auto run = [&](EncodeRequest attempt) {
    if (request.on_quality) {
      attempt.on_quality = [&](const FrameReport& frame) {
        if (frame.number >= unreported) request.on_quality(frame);
        unreported = std::max(unreported, frame.number + 1);
      };
    }
    return encode_once(std::move(attempt), device, observer);
  };
  return with_other_tracks(request, run, request.part.has_value());
}

}  // namespace wavebrook
