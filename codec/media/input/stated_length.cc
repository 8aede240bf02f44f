#include "codec/media/input/stated_length.h"

extern "C" {
#include <libavutil/intreadwrite.h>
}

namespace wavebrook::media {
namespace {

// Bytes beyond the end read as zeros.
std::string bytes_at(const InputFile& file, int64_t position, int count) {
  std::string bytes(count, '\0');
  file.read_at(position, reinterpret_cast<uint8_t*>(bytes.data()), count);
  return bytes;
}

// A file of fragments may end after any of them, unless it has its closing index.
StatedLength length_of_mov(const InputFile& file) {
  constexpr int64_t kHeaderBytes = 8;
  const int64_t end = file.size();
  bool has_index = false;
  bool is_open = false;
  for (int64_t position = 0; position + kHeaderBytes <= end;) {
    const std::string header = bytes_at(file, position, 2 * kHeaderBytes);
    const std::string type = header.substr(4, 4);
    uint64_t size = AV_RB32(header.data());
    if (size == 1) size = AV_RB64(&header[kHeaderBytes]);
    if (type == "ftyp" && has_index && !is_open) return {false, true};
    // Cameras and copies from tape leave padding, which need not be an atom.
    const bool matters = av_match_name(type.c_str(), "moov,mdat,moof,mfra") != 0;
    if (std::cmp_greater(size, end - position) && matters) return {true};
    if (size < kHeaderBytes || std::cmp_greater(size, end - position)) break;
    has_index |= type == "moov";
    is_open = type == "moof" || (is_open && type != "mfra");
    position += static_cast<int64_t>(size);
  }
  return is_open ? StatedLength() : StatedLength{false};
}

// The File Properties Object has the file's size, unless its flags call the file a broadcast.
StatedLength length_of_asf(const InputFile& file) {
  constexpr std::string_view kGuid = "\xA1\xDC\xAB\x8C\x47\xA9\xCF\x11";
  constexpr int kHeadBytes = 64 << 10, kSizeAt = 40, kFlagsAt = 88;
  const std::string head = bytes_at(file, 0, kHeadBytes);
  const size_t start = head.find(kGuid);
  if (start >= kHeadBytes - kFlagsAt || (head[start + kFlagsAt] & 1) != 0) return {};
  return {std::cmp_greater(AV_RL64(&head[start + kSizeAt]), file.size())};
}

}  // namespace

StatedLength StatedLength::of(const Demuxer& demuxer, const std::string& path) {
  const bool is_mov = demuxer.is_format("mov");
  if (!demuxer.is_file() || (!is_mov && !demuxer.is_format("asf"))) return {};
  Result<std::unique_ptr<InputFile>> file = InputFile::open(path);
  if (!file.ok()) return {};
  return is_mov ? length_of_mov(*file.value()) : length_of_asf(*file.value());
}

}  // namespace wavebrook::media
