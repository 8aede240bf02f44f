// Matroska's muxer takes the CRC of every byte that it writes. In FFmpeg 5.1 that runs at about
// 1 GB/s, slower than all else that we do. The dynamic linker gives it this function instead.
#include <dlfcn.h>
#include <isa-l/crc.h>

extern "C" {
#include <libavutil/crc.h>
}

extern "C" __attribute__((visibility("default"))) uint32_t av_crc(const AVCRC* ctx, uint32_t crc,
                                                                  const uint8_t* buffer,
                                                                  size_t length) {
  static const AVCRC* const kMatroskas = av_crc_get_table(AV_CRC_32_IEEE_LE);
  static auto* const ffmpegs = reinterpret_cast<decltype(av_crc)*>(dlsym(RTLD_NEXT, "av_crc"));
  return ctx == kMatroskas ? ~crc32_gzip_refl(~crc, buffer, length)
                           : ffmpegs(ctx, crc, buffer, length);
}
