#include "codec/media/input/frame_index.h"

extern "C" {
#include <libavutil/adler32.h>
#include <libavutil/crc.h>
}

#include <algorithm>
#include <cmath>

#include "codec/dirac/picture_syntax.h"
#include "codec/media/ffmpeg.h"
#include "codec/vc2/unit_reader.h"

namespace wavebrook::media {
namespace {

using WantsMore = std::function<bool(int64_t)>;

AvPacket read_and_sum(Input& input, FrameIndex& index) {
  AvPacket packet = input.read_video();
  if (packet && packet->size > 0)
    index.checksum = av_adler32_update(index.checksum, packet->data, packet->size);
  return packet;
}

// FFmpeg's key flags are not to be trusted for VC-2 and Dirac.
bool can_start_at(const Input& input, const AVPacket& packet) {
  if (!input.holds_dirac()) return (packet.flags & AV_PKT_FLAG_KEY) != 0;
  const std::optional<ParseInfo> info = read_parse_info(bytes_of(packet));
  return info && info->code == ParseCode::kSequenceHeader;
}

// GStreamer's muxers store that in a packet of its own.
bool only_ends_sequence(std::span<const uint8_t> units) {
  while (const std::optional<ParseInfo> info = read_parse_info(units)) {
    if (info->code == ParseCode::kEndOfSequence) return units.size() == ParseInfo::kSize;
    if (info->code != ParseCode::kAuxiliaryData || info->next_offset == 0 ||
        info->next_offset > units.size())
      break;
    units = units.subspan(info->next_offset);
  }
  return false;
}

bool is_intra(const Input& input, const AVPacket& packet) {
  // Between its key frames, FFV1 keeps only the state of its entropy coder.
  if (!input.holds_dirac()) return input.holds_ffv1() || can_start_at(input, packet);
  std::span<const uint8_t> units = bytes_of(packet);
  while (const std::optional<ParseInfo> info = read_parse_info(units)) {
    if (is_any_picture(info->code)) return !is_predicted(info->code);
    if (info->next_offset == 0 || info->next_offset > units.size()) break;
    units = units.subspan(info->next_offset);
  }
  return true;
}

// Takes frames as they are stored, and lists them as they are shown.
class StoredFrames {
 public:
  // `place` is a timestamp or a picture number.
  void add(int64_t place, size_t bytes, bool is_intra) {
    constexpr size_t kMaxReordered = 64;
    latest_ = frames_.size();
    while (!is_intra && latest_ > 0 && places_[latest_ - 1] > place &&
           frames_.size() - latest_ < kMaxReordered)
      --latest_;
    const char type = is_intra ? 'I' : latest_ < frames_.size() ? 'B' : 'P';
    frames_.insert(frames_.begin() + latest_, {static_cast<uint32_t>(bytes), type});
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

FrameIndex index_packets(Input& input, std::optional<int64_t> first_pts,
                         const WantsMore& wants_more) {
  FrameIndex index;
  std::vector<int64_t> times;
  StoredFrames stored;
  bool is_timed = input.has_timestamps();
  while (const AvPacket packet = wants_more(index.frames) ? read_and_sum(input, index) : nullptr) {
    const bool is_early = packet->pts != AV_NOPTS_VALUE && is_timed && packet->pts < first_pts;
    if (is_early || packet->size == 0 || (packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;
    // A transport stream gives a large picture in several packets.
    if (input.holds_dirac() &&
        (!read_parse_info(bytes_of(*packet)) || only_ends_sequence(bytes_of(*packet)))) {
      stored.extend_latest(packet->size);
      continue;
    }
    ++index.frames;
    is_timed = is_timed && packet->pts != AV_NOPTS_VALUE;
    stored.add(is_timed ? packet->pts : INT64_MAX, packet->size, is_intra(input, *packet));
    if (!is_timed) continue;
    times.push_back(packet->pts);
    const int64_t position =
        packet->dts == AV_NOPTS_VALUE ? packet->pts : std::min(packet->dts, packet->pts);
    if (can_start_at(input, *packet)) index.points.push_back({0, position, packet->pts});
  }
  index.stored = stored.take();
  std::sort(times.begin(), times.end());
  for (SeekPoint& point : index.points)
    point.frame = std::lower_bound(times.begin(), times.end(), point.pts) - times.begin();
  const bool is_in_order =
      std::is_sorted(index.points.begin(), index.points.end(),
                     [](SeekPoint a, SeekPoint b) { return a.frame < b.frame; });
  if (!is_timed || std::adjacent_find(times.begin(), times.end()) != times.end())
    return {.frames = index.frames, .checksum = index.checksum, .stored = std::move(index.stored)};
  if (!is_in_order || input.has_jumped()) index.points.clear();
  index.times = std::move(times);
  return index;
}

// The number of the picture that the unit starts, if any.
std::optional<uint32_t> picture_number(const Unit& unit) {
  if (unit.picture_header && unit.picture_header->parameters) return unit.picture_header->number;
  if (!unit.info || !is_core_picture(unit.info->code) || unit.bytes.empty()) return std::nullopt;
  auto parsed = dirac::read_header(unit.info->code, unit.bytes.subspan(ParseInfo::kSize));
  return parsed.ok() ? std::optional(parsed.value().header.number) : std::nullopt;
}

FrameIndex index_bare_stream(Input& input, const WantsMore& wants_more) {
  FrameIndex index;
  AvPacket packet;
  UnitReader units([&] {
    return (packet = read_and_sum(input, index)) ? bytes_of(*packet) : std::span<const uint8_t>();
  });
  int64_t fields = 0;
  int64_t header_offset = -1;  // Unless a picture has come since.
  uint32_t key_number = 0;
  bool is_damaged = false;
  StoredFrames stored;
  size_t header_bytes = 0;  // That wait for their picture.
  while (const std::optional<Unit> unit = wants_more(index.frames) ? units.next() : std::nullopt) {
    is_damaged = is_damaged || !unit->damage.ok();
    if (unit->sequence_header) header_offset = static_cast<int64_t>(unit->offset);
    const std::optional<uint32_t> number = picture_number(*unit);
    const bool starts_frame = number && units.sequence() && fields % 2 == 0;
    if (starts_frame) {
      stored.add(*number, std::exchange(header_bytes, 0) + unit->size,
                 !is_predicted(unit->info.value().code));
    } else if (number || unit->picture_header) {
      stored.extend_latest(std::exchange(header_bytes, 0) + unit->size);
    } else {
      header_bytes += unit->size;
    }
    if (!number || !units.sequence()) continue;
    if (header_offset >= 0 && fields % 2 == 0) {
      index.points.push_back({index.frames, header_offset});
      key_number = *number;
    }
    // In an open GOP, some pictures that follow the key are shown before it.
    if (*number < key_number && !index.points.empty()) ++index.points.back().frame;
    header_offset = -1;
    fields += units.sequence()->is_field_coded ? 1 : 2;
    index.frames = fields / 2;
  }
  stored.extend_latest(header_bytes);
  index.stored = stored.take();
  if (is_damaged) index.points.clear();
  return index;
}

}  // namespace

const SeekPoint* FrameIndex::point_before(int64_t frame) const {
  const auto after = std::partition_point(points.begin(), points.end(),
                                          [&](SeekPoint point) { return point.frame <= frame; });
  return after == points.begin() ? nullptr : &after[-1];
}

uint32_t checksum_of(std::string_view text, uint32_t before) {
  return av_crc(av_crc_get_table(AV_CRC_32_IEEE), before,
                reinterpret_cast<const uint8_t*>(text.data()), text.size());
}

FrameIndex index_frames(Input& input, std::optional<int64_t> first_pts,
                        const WantsMore& wants_more) {
  return input.is_bare() ? index_bare_stream(input, wants_more)
                         : index_packets(input, first_pts, wants_more);
}

}  // namespace wavebrook::media
