#include "codec/core/encoder.h"

#include "codec/core/memory_ledger.h"
#include "codec/dirac/encode/gop_encoder.h"
#include "codec/dirac/encode/packetiser.h"
#include "codec/dirac/encode/rate_control.h"
#include "codec/vc2/encode/frame_encoder.h"

namespace wavebrook {
namespace {

std::vector<PictureView> pictures_of(std::span<const Frame> frames, Stream& stream) {
  std::vector<PictureView> pictures;
  pictures.reserve(frames.size());
  for (const Frame& frame : frames) pictures.push_back(frame.on(stream));
  return pictures;
}

}  // namespace

// A sequence holds what a GOP takes over from those before it.
struct Encoder::DiracSequence {
  DiracSequence(const dirac::Plan& plan, int pictures_at_once)
      : rate(plan),
        packetiser(plan.preamble, plan.settings.auxiliary.has_checksums),
        workers(pictures_at_once) {}

  Gop packetise(const dirac::CodedGop& coded, std::span<const Frame> frames) {
    Gop gop;
    for (dirac::PictureUnits& packet : packetiser.packetise(coded, frames[0].number)) {
      const auto bytes = std::make_shared<std::vector<uint8_t>>(std::move(packet.bytes));
      const Frame& frame = frames[packet.frame];
      const dirac::CodedPicture& picture = coded.pictures[gop.size()].coded;
      gop.push_back({*bytes, bytes, frame.number, frame.pts, frames[gop.size()].pts,
                     packet.header.type(), coded.outcome.index, frame, picture.transform,
                     coded.outcome.faults.starvation == 0});
      gop.back().quality = picture.quality;
    }
    return gop;
  }

