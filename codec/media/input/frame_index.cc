#include "codec/media/input/frame_index.h"

extern "C" {
#include <libavutil/adler32.h>
#include <libavutil/crc.h>
}

#include <algorithm>

#include "codec/media/ffmpeg.h"
#include "codec/vc2/framer.h"

namespace wavebrook::media {
namespace {

// Gives nothing at the end, and once `wants_more` says that the frames so far are enough.
Result<std::optional<AvPacket>> read_and_sum(Input& input, FrameIndex& index,
                                             const WantsMore& wants_more) {
  if (!WB_TRY(wants_more(index.frames))) return std::nullopt;
  std::optional<AvPacket> packet = WB_TRY(input.next());
  if (packet && (*packet)->size > 0 && !input.info().is_cursory)
    index.checksum = av_adler32_update(index.checksum, (*packet)->data, (*packet)->size);
  return packet;
}

struct PacketKind {
  bool starts_frame = true;
  bool is_key = false;
  bool is_intra = false;
};

PacketKind kind_of(const InputInfo& info, const AVPacket& packet) {
  if (!info.holds_dirac()) {
    const bool is_key = (packet.flags & AV_PKT_FLAG_KEY) != 0;
    // VP8 stores a hidden reference in a packet of its own.
    constexpr uint8_t kShowFrame = 0x10;
    if (info.holds(AV_CODEC_ID_VP8) && (packet.data[0] & kShowFrame) == 0) return {false};
    // Between its key frames, FFV1 keeps only the state of its entropy coder.
    return {true, is_key, is_key || info.holds(AV_CODEC_ID_FFV1)};
  }
  // A transport stream gives a large picture in several packets.
  if (!read_parse_info(bytes_of(packet))) return {false};
  // FFmpeg's key flags are not to be trusted for VC-2 and Dirac.
  PacketKind kind{.is_key = code_of(bytes_of(packet)) == ParseCode::kSequenceHeader,
                  .is_intra = true};
  bool has_picture = false, has_end = false;
  for (const std::span<const uint8_t> unit : units_of(bytes_of(packet))) {
    has_picture |= is_any_picture(code_of(unit)) || is_fragment(code_of(unit));
    has_end |= code_of(unit) == ParseCode::kEndOfSequence;
    kind.is_intra &= !is_predicted(code_of(unit));
  }
  // GStreamer's muxers store the end of a sequence in a packet of its own.
  kind.starts_frame = has_picture || !has_end || kind.is_key;
  return kind;
}

// DivX and Xvid give a B frame a later time than the frames stored before it, which cannot be.
bool is_mistimed(const InputInfo& info, const AVPacket& packet, std::span<const int64_t> earlier) {
  constexpr int kBidirectional = 2;
  if (!info.holds(AV_CODEC_ID_MPEG4) || earlier.empty()) return false;
  const std::string_view picture_start("\0\0\1\xB6", 4);
  const size_t last = std::string_view(reinterpret_cast<const char*>(packet.data), packet.size)
                          .rfind(picture_start);
  // A packet is followed by padding.
  return last != std::string_view::npos &&
         packet.data[last + picture_start.size()] >> 6 == kBidirectional &&
         packet.pts >
             std::ranges::max(earlier.last(std::min<size_t>(earlier.size(), kMaxReordered)));
}

// Takes frames as they are stored, and lists them as they are shown.
class StoredFrames {
 public:
  // `place` is a timestamp or a picture number.
  void add(int64_t place, size_t bytes, bool is_intra) {
    latest_ = frames_.size();
    while (!is_intra && latest_ > 0 && places_[latest_ - 1] > place &&
           std::cmp_less(frames_.size() - latest_, kMaxReordered))
      --latest_;
    const char predicted = latest_ < frames_.size() ? 'B' : 'P';
    frames_.insert(frames_.begin() + latest_,
                   {static_cast<uint32_t>(bytes), is_intra ? 'I' : predicted});
    places_.insert(places_.begin() + latest_, place);
  }
  void extend_latest(size_t bytes) {
    if (!frames_.empty()) frames_[latest_].bytes += bytes;
  }
  std::vector<StoredFrame> take() { return std::move(frames_); }

