#include "codec/jobs/encode.h"

#include "codec/dirac/encode/parallelism.h"
#include "codec/jobs/coding_choice.h"
#include "codec/jobs/gop_check.h"
#include "codec/jobs/parts/parts.h"
#include "codec/jobs/rate_watch.h"
#include "codec/jobs/render.h"

namespace wavebrook {
namespace {

std::optional<Difference> compare_gops(const Gop& actual, const Gop& expected) {
  for (size_t i = 0; i < actual.size(); ++i) {
    const std::span<const uint8_t> ours = actual[i].bytes;
    const std::span<const uint8_t> theirs = expected.at(i).bytes;
    const auto [our_end, their_end] = std::ranges::mismatch(ours, theirs);
    if (our_end == ours.end() && their_end == theirs.end()) continue;
    const std::string place = fmt::format("byte {} of {}", our_end - ours.begin(), theirs.size());
    return Difference{actual[i].number, place};
  }
  return std::nullopt;
}

// Writes GOPs to any sink of packets, and tells of rates that were not kept.
class GopSink final : public media::Sink {
 public:
  GopSink(media::PacketSink& packets, const EncoderPlan& plan, Notify notify)
      : packets_(packets), rates_(plan), notify_(std::move(notify)) {}

  Status write(Gop& gop) {
    if (!first_transform_) first_transform_ = gop.front().transform;
    std::vector<int64_t> sizes;
    for (const Packet& packet : gop) sizes.push_back(std::ssize(packet.bytes));
    WB_TRY(packets_.check_room(sizes));
    rates_.add(gop);
    for (Packet& packet : gop)
      WB_TRY(packets_.write(packet.bytes, {packet.pts, packet.dts, packet.is_key()}, packet.owner));
    return {};
  }
  Status write_others(std::vector<media::AvPacket> others) override {
    return packets_.write_others(std::move(others));
  }
  void mark_loss() override { packets_.mark_loss(); }
  Status end(std::optional<int64_t> last_duration) override {
    WB_TRY(packets_.end(last_duration));
    rates_.report(notify_);
    return {};
  }
  Result<int64_t> finish() override { return packets_.finish(); }

  const std::optional<Transform>& first_transform() const { return first_transform_; }

 private:
  media::PacketSink& packets_;
  RateWatch rates_;
  Notify notify_;
  std::optional<Transform> first_transform_;
};

bool has_fixed_index(const CodecSettings& settings) {
  const auto* sliced = std::get_if<vc2::Settings>(&settings);
  return sliced != nullptr && std::holds_alternative<vc2::FixedIndex>(sliced->rate);
}

class EncodeRun {
 public:
  EncodeRun(const EncodeRequest& request, const PendingDevice& device, const Observer& observer)
      : request_(request), destination_(request.output), device_(device), observer_(observer) {
    // A part that is there already may be this one.
    request_.output.may_overwrite |= request.part.has_value();
    const auto* long_gop = std::get_if<dirac::Settings>(&request.settings);
    constexpr double kVc2Cost = 8, kDiracCost = 100;
    request_.stage_cost = long_gop != nullptr ? kDiracCost : kVc2Cost;
    if (request.link) request_.stage_cost = kEndlessWork;
    if (long_gop == nullptr) return;
    // Two of a card's decoders are faster than Dirac's encoder.
    request_.decoding.max_decoders = 2;
    request_.stage_frames = dirac::frames_of_memory(long_gop->gop, 1);
    request_.stage_multiple = dirac::kMaxGopsAtOnce;
  }

  // A link has no kind.
  Result<EncodeReport> run(const std::optional<media::SinkKind>& kind) {
    job_ = WB_TRY(Job::open(request_, device_, observer_));
    request_.filters = job_->request().filters;
    WB_TRY(make_plan(kind));
    if (request_.part) {
      part_ = WB_TRY(select_part(request_, *job_, job_->output_track(choice_.labels), plan_.gop));
      if (is_part_done()) return EncodeReport{.transform = plan_.transform, .was_done = true};
    }
    if (!request_.link) {
      const auto file = WB_TRY(about(destination_.path, open_file()));
      return code_into(*file);
    }
    const auto link = WB_TRY(media::LinkOutput::open(
        *request_.link, job_->output_track(choice_.labels), job_->notifier(), job_->adviser()));
    EncodeReport report = WB_TRY(code_into(*link));
    report.sent = link->counts();
    return report;
  }

 private:
  Status make_plan(const std::optional<media::SinkKind>& kind) {
    const Notify advise = job_->adviser();
    choice_ = WB_TRY(choose_coding(request_, job_->source(), kind && kind->holds_rotation(),
                                   job_->notifier(), advise));
    plan_ = WB_TRY(EncoderPlan::create(choice_.labels.video, choice_.settings));
    for (const std::string& line : plan_.notices) advise(line);
    const bool is_for_us_alone = choice_.plan.is_rgb || plan_.video.picture.bit_depth > 12;
    if (request_.is_lossless && is_for_us_alone)
      advise("--profile ffv1 makes a master of this source that other programs show as it is");
    if (std::holds_alternative<dirac::Plan>(plan_.codec) && kind && kind->is_bare_stream())
      advise(
          "FFmpeg 5.1 drops frames of a bare Dirac stream unless it is given -fps_mode "
          "passthrough");
    return {};
  }

