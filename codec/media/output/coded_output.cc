#include "codec/media/output/coded_output.h"

#include <algorithm>

#include "codec/media/ffmpeg.h"
#include "codec/syntax/checksums.h"

namespace wavebrook::media {
namespace {

Status too_large(size_t bytes) {
  return failure("a coded frame of {} bytes is too large to store", bytes);
}

Status append(AVPacket& packet, std::span<const uint8_t> bytes) {
  const int size = packet.size;
  if (bytes.size() > INT_MAX) return too_large(bytes.size());
  WB_TRY(checked(av_grow_packet(&packet, static_cast<int>(bytes.size())), "cannot store a frame"));
  std::copy(bytes.begin(), bytes.end(), packet.data + size);
  return {};
}

}  // namespace

Result<std::unique_ptr<CodedOutput>> CodedOutput::open(const Destination& destination,
                                                       const Track& track, const CodedStream& coded,
                                                       const Notifiers& notifiers) {
  const SinkKind kind = WB_TRY(find_sink(destination.path, Content::kCoded));
  const Owned<AVCodecParameters> parameters = make_parameters();
  apply_labels(track.labels, *parameters);
  parameters->codec_id = AV_CODEC_ID_DIRAC;
  parameters->video_delay = coded.reorder_delay;
  auto output = std::make_unique<CodedOutput>();
  output->muxer_ = WB_TRY(Muxer::open(destination, kind.container, *parameters, track, notifiers));
  output->decode_clock_ = DecodeClock(coded.reorder_delay);
  output->kind_ = kind;
  if (kind.is_bare_stream()) output->clock_.emplace(track, "a bare stream", notifiers.loss);
  output->frame_duration_ = frame_duration(track);
  const bool is_in_container =
      kind.is_container("matroska") ||
      (kind.is_container("mov") && coded.video.is_full_range == track.labels.video.is_full_range);
  const bool is_relabelled = !keeps_colour(coded.video, track.labels);
  if (coded.is_rgb) {
    notifiers.advice(
        "it is coded as RGB, which FFmpeg shows in false colours; `wavebrook decode` restores it");
  } else if (is_relabelled && is_in_container) {
    notifiers.advice(
        "only the container can label this range or colour; FFmpeg-based players may ignore it, "
        "and show HDR as BT.709");
  } else if (is_relabelled && coded.has_colour_label &&
             keeps_colour(track.labels.video, track.labels)) {
    notifiers.advice(
        "only Wavebrook reads this range or colour from the stream; .mkv labels it for others");
  } else if (is_relabelled) {
    notifiers.loss(
        "the samples are kept, but the label for their range or colour may be lost; .mkv keeps it");
  }
  output->notify_ = notifiers.loss;
  return output;
}

Status CodedOutput::write(std::span<uint8_t> units, PacketTiming timing,
                          std::shared_ptr<const void> owner) {
  WB_TRY(muxer_->make_room(std::ssize(units)));
  is_open_ = true;
  set_promise_of_end_mark(units, !kind_.is_bare_stream());
  offsets_.link(units);
  if (clock_) clock_->tick(timing.dts);
  if (kind_.is_bare_stream()) return write_bare(units);
  const int64_t decoding_time = decode_clock_.next(timing.dts, frame_duration_);
  if (held_) {
    // A fragment of MOV goes wrong if a packet lasts until after the next is due.
    held_->duration =
        kind_.is_container("mov") ? decoding_time - held_->dts : timing.dts - latest_time_;
    WB_TRY(muxer_->write_video(std::move(held_)));
  }
  latest_time_ = timing.dts;
  const bool is_lent = owner && !muxer_->interleaves() && units.size() <= INT_MAX;
  held_ = is_lent ? packet_over(units, std::move(owner)) : make_packet();
  held_->pts = timing.pts;
  held_->dts = decoding_time;
  held_->duration = frame_duration_;
  held_->flags = timing.is_key ? AV_PKT_FLAG_KEY : 0;
  return is_lent ? Status() : append(*held_, units);
}

Status CodedOutput::write_bare(std::span<uint8_t> units) {
  if (units.size() > INT_MAX) return too_large(units.size());
  AvPacket packet = packet_over(units);
  packet->pts = packet->dts = 0;
  return muxer_->write_video(std::move(packet));
}

Status CodedOutput::extend(std::vector<uint8_t> units) {
  if (!is_open_) return write(units, {}, nullptr);
  offsets_.link(units);
  return held_ ? append(*held_, units) : write_bare(units);
}

Status CodedOutput::end(std::optional<int64_t> last_duration) {
  if (!is_open_) return {};
  is_open_ = false;
  if (kind_.is_bare_stream()) {
    if (last_duration && clock_) clock_->linger();
    std::vector<uint8_t> units = offsets_.end_of_sequence();
    return write_bare(units);
  }
  if (!held_) return {};
  AvPacket last = make_packet();
  WB_TRY(checked(av_packet_copy_props(last.get(), held_.get()), "cannot store a frame"));
  WB_TRY(append(*last, offsets_.end_of_sequence(bytes_of(*held_))));
  held_.reset();
  if (last_duration && kind_.is_container("mpegts"))
    notify_("the last frame's duration is lost; .mkv and .mov keep it");
  // Matroska ends with the packet that reaches furthest, and the last one need not be shown last.
  const int64_t shown_later = kind_.is_container("matroska") ? latest_time_ - last->pts : 0;
  if (last_duration) last->duration = *last_duration + shown_later;
  return muxer_->write_video(std::move(last));
}

}  // namespace wavebrook::media
