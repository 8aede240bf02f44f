// Lanes code Dirac a cell of the GOP grid at a time.
#include "codec/dirac/decoder.h"
#include "codec/dirac/linker.h"
#include "codec/pipeline/encode_job.h"

namespace wavebrook {
namespace {

// From shots to a cell, on one backend.
class CellCoder {
 public:
  CellCoder(Stream& stream, const LoadRules& rules, const dirac::Plan& plan, FrameCache& cache)
      : loader_(stream, rules, cache), encoder_(stream, plan) {}

  Status add(const Shot& shot) { return encoder_.add(WB_TRY(loader_.load(shot))); }
  dirac::Encoder& encoder() { return encoder_; }

 private:
  ShotLoader loader_;
  dirac::Encoder encoder_;
};

// What the lanes share.
struct DiracSequence {
  dirac::Plan plan;
  dirac::RateControl rate{plan};
  dirac::Linker linker{plan.sequence_header};
};

class DiracWorker final : public FrameWorker {
 public:
  DiracWorker(Stream& stream, EncodeJob& job, DiracSequence& sequence)
      : stream_(stream),
        job_(job),
        sequence_(sequence),
        coder_(stream, job.rules, sequence.plan, job.frames),
        reference_(reference_stream(), job.rules, sequence.plan, job.reference_frames),
        decoder_(stream),
        meter_(stream) {
    for (CellCoder* coder : {&coder_, &reference_})
      coder->encoder().on_progress = [&job](int /*done*/) { return job.observer.check(); };
  }

  Status gather(const Shot& shot) override {
    if (timestamps_.empty()) first_ = shot.number;
    timestamps_.push_back(shot.timestamp);
    WB_TRY(coder_.add(shot));
    return job_.request.verifies ? reference_.add(shot) : Status();
  }

  bool names_frames() const override { return true; }

  Status process(const Shot& /*last*/) override {
    const dirac::Target target =
        sequence_.rate.target(first_, static_cast<int>(timestamps_.size()));
    cell_ = WB_TRY(coder_.encoder().encode(target));
    for (dirac::CodedPicture& picture : cell_.pictures) {
      if (job_.observer.on_result)
        job_.observer.on_result(first_ + picture.place.frame, picture.body);
    }
    if (job_.request.verifies) WB_TRY(verify(WB_TRY(reference_.encoder().encode(target))));
    reports_.assign(timestamps_.size(), {});
    return job_.reads_back() ? read_back() : Status();
  }

  Status deliver(const Shot& /*last*/, std::vector<media::Packet> other_packets) override {
    sequence_.rate.learn(first_, cell_.outcome);
    WB_TRY(job_.output->write_others(std::move(other_packets)));
    auto turn = timestamps_.begin();
    for (dirac::Packet& packet : sequence_.linker.link(cell_, first_)) {
      reports_[packet.frame].number = first_ + packet.frame;
      reports_[packet.frame].type = packet.header.type();
      reports_[packet.frame].bytes = packet.bytes.size();
      WB_TRY(
          job_.write(packet.bytes, {timestamps_[packet.frame], *turn++, packet.header.is_intra()}));
    }
    for (const FrameReport& frame : reports_) job_.report(frame);
    timestamps_.clear();
    return {};
  }

 private:
  Status verify(const dirac::CodedCell& expected) const {
    for (size_t i = 0; i < cell_.pictures.size(); ++i) {
      const dirac::CodedPicture& picture = cell_.pictures[i];
      const Status status = picture.place == expected.pictures[i].place
                                ? check_bytes(stream_, picture.body, expected.pictures[i].body)
                                : check_against_reference(stream_, "its place in the GOP");
      WB_TRY(about_frame(first_ + picture.place.frame, status));
    }
    return {};
  }

  Status read_back() {
    decoder_.forget();
    const std::vector<dirac::Packet> packets =
        dirac::Linker(sequence_.plan.sequence_header).link(cell_, first_);
    for (size_t i = 0; i < packets.size(); ++i) {
      WB_TRY(about_frame(first_ + packets[i].frame, measure(packets[i], cell_.pictures[i].body)));
    }
    return {};
  }

  Status measure(const dirac::Packet& packet, std::span<const uint8_t> body) {
    Result<dirac::UnpackedPicture> unpacked =
        dirac::unpack(packet.header, sequence_.plan.sequence, body);
    reports_[packet.frame].quality = WB_TRY(
        job_.measure(stream_, meter_, first_ + packet.frame, coder_.encoder().frame(packet.frame),
                     unpacked.ok() ? decoder_.decode(unpacked.value()) : unpacked.status()));
    return {};
  }

  Stream& stream_;
  EncodeJob& job_;
  DiracSequence& sequence_;
  CellCoder coder_, reference_;
  dirac::Decoder decoder_;
  QualityMeter meter_;
  int64_t first_ = 0;
  std::vector<int64_t> timestamps_;
  dirac::CodedCell cell_;
  std::vector<FrameReport> reports_;
};

class DiracCoding final : public Coding {
 public:
  DiracCoding(EncodeJob& job, dirac::Plan plan) : job_(job), sequence_{std::move(plan)} {
    const int gop = sequence_.plan.settings.gop;
    coded = {sequence_.plan.sequence.video, dirac::reorder_delay(gop)};
    transform = sequence_.plan.intra_transform;
    pacing = {gop, [this](Device device) { return dirac::encoders_for(device, sequence_.plan); }};
    notices = sequence_.plan.notices;
    if (media::is_bare_output(job.request.output.path)) {
      notices.emplace_back(
          "FFmpeg 5.1 drops frames of a bare Dirac stream unless it is given -fps_mode "
          "passthrough");
    }
  }

  std::unique_ptr<FrameWorker> make_worker(Stream& stream) override {
    return std::make_unique<DiracWorker>(stream, job_, sequence_);
  }

  Result<std::optional<SpeedComparison>> compare_speed(const Transcode& transcode) const override {
    return transcode.time_workload([&](Stream& stream) -> Result<Workload> {
      const auto cache = std::make_shared<FrameCache>();
      const auto coder = std::make_shared<CellCoder>(stream, job_.rules, sequence_.plan, *cache);
      const Workload workload = [this, cache, coder, shots = transcode.held_shots()](int frames) {
        cache->forget();
        return code(*coder, shots.first(frames));
      };
      // A single frame would leave most buffers unallocated.
      if (stream.backend() == Backend::kGpu)
        WB_TRY(workload(static_cast<int>(transcode.held_shots().size())));
      return workload;
    });
  }

 private:
  Status code(CellCoder& coder, std::span<const Shot> shots) const {
    const auto frames = static_cast<int>(shots.size());
    for (int first = 0; first < frames; first += pacing.frames_per_turn) {
      const int count = std::min(pacing.frames_per_turn, frames - first);
      for (const Shot& shot : shots.subspan(first, count)) WB_TRY(coder.add(shot));
      WB_TRY(coder.encoder().encode(dirac::RateControl(sequence_.plan).target(first, count)));
    }
    return {};
  }

  EncodeJob& job_;
  DiracSequence sequence_;
};

}  // namespace

Result<std::unique_ptr<Coding>> plan_coding(EncodeJob& job, const dirac::Settings& settings) {
  return std::make_unique<DiracCoding>(job, WB_TRY(dirac::make_plan(job.labels.video, settings)));
}

}  // namespace wavebrook