  // An earlier run of this part that does not finish the job may be replaced.
  bool is_part_done() {
    const std::optional<Status> earlier = check_part(destination_.path, part_.value());
    if (!earlier) return false;
    destination_.may_overwrite = true;
    if (!earlier->ok())
      job_->adviser()(
          fmt::format("{} is coded again, as {}", destination_.path, earlier->message()));
    return earlier->ok() && !request_.lacks_md5s();
  }

  Result<std::unique_ptr<media::PacketSink>> open_file() {
    media::Track track = job_->output_track(choice_.labels);
    // `join` takes the other tracks from the source.
    if (part_) track.input = nullptr;
    const media::CodedStream coded{plan_.video, plan_.reorder_delay, choice_.plan.is_rgb, true};
    auto file = WB_TRY(media::CodedOutput::open(destination_, track, coded, job_->notifiers()));
    if (part_) return std::make_unique<PartSink>(std::move(file), *part_);
    return file;
  }

  Result<EncodeReport> code_into(media::PacketSink& packets) {
    choice_.plan.md5s = WB_TRY(job_->list_inputs());
    GopSink sink(packets, plan_, job_->notifier());
    GopCheck check(request_, job_->device(), choice_.labels);
    const auto make_encoder = [&](Stream& stream, bool has_threads) {
      const EncoderOptions options{
          has_threads ? plan_.threads_for(stream, job_->stage_bytes()) : 0, request_.reads_back(),
          [&](const dirac::GopProgress& /*progress*/) { return observer_.check(); },
          job_->stage_bytes()};
      return std::make_unique<Encoder>(stream, plan_, options);
    };
    const auto write = [&](Gop& gop) -> Status {
      if (gop[0].is_capped && has_fixed_index(request_.settings))
        job_->notifier()("some slices are coarser than --qindex, so that they fit a packet");
      WB_TRY(check.check(gop));
      return sink.write(gop).about(destination_.path);
    };
    EncodeReport report{
        WB_TRY(job_->run(choice_.plan, Steps<Gop>{make_encoder, compare_gops, write}, sink))};
    report.transform = sink.first_transform().value_or(plan_.transform);
    report.quality = check.quality();
    report.xpsnr = check.xpsnr();
    report.fidelity = choice_.fidelity;
    if (choice_.plan.is_rgb) report.layout = traits_of(report.video.picture, true).name;
    if (is_larger_than_source(report))
      job_->adviser()("the master is larger than its source; --profile ffv1 is smaller");
    return report;
  }

  // Any master is larger than a source that has lost something already.
  bool is_larger_than_source(const EncodeReport& report) const {
    const Source& source = job_->source();
    const bool is_all = request_.start == 0 && !request_.frame_limit && !part_ && !request_.feed;
    return request_.is_lossless && is_all && report.fidelity == Fidelity::kSource &&
           source.info().holds_lossless() && report.bytes > source.state().bytes;
  }

  EncodeRequest request_;
  media::Destination destination_;
  const PendingDevice& device_;
  const Observer& observer_;
  std::unique_ptr<Job> job_;
  CodingChoice choice_;
  EncoderPlan plan_;
  std::optional<PartManifest> part_;
};

// A pipe sets its own pace. Waiting for its timestamps would turn every early burst into a lasting
// delay.
EncodeRequest for_link(EncodeRequest request, media::LinkDestination link) {
  auto& settings = std::get<vc2::Settings>(request.settings);
  settings.slice_cap = link.options.slice_cap();
  link.options.pacing = media::is_pipe(request.input) ? rtp::Pacing::kSpread : rtp::Pacing::kTimed;
  link.options.stop = request.hints.stop;
  request.is_sent = true;
  request.hints.copies_tracks = true;
  request.hints.takes_captions = false;
  request.link = std::move(link);
  return request;
}

}  // namespace

Status check_ffv1(const EncodeRequest& request, const std::string& path) {
  if (!request.is_ffv1) return {};
  if (!media::has_extension(path, "mkv")) return bad_usage("--profile ffv1 writes only .mkv");
  if (request.part || request.on_quality)
    return bad_usage("--part and --psnr do not go with --profile ffv1");
  return {};
}

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer) {
  if (request.is_ffv1) {
    WB_TRY(check_ffv1(request, request.output.path));
    return EncodeReport{WB_TRY(render(request, device, observer, false))};
  }
  if (request.link)
    return EncodeRun(for_link(request, *request.link), device, observer).run(std::nullopt);
  const std::string& path = request.output.path;
  const media::SinkKind kind = WB_TRY(about(path, media::find_sink(path, media::Content::kCoded)));
  // A job that starts again must not report its frames twice.
  int64_t unreported = 0;
  const auto run = [&](EncodeRequest attempt) {
    if (request.on_quality) {
      attempt.on_quality = [&](const FrameReport& frame) {
        if (frame.number >= unreported) request.on_quality(frame);
        unreported = std::max(unreported, frame.number + 1);
      };
    }
    return EncodeRun(attempt, device, observer).run(kind);
  };
  EncodeRequest settled = request;
  settled.record_if_unrepeatable();
  // `join` decodes no pictures, so it could not find their captions.
  settled.hints.takes_captions = !request.part;
  return with_other_tracks(settled, kind.has_tracks || request.part, run);
}

}  // namespace wavebrook