  dirac::RateControl rate;
  dirac::Packetiser packetiser;
  int workers;
};

Result<EncoderPlan> EncoderPlan::create(const VideoFormat& video, const CodecSettings& settings) {
  if (const auto* long_gop = std::get_if<dirac::Settings>(&settings)) {
    const dirac::Plan plan = WB_TRY(dirac::make_plan(video, *long_gop));
    const int gop = long_gop->gop;
    return EncoderPlan{plan,
                       plan.sequence.video,
                       plan.intra_transform,
                       gop,
                       (plan.gops_ahead + 1) * gop - 1,
                       dirac::reorder_delay(gop),
                       plan.notices};
  }
  const vc2::Plan plan = WB_TRY(vc2::make_plan(video, std::get<vc2::Settings>(settings)));
  return EncoderPlan{plan, plan.sequence.video, plan.geometries[0].transform, 1, 0,
                     0,    plan.notices};
}

int EncoderPlan::threads_for(Stream& stream, std::optional<int64_t> bytes) const {
  const auto* long_gop = std::get_if<dirac::Plan>(&codec);
  return long_gop != nullptr
             ? dirac::gops_at_once(stream, *long_gop, bytes.value_or(usable_bytes(stream)))
             : workers_for_frames(stream, video.picture);
}

// A spare VC-2 frame keeps a worker busy while a packet is written. A spare GOP would take much
// memory, and Dirac's rate control counts on there being none.
Encoder::Encoder(Stream& stream, EncoderPlan plan, EncoderOptions options)
    : stream_(stream),
      plan_(std::make_shared<EncoderPlan>(std::move(plan))),
      options_(std::move(options)),
      workers_(stream, options_.threads, std::holds_alternative<vc2::Plan>(plan_->codec) ? 1 : 0) {}

void Encoder::replan(EncoderPlan plan) { plan_ = std::make_shared<EncoderPlan>(std::move(plan)); }

Status Encoder::submit(const Frame& frame) {
  if (frame.picture.format != plan_->video.picture) {
    return failure("the frame is {}, but the sequence is {}", describe(frame.picture.format),
                   describe(plan_->video.picture));
  }
  const bool is_vc2 = std::holds_alternative<vc2::Plan>(plan_->codec);
  if (is_vc2 && (frame.owner || options_.threads == 0)) return submit_vc2(frame);
  if (frames_.empty()) WB_TRY(workers_.wait_for_room());
  const Frame kept = WB_TRY(pool_.adopt(stream_, frame));
  if (!frame.owner) WB_TRY(stream_.wait());
  if (is_vc2) return submit_vc2(kept);
  frames_.push_back(kept);
  return std::ssize(frames_) == plan_->gop ? end_dirac_gop() : Status();
}

Status Encoder::flush() {
  Status status;
  if (!frames_.empty()) status = end_dirac_gop();
  while (status.ok() && !gops_.empty()) status = submit_dirac_gop();
  gops_.clear();
  sequence_.reset();
  workers_.flush();
  return status;
}

Result<std::optional<Gop>> Encoder::collect(Wait wait) {
  const std::optional<Coded> coded = WB_TRY(workers_.collect(wait));
  if (!coded) return std::nullopt;
  Gop gop = (*coded)();
  for (Packet& packet : gop) offsets_.link(packet.bytes);
  return gop;
}

Status Encoder::submit_vc2(const Frame& given) {
  return workers_.submit([this, given, plan = plan_](Worker& worker) -> Result<Coded> {
    const timeline::Span span = work_span(worker.stream(), options_.threads);
    Stream& stream = worker.stream();
    const Frame frame = WB_TRY(pool_.stage(stream, given, Memory::kDevice));
    const std::shared_ptr<Buffer> buffer = packets_.take();
    Result<vc2::EncodedFrame> coded = worker.state<vc2::FrameEncoder>().encode(
        std::get<vc2::Plan>(plan->codec), frame.on(stream), frame.number, *buffer);
    WB_TRY(about_frame(frame.number, coded.status()));
    Packet packet{coded.value().bytes, buffer, frame.number, frame.pts, frame.pts};
    packet.transform = coded.value().transform;
    packet.is_capped = coded.value().is_capped;
    if (options_.keeps_sources) packet.source = frame;
    return [packet] { return Gop{packet}; };
  });
}

Status Encoder::end_dirac_gop() {
  const auto& plan = std::get<dirac::Plan>(plan_->codec);
  if (!sequence_) {
    const int64_t memory = options_.memory.value_or(usable_bytes(stream_));
    const int workers =
        dirac::pictures_at_once(stream_, plan, memory, std::max(options_.threads, 1));
    sequence_ = std::make_shared<DiracSequence>(plan, workers);
  }
  gops_.push_back(std::exchange(frames_, {}));
  if (plan.gops_ahead > 0) {
    if (!lookahead_) lookahead_ = std::make_shared<dirac::Lookahead>(stream_);
    WB_TRY(sequence_->rate.foresee(*lookahead_, pictures_of(gops_.back(), stream_)));
  }
  return std::ssize(gops_) > plan.gops_ahead ? submit_dirac_gop() : Status();
}

Status Encoder::submit_dirac_gop() {
  std::vector<Frame> gop = std::move(gops_.front());
  gops_.pop_front();
  const dirac::Target target = sequence_->rate.target(gop[0].number, static_cast<int>(gop.size()));
  return workers_.submit_at_once([this, frames = std::move(gop), target, sequence = sequence_,
                                  plan = plan_](Worker& worker) mutable -> Result<Coded> {
    const timeline::Span span = work_span(worker.stream(), options_.threads);

    const std::vector<PictureView> pictures = pictures_of(frames, worker.stream());

    dirac::CodedGop coded = WB_TRY(
        worker.state<dirac::GopEncoder>(sequence->workers)
            .encode(std::get<dirac::Plan>(plan->codec), pictures, target, options_.on_progress));

    sequence->rate.learn(frames[0].number, coded.outcome);
    if (!options_.keeps_sources) {
      for (Frame& frame : frames) frame = {.number = frame.number, .pts = frame.pts};
    }
    return
        [sequence, coded = std::move(coded), frames] { return sequence->packetise(coded, frames); };
  });
}

}  // namespace wavebrook
