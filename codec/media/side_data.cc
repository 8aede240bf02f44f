#include "codec/media/side_data.h"

extern "C" {
#include <libavutil/stereo3d.h>
}

#include <algorithm>

#include "codec/media/ffmpeg.h"

// FFmpeg 6.1 moved side data from the stream to its codec's parameters.
#define WAVEBROOK_HAS_CODED_SIDE_DATA (LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(60, 16, 100))

namespace wavebrook::media {
namespace {

struct SharedKind {
  AVFrameSideDataType of_frame;
  AVPacketSideDataType of_stream;
  const char* name;
};

constexpr SharedKind kSharedKinds[] = {
    {AV_FRAME_DATA_DISPLAYMATRIX, AV_PKT_DATA_DISPLAYMATRIX, "rotation"},
    {AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
     "HDR metadata"},
    {AV_FRAME_DATA_CONTENT_LIGHT_LEVEL, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, "HDR metadata"},
    {AV_FRAME_DATA_STEREO3D, AV_PKT_DATA_STEREO3D, "3D packing"},
    {AV_FRAME_DATA_SPHERICAL, AV_PKT_DATA_SPHERICAL, "spherical mapping"},
    {AV_FRAME_DATA_ICC_PROFILE, AV_PKT_DATA_ICC_PROFILE, "ICC profile"}};

// These kinds only tell how the source was coded.
constexpr AVPacketSideDataType kOfCoding[] = {
    AV_PKT_DATA_PALETTE,          AV_PKT_DATA_NEW_EXTRADATA,    AV_PKT_DATA_PARAM_CHANGE,
    AV_PKT_DATA_H263_MB_INFO,     AV_PKT_DATA_QUALITY_STATS,    AV_PKT_DATA_CPB_PROPERTIES,
    AV_PKT_DATA_SKIP_SAMPLES,     AV_PKT_DATA_MPEGTS_STREAM_ID, AV_PKT_DATA_PRFT,
    AV_PKT_DATA_STRINGS_METADATA, AV_PKT_DATA_METADATA_UPDATE};
// MPEG-2 has the first two kinds whether they are used or not, and encoders sign with the third.
constexpr AVFrameSideDataType kOfDecoding[] = {
    AV_FRAME_DATA_PANSCAN, AV_FRAME_DATA_GOP_TIMECODE, AV_FRAME_DATA_SEI_UNREGISTERED,
    AV_FRAME_DATA_MOTION_VECTORS, AV_FRAME_DATA_VIDEO_ENC_PARAMS};
constexpr AVFrameSideDataType kOfHdr[] = {
    AV_FRAME_DATA_DYNAMIC_HDR_PLUS, AV_FRAME_DATA_DYNAMIC_HDR_VIVID, AV_FRAME_DATA_DOVI_RPU_BUFFER,
    AV_FRAME_DATA_DOVI_METADATA};
// A decoder passes these kinds on to its frames.
constexpr AVPacketSideDataType kPassedOn[] = {AV_PKT_DATA_A53_CC, AV_PKT_DATA_S12M_TIMECODE,
                                              AV_PKT_DATA_AFD, AV_PKT_DATA_DYNAMIC_HDR10_PLUS};

bool is_among(const auto& types, auto type) { return std::ranges::count(types, type) > 0; }

void keep(SideData& data, AVPacketSideDataType type, const uint8_t* bytes, size_t size) {
  const bool is_flat = type == AV_PKT_DATA_STEREO3D && size >= sizeof(AVStereo3D) &&
                       reinterpret_cast<const AVStereo3D*>(bytes)->type == AV_STEREO3D_2D;
  if (!is_flat && !is_among(kOfCoding, type)) data[type].assign(bytes, bytes + size);
}

std::string left_out(const char* name) {
  return fmt::format("the frames' side data is left out: {}",
                     name != nullptr ? name : "of an unknown kind");
}

}  // namespace

SideData side_data_of(const AVStream& stream) {
#if WAVEBROOK_HAS_CODED_SIDE_DATA
  const std::span all(stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data);
#else
  const std::span all(stream.side_data, stream.nb_side_data);
#endif
  SideData data;
  for (const AVPacketSideData& side : all) keep(data, side.type, side.data, side.size);
  return data;
}

SideData side_data_of(const AVFrame& frame) {
  SideData data;
  for (const SharedKind& kind : kSharedKinds) {
    if (const AVFrameSideData* side = av_frame_get_side_data(&frame, kind.of_frame))
      keep(data, kind.of_stream, side->data, side->size);
  }
  return data;
}

void add_side_data(AVStream& stream, const SideData& data) {
  for (const auto& [number, bytes] : data) {
    const auto type = static_cast<AVPacketSideDataType>(number);
    // Dolby Vision's record describes units of HEVC or AV1, which are gone.
    if (type == AV_PKT_DATA_DOVI_CONF) continue;
#if WAVEBROOK_HAS_CODED_SIDE_DATA
    AVCodecParameters& codec = *stream.codecpar;
    const auto* added = av_packet_side_data_new(&codec.coded_side_data, &codec.nb_coded_side_data,
                                                type, bytes.size(), 0);
    uint8_t* copy = added != nullptr ? added->data : nullptr;
#else
    uint8_t* copy = av_stream_new_side_data(&stream, type, bytes.size());
#endif
    if (copy != nullptr) std::ranges::copy(bytes, copy);
  }
}

std::string side_data_name(int type) {
  if (type == AV_PKT_DATA_DOVI_CONF) return "Dolby Vision";
  for (const SharedKind& kind : kSharedKinds) {
    if (kind.of_stream == type) return kind.name;
  }
  const char* name = av_packet_side_data_name(static_cast<AVPacketSideDataType>(type));
  return name != nullptr ? name : "side data of an unknown kind";
}

std::optional<std::span<const uint8_t>> captions_of(const AVFrame& frame) {
  constexpr uint8_t kIsValid = 4, kWithoutParity = 0x7F;
  const AVFrameSideData* side = av_frame_get_side_data(&frame, AV_FRAME_DATA_A53_CC);
  if (side == nullptr) return std::nullopt;
  const std::span<const uint8_t> bytes(side->data, side->size / 3 * 3);
  for (size_t at = 0; at < bytes.size(); at += 3) {
    if ((bytes[at] & kIsValid) != 0 && ((bytes[at + 1] | bytes[at + 2]) & kWithoutParity) != 0)
      return bytes;
  }
  return bytes.first(0);
}

std::vector<std::string> unkept_side_data(const AVPacket& packet, const AVCodecParameters& video) {
  std::vector<std::string> notes;
  for (const AVPacketSideData& side : std::span(packet.side_data, packet.side_data_elems)) {
    const bool is_shared = std::ranges::count(kSharedKinds, side.type, &SharedKind::of_stream) > 0;
    if (is_shared || is_among(kOfCoding, side.type) || is_among(kPassedOn, side.type)) continue;
    const bool is_addition = side.type == AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL;
    if (is_addition && video.format == AV_PIX_FMT_YUVA420P) continue;
    notes.push_back(
        left_out(is_addition ? "Matroska's block additions" : av_packet_side_data_name(side.type)));
  }
  return notes;
}

std::vector<std::string> unkept_side_data(const AVFrame& frame, bool keeps_hdr, bool is_image) {
  std::vector<std::string> notes;
  for (const AVFrameSideData* side : std::span(frame.side_data, frame.nb_side_data)) {
    const bool is_shared = std::ranges::count(kSharedKinds, side->type, &SharedKind::of_frame) > 0;
    if (is_shared || is_among(kOfDecoding, side->type)) continue;
    if (!keeps_hdr && is_among(kOfHdr, side->type)) continue;
    if (side->type == AV_FRAME_DATA_A53_CC) continue;
    if (is_image && side->type == AV_FRAME_DATA_S12M_TIMECODE) continue;
    notes.push_back(left_out(av_frame_side_data_name(side->type)));
  }
  return notes;
}

}  // namespace wavebrook::media
