// Matroska's muxer and FFV1's encoder each take the CRC of every byte that they write. In
// FFmpeg 5.1 that runs at about 1 GB/s. The dynamic linker gives them this function instead.
#include <dlfcn.h>
#include <isa-l/crc.h>

extern "C" {
#include <libavutil/bswap.h>
#include <libavutil/crc.h>
}

extern "C" __attribute__((visibility("default"))) uint32_t av_crc(const AVCRC* ctx, uint32_t crc,
                                                                  const uint8_t* buffer,
                                                                  size_t length) {
  static const AVCRC* const kMatroskas = av_crc_get_table(AV_CRC_32_IEEE_LE);
  static const AVCRC* const kFfv1s = av_crc_get_table(AV_CRC_32_IEEE);
  static auto* const ffmpegs = reinterpret_cast<decltype(av_crc)*>(dlsym(RTLD_NEXT, "av_crc"));
  if (ctx == kMatroskas) return ~crc32_gzip_refl(~crc, buffer, length);
  // FFmpeg keeps the state of a CRC that is not reflected with its bytes swapped.
  if (ctx == kFfv1s) return av_bswap32(~crc32_ieee(~av_bswap32(crc), buffer, length));
  return ffmpegs(ctx, crc, buffer, length);
}
