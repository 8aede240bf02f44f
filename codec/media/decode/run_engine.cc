#include "codec/media/decode/run_engine.h"

#include "codec/media/ffmpeg.h"
#include "kernels/runtime/timeline.h"

namespace wavebrook::media {

int64_t frame_bytes(int format, int width, int height) {
  return std::max(av_image_get_buffer_size(static_cast<AVPixelFormat>(format), width, height, 1),
                  1);
}

int64_t memory_of(const VideoFrame& frame) {
  if (frame.is_on_device()) return DenseFrames::bytes_for(frame.on_device.picture.format);
  return frame_bytes(frame.frame->format, frame.frame->width, frame.frame->height);
}

std::optional<RunDecoder::Fallback> RunDecoder::RunEngine::decode(Run& run) {
  Status status = without_exceptions([&] { return prepare(run.entry); });
  if (status.ok()) status = without_exceptions([&] { return decode_frames(run); });
  has_failed_ |= !status.ok() || must_fall_back_;
  if (nvdec_ && !nvdec_->refusal().ok()) return Fallback{nvdec_->refusal(), true, next_packet_};
  if (!status.ok()) return Fallback{status, true, next_packet_};
  if (must_fall_back_) return Fallback{failure("the video is damaged"), false, next_packet_};
  return std::nullopt;
}

Status RunDecoder::RunEngine::prepare(const EntryPoint& entry) {
  const int64_t first = entry.first.number;
  // Without a flush, the decoder first gives the frames that it holds. The entry's must not be one.
  const bool may_hold_entry = next_packet_ > first && last_overlap_ != first;
  const bool needs_flush = entry.kind != EntryPoint::Kind::kIdr || may_hold_entry;
  if (decoder_ && (needs_flush || decoder_->is_draining())) decoder_->flush();
  next_packet_ = first;
  has_begun_ = entry.kind == EntryPoint::Kind::kStart;
  must_fall_back_ = false;
  unchecked_.clear();
  if (!decoder_) WB_TRY(open(entry));
  if (setup_.kept != nullptr && entry.kind == EntryPoint::Kind::kIdr)
    decoder_->end_with(entry.first.packet);
  return {};
}

Status RunDecoder::RunEngine::open(const EntryPoint& entry) {
  if (setup_.kept != nullptr) {
    OpenDecoder kept = setup_.kept->take(*owner_.video_, owner_.time_base_);
    nvdec_ = std::move(kept.card);
    decoder_ = std::move(kept.decoder);
  }
  if (decoder_ && (entry.kind != EntryPoint::Kind::kIdr || decoder_->is_draining()))
    decoder_->flush();
  if (decoder_) return {};
  if (setup_.card != nullptr) nvdec_ = WB_TRY(Nvdec::open(*setup_.card, setup_.copies_to_host));
  decoder_ = WB_TRY(FfmpegDecoder::open(*owner_.video_, owner_.time_base_, setup_.cores_each,
                                        nvdec_ ? nvdec_.get() : setup_.host_frames));
  return {};
}

void RunDecoder::RunEngine::retire() {
  if (setup_.kept == nullptr || !decoder_ || has_failed_) return;
  const auto read_nothing = [] { return NumberedPacket(); };
  while (true) {
    Result<std::optional<VideoFrame>> held =
        decoder_->next(read_nothing, [&] { has_failed_ = true; });
    if (!held.ok() || has_failed_) return;
    if (!held.value()) break;
  }
  decoder_->end_with(nullptr);
  setup_.kept->keep(*owner_.video_, owner_.time_base_, {std::move(nvdec_), std::move(decoder_)});
}

Status RunDecoder::RunEngine::decode_frames(Run& run) {
  const auto fall_back = [&] {
    must_fall_back_ |= has_begun_ || run.entry.kind != EntryPoint::Kind::kRecovery;
  };
  // With the hardware, FFmpeg parses only headers, and for many faults there it only logs a line.
  const auto heed_log = [&] {
    if (!take_complaint().empty() && nvdec_) fall_back();
  };
  const auto read = [&] {
    heed_log();
    return next_packet(run);
  };
  while (true) {
    const timeline::Span span(Activity::kDecoding, owner_.decoders_);
    std::optional<VideoFrame> frame = WB_TRY(decoder_->next(read, fall_back));
    heed_log();
    if (frame && nvdec_ && (has_lost_references(*frame) || nvdec_->is_damaged(*frame))) fall_back();
    if (frame && has_begun_ && depends_on_history(*frame)) fall_back();
    if (!frame || must_fall_back_) return {};
    unchecked_.erase(frame->packet);
    has_begun_ |= frame->packet == run.entry.first.number;
    must_fall_back_ |= !has_begun_ && frame->packet > run.entry.first.number + kMaxReordered;
    if (!has_begun_) continue;
    if (nvdec_) WB_TRY(nvdec_->unpack(*frame, owner_.pool_, &owner_.dense_));
    if (submit_frame(run, std::move(*frame))) return {};
  }
}

// Once the run must fall back, this claims the end of the video, so that the decoder returns.
NumberedPacket RunDecoder::RunEngine::next_packet(Run& run) {
  const std::optional<NumberedPacket> packet =
      must_fall_back_ ? std::nullopt : owner_.packet_for(run, next_packet_);
  must_fall_back_ |=
      !packet || (packet->packet && (packet->packet->flags & AV_PKT_FLAG_CORRUPT) != 0);
  if (must_fall_back_) return {};
  unchecked_.insert(next_packet_);
  ++next_packet_;
  return packet.value();
}

// FFmpeg learns from a stream to hold more frames back, and to distrust its times.
bool RunDecoder::RunEngine::depends_on_history(const VideoFrame& frame) const {
  const bool holds_more = owner_.video_->codec_id == AV_CODEC_ID_H264 &&
                          decoder_->reorder_delay() != setup_.reorder_delay;
  const int64_t pts = frame.frame->pts;
  return holds_more || (pts != AV_NOPTS_VALUE && pts != frame.frame->best_effort_timestamp);
}

// VP9 may change its size at any frame, and FFmpeg then opens the card's decoder anew.
bool RunDecoder::RunEngine::has_lost_references(const VideoFrame& frame) {
  const Size size{frame.frame->width, frame.frame->height};
  const bool has_new_size = size != last_size_;
  last_size_ = size;
  return has_new_size && has_begun_ && is_predicted(*frame.frame);
}

// Adds a frame to the run, and says whether it is the next run's first, which ends this one.
bool RunDecoder::RunEngine::submit_frame(Run& run, VideoFrame frame) {
  const std::lock_guard lock(owner_.mutex_);
  RunBudget& budget = owner_.budget_;
  budget.frame_bytes = memory_of(frame);
  if (nvdec_) budget.decoder_bytes = nvdec_->surfaces() * frame.on_device.picture.format.bytes();
  if (frame.packet == run.next_entry) {
    last_overlap_ = frame.packet;
    run.overlap = std::move(frame);
    return true;
  }
  must_fall_back_ |= run.next_entry && frame.packet > *run.next_entry + kMaxReordered;
  budget.waiting_bytes += memory_of(frame);
  run.frames.push_back(std::move(frame));
  clear_frames(run);
  if (&run == &owner_.runs_.front() || run.cleared <= kMinRoom) owner_.has_news_.notify_one();
  return false;
}

// Damage in a picture shows only as it comes out, which may be after frames that are predicted
// from it. Some packets give no frame of their own, so the wait for them has a limit.
void RunDecoder::RunEngine::clear_frames(Run& run) {
  constexpr size_t kMaxHeld = 18;
  for (; run.cleared < run.frames.size(); ++run.cleared) {
    const auto later = unchecked_.upper_bound(run.frames[run.cleared].packet);
    if (later != unchecked_.begin() && run.frames.size() - run.cleared <= kMaxHeld) return;
    unchecked_.erase(unchecked_.begin(), later);
  }
}

}  // namespace wavebrook::media
