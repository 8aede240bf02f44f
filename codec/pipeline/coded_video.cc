#include "codec/pipeline/coded_video.h"

namespace wavebrook {
namespace {

constexpr size_t kStartBytes = 16 << 20;

}  // namespace

Result<std::unique_ptr<CodedVideo>> CodedVideo::open(media::Input& input,
                                                     const DiracReading& reading,
                                                     const Notify& on_damage) {
  auto video = std::make_unique<CodedVideo>(input, on_damage);
  const ByteSource bytes = [self = video.get()] { return self->next_bytes(); };
  if (!video->starts_with_core_picture()) {
    video->vc2_reader_.emplace(bytes, on_damage);
    return video;
  }
  const Device device = reading.device != nullptr ? WB_TRY(reading.device->get()).device : Device();
  video->stream_ = WB_TRY(Stream::open(device));
  video->keeps_start_ = reading.keeps_start;
  const auto timestamp_at = [self = video.get()](uint64_t offset) {
    return self->timestamp_at(offset);
  };
  video->dirac_reader_.emplace(
      *video->stream_, bytes,
      dirac::FrameReader::Options{on_damage, timestamp_at, reading.runs_reference});
  return video;
}

// The two formats share a codec tag, and old encoders wrote any profile.
bool CodedVideo::starts_with_core_picture() {
  vc2::UnitReader units([this] {
    const std::span<const uint8_t> bytes =
        start_.size() < kStartBytes ? read_packet() : std::span<const uint8_t>();
    start_.insert(start_.end(), bytes.begin(), bytes.end());
    return bytes;
  });
  while (const std::optional<vc2::Unit> unit = units.next()) {
    if (!unit->info) continue;
    const ParseCode code = unit->info->code;
    if (is_core_picture(code) || is_picture(code) || is_fragment(code))
      return is_core_picture(code);
  }
  return false;
}

Result<std::optional<TimedContent>> CodedVideo::next() {
  bool is_closed = true;
  if (dirac_reader_) {
    std::optional<dirac::Frame> frame = WB_TRY(dirac_reader_->next());
    has_given_frame_ = true;
    if (frame) return TimedContent{*frame, frame->timestamp};
    is_closed = dirac_reader_->is_closed();
  } else if (std::optional<vc2::CodedFrame> frame = WB_TRY(vc2_reader_.value().next())) {
    const std::optional<int64_t> timestamp = timestamp_at(frame->pictures[0].offset);
    return TimedContent{std::move(*frame), timestamp};
  } else {
    is_closed = vc2_reader_.value().is_closed();
  }
  // A container knows its own length, and an editor may cut it at any picture.
  if (input_.is_bare() && !is_closed)
    on_damage_("the stream is cut off: it has no end of sequence");
  return std::nullopt;
}

std::span<const uint8_t> CodedVideo::next_bytes() {
  if (!std::exchange(has_replayed_start_, true)) return start_;
  const std::span<const uint8_t> bytes = read_packet();
  keeps_start_ = keeps_start_ && (start_.size() < kStartBytes || !has_given_frame_);
  if (keeps_start_) start_.insert(start_.end(), bytes.begin(), bytes.end());
  return bytes;
}

std::span<const uint8_t> CodedVideo::read_packet() {
  while ((packet_ = input_.read_video())) {
    const std::span<const uint8_t> bytes = media::bytes_of(*packet_);
    packets_.emplace_back(bytes_read_, media::timestamp_of(*packet_));
    bytes_read_ += bytes.size();
    if (!bytes.empty()) return bytes;
  }
  return {};
}

std::optional<int64_t> CodedVideo::timestamp_at(uint64_t offset) {
  std::optional<int64_t> timestamp;
  for (; !packets_.empty() && packets_.front().first <= offset; packets_.pop_front())
    timestamp = packets_.front().second;
  return timestamp;
}

}  // namespace wavebrook
