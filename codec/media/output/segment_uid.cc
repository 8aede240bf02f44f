#include "codec/media/output/segment_uid.h"

extern "C" {
#include <libavutil/md5.h>
}
#include <isa-l/crc.h>

#include <bit>

#include "codec/media/ffmpeg.h"

namespace wavebrook::media {

void SegmentUid::add(std::span<const uint8_t> packet) {
  const std::span<const uint8_t> tail = packet.last(std::min(packet.size(), md5_.size()));
  std::vector<uint8_t> both(md5_.begin(), md5_.end());
  both.insert(both.end(), tail.begin(), tail.end());
  av_md5_sum(md5_.data(), both.data(), both.size());
}

// The ID lies in the Info element, which starts with a CRC of the rest.
Status SegmentUid::write_into(OutputFile& file) const {
  constexpr std::string_view kInfoId = "\x15\x49\xA9\x66", kUidHeader = "\x73\xA4\x90";
  constexpr int kMaxHeadBytes = 1 << 20, kCrcElementBytes = 6;
  AVIOContext* opened = nullptr;
  WB_TRY(checked(file.open_reader(&opened), "cannot write it"));
  const Owned<AVIOContext> reader(opened);
  std::string head(kMaxHeadBytes, '\0');
  auto* bytes = reinterpret_cast<uint8_t*>(head.data());
  WB_TRY(checked(avio_read(opened, bytes, kMaxHeadBytes), "cannot read it back"));
  const size_t uid = head.find(std::string(kUidHeader).append(md5_.size(), '\0'));
  if (uid == std::string::npos) return {};
  std::ranges::copy(md5_, bytes + uid + kUidHeader.size());

  const uint8_t* size = bytes + head.rfind(kInfoId, uid) + kInfoId.size();
  const int size_bytes = std::countl_zero(*size) + 1;
  int info_bytes = *size & (0xFF >> size_bytes);
  for (int i = 1; i < size_bytes; ++i) info_bytes = info_bytes << 8 | size[i];
  const uint8_t* covered = size + size_bytes + kCrcElementBytes;
  const int covered_bytes = info_bytes - kCrcElementBytes;
  avio_seek(file.io(), covered - sizeof(uint32_t) - bytes, SEEK_SET);
  avio_wl32(file.io(), crc32_gzip_refl(0, covered, covered_bytes));
  avio_write(file.io(), covered, covered_bytes);
  return {};
}

}  // namespace wavebrook::media