 private:
  std::vector<StoredFrame> frames_;
  std::vector<int64_t> places_;
  size_t latest_ = 0;
};

Result<FrameIndex> index_packets(Input& input, std::optional<int64_t> first_pts,
                                 const WantsMore& wants_more) {
  FrameIndex index;
  std::vector<int64_t> times;
  StoredFrames stored;
  bool is_timed = input.info().has_timestamps;
  bool shows_edited_out = false;
  while (const std::optional<AvPacket> next = WB_TRY(read_and_sum(input, index, wants_more))) {
    const AvPacket& packet = *next;
    ++index.packets;
    const bool is_early = packet->pts != AV_NOPTS_VALUE && is_timed && packet->pts < first_pts;
    // Some of FFmpeg's decoders ignore an edit list.
    const bool is_edited_out = (packet->flags & AV_PKT_FLAG_DISCARD) != 0;
    shows_edited_out |= is_edited_out && packet->pts == first_pts;
    if (is_early || packet->size == 0 || (is_edited_out && !shows_edited_out)) continue;
    const PacketKind kind = kind_of(input.info(), *packet);
    if (!kind.starts_frame) {
      stored.extend_latest(packet->size);
      continue;
    }
    ++index.frames;
    is_timed =
        is_timed && packet->pts != AV_NOPTS_VALUE && !is_mistimed(input.info(), *packet, times);
    stored.add(is_timed ? packet->pts : INT64_MAX, packet->size, kind.is_intra);
    if (!is_timed) continue;
    times.push_back(packet->pts);
    const int64_t position =
        packet->dts == AV_NOPTS_VALUE ? packet->pts : std::min(packet->dts, packet->pts);
    if (kind.is_key) index.points.push_back({0, position, packet->pts});
  }
  index.stored = stored.take();
  std::ranges::sort(times);
  for (SeekPoint& point : index.points)
    point.frame = std::ranges::lower_bound(times, point.pts) - times.begin();
  const bool is_in_order = std::ranges::is_sorted(index.points, {}, &SeekPoint::frame);
  if (!is_timed || std::ranges::adjacent_find(times) != times.end()) times.clear();
  if (times.empty() || !is_in_order || input.state().has_jumped) index.points.clear();
  // After a seek into an open GOP, FFmpeg drops frames that it still holds when the file ends.
  constexpr int kMaxHeld = 16;
  index.reorders = std::ranges::count(index.stored, 'B', &StoredFrame::type) > 0;
  if (index.reorders && !input.info().holds_dirac()) {
    std::erase_if(index.points,
                  [&](const SeekPoint& point) { return point.frame + kMaxHeld >= index.frames; });
  }
  index.times = std::move(times);
  return index;
}

Result<FrameIndex> index_bare_stream(Input& input, const WantsMore& wants_more) {
  FrameIndex index;
  StoredFrames stored;
  uint64_t stored_end = 0;
  uint32_t key_number = 0;
  Framer framer([&](const CodedFrame& frame) {
    stored.add(frame.number(), frame.end - stored_end, frame.is_intra());
    stored_end = frame.end;
    if (frame.header_offset) {
      index.points.push_back({index.frames, static_cast<int64_t>(*frame.header_offset)});
      key_number = frame.number();
    }
    // In an open GOP, some pictures that follow the key are shown before it.
    if (frame.number() < key_number) ++index.points.back().frame;
    ++index.frames;
  });
  UnitReader units;
  bool is_damaged = false;
  bool has_ended = false;
  while (!has_ended) {
    std::optional<AvPacket> packet = WB_TRY(read_and_sum(input, index, wants_more));
    has_ended = !packet;
    // A unit that is cut off only because the index is long enough is no damage.
    if (has_ended && !WB_TRY(wants_more(index.frames))) break;
    units.append(packet ? shared_bytes_of(std::move(*packet)) : SharedBytes(), has_ended);
    while (std::optional<Unit> unit = units.next()) {
      is_damaged |= !unit->damage.ok();
      framer.take(std::move(*unit), units.sequence());
    }
  }
  framer.finish();
  stored.extend_latest(units.offset() - stored_end);
  index.stored = stored.take();
  if (is_damaged) index.points.clear();
  return index;
}

}  // namespace

const SeekPoint* FrameIndex::point_before(int64_t frame) const {
  const auto after = std::ranges::upper_bound(points, frame, {}, &SeekPoint::frame);
  return after == points.begin() ? nullptr : &after[-1];
}

bool FrameIndex::has_only_intra() const {
  return std::ranges::count(stored, 'I', &StoredFrame::type) == std::ssize(stored);
}

uint32_t checksum_of(std::string_view text, uint32_t before) {
  return av_crc(av_crc_get_table(AV_CRC_32_IEEE), before,
                reinterpret_cast<const uint8_t*>(text.data()), text.size());
}

Result<FrameIndex> index_frames(Input& input, std::optional<int64_t> first_pts,
                                const WantsMore& wants_more) {
  return input.info().is_bare ? index_bare_stream(input, wants_more)
                              : index_packets(input, first_pts, wants_more);
}

}  // namespace wavebrook::media
