#include "codec/media/decode/entry_points.h"

#include <algorithm>
#include <cstring>

#include "codec/media/ffmpeg.h"
#include "codec/media/input/input_info.h"

namespace wavebrook::media {
namespace {

using Kind = EntryPoint::Kind;

enum H264Unit { kH264Idr = 5, kH264Sei = 6, kH264Sps = 7, kH264Pps = 8 };
enum HevcUnit { kHevcFirstIrap = 16, kHevcLastIrap = 21, kHevcVps = 32, kHevcPps = 34 };
constexpr uint8_t kStartCode[] = {0, 0, 1};
constexpr uint8_t kMpegSequenceHeader[] = {0, 0, 1, 0xB3};

// Returns the pattern's position, or the size of `bytes` if it is not there.
size_t find_bytes(std::span<const uint8_t> bytes, std::span<const uint8_t> pattern) {
  const void* found = memmem(bytes.data(), bytes.size(), pattern.data(), pattern.size());
  return found != nullptr ? static_cast<const uint8_t*>(found) - bytes.data() : bytes.size();
}

// Says whether an SEI unit of H.264 (section D.2.8) has decoding recover at once, and exactly.
bool has_exact_recovery_point(std::span<const uint8_t> unit) {
  constexpr size_t kRecoveryPoint = 6;
  constexpr uint8_t kNoFramesAndExact = 0xC0;
  std::vector<uint8_t> bytes;
  for (size_t i = 1; i < unit.size(); ++i) {
    const bool is_escape = i >= 3 && unit[i] == 3 && unit[i - 1] == 0 && unit[i - 2] == 0;
    if (!is_escape) bytes.push_back(unit[i]);
  }
  size_t at = 0;
  const auto read_number = [&] {
    size_t sum = 0;
    while (at < bytes.size()) {
      const uint8_t byte = bytes[at];
      ++at;
      sum += byte;
      if (byte != 0xFF) break;
    }
    return sum;
  };
  while (at < bytes.size()) {
    const size_t type = read_number();
    const size_t size = read_number();
    if (type == kRecoveryPoint) return at < bytes.size() && bytes[at] >= kNoFramesAndExact;
    at += size;
  }
  return false;
}

}  // namespace

EntryFinder::EntryFinder(const AVCodecParameters& video) : codec_(video.codec_id) {
  set_extradata({video.extradata, static_cast<size_t>(video.extradata_size)});
}

// FFmpeg counts FFV1 as intra-only, though its coder's state passes from frame to frame.
bool is_intra_only(const AVCodecParameters& video) {
  const AVCodecDescriptor* codec = avcodec_descriptor_get(video.codec_id);
  return codec != nullptr && (codec->props & AV_CODEC_PROP_INTRA_ONLY) != 0 &&
         video.codec_id != AV_CODEC_ID_FFV1;
}

bool EntryFinder::knows(const AVCodecParameters& video) {
  constexpr AVCodecID kPredicted[] = {AV_CODEC_ID_H264, AV_CODEC_ID_HEVC, AV_CODEC_ID_VP9,
                                      AV_CODEC_ID_MPEG1VIDEO, AV_CODEC_ID_MPEG2VIDEO};
  return std::ranges::count(kPredicted, video.codec_id) > 0 || is_intra_only(video);
}

// The records of ISO/IEC 14496-15 start with their version, where a start code has a zero.
void EntryFinder::set_extradata(Bytes extradata) {
  const size_t length_field = codec_ == AV_CODEC_ID_H264 ? 4 : 21;
  const bool is_record =
      extradata.size() > length_field && (extradata[0] != 0 || extradata[1] != 0);
  length_bytes_ = is_record ? (extradata[length_field] & 3) + 1 : 0;
  temporal_layers_ = is_record ? extradata[length_field] >> 3 & 7 : 0;
  parameter_sets_.clear();
}

std::optional<EntryPoint> EntryFinder::inspect(const NumberedPacket& packet) {
  const AVPacket& coded = *packet.packet;
  size_t size = 0;
  const uint8_t* extradata = av_packet_get_side_data(&coded, AV_PKT_DATA_NEW_EXTRADATA, &size);
  if (extradata != nullptr) {
    new_extradata_.assign(extradata, extradata + size);
    set_extradata(new_extradata_);
  }
  const Bytes bytes = bytes_of(coded);
  if (bytes.empty()) return std::nullopt;
  std::optional<Kind> kind = Kind::kKey;
  if (codec_ == AV_CODEC_ID_H264 || codec_ == AV_CODEC_ID_HEVC) kind = inspect_nal_units(bytes);
  const int flags = coded.flags & (AV_PKT_FLAG_KEY | AV_PKT_FLAG_CORRUPT | AV_PKT_FLAG_DISCARD);
  if (!kind || flags != AV_PKT_FLAG_KEY) return std::nullopt;
  const bool is_mpeg = codec_ == AV_CODEC_ID_MPEG1VIDEO || codec_ == AV_CODEC_ID_MPEG2VIDEO;
  if (is_mpeg && find_bytes(bytes, kMpegSequenceHeader) == bytes.size()) return std::nullopt;
  if (parameter_sets_.empty() && new_extradata_.empty()) return EntryPoint{packet, *kind};
  return EntryPoint{{with_parameter_sets(coded), packet.number}, *kind};
}

// Gives none if a length is wrong.
std::vector<EntryFinder::NalUnit> EntryFinder::nal_units_of(Bytes bytes) const {
  if (length_bytes_ == 0) bytes = bytes.subspan(find_bytes(bytes, kStartCode));
  const size_t framing = length_bytes_ > 0 ? length_bytes_ : std::size(kStartCode);
  const bool is_h264 = codec_ == AV_CODEC_ID_H264;
  std::vector<NalUnit> units;
  while (bytes.size() > framing) {
    size_t size = length_bytes_ > 0 ? 0 : find_bytes(bytes.subspan(framing), kStartCode);
    for (const uint8_t byte : bytes.first(length_bytes_)) size = size << 8 | byte;
    if (size > bytes.size() - framing) return {};
    const int type = is_h264 ? bytes[framing] & 0x1F : bytes[framing] >> 1 & 0x3F;
    const bool is_slice = is_h264 ? type <= kH264Idr : type < kHevcVps;
    const bool is_parameter_set =
        is_h264 ? type == kH264Sps || type == kH264Pps : type >= kHevcVps && type <= kHevcPps;
    if (size > 0)
      units.push_back({bytes.first(framing + size), bytes.subspan(framing, size), type, is_slice,
                       is_parameter_set});
    bytes = bytes.subspan(framing + size);
  }
  return units;
}

std::optional<Kind> EntryFinder::inspect_nal_units(Bytes bytes) {
  std::optional<Kind> kind;
  for (const NalUnit& unit : nal_units_of(bytes)) {
    if (const std::optional<Kind> found = inspect_nal_unit(unit)) kind = found;
  }
  return kind;
}

std::optional<Kind> EntryFinder::inspect_nal_unit(const NalUnit& unit) {
  constexpr size_t kMaxOfOneType = 256;  // A type has at most this many IDs.
  const bool is_h264 = codec_ == AV_CODEC_ID_H264;
  const int type = unit.type;
  if (unit.is_parameter_set) {
    std::deque<std::vector<uint8_t>>& sets = parameter_sets_[type];
    std::vector<uint8_t> set(unit.framed.begin(), unit.framed.end());
    std::erase(sets, set);
    if (sets.size() == kMaxOfOneType) sets.pop_front();
    sets.push_back(std::move(set));
  }
  if (!is_h264 && type >= kHevcFirstIrap && type <= kHevcLastIrap) return Kind::kKey;
  if (is_h264 && type == kH264Idr) return Kind::kIdr;
  if (is_h264 && type == kH264Sei && has_exact_recovery_point(unit.bytes)) return Kind::kRecovery;
  return std::nullopt;
}

// HEVC's even types are no reference within their temporal layer, but may be one for a higher.
bool EntryFinder::is_disposable(const AVPacket& packet) const {
  constexpr int kH264ReferenceBits = 0x60, kHevcLayerBits = 7, kHevcEndOfSequence = 36,
                kHevcEndOfStream = 37;
  bool has_slice = false;
  for (const NalUnit& unit : nal_units_of(bytes_of(packet))) {
    const bool is_end = unit.type == kHevcEndOfSequence || unit.type == kHevcEndOfStream;
    if (unit.is_parameter_set || is_end) return false;
    if (!unit.is_slice) continue;
    const bool is_reference = codec_ == AV_CODEC_ID_H264
                                  ? (unit.bytes[0] & kH264ReferenceBits) != 0
                                  : unit.type >= kHevcFirstIrap || unit.type % 2 != 0 ||
                                        unit.bytes.size() < 2 ||
                                        (unit.bytes[1] & kHevcLayerBits) != temporal_layers_;
    if (is_reference) return false;
    has_slice = true;
  }
  return has_slice &&
         av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) == nullptr;
}

