// Lanes code VC-2 a frame at a time.
#include "codec/pipeline/encode_job.h"
#include "codec/vc2/encoder.h"

namespace wavebrook {
namespace {

// From a shot to its packet, on one backend. It allocates when the first frame comes.
class FrameCoder {
 public:
  FrameCoder(Stream& stream, const LoadRules& rules, const vc2::Plan& plan, FrameCache& cache)
      : stream_(stream), plan_(plan), loader_(stream, rules, cache) {}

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

class Vc2Worker final : public FrameWorker {
 public:
  Vc2Worker(Stream& stream, EncodeJob& job, const vc2::Plan& plan)
      : stream_(stream),
        job_(job),
        coder_(stream, job.rules, plan, job.frames),
        reference_(reference_stream(), job.rules, plan, job.reference_frames),
        decoder_(stream),
        meter_(stream) {}

  Status process(const Shot& shot) override {
    WB_TRY(coder_.code(shot));
    if (job_.observer.on_result) job_.observer.on_result(shot.number, coder_.packet());
    if (job_.request.verifies) {
      WB_TRY(reference_.code(shot));
      WB_TRY(check_bytes(stream_, coder_.packet(), reference_.packet()));
    }
    if (job_.reads_back())
      quality_ = WB_TRY(job_.measure(stream_, meter_, shot.number, coder_.picture(),
                                     decoder_.decode(coder_.packet())));
    return {};
  }

  Status deliver(const Shot& shot, std::vector<media::Packet> other_packets) override {
    job_.report({shot.number, coder_.packet().size(), quality_});
    WB_TRY(job_.output->write_others(std::move(other_packets)));
    return job_.write(coder_.packet(), {shot.timestamp, shot.timestamp});
  }

 private:
  Stream& stream_;
  EncodeJob& job_;
  FrameCoder coder_;
  FrameCoder reference_;
  vc2::Decoder decoder_;
  QualityMeter meter_;
  Quality quality_;
};

class Vc2Coding final : public Coding {
 public:
  Vc2Coding(EncodeJob& job, vc2::Plan plan) : job_(job), plan_(std::move(plan)) {
    coded = {plan_.sequence.video};
    transform = plan_.geometry.transform;
    notices = plan_.notices;
  }

  std::unique_ptr<FrameWorker> make_worker(Stream& stream) override {
    return std::make_unique<Vc2Worker>(stream, job_, plan_);
  }

  Result<std::optional<SpeedComparison>> compare_speed(const Transcode& transcode) const override {
    if (job_.rules.filters.is_empty() && job_.rules.turn == media::Orientation()) {
      return transcode.time_workload(
          [&](Stream& stream) { return workload(stream, transcode.held_shots()); });
    }
    return transcode.time_shots([&](Stream& stream, FrameCache& cache) {
      return [coder = std::make_shared<FrameCoder>(stream, job_.rules, plan_, cache)](
                 const Shot& shot) { return coder->code(shot); };
    });
  }

 private:
  // From pictures in host memory to packets in host memory.
  Result<Workload> workload(Stream& stream, std::span<const Shot> shots) const {
    auto pictures = std::make_shared<std::vector<Picture>>();
    FrameLoader loader(stream, job_.rules);
    for (const Shot& shot : shots) {
      WB_TRY(
          pictures->emplace_back().assign(stream, WB_TRY(loader.load(*shot.frame)), Memory::kHost));
      WB_TRY(stream.wait());
    }
    const std::shared_ptr<vc2::Encoder> encoder = WB_TRY(vc2::Encoder::create(stream, plan_));
    return Workload([pictures, encoder](int frames) -> Status {
      for (int i = 0; i < frames; ++i) WB_TRY(encoder->encode((*pictures)[i].view(), i));
      return {};
    });
  }

  EncodeJob& job_;
  vc2::Plan plan_;
};

}  // namespace

Result<std::unique_ptr<Coding>> plan_coding(EncodeJob& job, const vc2::Settings& settings) {
  return std::make_unique<Vc2Coding>(job, WB_TRY(vc2::make_plan(job.labels.video, settings)));
}

}  // namespace wavebrook
