#include "codec/pipeline/encode.h"

#include <algorithm>

#include "codec/media/coded_output.h"
#include "codec/pipeline/format_choice.h"
#include "codec/vc2/encoder.h"

namespace wavebrook {
namespace {

struct EncodeJob {
  const EncodeRequest& request;
  const Observer& observer;
  LoadRules rules;
  vc2::Plan plan;
  std::unique_ptr<media::CodedOutput> output;
  Quality quality;
  FrameCache frames, reference_frames;
};

// From a shot to its packet, on one backend. It allocates when the first frame comes.
class FrameCoder {
 public:
  FrameCoder(Stream& stream, const EncodeJob& job, FrameCache& cache)
      : stream_(stream), plan_(job.plan), loader_(stream, job.rules, cache) {}

  Status code(const Shot& shot) {
    if (!encoder_) encoder_ = WB_TRY(vc2::Encoder::create(stream_, plan_));
    picture_ = WB_TRY(loader_.load(shot));
    packet_ = WB_TRY(encoder_->encode(picture_, shot.number));
    return {};
  }
  const PictureView& picture() const { return picture_; }
  std::span<uint8_t> packet() const { return packet_; }

 private:
  Stream& stream_;
  const vc2::Plan& plan_;
  ShotLoader loader_;
  std::unique_ptr<vc2::Encoder> encoder_;
  PictureView picture_;
  std::span<uint8_t> packet_;
};

class EncodeWorker final : public FrameWorker {
 public:
  EncodeWorker(Stream& stream, EncodeJob& job)
      : stream_(stream),
        job_(job),
        coder_(stream, job, job.frames),
        reference_(reference_stream(), job, job.reference_frames),
        decoder_(stream),
        meter_(stream) {}

  Status process(const Shot& shot) override {
    WB_TRY(coder_.code(shot));
    if (job_.observer.on_result) job_.observer.on_result(shot.number, coder_.packet());
    if (job_.request.verifies) WB_TRY(verify(shot));
    if (job_.request.proves || job_.request.on_quality) WB_TRY(read_back());
    return {};
  }

  Status deliver(const Shot& shot, std::vector<media::Packet> other_packets) override {
    job_.quality += quality_;
    if (job_.request.on_quality)
      job_.request.on_quality({shot.number, coder_.packet().size(), quality_});
    WB_TRY(job_.output->write_others(std::move(other_packets)));
    return job_.output->write(coder_.packet(), shot.timestamp);
  }

 private:
  Status verify(const Shot& shot) {
    WB_TRY(reference_.code(shot));
    const std::span<const uint8_t> actual = coder_.packet();
    const std::span<const uint8_t> expected = reference_.packet();
    const auto [ours, theirs] =
        std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end());
    if (ours == actual.end() && theirs == expected.end()) return {};
    return mismatch("the {} backend differs from the reference at byte {} of {}",
                    name_of(stream_.backend()), ours - actual.begin(), expected.size());
  }

  Status read_back() {
    Result<PictureView> result = decoder_.decode(coder_.packet());
    if (!result.ok()) return mismatch("it cannot be decoded again: {}", result.status().message());
    const PictureView decoded = result.value();
    if (decoded.format != coder_.picture().format)
      return mismatch("it decodes as {}", describe(decoded.format));
    quality_ = WB_TRY(meter_.measure(coder_.picture(), decoded));
    if (!job_.request.proves || quality_.is_exact()) return {};
    Picture actual;
    Picture expected;
    const PictureView actual_view = WB_TRY(actual.fetch(stream_, decoded));
    const PictureView expected_view = WB_TRY(expected.fetch(stream_, coder_.picture()));
    return mismatch("it does not decode to the source at {}",
                    first_difference(actual_view, expected_view).value_or("some sample"));
  }

  Stream& stream_;
  EncodeJob& job_;
  FrameCoder coder_;
  FrameCoder reference_;
  vc2::Decoder decoder_;
  QualityMeter meter_;
  Quality quality_;
};

// From pictures in host memory to packets in host memory.
Result<Workload> encoding_workload(Stream& stream, const EncodeJob& job,
                                   const Transcode& transcode) {
  auto pictures = std::make_shared<std::vector<Picture>>();
  FrameLoader loader(stream, job.rules);
  for (const Shot& shot : transcode.held_shots()) {
    WB_TRY(
        pictures->emplace_back().assign(stream, WB_TRY(loader.load(*shot.frame)), Memory::kHost));
    WB_TRY(stream.wait());
  }
  const std::shared_ptr<vc2::Encoder> encoder = WB_TRY(vc2::Encoder::create(stream, job.plan));
  return Workload([pictures, encoder](int frames) -> Status {
    for (int i = 0; i < frames; ++i) WB_TRY(encoder->encode((*pictures)[i].view(), i));
    return {};
  });
}

Result<std::optional<SpeedComparison>> time_encoding(const EncodeJob& job,
                                                     const Transcode& transcode) {
  if (job.rules.filters.is_empty()) {
    return transcode.time_workload(
        [&](Stream& stream) { return encoding_workload(stream, job, transcode); });
  }
  return transcode.time_shots([&](Stream& stream, FrameCache& cache) {
    return [coder = std::make_shared<FrameCoder>(stream, job, cache)](const Shot& shot) {
      return coder->code(shot);
    };
  });
}

Status prepare(EncodeJob& job, Transcode& transcode) {
  const Notify notify = transcode.notifier();
  const EncodeRequest& request = job.request;
  const FormatNeeds needs{request.pixel_format, request.is_lossless, true,
                          request.settings.is_field_coded ? 2 : 1};
  media::Track track = transcode.output_track();
  VideoFormat& video = track.labels.video;
  video.picture = WB_TRY(choose_format(transcode.source().samples(), needs, notify));
  job.rules = {.video = video,
               .resampling = request.is_lossless && !request.pixel_format
                                 ? media::Resampling::kRepeat
                                 : media::Resampling::kSmooth,
               .filters = transcode.filters()};
  job.plan = WB_TRY(vc2::make_plan(video, request.settings));
  for (const std::string& line : job.plan.notices) notify(line);
  job.output =
      WB_TRY(about(request.output.path, media::CodedOutput::open(request.output, track,
                                                                 job.plan.sequence.video, notify)));
  return {};
}

}  // namespace

Result<EncodeReport> encode(const EncodeRequest& request, const PendingDevice& device,
                            const Observer& observer) {
  WB_TRY(about(request.output.path, media::coded_container_for(request.output.path)));
  const std::unique_ptr<Transcode> transcode = WB_TRY(Transcode::open(request, observer));
  EncodeJob job{request, observer};
  WB_TRY(prepare(job, *transcode));
  WB_TRY(transcode->run(device, job.rules, request.is_lossless, [&](Stream& stream) {
    return std::make_unique<EncodeWorker>(stream, job);
  }));
  WB_TRY(job.output->write_others(transcode->last_other_packets()).about(request.output.path));
  const int64_t bytes = WB_TRY(about(request.output.path, job.output->finish()));

  EncodeReport report{transcode->report(bytes), job.plan.geometry, job.quality};
  report.speed = WB_TRY(time_encoding(job, *transcode));
  return report;
}

}  // namespace wavebrook