AvPacket EntryFinder::cut_slices(const AVPacket& packet) const {
  constexpr size_t kMaxSliceBytes = 250;
  if (length_bytes_ == 0) return nullptr;
  std::vector<uint8_t> bytes;
  for (const NalUnit& unit : nal_units_of(bytes_of(packet))) {
    const Bytes kept =
        unit.is_slice ? unit.bytes.first(std::min(unit.bytes.size(), kMaxSliceBytes)) : unit.bytes;
    for (size_t left = length_bytes_; left > 0; --left)
      bytes.push_back(static_cast<uint8_t>(kept.size() >> 8 * (left - 1)));
    bytes.insert(bytes.end(), kept.begin(), kept.end());
  }
  return packet_of(bytes);
}

AvPacket EntryFinder::with_parameter_sets(const AVPacket& packet) const {
  std::vector<uint8_t> bytes;
  for (const auto& [type, sets] : parameter_sets_) {
    for (const std::vector<uint8_t>& set : sets) bytes.insert(bytes.end(), set.begin(), set.end());
  }
  AvPacket whole = make_packet();
  if (av_new_packet(whole.get(), static_cast<int>(bytes.size()) + packet.size) < 0 ||
      av_packet_copy_props(whole.get(), &packet) < 0)
    throw std::bad_alloc();
  std::ranges::copy(bytes, whole->data);
  std::ranges::copy(bytes_of(packet), whole->data + bytes.size());
  if (new_extradata_.empty()) return whole;
  uint8_t* extradata =
      av_packet_new_side_data(whole.get(), AV_PKT_DATA_NEW_EXTRADATA, new_extradata_.size());
  if (extradata == nullptr) throw std::bad_alloc();
  std::ranges::copy(new_extradata_, extradata);
  return whole;
}

}  // namespace wavebrook::media
