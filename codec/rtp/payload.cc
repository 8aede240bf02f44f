#include "codec/rtp/payload.h"

#include <sstream>

#include "kernels/slices/decode/finder.h"

namespace wavebrook::rtp {
namespace {

constexpr size_t kCommonSize = 4, kParametersHeaderSize = 16;
constexpr std::string_view kSoundLabel = "wavebrook-sound", kTimecodeLabel = "wavebrook-timecode ";

bool holds_its_slices(const Payload& payload) {
  thread_local std::vector<SliceSpan> slices;
  slices.clear();
  const std::optional<size_t> end = find_slices(
      {false, payload.prefix_bytes, payload.size_scaler}, 0, payload.slice_count, 0,
      [&](size_t /*size*/) { return payload.data; }, slices);
  return end == payload.data.size();
}

bool read_fragment(Bytes bytes, Payload& payload) {
  if (bytes.size() < kParametersHeaderSize) return false;
  payload.picture = load_word(&bytes[4]);
  payload.prefix_bytes = load_half(&bytes[8]);
  payload.size_scaler = load_half(&bytes[10]);
  payload.slice_count = load_half(&bytes[14]);
  const size_t start = payload.slice_count > 0 ? Payload::kSlicesHeaderSize : kParametersHeaderSize;
  const size_t length = load_half(&bytes[12]);
  if (length == 0 || start + length > bytes.size() || payload.size_scaler == 0) return false;
  payload.data = bytes.subspan(start, length);
  if (payload.slice_count == 0) return true;
  payload.x = load_half(&bytes[16]);
  payload.y = load_half(&bytes[18]);
  return payload.may_be_cut() || holds_its_slices(payload);
}

bool read_auxiliary(Bytes bytes, Payload& payload) {
  if (bytes.size() < Payload::kAuxiliaryHeaderSize) return false;
  const Bytes rest = bytes.subspan(Payload::kAuxiliaryHeaderSize);
  const size_t length = load_word(&bytes[4]);
  payload.data = rest.first(std::min(length, rest.size()));
  return length <= rest.size();
}

}  // namespace

std::optional<Payload> read_payload(Bytes bytes) {
  if (bytes.size() < kCommonSize) return std::nullopt;
  Payload payload{.code = ParseCode{bytes[3]},
                  .flags = bytes[2],
                  .data = bytes.subspan(kCommonSize),
                  .high_sequence = load_half(bytes.data())};
  switch (payload.code) {
    case ParseCode::kHqFragment:
      return read_fragment(bytes, payload) ? std::optional(payload) : std::nullopt;
    case ParseCode::kAuxiliaryData:
      return read_auxiliary(bytes, payload) ? std::optional(payload) : std::nullopt;
    case ParseCode::kSequenceHeader:
    case ParseCode::kEndOfSequence:
    case ParseCode::kPadding:
      return payload;
    default:
      return std::nullopt;
  }
}

void write_payload(const Payload& payload, Datagrams& to) {
  to.add_number(uint32_t{payload.high_sequence} << 16 | payload.flags << 8 |
                    static_cast<uint8_t>(payload.code),
                4);
  if (payload.code == ParseCode::kAuxiliaryData || payload.code == ParseCode::kPadding)
    to.add_number(payload.data.size(), 4);
  if (payload.code == ParseCode::kHqFragment) {
    to.add_number(
        uint64_t{payload.picture} << 32 | payload.prefix_bytes << 16 | payload.size_scaler, 8);
    to.add_number(payload.data.size() << 16 | payload.slice_count, 4);
    if (payload.slice_count > 0) to.add_number(payload.x << 16 | payload.y, 4);
  }
  to.add(payload.data);
}

std::string sound_label(std::span<const SoundFormat> tracks) {
  std::string label(kSoundLabel);
  for (const SoundFormat& track : tracks)
    label += fmt::format(" {} {} {}", track.rate, track.channels, track.speakers);
  return label;
}

// Earlier releases told of one track, and not of its speakers.
std::vector<SoundFormat> read_sound_label(Bytes data) {
  std::istringstream text(std::string(data.begin(), data.end()));
  std::string kind;
  text >> kind;
  std::vector<SoundFormat> tracks;
  while (kind == kSoundLabel && tracks.size() < kMaxSoundTracks) {
    SoundFormat track;
    text >> track.rate >> track.channels >> track.speakers;
    if (!track.is_possible()) break;
    tracks.push_back(track);
  }
  return tracks;
}

std::string timecode_label(std::string_view timecode) {
  return fmt::format("{}{}", kTimecodeLabel, timecode);
}

std::string read_timecode_label(Bytes data) {
  constexpr size_t kMaxLength = 16;
  std::string_view text(reinterpret_cast<const char*>(data.data()), data.size());
  if (!text.starts_with(kTimecodeLabel)) return {};
  text.remove_prefix(kTimecodeLabel.size());
  const bool is_timecode =
      text.size() <= kMaxLength && text.find_first_not_of("0123456789:;") == std::string_view::npos;
  return std::string(is_timecode ? text : "");
}

}  // namespace wavebrook::rtp
